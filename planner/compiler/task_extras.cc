// The parts of `TaskCompiler` for the keys of a method that only a live agent can follow.
#include <utility>

#include "planner/compiler/task_compiler.h"
#include "planner/model/walk.h"

namespace htn {

void TaskCompiler::RequireCool(Label otherwise, const Event::Subject& subject) {
  const Label is_cooling = assembler_.NewLabel();
  const Label done = assembler_.NewLabel();
  assembler_.Ask(Audience::kPast, {Event::What::kIsCool, nullptr, {}, subject}, is_cooling);
  assembler_.Jump(done);
  assembler_.Bind(is_cooling);
  if (unit_.features.traced)
    assembler_.Notify(Audience::kTracer, {Event::What::kCooling, nullptr, {}, subject});
  assembler_.Jump(otherwise);
  assembler_.Bind(done);
}

void TaskCompiler::AnnounceExtras(const Method& method, Environment& environment) {
  for (const Subtask& call : method.alongside) {
    expressions_.ForEachBinding(call.loops, environment, [&] {
      AnnounceExtra(ExtraKind::kAlongside, EvaluateCall(call, environment));
    });
  }
  for (const Hold& hold : method.holds) {
    expressions_.ForEachBinding(hold.loops, environment, [&] {
      std::vector<Operand> entry = expressions_.Locate(hold.entry, environment).keys;
      entry.insert(entry.begin(), assembler_.Constant(hold.entry.index));
      AnnounceExtra(ExtraKind::kHold, std::move(entry));
    });
  }
  if (!method.cooldown) return;
  CompileForRunningPlans(unit_, [&] {
    const Assembler::TempScope temps(assembler_);
    AnnounceExtra(ExtraKind::kCooldown, {expressions_.Evaluate(*method.cooldown, environment)});
  });
}

void TaskCompiler::AnnounceExtra(ExtraKind kind, std::vector<Operand> words) {
  if (!unit_.features.recorded) return;
  words.insert(words.begin(), assembler_.Constant(static_cast<Word>(kind)));
  assembler_.Notify(Audience::kDecisions, {Event::What::kExtra, nullptr, std::move(words)});
}

// As `ListCalls`, for a method that resumes.
void TaskCompiler::ListUnfinishedCalls(Environment& environment, const Event::Subject& subject) {
  const Method& method = *subject.method;
  assembler_.Notify(Audience::kPast, {Event::What::kResume, nullptr,
                                      WordsOfChoice(method.choice, environment), subject});
  for (const Subtask& subtask : method.subtasks) {
    expressions_.ForEachBinding(subtask.loops, environment, [&] {
      std::vector<Operand> item = {assembler_.Constant(&subtask - method.subtasks.data())};
      for (const int local : LoopLocals(subtask.loops)) environment.AppendWords(local, item);
      const auto announce = [&](std::vector<Operand> words) {
        words.insert(words.begin(), item.begin(), item.end());
        words.insert(words.begin(), assembler_.Constant(std::ssize(item)));
        AnnounceExtra(ExtraKind::kCall, std::move(words));
      };
      const Label is_finished = assembler_.NewLabel();
      const Label done = assembler_.NewLabel();
      assembler_.Ask(Audience::kPast, {Event::What::kIsUnfinished, nullptr, item}, is_finished);
      const std::vector<Operand> call = EvaluateCall(subtask, environment);
      expressions_.AddToRow(call);
      if (unit_.features.recorded) assembler_.Notify(Audience::kDecisions, {Event::What::kCall});
      announce(call);
      assembler_.Jump(done);
      assembler_.Bind(is_finished);
      announce({});
      assembler_.Bind(done);
    });
  }
}

}  // namespace htn
