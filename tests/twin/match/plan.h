// The twin's running plan: a tree of calls, whose steps know how far they have got.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "tests/twin/match/situation.h"

namespace htn::twin {

// One run of a step.
struct Run {
  Time elapsed{0};
  double timeout = 0;         // In seconds.
  bool begins_again = false;  // The game has yet to be told that it starts.
  int ended_in = -1;          // The tick in which it succeeded.
};

struct PlanNode : Branch {
  enum class Status : std::uint8_t { kWaiting, kRunning, kSucceeded, kFailed, kBroken };

  bool is_step() const { return kind == Kind::kStep; }
  bool is_decision() const { return kind == Kind::kDecision; }
  bool succeeded() const { return status == Status::kSucceeded; }
  bool running() const { return status == Status::kRunning; }

  // Of a step:
  bool tidies_up = false;  // It is an `on_abort` action. Those come first.
  Status status = Status::kWaiting;
  Run run;
  std::vector<int> waits;

  // Of a decision:
  bool begun = false;         // In an earlier plan.
  bool before_pause = false;  // It was unfinished at a `pause` that the agent has passed.
  bool lap_is_over = false;   // In an earlier plan.
  bool while_waits = false;   // Its `while` counts only once its first step has succeeded.
  Edit edit = Edit::kNone;

  // From `Plan::Index`:
  int parent = -1;
  int after = 0;      // The nodes below it end here.
  int begin = 0;      // Its steps are those from this position,
  int end = 0;        // up to this one.
  bool open = false;  // It is left to be planned, or has such a call below it.
};

enum class Phase : std::uint8_t { kAhead, kBegun, kLapIsOver, kFinished };

struct Forecast;

struct Plan {
  void Index();

  int step_count() const { return static_cast<int>(steps.size()); }
  PlanNode& step(int position) { return nodes[steps[position]]; }
  const PlanNode& step(int position) const { return nodes[steps[position]]; }
  bool HasSucceeded(int position) const {
    return position < step_count() && step(position).succeeded();
  }
  int finished() const;    // Steps that have succeeded, from the first.
  bool has_ended() const;  // A step has failed or broken.
  bool IsReady(int position) const;
  bool IsComplete() const;
  std::vector<Call> StepsLeft() const;
  std::vector<Call> TasksLeft() const;
  std::vector<Phase> Phases() const;  // One for each node.
  std::vector<Entry> Holds() const;
  std::vector<Call> Alongside() const;  // Of the methods that are begun.
  // A task that comes back to itself through a `pause`, with nothing left to do in between, goes
  // round a loop. This is the decision that takes the node's place once it is begun, or -1.
  int NextLap(int node) const;

  std::vector<PlanNode> nodes;  // Each is followed by those below it.
  std::vector<int> steps;       // Their places in `nodes`.
  std::vector<Call> requested;
  bool some_finished = false;  // One of those was finished before this plan.
  bool stalled = false;
  std::vector<Call> owed;
  std::vector<Call> past_bars;
  std::set<Entry>
      claims;  // The bools that were left set by finished steps of the plans it continues.
  Past past;
  std::shared_ptr<const Forecast> forecast;
  std::set<std::string> removed_methods;  // If they come back, nothing about them is foreseen.
};

// A plan as it was made, and the situation that it was made in.
struct Forecast {
  // After that many steps, and if `reported` what the next one expects.
  Situation After(int steps, bool reported = false) const;

  Plan plan;
  Situation situation;
};

}  // namespace htn::twin
