#include "planner/search/plan_objects.h"

#include "planner/model/walk.h"
#include "planner/search/plan_parts.h"

namespace htn {
namespace {

auto IfObject(ObjectVisitor visit) {
  return [visit](Type type, Word* word) {
    if (type.kind == Kind::kObject) visit(*word);
  };
}

// The values of these locals start at `word`.
void ForEachOfLocals(const Task& task, std::span<const int> locals, Word* word,
                     ObjectVisitor visit) {
  for (const int local : locals) {
    IfObject(visit)(task.locals[local].type, word);
    word += task.locals[local].type.width();
  }
}

void ForEachOfItem(const Task& task, int option, ShortWords& item, ObjectVisitor visit) {
  const LocalNumbers locals = LoopLocals(task.methods[option].subtasks[item.front()].loops);
  ForEachOfLocals(task, locals, item.data() + 1, visit);
}

}  // namespace

void ForEachObjectOfCalls(const Domain& domain, std::span<Word> calls, ObjectVisitor visit) {
  for (Word* call = calls.data(); call != calls.data() + calls.size();)
    call = ForEachArgument(domain, call, IfObject(visit));
}

void ForEachPlannedObject(const Domain& domain, RunningPlan& plan, ObjectVisitor visit) {
  for (std::vector<Word>* calls : {&plan.steps, &plan.tasks_left, &plan.requested, &plan.owed})
    ForEachObjectOfCalls(domain, *calls, visit);
  for (const RunningPlan::Node& node : plan.nodes) {
    if (node.kind != RunningPlan::Node::Kind::kDecision) continue;
    Word* const words = plan.words.data();
    ForEachObjectOfCalls(domain, {words + node.aborts, words + node.words_end}, visit);
    if (!HasChoice(node)) {
      ForEachArgument(domain, words + node.at, IfObject(visit));
      continue;
    }
    const Task& task = domain.task(words[node.at]);
    ForEachOfLocals(task, DecisionLocals(task, *FindChoice(task, node.option)), words + node.at + 1,
                    visit);
  }
  for (RunningPlan::Extra& extra : plan.extras) {
    if (extra.kind == ExtraKind::kAlongside) ForEachObjectOfCalls(domain, extra.words, visit);
  }
  for (Words rest = plan.writes; !rest.empty();) {
    Word* const entry =
        plan.writes.data() + (PlannedWrite::Take(domain, rest).word.data() - plan.writes.data());
    Word* const values = ForEachKey(domain, entry, IfObject(visit)) + 1;
    for (Word* value : {values, values + 1}) IfObject(visit)(domain.variables[*entry].type, value);
  }
}

void ForEachNotedObject(const Domain& domain, RunningPlan& plan, ObjectVisitor visit) {
  ForEachObjectOfCalls(domain, plan.bars, visit);
  const auto task_of = [&](int node) -> const Task& {
    return domain.task(plan.words[plan.nodes[node].at]);
  };
  for (const RunningPlan::Foreseen& rival : plan.foreseen) {
    const Task& task = task_of(rival.node);
    ForEachOfLocals(task, FindChoice(task, rival.option)->with, plan.words.data() + rival.at,
                    visit);
  }
  for (RunningPlan::Extra& extra : plan.extras) {
    if (extra.kind == ExtraKind::kHold) ForEachKey(domain, extra.words.data(), IfObject(visit));
    if (extra.kind != ExtraKind::kCall) continue;
    ForEachOfItem(task_of(extra.node), plan.nodes[extra.node].option, extra.item, visit);
    if (!extra.is_over) ForEachObjectOfCalls(domain, extra.words, visit);
  }
  for (RunningPlan::Memory& memory : plan.memories) {
    if (memory.kind == RunningPlan::Memory::Kind::kCooldown) continue;
    const Task& task = domain.task(memory.choice.front());
    ForEachOfLocals(task, task.methods[memory.option].choice.with,
                    ForEachArgument(domain, memory.choice.data(), IfObject(visit)), visit);
    for (ShortWords& item : memory.finished) ForEachOfItem(task, memory.option, item, visit);
  }
}

}  // namespace htn
