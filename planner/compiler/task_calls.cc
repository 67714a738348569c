#include <algorithm>

#include "planner/compiler/call_uses.h"
#include "planner/compiler/task_compiler.h"
#include "planner/machine/any_order.h"
#include "planner/machine/frame.h"
#include "planner/machine/ops_agenda.h"
#include "planner/model/walk.h"

namespace htn {

void TaskCompiler::CompileCalls(std::span<const Subtask> subtasks, bool any_order,
                                Environment& environment, Known& known, Position position) {
  if (subtasks.empty()) return;
  const bool has_loops = std::any_of(subtasks.begin(), subtasks.end(),
                                     [](const Subtask& subtask) { return !subtask.loops.empty(); });
  if (position.on_agenda || any_order || has_loops) {
    ListCalls(subtasks, environment, true);
    CallThroughAgenda(subtasks, any_order, environment, position);
    known = {};
    return;
  }

  std::vector<Environment> arguments;
  for (const Subtask& subtask : subtasks) arguments.push_back(BindArguments(subtask, environment));
  const bool ends_frame = position.is_last;
  std::size_t first = 0;
  for (const auto& [count, table] : tabulator_.Split(subtasks, environment)) {
    position.is_last = ends_frame && first + count == subtasks.size();
    if (table) {
      CompileTable(*table, subtasks.subspan(first, count), std::span(arguments).subspan(first),
                   known, position);
    } else {
      CompileCall(subtasks[first].callee, arguments[first], known, position);
    }
    first += count;
  }
}

void TaskCompiler::CompileCall(int callee, Environment& arguments, Known& known,
                               const Position& position) {
  const CalleeFacts& facts = unit_.analysis.callees[callee];
  if (!facts.inlined || IsRecalled(callee)) {
    Call(callee, arguments, position);
    known.ForgetWrites(facts.reach);
  } else if (unit_.domain.is_action(callee)) {
    actions_.Compile(callee, arguments, known, {});
  } else {
    CompileTask(callee, arguments, known, position);
  }
}

// In a state for which the table is not valid, the subtasks are called one by one.
void TaskCompiler::CompileTable(const DecisionTable& table, std::span<const Subtask> subtasks,
                                std::span<Environment> arguments, Known& known, Position position) {
  std::vector<Range> doubts;
  for (const auto& [variable, range] : table.valid) known.Sift(range, doubts);
  if (doubts.empty()) return fuser_.Decide(table, known);

  const Label plainly = assembler_.NewLabel();
  const Label done = assembler_.NewLabel();
  Known valid = known;
  for (const Range& range : doubts) Require(range, plainly, valid);
  fuser_.Decide(table, valid);
  assembler_.Jump(done);
  assembler_.Bind(plainly);
  position.is_last = false;
  for (std::size_t i = 0; i < subtasks.size(); ++i) {
    Call(subtasks[i].callee, arguments[i], position);
    known.ForgetWrites(unit_.analysis.callees[subtasks[i].callee].reach);
  }
  assembler_.Bind(done);
}

// Adds the calls to the machine's `Rows`.
void TaskCompiler::ListCalls(std::span<const Subtask> subtasks, Environment& environment,
                             bool are_children) {
  for (const Subtask& subtask : subtasks) {
    expressions_.ForEachBinding(subtask.loops, environment, [&] {
      expressions_.AddToRow(EvaluateCall(subtask, environment));
      if (unit_.features.recorded && are_children && !subtask.loops.empty()) {
        assembler_.Notify(Audience::kDecisions, {Event::What::kCall});
      }
    });
  }
}

std::vector<Operand> TaskCompiler::EvaluateCall(const Subtask& subtask, Environment& environment) {
  std::vector<Operand> words = {assembler_.Constant(subtask.callee)};
  for (const Expression& argument : subtask.arguments) {
    const Operand value = expressions_.EvaluateArgument(argument, environment);
    for (int i = 0; i < argument.type.width(); ++i) words.push_back(value + i);
  }
  return words;
}

// Tells the tracer or the recorder of a decision. The choice points for its alternatives must exist
// by now, so that going back to one of them takes this back too.
void TaskCompiler::Announce(const Choice& choice, std::span<const Subtask> subtasks,
                            Environment& environment, Event::Subject subject) {
  if (unit_.features.traced) {
    Event event{Event::What::kTry, nullptr, {}, subject};
    for (const int local : choice.with) environment.AppendWords(local, event.operands);
    assembler_.Notify(Audience::kTracer, std::move(event));
  }
  if (!unit_.features.recorded) return;
  if (subject.method == nullptr || !subject.method->resume) {
    for (const Subtask& subtask : subtasks) subject.calls += subtask.loops.empty();
  }
  Event decision{Event::What::kDecide, nullptr, {}, subject};
  for (const int local : DecisionLocals(*environment.definition, choice)) {
    environment.AppendWords(local, decision.operands);
  }
  assembler_.Notify(Audience::kDecisions, std::move(decision));
  if (subject.method == nullptr) return;
  AnnounceExtras(*subject.method, environment);
  if (subject.method->on_abort.empty()) return;
  CompileForRunningPlans(unit_, [&] {
    ListCalls(subject.method->on_abort, environment, false);
    assembler_.Notify(Audience::kDecisions, {Event::What::kAborts});
  });
}

void TaskCompiler::CallThroughAgenda(std::span<const Subtask> subtasks, bool any_order,
                                     const Environment& environment, Position position) {
  if (any_order && position.on_agenda)
    position.context = WithFlags(position.context, frame::kWhole);
  const Operand zero = assembler_.Constant(0);
  const auto fill = [&](op::ListHeader& list) {
    list.context = position.context;
    list.place = position.place.value_or(zero);
    list.attempt = unit_.features.traced ? position.attempt : zero;
  };
  if (!any_order) {
    auto& call = assembler_.Emit<op::CallInOrder>();
    fill(call);
    if (!position.is_last) assembler_.LinkNext(call.then);
    return;
  }

  const Label take = assembler_.NewLabel();
  auto& call = assembler_.Emit<op::CallInAnyOrder>();
  fill(call);
  call.list = unit_.frame.Take(order::kWords);
  assembler_.Link(call.take, take);
  TakeInAnyOrder(subtasks, *environment.definition, call.list, take);
}

void TaskCompiler::TakeInAnyOrder(std::span<const Subtask> subtasks, const Definition& task,
                                  Operand list, Label take) {
  const Label finish = assembler_.Here();
  assembler_.Emit<op::FinishCall>().list = list;
  if (unit_.features.valued) {
    Event event{Event::What::kReturn};
    for (int i = 0; i < order::kProgressWords; ++i) event.operands.push_back(list + i);
    assembler_.Notify(Audience::kOptimizer, std::move(event));
  }

  const std::optional<CallUses> found = FindCallUses(unit_, task, subtasks);
  const auto uses = assembler_.NewTable<VariableUse>(found ? found->uses.size() : 0);
  if (found) std::ranges::copy(found->uses, uses.begin());
  const Label again = assembler_.NewLabel();
  const Label done = assembler_.NewLabel();
  const auto fill_take = [&](auto& next) {
    next.list = list;
    next.uses = uses;
    next.knows_uses = found.has_value();
    next.has_while = found && found->has_while;
    assembler_.Link(next.finish, finish);
    assembler_.Link(next.again, again);
    assembler_.Link(next.done, done);
  };
  assembler_.Bind(take);
  fill_take(assembler_.Emit<op::TakeCall<false>>());
  assembler_.Bind(again);
  fill_take(assembler_.Emit<op::TakeCall<true>>());
  assembler_.Bind(done);
}

// Evaluates the arguments into places that the subtasks before this one cannot change.
Environment TaskCompiler::BindArguments(const Subtask& subtask, Environment& environment) {
  Environment callee(unit_.domain.callee(subtask.callee));
  for (std::size_t i = 0; i < subtask.arguments.size(); ++i) {
    const Assembler::TempScope temps(assembler_);
    const int width = subtask.arguments[i].type.width();
    Operand value = expressions_.EvaluateArgument(subtask.arguments[i], environment);
    if (!value.in_frame() && !assembler_.ValueOf(value)) {
      const Operand kept = unit_.frame.Take(width);
      assembler_.Copy(kept, std::exchange(value, kept), width);
    }
    callee.locals[i] = {value};
  }
  return callee;
}

void TaskCompiler::Call(int callee, Environment& arguments, const Position& position) {
  const Label done = assembler_.NewLabel();
  const bool is_recalled = IsRecalled(callee);
  if (past_shortcut_[callee] && !is_recalled) {
    const Label needed = assembler_.NewLabel();
    for (const Expression& condition : unit_.domain.task(callee).methods.front().choice.when) {
      expressions_.Require(condition, arguments, needed);
    }
    assembler_.Jump(done);
    assembler_.Bind(needed);
  }

  std::vector<Operand> words;
  arguments.AppendArguments(words);
  for (int i = op::kMaxCallArguments; i < static_cast<int>(words.size()); ++i) {
    auto& pass = assembler_.Emit<op::PassArgument>();
    pass.from = words[i];
    pass.index = i;
  }
  const auto fill = [&](auto& call) {
    std::copy_n(words.begin(), call.arguments.size(), call.arguments.begin());
    calls_.push_back(&call);
  };
  WithConstant<op::kMaxCallArguments>(words.size(), [&](auto count) {
    position.is_last ? fill(assembler_.Emit<op::Call<count, true>>())
                     : fill(assembler_.Emit<op::Call<count, false>>());
  });
  op::CallHeader& call = *calls_.back();
  assembler_.Link(
      call.to, is_recalled ? entries_[callee] : past_shortcut_[callee].value_or(bodies_[callee]));
  assembler_.Link(call.then, done);
  call.context = position.context.offset;
  call.deeper = unit_.analysis.callees[callee].recursive;
  call.callee = callee;
  assembler_.Bind(done);
}

Operand TaskCompiler::WithFlags(Operand context, Word flags) {
  auto& set = assembler_.Emit<op::SetFlags>();
  set.to = unit_.frame.Take();
  set.context = context;
  set.flags = flags;
  return set.to;
}

}  // namespace htn
