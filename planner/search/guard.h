// A quick test that a running plan which a review has kept is still right.
//
// While an agent makes no progress, every review of its plan asks the same questions in the same
// order, and only the state differs. A guard is the list of those questions, as calls that must
// have a plan and calls that must have none. If they all come out so, a review would keep the plan.
// If one does not, that proves nothing, and the review has to be made.
#pragma once

#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "planner/search/descent.h"
#include "planner/search/past.h"
#include "planner/search/plan_objects.h"
#include "planner/search/rivals.h"

namespace htn {

struct Guard {
  // The first word of a check. Its other words follow: a seed or a place if it has one, its calls
  // or its entry, and then its foreseen rivals.
  struct Check {
    enum class Kind : std::uint8_t {
      kHolds,       // The calls have a plan, and the later checks see what it writes.
      kFails,       // They have none.
      kHide,        // The entry is one that the agent holds, and reads as false.
      kUnreported,  // The entry's word at a position is not yet the value that a step expects.
    };

    Kind kind = Kind::kHolds;
    bool starts_plan : 1 = false;  // As in `Review::Demands`.
    bool has_seed : 1 = false;
    bool has_place : 1 = false;
    bool uses_past_bars : 1 = false;
    std::uint16_t size = 0;           // Of the calls or the entry.
    std::uint32_t foreseen_size = 0;  // In the form of `RivalFilter::Contest::foreseen`.
  };

  // Returns false if it is too large.
  bool Add(Check check, Word seed_or_place, Words calls, Words foreseen = {});
  // Returns false if it cannot tell which of its words are objects.
  bool ForEachObject(const Program& program, ObjectVisitor visit);

  absl::InlinedVector<Word, 7> words;
};

// Runs guards on a descent's machine.
class GuardRunner final : private Listener {
 public:
  // What a guard needs of its agent besides the state, which is in the machine. Most need none.
  struct Context {
    const RunningPlan* plan;
    Words bars;
    Time now;
  };

  GuardRunner(Descent& descent, StateLoader& loader) : descent_(descent), loader_(loader) {}

  // Before the first, and again after anything else has used the descent.
  void Begin(const Program& program, const Budget& budget);
  // Takes at most about `steps`. The machine then has those that it took, and what it read.
  bool Passes(const Guard& guard, const Context* context, std::int64_t steps);
  const ListedReads& listed_reads() const { return log_.list; }

 private:
  bool Hear(const Event& event, Machine& machine) override;
  void Listen(const Context* context);
  bool RunChecks(const Guard& guard, std::int64_t steps);
  Halt Run(Guard::Check check, Word seed_or_place, Words calls, std::int64_t steps);

  Descent& descent_;
  StateLoader& loader_;
  const Analysis* analysis_ = nullptr;
  BarFilter bars_;
  Past past_;
  EntryLog log_;
  Words foreseen_;
  bool has_context_ = false;  // The listeners are those for one.
};

}  // namespace htn
