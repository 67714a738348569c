// The callees of recorded code that a guard uses to look for a better choice; see
// planner/search/guard.h. Each has a plan if there may be one, and so it need not rank anything.
#include <algorithm>
#include <utility>

#include "planner/compiler/task_compiler.h"
#include "planner/machine/frame.h"

namespace htn {

// They come last, so that the other callees have the same numbers in all recorded code.
void TaskCompiler::CompileGuardParts() {
  for (int callee = static_cast<int>(unit_.domain.actions.size());
       std::vector<Code::Option> & options : assembler_.code().options) {
    const Word outranked = CompileOutranked(callee);
    for (int i = 0; i < std::ssize(options); ++i) {
      options[i].outranked = outranked;
      if (options[i].score == Code::Option::kNone) continue;
      std::vector<const Choice*> choices;
      for (int level = i; level >= 0; level = options[level].parent)
        choices.insert(choices.begin(), options[level].choice);
      options[i].outscored = CompileOutscored(callee, i, choices);
    }
    ++callee;
  }
}

// Its last argument is the running method's position.
Word TaskCompiler::CompileOutranked(int callee) {
  const Task& task = unit_.domain.task(callee);
  if (task.order == Task::Order::kWeight || task.methods.size() < 2) return Code::Option::kNone;
  const Word own_callee = std::ssize(entries_);
  Environment environment = BeginEntry(task);
  const Operand running = unit_.frame.Take();
  const Position position = BeginRivalTask(callee, environment);
  ++assembler_.code().entries.back().argument_words;
  const auto if_running = [&](int option, Label yes) {
    const Label no = assembler_.NewLabel();
    expressions_.IfEqual(running, assembler_.Constant(option), yes, no);
    assembler_.Bind(no);
  };

  const bool is_listed = task.order == Task::Order::kListed;
  const int count = static_cast<int>(task.methods.size());
  const Operand utilities = unit_.frame.Take(is_listed ? 0 : count);
  const Operand bar = unit_.frame.Take();
  for (int i = 0; !is_listed && i < count; ++i) {
    const Method& method = task.methods[i];
    expressions_.SetProbe(false, [] {});
    expressions_.EvaluateInto(utilities + i, *method.rank, environment);
    const Label is_running = assembler_.NewLabel();
    const Label next = assembler_.NewLabel();
    if_running(i, is_running);
    assembler_.Jump(next);
    assembler_.Bind(is_running);
    expressions_.Calculate(Op::kAdd, bar, utilities + i, method.rank->type,
                           assembler_.Constant(FromFloat(method.margin)), method.rank->type,
                           *method.rank);
    assembler_.Bind(next);
  }
  const int shared_locals = unit_.frame.used;
  for (int i = 0; i < count - is_listed; ++i) {
    const Label next = assembler_.NewLabel();
    if (!is_listed) {
      const Label is_higher = assembler_.NewLabel();
      expressions_.Compare(Op::kGreater, {Kind::kFloat}, utilities + i, bar, is_higher, next);
      assembler_.Bind(is_higher);
    } else if (i > 0) {
      if_running(i, unit_.backtrack);
    }
    unit_.frame.used = shared_locals;
    CompileRivalMethod(callee, i, environment, position, std::nullopt, next);
    assembler_.Bind(next);
  }
  assembler_.Jump(unit_.backtrack);
  EndEntry();
  return own_callee;
}

// For the last of the choices, which is the task's option `option`. A `pick` is only asked for a
// binding with a higher score, and not whether that leads to a plan.
Word TaskCompiler::CompileOutscored(int callee, int option,
                                    std::span<const Choice* const> choices) {
  const Task& task = unit_.domain.task(callee);
  const Choice& choice = *choices.back();
  const Word own_callee = std::ssize(entries_);
  Environment environment = BeginEntry(task, choices);
  const Position position = BeginRivalTask(callee, environment);
  const Operand bar = unit_.frame.Take();
  {
    const Assembler::TempScope temps(assembler_);
    const Operand score = EvaluateScore(choice, environment);
    const double margin = task.tree ? 0 : task.methods[option].margin;
    const Type type = choice.score->type;
    const Word added =
        type.is_float() ? FromFloat(margin) : static_cast<Word>(std::min(margin, 0x1p62));
    expressions_.Calculate(Op::kAdd, bar, score, type, assembler_.Constant(added), type,
                           *choice.score);
  }
  if (task.tree) {
    const Event::Subject subject{.callee = callee, .option = option};
    choices_.SetProbe(choice, {}, environment);
    choices_.CompileRivals(choice, ConditionsOf(choice.when), environment, unit_.backtrack, subject,
                           bar);
  } else {
    CompileRivalMethod(callee, option, environment, position, bar, unit_.backtrack);
  }
  EndEntry();
  return own_callee;
}

TaskCompiler::Position TaskCompiler::BeginRivalTask(int callee, const Environment& environment) {
  assembler_.code().entries.back().recursive = unit_.analysis.callees[callee].recursive;
  Position position = PositionOfEntry(callee);
  std::vector<Operand> arguments;
  environment.AppendArguments(arguments);
  ApplyAncestorRule(callee, static_cast<int>(arguments.size()), position, {});
  return position;
}

void TaskCompiler::CompileRivalMethod(int callee, int option, Environment& environment,
                                      Position position, std::optional<Operand> bar,
                                      Label otherwise) {
  const Method& method = unit_.domain.task(callee).methods[option];
  const Event::Subject subject{.method = &method, .callee = callee, .option = option};
  if (method.cooldown) RequireCool(otherwise, subject);
  choices_.SetProbe(method.choice, method.subtasks, environment, &method);
  choices_.CompileRivals(method.choice,
                         unit_.MayStay(method) ? Conditions() : ConditionsOf(method.choice.when),
                         environment, otherwise, subject, bar);
  Known known;
  CompileBody(environment, known, position, subject);
  assembler_.Jump(unit_.leave);
}

}  // namespace htn
