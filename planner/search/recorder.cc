#include "planner/search/recorder.h"

#include "planner/machine/machine.h"
#include "planner/model/spelling.h"
#include "planner/search/plan_parts.h"

namespace htn {
namespace {

using PlanNode = RunningPlan::Node;

// The words of a logged decision, before its binding.
enum DecisionWord { kCallee, kOption, kCalls, kBinding };

// To the plan's last node.
void AddExtra(Words logged, RunningPlan& plan) {
  RunningPlan::Extra& extra = plan.extras.emplace_back();
  extra.kind = static_cast<ExtraKind>(logged.front());
  extra.node = static_cast<int>(plan.nodes.size()) - 1;
  Words words = logged.subspan(1);
  if (extra.kind == ExtraKind::kCall) {
    extra.item.assign(words.begin() + 1, words.begin() + 1 + words.front());
    words = words.subspan(1 + extra.item.size());
    extra.is_over = words.empty();
  }
  extra.words.assign(words.begin(), words.end());
  if (extra.kind != ExtraKind::kCooldown) return;
  extra.words.insert(extra.words.end(),
                     {plan.words[plan.nodes.back().at], plan.nodes.back().option});
}

}  // namespace

bool Recorder::Hear(const Event& event, Machine& machine) {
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
      log_.insert(log_.end(), {subject.callee, subject.option, subject.calls});
    } else if (event.what == Event::What::kAborts) {
      log_.insert(log_.end(), machine.rows.words().begin(), machine.rows.words().end());
      machine.rows.Clear();
    }
    for (const Operand operand : event.operands) log_.push_back(machine[operand]);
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
    log_.push_back(event.what == Event::What::kAdd ? PlannedWrite::kAdds : 0);
    const std::size_t entry = log_.size();
    log_.push_back(event.expression->index);
    for (std::size_t i = 0; i < key_count; ++i) log_.push_back(machine[event.operands[i]]);
    log_.push_back(position);
    log_.push_back(loader_.CellOf(&log_[entry], position).ReadFrom(machine));
    log_.push_back(machine[event.operands.back() + position]);
  }
}

void Recorder::AcceptPlan(const Machine& machine) {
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
    const bool is_left_out = what == Event::What::kPaused || what == Event::What::kSkipped;
    if (what != Event::What::kStep && what != Event::What::kDecide && !is_left_out) continue;
    while (!parents.empty() && parents.back().calls_to_come-- == 0) parents.pop_back();
    if (is_left_out) continue;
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

void Recorder::AddWritesTo(RunningPlan& plan) const {
  Word flags = 0;
  for (Words rest = accepted_; !rest.empty(); rest = rest.subspan(2 + rest[1])) {
    const auto what = static_cast<Event::What>(rest[0]);
    if (what == Event::What::kStep) {
      ++plan.step_count;
      flags = 0;
      if (rest[1] == 0) continue;
      plan.places.resize(plan.step_count);
      plan.places.back() = rest[2];
    } else if (what == Event::What::kExpects) {
      flags = PlannedWrite::kExpected;
    } else if (what == Event::What::kWrite) {
      plan.writes.insert(plan.writes.end(), {plan.step_count - 1, rest[2] | flags});
      Append(plan.writes, rest.subspan(3, rest[1] - 1));
    }
  }
}

// The log lists the tree parents first, and each decision says how many calls it has.
void Recorder::AddNodesTo(RunningPlan& plan, std::span<const int> parents) {
  open_.clear();
  const auto has_call_to_come = [&] {
    while (!open_.empty() && open_.back().calls_to_come == 0) open_.pop_back();
    return !open_.empty() || !parents.empty();
  };
  const auto add = [&](PlanNode::Kind kind) -> PlanNode& {
    has_call_to_come();
    const int parent = open_.empty() ? parents.front() : open_.back().node;
    if (open_.empty()) {
      parents = parents.subspan(1);
    } else {
      --open_.back().calls_to_come;
    }
    return plan.nodes.emplace_back(PlanNode{.kind = kind, .parent = parent});
  };

  for (Words rest = accepted_; !rest.empty(); rest = rest.subspan(2 + rest[1])) {
    const auto what = static_cast<Event::What>(rest[0]);
    const Words words = rest.subspan(2, rest[1]);
    if (what == Event::What::kStep) {
      add(PlanNode::Kind::kStep);
    } else if (what == Event::What::kPaused) {
      add(PlanNode::Kind::kPaused);
    } else if (what == Event::What::kSkipped) {
      add(PlanNode::Kind::kStep);
      plan.nodes.pop_back();
    } else if (what == Event::What::kExtra) {
      AddExtra(words, plan);
    } else if (what == Event::What::kCall) {
      ++open_.back().calls_to_come;
    } else if (what == Event::What::kAborts) {
      Append(plan.words, words);
      plan.nodes.back().words_end = static_cast<int>(plan.words.size());
    } else if (what == Event::What::kDecide) {
      PlanNode& node = add(PlanNode::Kind::kDecision);
      node.option = static_cast<int>(words[kOption]);
      node.at = static_cast<int>(plan.words.size());
      plan.words.push_back(words[kCallee]);
      Append(plan.words, words.subspan(kBinding));
      node.aborts = node.words_end = static_cast<int>(plan.words.size());
      open_.push_back({static_cast<int>(plan.nodes.size()) - 1, static_cast<int>(words[kCalls])});
    }
  }
  while (has_call_to_come()) add(PlanNode::Kind::kTaskLeft);  // A `pause` cut these off.
}

}  // namespace htn
