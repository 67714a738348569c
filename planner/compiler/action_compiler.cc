#include "planner/compiler/action_compiler.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "planner/machine/ops_control.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();

}  // namespace

void ActionCompiler::Compile(int number, Environment& environment, Known& known,
                             const Event::Subject& subject, ActionPart part) {
  const Action& action = unit_.domain.actions[number];
  const Assembler::TempScope temps(assembler_);
  const bool is_whole = part == ActionPart::kAll || part == ActionPart::kPlanned;
  if (part == ActionPart::kPlanned && !action.optional) return;  // Nothing calls it.
  // The parts read less than the whole, and so ask for what they lack one entry at a time.
  expressions_.SetProbe(is_whole && ReadsSensed(action),
                        [&] { Probe(action, environment, unit_.needs_facts); });
  if (part == ActionPart::kWhen) return Require(action.when, environment, known, unit_.backtrack);
  if (!is_whole && part != ActionPart::kRest && part != ActionPart::kEffect) {
    return Watch(action, environment, part);
  }
  if (unit_.features.observed) assembler_.Notify(Audience::kTeam, {Event::What::kStep});
  if (is_whole && action.optional)
    return CompileOptional(number, environment, known, subject, part);
  if (is_whole) {
    RequireBeforeStart(number, environment, known, unit_.backtrack, subject);
  } else {
    BindLets(action, environment);
  }
  Perform(number, environment, known, part);
}

void ActionCompiler::CompileOptional(int number, Environment& environment, Known& known,
                                     const Event::Subject& subject, ActionPart part) {
  const Label skip = assembler_.NewLabel();
  const Label done = assembler_.NewLabel();
  Known own = known;
  RequireBeforeStart(number, environment, own, skip, subject);
  Perform(number, environment, own, part);
  assembler_.Jump(done);
  assembler_.Bind(skip);
  if (part == ActionPart::kPlanned) {
    RecordStep(number, environment);
    AddStep(number, environment);
  } else if (unit_.features.recorded) {
    assembler_.Notify(Audience::kSteps, {Event::What::kSkipped});
  }
  assembler_.Bind(done);
  known.ForgetWrites(unit_.analysis.callees[number].reach);
}

// All that follows the conditions and the lets.
void ActionCompiler::Perform(int number, Environment& environment, Known& known, ActionPart part) {
  const Action& action = unit_.domain.actions[number];
  if (part != ActionPart::kEffect) Account(action, environment);
  if (unit_.features.recorded) RecordStep(number, environment);
  if (action.simultaneous) {
    AssignTogether(action.effects, environment, known);
  } else {
    for (const Assignment& effect : action.effects) Assign(effect, environment, known);
  }
  if (part == ActionPart::kEffect) return;
  if (unit_.features.recorded && !action.expects.empty()) {
    assembler_.Notify(Audience::kSteps, {Event::What::kExpects});
  }
  for (const Assignment& expect : action.expects) Assign(expect, environment, known);
  AddStep(number, environment);
}

void ActionCompiler::RecordStep(int number, const Environment& environment) {
  Event event{Event::What::kStep};
  if (unit_.analysis.callees[number].uses_random) event.operands = {environment.place};
  assembler_.Notify(Audience::kSteps, std::move(event));
}

bool ActionCompiler::ReadsSensed(const Action& action) const {
  Traits traits;
  const auto add = [&](const Expression& item) { traits += unit_.analysis.traits.Of(item); };
  ForEachExpression(action, add);
  if (unit_.features.recorded) {
    std::ranges::for_each(action.holds_while, add);
    std::ranges::for_each(action.until, add);
  }
  return traits.reads_sensed;
}

