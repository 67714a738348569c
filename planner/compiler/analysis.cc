#include "planner/compiler/analysis.h"

#include <algorithm>
#include <span>

#include "planner/compiler/effort.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

// Code may grow to the larger of these through inlining, in expression nodes and calls.
constexpr std::int64_t kInlinedSize = 8192;
constexpr std::int64_t kInlinedGrowth = 3;

bool UsesRandom(const Domain& domain, const TraitsTable& table, int callee) {
  Traits traits;
  const auto add = [&](const Expression& part) { traits += table.Of(part); };
  if (domain.is_action(callee)) {
    ForEachExpression(domain.actions[callee], add);
  } else {
    ForEachExpression(domain.task(callee), add);
    for (const Method& method : domain.task(callee).methods)
      ForEachExpression(method.on_abort, add);
  }
  return traits.draws;
}

void NoteKeys(const Domain& domain, Analysis& analysis) {
  for (const Action& action : domain.actions) {
    analysis.has_rewards |= action.reward.has_value();
    analysis.has_teams |= action.by.has_value();
    analysis.has_uninterruptible |= !action.interruptible;
    analysis.has_quick_steps |= action.instant || action.optional || !action.until.empty();
  }
  for (const Task& task : domain.tasks) {
    analysis.has_draws |= task.order == Task::Order::kWeight;
    analysis.has_trees |= task.tree.has_value();
    for (const Method& method : task.methods) {
      analysis.has_alongside |= !method.alongside.empty();
      analysis.has_holds |= !method.holds.empty();
      analysis.has_stay |= !method.stay.empty();
      analysis.has_past |= !method.stay.empty() || method.cooldown || method.resume;
      analysis.has_interrupts |= method.interrupts.value_or(false);
      analysis.has_uninterruptible |= !method.interruptible;
    }
  }
  for (int callee = 0; callee < domain.callee_count(); ++callee) {
    if (!UsesRandom(domain, analysis.traits, callee)) continue;
    analysis.callees[callee].uses_random = analysis.has_random = analysis.has_draws = true;
    analysis.has_random_steps |= domain.is_action(callee);
  }
}

bool AlwaysApplies(const Action& action, const TraitsTable& table) {
  bool can_fail = !action.when.empty() || !action.holds_while.empty() || !action.lets.empty() ||
                  action.cost || action.chance;
  ForEachExpression(action, [&](const Expression& part) { can_fail |= table.Of(part).may_fail; });
  ForEachAssignment(action, [&](const Assignment& assignment) {
    can_fail |= assignment.mode != Assignment::Mode::kSet || table.Of(assignment.target).may_fail;
  });
  return !can_fail;
}

bool ConditionsReadWorld(const Action& action, const TraitsTable& table) {
  bool reads = false;
  const auto note = [&](const Expression& part) { reads |= table.Of(part).reads_world; };
  for (const auto* conditions : {&action.when, &action.holds_while, &action.until})
    std::ranges::for_each(*conditions, note);
  for (const Let& let : action.lets) note(let.value);
  if (action.timeout) note(*action.timeout);
  return reads;
}

void NoteWrites(const Domain& domain, Analysis& analysis) {
  analysis.is_written.resize(domain.variables.size());
  for (std::size_t i = 0; i < domain.actions.size(); ++i) {
    analysis.callees[i].always_applies = AlwaysApplies(domain.actions[i], analysis.traits);
    analysis.callees[i].conditions_read_world =
        ConditionsReadWorld(domain.actions[i], analysis.traits);
    ForEachAssignment(domain.actions[i], [&](const Assignment& assignment) {
      analysis.is_written[assignment.target.index] = true;
      analysis.writes_world |= domain.variables[assignment.target.index].scope == Scope::kWorld;
    });
  }
  for (const Task& task : domain.tasks) {
    for (const Method& method : task.methods) {
      for (const Hold& hold : method.holds) analysis.is_written[hold.entry.index] = true;
    }
  }
}

Reach OwnReach(const Domain& domain, int callee) {
  Reach reach;
  if (domain.is_action(callee)) {
    const Action& action = domain.actions[callee];
    reach.gambles = action.chance || action.reward;
    ForEachAssignment(action, [&](const Assignment& assignment) {
      if (DirectionOf(assignment) >= 0) reach.raised.Add(assignment.target.index);
      if (DirectionOf(assignment) <= 0) reach.lowered.Add(assignment.target.index);
    });
    return reach;
  }
  const Task& task = domain.task(callee);
  reach.needs_agenda = task.order == Task::Order::kWeight;
  ForEachDo(task, [&](std::span<const Subtask> subtasks, const Method* /*method*/) {
    for (const Subtask& subtask : subtasks) reach.needs_agenda |= subtask.callee == kPause;
  });
  return reach;
}

// Whether the subtask always moves a counter that nothing in `reach` moves back.
bool MakesProgress(const Domain& domain, const Subtask& subtask, const Reach& reach) {
  if (!domain.is_action(subtask.callee) || !subtask.loops.empty() ||
      domain.actions[subtask.callee].optional)
    return false;
  bool progress = false;
  ForEachAssignment(domain.actions[subtask.callee], [&](const Assignment& assignment) {
    const int direction = assignment.loops.empty() ? DirectionOf(assignment) : 0;
    const VariableSet& opposed = direction > 0 ? reach.lowered : reach.raised;
    progress |= direction != 0 && !opposed.MayHave(assignment.target.index);
  });
  return progress;
}

