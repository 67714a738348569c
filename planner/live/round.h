// The order in which cooperative agents are looked at, and the world that each of them sees. The
// caller does the searching.
//
//   1. Which running plans still apply, given the promises accepted so far? This sweeps over the
//      rest again for as long as it accepts any, since a plan may count on a later agent's.
//   2. Has one of those a better choice, in the world that all the others promise?
//   3. The other agents have a whole look.
//
// A plan promises the writes to the world of its unfinished steps. A bool that it sets and later
// clears stays set for the others until the clearing step is finished. What a plan `holds` is true
// for the others from the moment that it is found until the round ends.
//
// An agent need not be searched for while nothing that it read has changed. Its plan then counts
// from the sweep that accepted it last time, and `Stage::changed` says when that is not enough.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/live/change_set.h"
#include "planner/live/promises.h"

namespace htn {

class DomainWorld;

class Round {
 public:
  static constexpr std::int8_t kNoSweep = 16;  // There are fewer sweeps than this.

  struct Stage {  // One domain's side of the world.
    Promises* promises = nullptr;
    DomainWorld* world = nullptr;  // Needed only if there are several.
    ChangeSet changed;             // The entries whose promises differ from last time.
    ChangeSet promised;            // At least all those that have any.
  };

  struct Member {
    enum class Standing : std::uint8_t { kOpen, kApplies, kSettled };

    std::size_t stage = 0;
    const RunningPlan* plan = nullptr;  // Null if it has none.
    Progress progress;
    std::int8_t sweep = kNoSweep;  // That accepted its plan: last time, and in the end this time.
    Standing standing = Standing::kOpen;
    bool is_counted = false;  // Its plan's promises stand.
    bool was_refused = false;
  };

  struct Turn {
    std::size_t member;
    Options::Review review;
  };

  // Says whether a member has to be searched for.
  using Wants = absl::FunctionRef<bool(std::size_t member)>;

  // Fill in `stages` and `members` first. `hold_dropped` is for agents who may yet decline a new
  // plan: what a dropped plan has reserved, or is going to, stays reserved in this round.
  void Begin(bool hold_dropped);
  // The next search, whose world is then ready. Answer it with one of the next two.
  std::optional<Turn> Next(Wants wants);
  // `fresh` is the plan that the member takes up, if any. Returns whether this is its last answer.
  bool Settle(const Result& result, const RunningPlan* fresh);
  // The search gave no answer, so the member goes on as it is.
  void Skip();
  // Gives the searches their real worlds back.
  void End();

  // Whether the first pass has found, or may yet find, that the member's plan applies.
  bool MayApply(std::size_t member) const;
  // Adds what the plan writes to the world to each stage's `changed`.
  void NoteChange(std::size_t stage, const RunningPlan& plan);

  std::vector<Stage> stages;
  std::vector<Member> members;
  // The agents are not cooperative. So plans promise nothing, and there is only the third pass.
  bool has_only_holds = false;

 private:
  using Standing = Member::Standing;

  bool TakesPart(const Member& member) const;
  void BeginNextPass();
  void PassOver(std::size_t member);
  void Accept(std::size_t member);
  void Count(std::size_t member);
  void Promise(std::size_t member, const RunningPlan& plan, Progress progress);
  void KeepReserved(std::size_t member);
  void Hold(std::size_t stage, const RunningPlan& plan, Progress progress, bool is_new);
  void ForgetPromises(std::size_t member);
  template <typename Use>
  void Share(std::size_t stage, const PlannedWrite& write, Use use);

  bool hold_dropped_ = false;
  std::optional<Options::Review> pass_;  // None once the round is over.
  std::int8_t sweep_ = 0;
  bool sweep_accepted_ = false;
  std::size_t next_ = 0;
};

}  // namespace htn