// Tests the conditions, and binds the lets.
void ActionCompiler::RequireBeforeStart(int number, Environment& environment, Known& known,
                                        Label otherwise, const Event::Subject& subject) {
  const Action& action = unit_.domain.actions[number];
  if (unit_.features.recorded) {
    Event event{.what = Event::What::kStep, .subject = {.callee = number}};
    environment.AppendArguments(event.operands);
    action.optional ? assembler_.Ask(Audience::kBars, std::move(event), otherwise)
                    : assembler_.Notify(Audience::kBars, std::move(event));
  }
  if (unit_.features.observed) {
    // A team's plan is only replayed for what it reads. A step under way may have lost its `when`,
    // even to an evaluation error.
    const Label read = assembler_.NewLabel();
    const Label is_false = action.optional ? otherwise : read;
    assembler_.SetRecovery(is_false);
    for (const Expression& item : action.when) expressions_.Require(item, environment, is_false);
    assembler_.SetRecovery(std::nullopt);
    assembler_.Bind(read);
  } else {
    Require(action.when, environment, known, otherwise, subject);
  }
  BindLets(action, environment);
  if (!unit_.features.recorded || action.holds_while.empty()) return;
  const Label needed = assembler_.NewLabel();
  const Label done = assembler_.NewLabel();
  assembler_.EmitBranch<op::IfWhileIsNeeded>(needed, done);
  assembler_.Bind(needed);
  RequireWhile(action, environment, otherwise);
  assembler_.Bind(done);
}

// A step whose `until` holds has succeeded, and needs no `while`.
void ActionCompiler::RequireWhile(const Action& action, Environment& environment, Label otherwise) {
  if (action.holds_while.empty()) return;
  const Label done = assembler_.NewLabel();
  Known known;
  if (!action.until.empty()) {
    const Label goes_on = assembler_.NewLabel();
    Require(action.until, environment, known, goes_on);
    assembler_.Jump(done);
    assembler_.Bind(goes_on);
  }
  Require(action.holds_while, environment, known, otherwise);
  assembler_.Bind(done);
}

void ActionCompiler::Require(std::span<const Expression> conditions, Environment& environment,
                             Known& known, Label otherwise, const Event::Subject& subject) {
  for (const Expression& condition : conditions) {
    const std::optional<Range> range = AsRange(condition, environment, unit_);
    if (range && otherwise == unit_.backtrack) {
      fuser_.Require(*range, known);
    } else {
      expressions_.RequireItem(condition, environment, otherwise, subject);
    }
  }
}

void ActionCompiler::BindLets(const Action& action, Environment& environment) {
  for (const Let& let : action.lets) expressions_.BindLet(let, assembler_.Temp(), environment);
}

// The parts that only a runner needs: `kWatch`, `kUntil` and `kRetry`.
void ActionCompiler::Watch(const Action& action, Environment& environment, ActionPart part) {
  Conditions watched;
  if (part == ActionPart::kUntil || (part == ActionPart::kWatch && !action.holds_while.empty())) {
    watched = ConditionsOf(action.until);
  }
  if (part == ActionPart::kWatch) {
    for (const Expression& item : action.holds_while) watched.push_back(&item);
  }
  const std::optional<Expression>& time =
      part == ActionPart::kRetry ? action.retry_after : action.timeout;
  std::vector<int> lets;
  lets.reserve(action.lets.size());
  for (const Let& let : action.lets) lets.push_back(let.local);
  const auto uses_lets = [&](const Expression* item) { return UsesAny(*item, lets); };
  if (std::ranges::any_of(watched, uses_lets) ||
      (part != ActionPart::kUntil && time && uses_lets(&*time))) {
    BindLets(action, environment);
  }
  expressions_.SetProbe(!watched.empty() && ReadsSensed(action), [&] {
    Environment probe = environment;
    ProbeEach(action.until, probe);
    if (part == ActionPart::kWatch) ProbeEach(action.holds_while, probe);
  });
  Known known;
  if (part == ActionPart::kUntil) return Require(action.until, environment, known, unit_.backtrack);
  if (part == ActionPart::kWatch) RequireWhile(action, environment, unit_.backtrack);
  const Operand seconds =
      time ? expressions_.Evaluate(*time, environment)
           : assembler_.Constant(FromFloat(std::numeric_limits<double>::infinity()));
  assembler_.Emit<op::AddToPlan<1>>().words = {seconds};
}

