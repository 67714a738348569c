#include "planner/compiler/choice_compiler.h"

#include <algorithm>
#include <utility>

#include "planner/machine/ops_binding.h"
#include "planner/machine/ops_control.h"
#include "planner/machine/ops_shared.h"
#include "planner/machine/ops_state.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

std::vector<Operand> WordsFrom(Operand first, int count) {
  std::vector<Operand> words(count);
  for (int i = 0; i < count; ++i) words[i] = first + i;
  return words;
}

// The `with` variables, and then the lets.
int RowWidth(const Choice& choice) {
  int width = static_cast<int>(choice.with.size());
  for (const Let& let : choice.lets) width += let.value.type.width();
  return width;
}

}  // namespace

std::vector<Operand> WordsOfChoice(const Choice& choice, const Environment& environment) {
  std::vector<Operand> words;
  environment.AppendArguments(words);
  for (const int local : choice.with) environment.AppendWords(local, words);
  return words;
}

void CompileForRunningPlans(Unit& unit, absl::FunctionRef<void()> emit) {
  Assembler& assembler = unit.assembler;
  const Label is_running = assembler.NewLabel();
  const Label done = assembler.NewLabel();
  assembler.EmitBranch<op::IfPlanWillRun>(is_running, done);
  assembler.Bind(is_running);
  emit();
  assembler.Bind(done);
}

void ChoiceCompiler::SetProbe(const Choice& choice, std::span<const Subtask> subtasks,
                              const Environment& environment, const Method* method) {
  if (!unit_.analysis.has_sensed) return;
  const auto senses = [&](const Expression& part) {
    return unit_.analysis.traits.Of(part).reads_sensed;
  };
  const auto acts_on_senses = [&](const Subtask& subtask) { return SensingAction(subtask); };
  const bool has_more =
      method != nullptr && (std::ranges::any_of(method->holds_while, senses) ||
                            std::ranges::any_of(method->alongside, acts_on_senses));
  if (unit_.features.recorded && (has_more || std::ranges::any_of(subtasks, acts_on_senses))) {
    CompileForRunningPlans(unit_, [&] {
      expressions_.ProbeNow(
          [&](Label done) { Probe(choice, subtasks, environment, method, true, done); });
    });
  }
  bool reads_sensed = ReadsSensed(choice);
  ForEachExpression(subtasks, [&](const Expression& part) { reads_sensed |= senses(part); });
  expressions_.SetProbe(reads_sensed, [&] {
    Probe(choice, subtasks, environment, nullptr, false, unit_.needs_facts);
  });
}

const Action* ChoiceCompiler::SensingAction(const Subtask& subtask) const {
  if (!unit_.domain.is_action(subtask.callee)) return nullptr;
  const Action& action = unit_.domain.actions[subtask.callee];
  return actions_.ReadsSensed(action) ? &action : nullptr;
}

void ChoiceCompiler::Probe(const Choice& choice, std::span<const Subtask> subtasks,
                           Environment environment, const Method* method, bool with_actions,
                           Label done) {
  const Label next = expressions_.OpenProbeLoops(choice, environment, done);
  for (const Expression& item : choice.when) expressions_.Require(item, environment, next);
  for (const Let& let : choice.lets) expressions_.BindLet(let, assembler_.Temp(), environment);
  if (choice.score) expressions_.Evaluate(*choice.score, environment);
  if (method != nullptr) {
    actions_.ProbeEach(method->holds_while, environment);
    ProbeCalls(method->alongside, environment, with_actions);
  }
  ProbeCalls(subtasks, environment, with_actions);
  assembler_.Jump(next);
}

void ChoiceCompiler::ProbeCalls(std::span<const Subtask> subtasks, Environment& environment,
                                bool with_actions) {
  for (const Subtask& subtask : subtasks) {
    const Assembler::TempScope temps(assembler_);
    const Label listed = assembler_.NewLabel();
    const Label next_call = expressions_.OpenLoops(subtask.loops, environment, listed);
    std::vector<Environment::Binding> arguments;
    arguments.reserve(subtask.arguments.size());
    for (const Expression& argument : subtask.arguments) {
      arguments.push_back({expressions_.Evaluate(argument, environment)});
    }
    if (const Action* action = with_actions ? SensingAction(subtask) : nullptr) {
      Environment called(*action);
      std::ranges::copy(arguments, called.locals.begin());
      actions_.Probe(*action, std::move(called), next_call);
    }
    assembler_.Jump(next_call);
    assembler_.Bind(listed);
  }
}

