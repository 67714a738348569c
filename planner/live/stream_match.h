// The server's side of a `PlanStream`: the world, agents and running plans of a game that carries
// the plans out elsewhere. A tick brings changes, and only the agents that they can affect are
// looked at. One thread at a time may play it, while any others look at it.
//
//   StreamMatch match({});
//   if (absl::Status status = match.Start(tick); !status.ok()) return status;
//   while (!match.Advance(100'000, [&](const Update& update) { Apply(update); })) {}
//
// Agents may go on while a tick is being answered, so a new plan is an offer. An agent that has
// moved on declines it: the very next tick reports progress on the plan that it had before. Any
// other next tick accepts it, with no step begun unless it `continues`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "htn/helper_threads.h"
#include "htn/planner.h"
#include "htn/stream.h"
#include "planner/live/views.h"

namespace htn {

struct MatchSize {
  std::size_t agents = 0;
  std::int64_t bytes = 0;  // Objects, facts, agents, plans, and the planners' own memory.
};

// Says whether the match may be this large. It must not call the match.
using AdmitSize = std::function<absl::Status(MatchSize)>;

inline absl::Status AdmitAnySize(MatchSize) { return absl::OkStatus(); }

class StreamMatch {
 public:
  using Report = absl::FunctionRef<void(const Update&)>;

  explicit StreamMatch(const MatchOptions& options, AdmitSize admit = AdmitAnySize);
  ~StreamMatch();

  // Takes in a tick, once the last has ended, and keeps no pointer into it. A tick that is refused
  // changes nothing, and does not count as the next one:
  //   INVALID_ARGUMENT     it is malformed; the message names the field
  //   FAILED_PRECONDITION  it names another version of a domain than earlier ticks did
  // and whatever `admit` says of the size that the tick could bring the match to.
  absl::Status Start(const Tick& tick);
  // Looks at agents for about `steps` search steps, and returns true once the tick has ended. Each
  // agent is reported at most once a tick. Each helper may do as many steps again.
  bool Advance(std::int64_t steps, Report report, HelperThreads helpers = {});
  // Ends the tick now, and leaves the agents without an answer for the next. A long search that has
  // had a whole tick to itself, or the rest of two in a row, is out of budget.
  void Stop(Report report);

  // Whether the next tick has agents to look at even if it brings no change.
  bool unsettled() const;
  std::optional<std::chrono::nanoseconds> wake_at() const;  // See `TickReply::wake_at`.
  const TickEffort& effort() const;
  std::size_t agent_count() const;
  // Plans and searches grow while a tick goes on. This asks `admit` about the present
  // size, with `more_bytes` that the caller holds for the match.
  absl::Status CheckSize(std::int64_t more_bytes) const;

  // These are safe on any thread, at any time. Each waits for the `Start` or `Advance` under way,
  // and holds the next one up only while it copies.
  MatchView View() const;
  std::optional<AgentView> ViewAgent(AgentId id) const;
  // Summaries of the `count` agents with the lowest ids from `first` up.
  std::vector<AgentView> ViewAgents(AgentId first, std::size_t count) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace htn