void ActionCompiler::ProbeEach(std::span<const Expression> conditions, Environment& environment) {
  const Label read = assembler_.NewLabel();
  for (const Expression& item : conditions) expressions_.Require(item, environment, read);
  assembler_.Bind(read);
}

void ActionCompiler::Probe(const Action& action, Environment environment, Label done) {
  for (const Expression& condition : action.when)
    expressions_.Require(condition, environment, done);
  BindLets(action, environment);
  if (unit_.features.recorded) {
    ProbeEach(action.until, environment);
    ProbeEach(action.holds_while, environment);
  }
  for (const auto* amount : {&action.cost, &action.chance, &action.reward}) {
    if (*amount) expressions_.Evaluate(**amount, environment);
  }
  ForEachAssignment(action, [&](const Assignment& assignment) {
    const Assembler::TempScope temps(assembler_);
    const Label read = assembler_.NewLabel();
    const Label next = expressions_.OpenLoops(assignment.loops, environment, read);
    expressions_.Locate(assignment.target, environment);
    expressions_.Evaluate(assignment.value, environment);
    assembler_.Jump(next);
    assembler_.Bind(read);
  });
}

void ActionCompiler::Account(const Action& action, Environment& environment) {
  const Assembler::TempScope temps(assembler_);
  const auto evaluate = [&](const std::optional<Expression>& amount, double otherwise) {
    return amount ? expressions_.Evaluate(*amount, environment)
                  : assembler_.Constant(FromFloat(otherwise));
  };
  const Operand cost = evaluate(action.cost, 1);
  if (action.cost) expressions_.RequireFloat(cost, 0, kLargest, Halt::kNegativeCost, *action.cost);
  const Operand chance = evaluate(action.chance, 1);
  if (action.chance) expressions_.RequireFloat(chance, 0, 1, Halt::kBadChance, *action.chance);
  const Operand reward = evaluate(action.reward, 0);
  if (!unit_.features.valued) return;
  assembler_.Notify(Audience::kOptimizer, {Event::What::kAccount, {}, {cost, chance, reward}});
}

void ActionCompiler::Assign(const Assignment& assignment, Environment& environment, Known& known) {
  if (const std::optional<Affine> affine = AsAffine(assignment, environment, unit_)) {
    return fuser_.Update(assignment.target.index, *affine, &assignment.target, known);
  }
  known.Forget(assignment.target.index);
  const Assembler::TempScope temps(assembler_);
  const Label done = assembler_.NewLabel();
  const Label next = OpenBindings(assignment, environment, done);
  AssignOnce(assignment, environment);
  if (next != done) assembler_.Jump(next);
  assembler_.Bind(done);
}

// A filter must not see the assignment's own writes, so the bindings that pass are listed first.
Label ActionCompiler::OpenBindings(const Assignment& assignment, Environment& environment,
                                   Label done) {
  const LocalNumbers locals = LoopLocals(assignment.loops);
  const bool filtered = std::ranges::any_of(
      assignment.loops, [](const Loop& loop) { return loop.filter.has_value(); });
  if (!filtered || locals.empty())
    return expressions_.OpenLoops(assignment.loops, environment, done);

  const Label listed = assembler_.NewLabel();
  const Label next = expressions_.OpenLoops(assignment.loops, environment, listed);
  const Operand row = unit_.frame.Take(static_cast<int>(locals.size()));
  std::vector<Operand> words;
  for (const int local : locals) {
    words.push_back(environment.locals[local].operand);
    environment.locals[local] = {row + static_cast<int>(words.size() - 1)};
  }
  expressions_.RankRow(assembler_.Constant(0), {Kind::kInt});
  expressions_.AddToRow(words);
  assembler_.Jump(next);
  assembler_.Bind(listed);
  return expressions_.OpenRanked(assembler_.Temp(), row, static_cast<int>(words.size()), done);
}