void ChoiceCompiler::Compile(const Choice& choice, Conditions conditions, Environment& environment,
                             Label exhausted, Event::Subject& subject) {
  // A binding is one row of frame locals: the `with` variables, the lets, and the score if wanted.
  const int with_count = static_cast<int>(choice.with.size());
  const int width = RowWidth(choice);
  const bool keeps_score = choice.score && (unit_.features.traced || unit_.features.recorded);
  const Operand row = unit_.frame.Take(width + keeps_score);
  const bool may_use_rings = MayUseRings(choice, subject, environment);
  const Operand ring = unit_.frame.Take(may_use_rings ? op::SetRing::kWords : 0);
  const bool may_count = choice.limit && (!choice.score || may_use_rings);
  const Operand count = unit_.frame.Take(may_count);
  if (may_count) assembler_.Copy(count, assembler_.Constant(0));
  std::optional<ExpressionCompiler::Rings> rings;
  if (may_use_rings) {
    while (!conditions.empty() && !UsesAny(*conditions.front(), choice.with) &&
           !unit_.analysis.traits.Of(*conditions.front()).may_fail) {
      expressions_.RequireItem(*conditions.front(), environment, exhausted, subject, {});
      conditions.erase(conditions.begin());
    }
    rings = expressions_.OpenRings(choice, conditions, ring, environment, exhausted);
  }

  const Label scored = choice.score ? assembler_.NewLabel() : exhausted;
  Label next = Bind(choice, std::move(conditions), row, environment, scored, subject,
                    rings ? std::optional(rings->needed) : std::nullopt);

  if (choice.score) {
    const Assembler::TempScope temps(assembler_);
    Operand score = expressions_.Evaluate(*choice.score, environment);
    if (rings) RequireInRing(score, ring, next);
    const std::vector<Operand> words = WordsFrom(row, width + keeps_score);
    if (keeps_score) {
      assembler_.Copy(row + width, score);
      subject.score = score = row + width;
    }
    if (unit_.features.traced) {
      assembler_.Notify(Audience::kTracer,
                        {Event::What::kRankBinding, nullptr, WordsFrom(row, with_count), subject});
    }
    expressions_.RankRow(score, choice.score->type);
    expressions_.AddToRow(words);
    assembler_.Jump(next);
    assembler_.Bind(scored);
    next = expressions_.OpenScored(unit_.frame.Take(3), row, static_cast<int>(words.size()),
                                   rings ? std::nullopt : choice.limit,
                                   rings ? rings->next : exhausted);
    if (unit_.features.recorded)
      assembler_.Ask(Audience::kRivals, {Event::What::kIsHighEnough, nullptr, {}, subject},
                     exhausted);
  }
  if (choice.limit && (!choice.score || rings))
    next = CountToLimit(*choice.limit, count, next, exhausted);
  if (with_count > 0) assembler_.Link(assembler_.Emit<op::Try>().otherwise, next);
}

// Rings leave far objects unseen, so nothing that is tested for each binding may be able to fail.
bool ChoiceCompiler::MayUseRings(const Choice& choice, const Event::Subject& subject,
                                 const Environment& environment) const {
  if (!choice.score || !choice.score->type.is_float() || choice.with.size() != 1 ||
      !unit_.analysis.has_positions || unit_.features.traced || ReadsSensed(choice))
    return false;
  const auto may_fail = [&](const Hold& hold) {
    return !hold.loops.empty() || unit_.analysis.traits.Of(hold.entry).may_fail ||
           environment.HasNullable() || !choice.lets.empty();
  };
  const Method* const method = subject.method;
  return method == nullptr || (!unit_.MayStay(*method) && method->alongside.empty() &&
                               std::ranges::none_of(method->holds, may_fail));
}

