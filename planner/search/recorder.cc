#include "planner/search/recorder.h"

#include "planner/machine/machine.h"
#include "planner/model/spelling.h"
#include "planner/search/plan_parts.h"

namespace htn {
namespace {

using Span = RunningPlan::Span;

// The words of a logged decision, before its binding.
enum DecisionWord { kCallee, kOption, kCalls, kUtility, kScore, kBinding };

}  // namespace

bool Recorder::Hear(const Event& event, Machine& machine) {
  if (event.what == Event::What::kRankMethod || event.what == Event::What::kRankBinding)
    return true;
  const Slot length = machine.layout->control(Control::kRecord);
  log_.resize(machine.memory[length]);
  if (event.what == Event::What::kWrite || event.what == Event::What::kAdd) {
    LogWrite(event, machine);
  } else {
    log_.push_back(static_cast<Word>(event.what));
    log_.push_back(0);
    const std::size_t start = log_.size();
    if (event.what == Event::What::kDecide) {
      const Event::Subject& subject = event.subject;
      for (const Word word : {Word{subject.callee}, Word{subject.option}, Word{subject.calls},
                              subject.rank ? machine[*subject.rank] : 0,
                              subject.score ? machine[*subject.score] : 0}) {
        log_.push_back(word);
      }
      for (const Operand operand : event.operands) log_.push_back(machine[operand]);
    } else if (event.what == Event::What::kAborts) {
      log_.insert(log_.end(), machine.rows.words().begin(), machine.rows.words().end());
      machine.rows.Clear();
    }
    log_[start - 1] = static_cast<Word>(log_.size() - start);
  }
  machine.Write(length, static_cast<Word>(log_.size()));
  return true;
}

// Each word of the value becomes one of `RunningPlan::writes`, less its step.
void Recorder::LogWrite(const Event& event, Machine& machine) {
  const std::size_t key_count = event.operands.size() - 1;
  for (int position = 0; position < event.expression->type.width(); ++position) {
    log_.push_back(static_cast<Word>(Event::What::kWrite));
    log_.push_back(static_cast<Word>(key_count + 5));
    log_.push_back(event.what == Event::What::kAdd);
    const std::size_t entry = log_.size();
    log_.push_back(event.expression->index);
    for (std::size_t i = 0; i < key_count; ++i) log_.push_back(machine[event.operands[i]]);
    log_.push_back(position);
    log_.push_back(loader_.CellOf(&log_[entry], position).ReadFrom(machine));
    log_.push_back(machine[event.operands.back() + position]);
  }
}

void Recorder::AcceptPlan(const Machine& machine) {
  // The control word is this log's length only if it has been listening.
  if (machine.listeners[static_cast<int>(Audience::kDecisions)] != this) return;
  accepted_.assign(log_.begin(),
                   log_.begin() + machine.memory[machine.layout->control(Control::kRecord)]);
}

void Recorder::AddFactsTo(std::vector<Word>& facts) const {
  for (Words rest = accepted_; !rest.empty(); rest = rest.subspan(2 + rest[1])) {
    if (static_cast<Event::What>(rest[0]) != Event::What::kWrite) continue;
    const Words entry = rest.subspan(3, rest[1] - 4);
    const Word* const position = entry.data() + entry.size();
    if (*position == 0) facts.insert(facts.end(), entry.begin(), entry.end());
    facts.push_back(position[2]);
  }
}

void Recorder::Decompose(const Domain& domain, int callee_count, Words steps,
                         std::vector<Word>& words) const {
  constexpr std::size_t kAtRoot = 0;
  struct Parent {
    std::size_t count;  // The word that counts its children.
    Word calls_to_come;
  };
  std::vector<Parent> parents;
  words.clear();
  for (Words rest = accepted_; !rest.empty(); rest = rest.subspan(2 + rest[1])) {
    const auto what = static_cast<Event::What>(rest[0]);
    if (what == Event::What::kCall) ++parents.back().calls_to_come;
    if (what != Event::What::kStep && what != Event::What::kDecide) continue;
    while (!parents.empty() && parents.back().calls_to_come-- == 0) parents.pop_back();
    const Word* const decision = rest.data() + 2;
    std::size_t count = parents.empty() ? kAtRoot : parents.back().count;
    const bool is_shown = what == Event::What::kStep ||
                          (decision[kCallee] < callee_count &&
                           (decision[kOption] == 0 || !domain.task(decision[kCallee]).tree));
    if (is_shown && count != kAtRoot) ++words[count];
    if (what == Event::What::kStep) {
      Append(words, TakeCall(domain, steps));
      continue;
    }
    if (is_shown) {
      words.push_back(decision[kCallee]);
      Append(words, Words(decision + kBinding, CallSize(domain, decision[kCallee]) - 1));
      words.insert(words.end(), {decision[kOption], 0});
      count = words.size() - 1;
    }
    parents.push_back({count, decision[kCalls]});
  }
}

// The log lists the decomposition tree parents first, and each decision says how many calls it has.
void Recorder::AddTo(RunningPlan& plan, int call_count, std::vector<Span>& calls) {
  calls.clear();
  open_.clear();
  const auto close_finished = [&] {
    for (; !open_.empty() && open_.back().calls_to_come == 0; open_.pop_back()) {
      plan.decisions[open_.back().decision].span.end = plan.step_count;
    }
    if (open_.empty() && !calls.empty()) calls.back().end = plan.step_count;
  };
  const auto begin_call = [&] {
    close_finished();
    if (open_.empty()) {
      calls.push_back({plan.step_count});
    } else {
      --open_.back().calls_to_come;
    }
  };

  for (Words rest = accepted_; !rest.empty();) {
    const auto what = static_cast<Event::What>(rest[0]);
    const Words words = rest.subspan(2, rest[1]);
    rest = rest.subspan(2 + words.size());
    if (what == Event::What::kStep) {
      begin_call();
      ++plan.step_count;
    } else if (what == Event::What::kWrite) {
      plan.writes.push_back(plan.step_count - 1);
      for (const Word word : words) plan.writes.push_back(word);
    } else if (what == Event::What::kCall) {
      ++open_.back().calls_to_come;
    } else if (what == Event::What::kAborts) {
      plan.words.insert(plan.words.end(), words.begin(), words.end());
      plan.decisions.back().end = static_cast<int>(plan.words.size());
    } else {
      begin_call();
      open_.push_back({static_cast<int>(plan.decisions.size()), static_cast<int>(words[kCalls])});
      const int start = static_cast<int>(plan.words.size());
      for (const Word word : words.subspan(kBinding)) plan.words.push_back(word);
      const int end = static_cast<int>(plan.words.size());
      plan.decisions.push_back({static_cast<int>(words[kCallee]),
                                static_cast<int>(words[kOption]),
                                {plan.step_count},
                                start,
                                end,
                                end,
                                ToFloat(words[kUtility]),
                                words[kScore]});
    }
  }
  close_finished();

  // Whatever is still open was cut short by a `pause`.
  int outer_calls = call_count - static_cast<int>(calls.size());
  if (!open_.empty()) calls.back() = {calls.back().begin, Span::kAfterPause, outer_calls};
  for (int later = outer_calls - 1; later >= 0; --later) {
    calls.push_back({Span::kAfterPause, Span::kAfterPause, later});
  }
  for (const auto& [decision, calls_to_come] : open_) {
    Span& span = plan.decisions[decision].span;
    span = {span.begin, Span::kAfterPause, outer_calls};
    outer_calls += calls_to_come;
  }
}

}  // namespace htn