// Lists a row for each binding of each assignment: the assignment's position, then its locals.
void ActionCompiler::AssignTogether(std::span<const Assignment> assignments,
                                    Environment& environment, Known& known) {
  std::size_t width = 1;
  for (const Assignment& assignment : assignments) {
    width = std::max(width, 1 + LoopLocals(assignment.loops).size());
    known.Forget(assignment.target.index);
  }
  for (std::size_t i = 0; i < assignments.size(); ++i) {
    const Assembler::TempScope temps(assembler_);
    const Label listed = assembler_.NewLabel();
    const Label next = expressions_.OpenLoops(assignments[i].loops, environment, listed);
    std::vector<Operand> words = {assembler_.Constant(static_cast<Word>(i))};
    for (const int local : LoopLocals(assignments[i].loops)) environment.AppendWords(local, words);
    words.resize(width, assembler_.Constant(0));
    expressions_.RankRow(assembler_.Constant(0), {Kind::kInt});
    expressions_.AddToRow(words);
    if (next != listed) assembler_.Jump(next);
    assembler_.Bind(listed);
  }

  const Assembler::TempScope list(assembler_);
  const Operand row = unit_.frame.Take(static_cast<int>(width));
  const Label done = assembler_.NewLabel();
  const Label next = expressions_.OpenRanked(assembler_.Temp(), row, static_cast<int>(width), done);
  const std::span<Target> targets = assembler_.NewTable<Target>(assignments.size());
  auto& branch = assembler_.Emit<op::Switch>();
  branch.index = row;
  branch.targets = targets.data();
  for (std::size_t i = 0; i < assignments.size(); ++i) {
    const Assembler::TempScope temps(assembler_);
    assembler_.LinkNext(targets[i]);
    int word = 0;
    for (const int local : LoopLocals(assignments[i].loops))
      environment.locals[local] = {row + ++word};
    AssignOnce(assignments[i], environment);
    assembler_.Jump(next);
  }
  assembler_.Bind(done);
}

void ActionCompiler::AssignOnce(const Assignment& assignment, Environment& environment) {
  const Expression& target = assignment.target;
  const ExpressionCompiler::Entry entry = expressions_.Locate(target, environment);
  Operand value = expressions_.Evaluate(assignment.value, environment);
  const Operand result = assembler_.Temp();
  if (assignment.mode != Assignment::Mode::kSet) {
    // An addition is no read, or all who add to a total would wake each other.
    if (assignment.mode == Assignment::Mode::kMultiply) expressions_.ObserveRead(entry);
    const Operand old = expressions_.Load(entry, result);
    expressions_.Calculate(OpOf(assignment.mode), result, old, target.type, value,
                           assignment.value.type, target);
    value = result;
  }
  if (unit_.domain.variables[target.index].type.kind == Kind::kProbability) {
    const Type type = target.type;
    const Operand zero = assembler_.Constant(FromFloat(0));
    const Operand one = assembler_.Constant(FromFloat(1));
    expressions_.Calculate(Op::kMax, result, value, type, zero, type, target);
    expressions_.Calculate(Op::kMin, result, result, type, one, type, target);
    value = result;
  }
  expressions_.ObserveWrite(
      entry, value,
      assignment.mode == Assignment::Mode::kAdd || assignment.mode == Assignment::Mode::kSubtract);
  expressions_.Store(entry, value);
}

void ActionCompiler::AddStep(int number, const Environment& environment) {
  std::vector<Operand> words = {assembler_.Constant(number)};
  environment.AppendArguments(words);
  if (std::all_of(words.begin(), words.end(),
                  [&](Operand word) { return assembler_.ValueOf(word).has_value(); })) {
    for (const Operand word : words) fuser_.AddToPlan(assembler_.ValueOf(word).value_or(0));
    return;
  }
  for (std::size_t first = 0; first < words.size(); first += Machine::kItemsPerStep) {
    WithConstant<Machine::kItemsPerStep>(words.size() - first, [&](auto count) {
      std::copy_n(&words[first], count(), assembler_.Emit<op::AddToPlan<count>>().words.begin());
    });
  }
}

}  // namespace htn