void AnalyseRecursion(const Domain& domain, const Components& components,
                      std::vector<CalleeFacts>& callees) {
  Graph without_progress(callees.size());
  std::vector<bool> only_tail_calls(components.members.size(), true);
  std::vector<bool> loop_gambles(components.members.size());
  for (int callee = static_cast<int>(domain.actions.size()); callee < domain.callee_count();
       ++callee) {
    const int component = components.of[callee];
    ForEachDo(domain.task(callee), [&](std::span<const Subtask> subtasks, const Method* method) {
      const bool ordered = method == nullptr || !method->any_order;
      bool progress = false;
      bool gambled = false;
      for (const Subtask& subtask : subtasks) {
        if (subtask.callee == kPause) continue;
        if (components.of[subtask.callee] != component) {
          progress |= ordered && MakesProgress(domain, subtask, callees[callee].reach);
          gambled |= callees[subtask.callee].reach.gambles;
          continue;
        }
        if (gambled) loop_gambles[component] = true;
        if (!progress) without_progress[callee].push_back(subtask.callee);
        if (method == nullptr || !ordered || !subtask.loops.empty() ||
            &subtask != &subtasks.back()) {
          only_tail_calls[component] = false;
        }
      }
    });
  }
  const Components stalled(without_progress);
  for (std::size_t callee = 0; callee < callees.size(); ++callee) {
    callees[callee].recursive = components.on_cycle[callee];
    callees[callee].needs_ancestor_rule = stalled.on_cycle[callee];
    callees[callee].tail_recursive = only_tail_calls[components.of[callee]];
    callees[callee].loop_gambles = loop_gambles[components.of[callee]];
  }
}

// Inlines the largest callees that keep the whole code within its bound.
void ChooseInlined(const Domain& domain, const Components& components, Analysis& analysis) {
  std::vector<std::int64_t> own_size(analysis.callees.size(), 1);
  std::int64_t plain_total = 0;
  for (int callee = 0; callee < domain.callee_count(); ++callee) {
    const auto add = [&](const Expression& part) {
      own_size[callee] += analysis.traits.Of(part).size;
    };
    if (domain.is_action(callee)) {
      ForEachExpression(domain.actions[callee], add);
    } else {
      ForEachExpression(domain.task(callee), add);
      own_size[callee] += static_cast<std::int64_t>(domain.task(callee).methods.size());
    }
    plain_total += own_size[callee] + static_cast<std::int64_t>(analysis.calls[callee].size());
  }

  for (const std::int64_t largest : {256, 96, 32, 12, 0}) {
    std::vector<std::int64_t> size = own_size;
    std::int64_t total = 0;
    for (const std::vector<int>& component : components.members) {
      for (const int callee : component) {
        for (const int called : analysis.calls[callee]) {
          size[callee] += analysis.callees[called].inlined ? size[called] : 1;
        }
        CalleeFacts& facts = analysis.callees[callee];
        facts.inlined = size[callee] <= largest && !facts.recursive && !facts.reach.needs_agenda &&
                        (domain.is_action(callee) || !domain.task(callee).tree);
        total += size[callee];
      }
    }
    if (total <= std::max(kInlinedSize, kInlinedGrowth * plain_total)) return;
  }
}

}  // namespace

int DirectionOf(const Assignment& assignment) {
  const Expression& value = assignment.value;
  if (value.op != Op::kConstant || value.type.kind != Kind::kInt) return 0;
  const int sign = (value.value > 0) - (value.value < 0);
  if (assignment.mode == Assignment::Mode::kAdd) return sign;
  return assignment.mode == Assignment::Mode::kSubtract ? -sign : 0;
}

Reach& Reach::operator|=(const Reach& other) {
  raised |= other.raised;
  lowered |= other.lowered;
  needs_agenda |= other.needs_agenda;
  gambles |= other.gambles;
  return *this;
}

Analysis::Analysis(const Domain& domain)
    : traits(domain), calls(domain.callee_count()), callees(domain.callee_count()) {
  for (const Variable& variable : domain.variables) {
    has_sensed |= variable.scope == Scope::kSensed;
    has_positions |= variable.type.kind == Kind::kVec3 && variable.keys.size() == 1;
  }
  NoteWrites(domain, *this);
  NoteKeys(domain, *this);
  for (std::size_t i = 0; i < domain.tasks.size(); ++i) {
    const auto add_calls = [&](std::span<const Subtask> subtasks) {
      for (const Subtask& subtask : subtasks) {
        if (subtask.callee != kPause) calls[domain.actions.size() + i].push_back(subtask.callee);
      }
    };
    ForEachDo(domain.tasks[i], [&](std::span<const Subtask> subtasks, const Method* method) {
      add_calls(subtasks);
      if (method != nullptr) add_calls(method->alongside);
    });
  }

  const Components components(calls);
  for (const std::vector<int>& component : components.members) {
    Reach reach;
    for (const int callee : component) {
      reach |= OwnReach(domain, callee);
      reach.needs_agenda |= callees[callee].uses_random;
      for (const int called : calls[callee]) reach |= callees[called].reach;
    }
    for (const int callee : component) callees[callee].reach = reach;
  }
  AnalyseRecursion(domain, components, callees);
  for (const CalleeFacts& facts : callees) has_ancestor_rule |= facts.needs_ancestor_rule;
  FindCostly(domain, components, *this);
  ChooseInlined(domain, components, *this);
}

}  // namespace htn
