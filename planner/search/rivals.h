// Listeners that narrow a live agent's searches: to steps that are not barred, and to choices that
// would be better than one in its running plan.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "htn/domain.h"
#include "planner/machine/event.h"

namespace htn {

// Whether a rival is among those in the form of `RivalFilter::Contest::foreseen`.
bool IsListed(Words foreseen, Words rival, Machine& machine);

class BarFilter final : public Listener {
 public:
  bool Hear(const Event& event, Machine& machine) override;

  const Domain* domain = nullptr;
  Words bars;       // Calls.
  Words past_bars;  // Calls that count as barred too, while `uses_past_bars`.
  bool uses_past_bars = false;
};

// Lets a search's first decision be only a rival of the running one. All later decisions are free.
class RivalFilter final : public Listener {
 public:
  enum class Admits : std::uint8_t {
    kBetter,  // An earlier method, or a utility or score that is higher by more than the margin.
    kOthers,  // All but the running choice.
    kAll,     // As for an earlier child of a selector.
  };

  struct Contest {
    Admits admits = Admits::kBetter;
    Task::Order order = Task::Order::kListed;
    int option = 0;  // These three are the running choice's.
    Words with;
    double margin = 0;
    std::optional<Word> score;  // Its present one, if it has any.
    // Rivals that are never admitted. For each: its option, the number of its `with` variables, and
    // their values.
    std::vector<Word> foreseen;
  };

  explicit RivalFilter(BarFilter& bars) : bars_(bars) {}

  // Before each search. `recorder`, if any, hears of the decisions that are admitted.
  void Begin(Listener* recorder);
  bool Hear(const Event& event, Machine& machine) override;

  void AcceptPlan(const Machine& machine) override;

  // The first decision of the plan that was found, in the form of `Contest::foreseen`.
  Words found() const { return found_; }
  // How many choice points there were when it was admitted. The last leads to the next rival.
  std::int64_t choice_count() const { return choice_count_; }
  bool met_foreseen() const { return met_foreseen_; }

  Contest contest;

 private:
  bool MayHaveRival(const Event::Subject& subject, const Machine& machine) const;
  bool IsTooLow(const Event::Subject& subject, const Machine& machine) const;
  bool Admit(const Event& event, Machine& machine);

  BarFilter& bars_;
  Listener* recorder_ = nullptr;
  double running_utility_ = 0;
  std::vector<Word> admitted_;  // The first decision of the search's present path.
  std::vector<Word> found_;
  std::int64_t choice_count_ = 0;
  bool met_foreseen_ = false;
};

}  // namespace htn