void ChoiceCompiler::RequireInRing(Operand score, Operand ring, Label otherwise) {
  for (const auto& [test, limit] : {std::pair(Op::kGreaterEqual, op::SetRing::kFloor),
                                    std::pair(Op::kLess, op::SetRing::kCeiling)}) {
    const Label holds = assembler_.NewLabel();
    expressions_.Compare(test, {Kind::kFloat}, score, ring + limit, holds, otherwise);
    assembler_.Bind(holds);
  }
}

bool ChoiceCompiler::ReadsSensed(const Choice& choice) const {
  bool reads = false;
  ForEachExpression(choice, [&](const Expression& part) {
    reads |= unit_.analysis.traits.Of(part).reads_sensed;
  });
  return reads;
}

void ChoiceCompiler::CompileRivals(const Choice& choice, Conditions conditions,
                                   Environment& environment, Label exhausted,
                                   const Event::Subject& subject, std::optional<Operand> bar) {
  const Operand row = unit_.frame.Take(RowWidth(choice));
  std::optional<Expression> needed;
  if (bar && choice.score && choice.score->type.is_float() && !ReadsSensed(choice)) {
    needed =
        MakeExpression(Op::kGreater, {Kind::kBool}, {*choice.score, MakeLocal(*bar, environment)});
  }
  const Label next =
      Bind(choice, std::move(conditions), row, environment, exhausted, subject, std::move(needed));
  if (bar && choice.score) {
    const Assembler::TempScope temps(assembler_);
    const Label is_higher = assembler_.NewLabel();
    expressions_.Compare(Op::kGreater, choice.score->type,
                         expressions_.Evaluate(*choice.score, environment), *bar, is_higher, next);
    assembler_.Bind(is_higher);
  }
  assembler_.Ask(Audience::kRivals,
                 {Event::What::kIsUnforeseen, nullptr,
                  WordsFrom(row, static_cast<int>(choice.with.size())), subject},
                 next);
  assembler_.Link(assembler_.Emit<op::Try>().otherwise, next);
}

// The code goes on with each binding that applies. Returns the label that takes the next.
Label ChoiceCompiler::Bind(const Choice& choice, Conditions conditions, Operand row,
                           Environment& environment, Label exhausted, const Event::Subject& subject,
                           std::optional<Expression> needed) {
  const int with_count = static_cast<int>(choice.with.size());
  if (subject.method != nullptr && unit_.MayStay(*subject.method) && with_count > 0 &&
      unit_.analysis.has_positions) {
    constexpr Type kBool{Kind::kBool};
    Expression either = MakeExpression(Op::kOr, kBool,
                                       {MakeExpression(Op::kAnd, kBool, choice.when),
                                        MakeExpression(Op::kAnd, kBool, subject.method->stay)});
    needed = needed ? MakeExpression(Op::kAnd, kBool, {std::move(either), *std::move(needed)})
                    : std::move(either);
  }
  const Label next = OpenBindings(choice, std::move(conditions), row, environment, exhausted,
                                  subject, needed ? &*needed : nullptr);
  const std::vector<Operand> bound = WordsFrom(row, with_count);
  if (subject.method != nullptr) RequireWhenOrStay(environment, next, subject, bound);
  Operand word = row + with_count;
  for (const Let& let : choice.lets) {
    expressions_.BindLet(let, word, environment);
    word = word + let.value.type.width();
  }
  if (subject.method != nullptr) {
    RequireAlongside(environment, next, subject, bound);
    RequireUnheld(environment, next, subject, bound);
  }
  return next;
}

