#include "planner/search/rivals.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "absl/numeric/int128.h"
#include "planner/machine/machine.h"
#include "planner/search/plan_parts.h"

namespace htn {
namespace {

constexpr std::int64_t kWordsPerStep = 4;  // That a search of a list of words is charged.

bool Exceeds(const Expression& score, Word rival, Word running, double margin) {
  if (score.type.is_float()) return ToFloat(rival) > ToFloat(running) + margin;
  return margin < 0x1p64 && absl::int128{rival} - running > absl::int128(margin);
}

}  // namespace

bool BarFilter::Hear(const Event& event, Machine& machine) {
  absl::InlinedVector<Word, 8> call = {event.subject.callee};
  for (const Operand argument : event.operands) call.push_back(machine[argument]);
  const Words words(call.data(), call.size());
  machine.fuel -= std::ssize(bars) / kWordsPerStep;
  return !HasCall(*domain, bars, words) && !(uses_past_bars && HasCall(*domain, past_bars, words));
}

void RivalFilter::Begin(Listener* recorder) {
  recorder_ = recorder;
  met_foreseen_ = false;
}

bool RivalFilter::Hear(const Event& event, Machine& machine) {
  // The recorder's log, or else this filter, makes the word other than 0 at the first decision.
  const Slot decided = machine.layout->control(Control::kRecord);
  const bool is_first = machine.memory[decided] == 0;
  if (event.what == Event::What::kMethod) return !is_first || MayHaveRival(event.subject, machine);
  if (event.what == Event::What::kIsHighEnough)
    return !is_first || !IsTooLow(event.subject, machine);
  if (event.what == Event::What::kRankMethod) {
    if (is_first && event.subject.option == contest.option) {
      running_utility_ = ToFloat(machine[*event.subject.rank]);
    }
    return true;
  }
  if (is_first && !Admit(event, machine)) return false;
  if (recorder_ != nullptr) return recorder_->Hear(event, machine);
  if (is_first) machine.Write(decided, 1);
  if (event.what == Event::What::kAborts) machine.rows.Clear();
  return true;
}

void RivalFilter::AcceptPlan(const Machine& machine) {
  found_ = admitted_;
  if (recorder_ != nullptr) recorder_->AcceptPlan(machine);
}

// Refusing a method of a listed task ends the search, which is right, as no later one is a rival.
bool RivalFilter::MayHaveRival(const Event::Subject& subject, const Machine& machine) const {
  if (contest.admits != Admits::kBetter) return true;
  if (subject.option == contest.option) return contest.score.has_value();
  if (contest.order == Task::Order::kUtility) {
    return ToFloat(machine[*subject.rank]) > running_utility_ + contest.margin;
  }
  return contest.order == Task::Order::kListed && subject.option < contest.option;
}

bool RivalFilter::IsTooLow(const Event::Subject& subject, const Machine& machine) const {
  return contest.admits == Admits::kBetter && subject.option == contest.option &&
         !(contest.score && Exceeds(*subject.choice()->score, machine[*subject.score],
                                    *contest.score, contest.margin));
}

bool RivalFilter::Admit(const Event& event, Machine& machine) {
  const Event::Subject& subject = event.subject;
  const Choice& choice = *subject.choice();
  const int first = machine.code->entry(subject.callee).argument_words;
  admitted_.assign({subject.option, std::ssize(choice.with)});
  for (int i = 0; i < std::ssize(choice.with); ++i) {
    admitted_.push_back(machine[event.operands[first + i]]);
  }
  const bool same_option = subject.option == contest.option;
  const bool is_running =
      same_option && std::ranges::equal(Words(admitted_).subspan(2), contest.with);
  if (is_running && contest.admits != Admits::kAll) return false;
  if (IsTooLow(subject, machine)) return false;
  if (IsListed(contest.foreseen, admitted_, machine)) {
    met_foreseen_ = true;
    return false;
  }
  bars_.uses_past_bars = same_option;
  choice_count_ = machine.choices.size();
  return true;
}

bool IsListed(Words foreseen, Words rival, Machine& machine) {
  machine.fuel -= std::ssize(foreseen) / kWordsPerStep;
  for (Words rest = foreseen; !rest.empty(); rest = rest.subspan(2 + rest[1])) {
    if (std::ranges::equal(rest.first(2 + rest[1]), rival)) return true;
  }
  return false;
}

}  // namespace htn