// Tests each condition as soon as its variables are bound, unless that would change which error, if
// any, comes first.
Label ChoiceCompiler::OpenBindings(const Choice& choice, Conditions conditions, Operand row,
                                   Environment& environment, Label exhausted,
                                   const Event::Subject& subject, const Expression* needed) {
  Label next = exhausted;
  std::span<const int> unbound = choice.with;
  for (int bound = 0;; ++bound) {
    const std::vector<Operand> bound_words = WordsFrom(row, unit_.features.traced ? bound : 0);
    Conditions later;
    bool in_place = false;
    for (const Expression* condition : conditions) {
      in_place = in_place || (!unbound.empty() && unit_.analysis.traits.Of(*condition).may_fail);
      if (in_place || UsesAny(*condition, unbound)) {
        later.push_back(condition);
      } else {
        expressions_.RequireItem(*condition, environment, next, subject, bound_words);
      }
    }
    if (unbound.empty()) return next;

    conditions = std::move(later);
    const int local = unbound.front();
    unbound = unbound.subspan(1);
    const auto list = [&] { return unit_.frame.Take(2); };
    const Label done = unit_.features.traced ? assembler_.NewLabel() : next;
    const Expression* narrowed_by = nullptr;
    const Label outer = std::exchange(
        next, expressions_.OpenLoop(local, {row + bound, list}, conditions, unbound, environment,
                                    done, &narrowed_by, {needed, choice.lets}));
    if (unit_.features.traced) {
      const Label body = assembler_.NewLabel();
      assembler_.Jump(body);
      assembler_.Bind(done);
      assembler_.Notify(Audience::kTracer,
                        {Event::What::kNoBinding, narrowed_by, bound_words, subject});
      assembler_.Jump(outer);
      assembler_.Bind(body);
    }
  }
}

// For a method with `stay`, whose `when` has been left until now.
void ChoiceCompiler::RequireWhenOrStay(Environment& environment, Label otherwise,
                                       const Event::Subject& subject,
                                       const std::vector<Operand>& bound) {
  const Method& method = *subject.method;
  if (!unit_.MayStay(method)) return;
  const auto require = [&](std::span<const Expression> conditions) {
    for (const Expression& item : conditions)
      expressions_.RequireItem(item, environment, otherwise, subject, bound);
  };
  const Label stays = assembler_.NewLabel();
  const Label done = assembler_.NewLabel();
  assembler_.Ask(
      Audience::kPast,
      {Event::What::kIsNewChoice, nullptr, WordsOfChoice(method.choice, environment), subject},
      stays);
  require(method.choice.when);
  assembler_.Jump(done);
  assembler_.Bind(stays);
  require(method.stay);
  assembler_.Bind(done);
}

void ChoiceCompiler::RequireAlongside(Environment& environment, Label otherwise,
                                      const Event::Subject& subject,
                                      const std::vector<Operand>& bound) {
  for (const Subtask& call : subject.method->alongside) {
    expressions_.ForEachBinding(call.loops, environment, [&] {
      const Action& action = unit_.domain.actions[call.callee];
      Environment called(action);
      for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        called.locals[i] = {expressions_.EvaluateArgument(call.arguments[i], environment)};
      }
      for (const Expression& item : action.when)
        expressions_.RequireItem(item, called, otherwise, subject, bound);
    });
  }
}

void ChoiceCompiler::RequireUnheld(Environment& environment, Label otherwise,
                                   const Event::Subject& subject,
                                   const std::vector<Operand>& bound) {
  for (const Hold& hold : subject.method->holds) {
    expressions_.ForEachBinding(hold.loops, environment, [&] {
      const Label is_held = assembler_.NewLabel();
      const Label is_false = assembler_.NewLabel();
      const Label is_free = assembler_.NewLabel();
      expressions_.Branch(hold.entry, environment, is_held, is_false);
      assembler_.Bind(is_false);  // An earlier step's effect may hide another agent's hold.
      assembler_.Ask(
          Audience::kHolds,
          {Event::What::kIsFree, &hold.entry, expressions_.Locate(hold.entry, environment).keys},
          is_held);
      assembler_.Jump(is_free);
      assembler_.Bind(is_held);
      if (unit_.features.traced)
        assembler_.Notify(Audience::kTracer, {Event::What::kHeld, &hold.entry, bound, subject});
      assembler_.Jump(otherwise);
      assembler_.Bind(is_free);
    });
  }
}

// Returns the label that goes on to `next` until `limit` bindings have been tried.
Label ChoiceCompiler::CountToLimit(std::int64_t limit, Operand count, Label next, Label exhausted) {
  const Label body = assembler_.NewLabel();
  assembler_.Jump(body);
  const Label retry = assembler_.Here();
  auto& counter = assembler_.EmitBranch<op::NextMember>(next, exhausted);
  counter.variable = count;
  counter.last = assembler_.Constant(limit - 1);
  assembler_.Bind(body);
  return retry;
}

}  // namespace htn
