#include "tests/reference/evaluator.h"

#include <algorithm>
#include <utility>

#include "planner/model/weight_draw.h"

namespace htn::reference {

std::vector<Call> SplitCalls(const Domain& domain, Words calls) {
  std::vector<Call> split;
  for (auto word = calls.begin(); word != calls.end();) {
    Call& call = split.emplace_back(Call{*word++});
    if (call.callee == kPause) continue;
    const Definition& callee = domain.callee(call.callee);
    for (int i = 0; i < callee.parameter_count; ++i) {
      const int width = callee.locals[i].type.width();
      std::copy_n(word, width, call.arguments.emplace_back().begin());
      word += width;
    }
  }
  return split;
}

void AppendCall(const Domain& domain, const Call& call, std::vector<Word>& words) {
  words.push_back(call.callee);
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const int width = domain.callee(call.callee).locals[i].type.width();
    words.insert(words.end(), call.arguments[i].begin(), call.arguments[i].begin() + width);
  }
}

Frame::Frame(const Definition& of, std::vector<Value> arguments, const State& in, std::uint64_t at)
    : definition(&of), locals(std::move(arguments)), state(&in), place(at) {
  locals.resize(of.locals.size());
}

Value Evaluator::Evaluate(const Expression& expression, Frame& frame) {
  Spend(1);
  if (troubled()) return {};
  coverage_.Note(expression.op);
  const std::vector<Expression>& operands = expression.operands;
  const auto is_true = [&](const Expression& operand) { return IsTrue(operand, frame); };
  switch (expression.op) {
    case Op::kConstant:
      return {expression.value};
    case Op::kLocal:
      return frame.locals[expression.index];
    case Op::kVariable:
      return Read(EntryOf(expression, frame), *frame.state);
    case Op::kDerived: {
      const Derived& derived = domain_.derived[expression.index];
      Frame inner(derived, Arguments(operands, frame), *frame.state);
      return Evaluate(derived.value, inner);
    }
    case Op::kObject:
      return {(*roster_)[expression.index][expression.value]};
    case Op::kIsA: {
      const std::vector<Word>& members = (*roster_)[expression.index];
      return {std::count(members.begin(), members.end(), Evaluate(operands[0], frame)[0])};
    }
    case Op::kAnd:
      return {std::all_of(operands.begin(), operands.end(), is_true)};
    case Op::kOr:
      return {std::any_of(operands.begin(), operands.end(), is_true)};
    case Op::kIf:
      return Evaluate(operands[is_true(operands[0]) ? 1 : 2], frame);
    case Op::kVec3: {
      Value vector{};
      for (int axis = 0; axis < 3; ++axis) vector[axis] = Evaluate(operands[axis], frame)[0];
      return vector;
    }
    case Op::kComponent:
      return {Evaluate(operands[0], frame)[expression.index]};
    case Op::kAnyOf:
      return {AnyBinding(expression.loops, frame, [&] { return is_true(operands[0]); })};
    case Op::kAllOf:
      return {!AnyBinding(expression.loops, frame, [&] { return !is_true(operands[0]); })};
    case Op::kSumOf:
      return Fold(Op::kAdd, expression, frame, Value{});
    case Op::kMinOf:
      return Fold(Op::kMin, expression, frame, std::nullopt);
    case Op::kMaxOf:
      return Fold(Op::kMax, expression, frame, std::nullopt);
    case Op::kRandom:
      return Draw(expression, frame);
    default:
      break;
  }
  Operand left = OperandOf(operands[0], frame);
  if (operands.size() == 1) return Checked(Calculate(expression.op, left));
  for (std::size_t i = 1; i < operands.size(); ++i) {
    left.value = Checked(Calculate(expression.op, left, OperandOf(operands[i], frame)));
  }
  return left.value;
}

bool Evaluator::Admit(std::span<const Expression> when, std::span<const Let> lets, Frame& frame) {
  for (const Expression& condition : when) {
    if (!IsTrue(condition, frame)) return false;
  }
  for (const Let& let : lets) {
    coverage_.Note(Construct::kLet);
    frame.locals[let.local] = Evaluate(let.value, frame);
  }
  return !troubled();
}

bool Evaluator::AnyBinding(std::span<const Loop> loops, Frame& frame,
                           absl::FunctionRef<bool()> visit) {
  Spend(1);
  if (troubled()) return false;
  if (loops.empty()) return visit();
  const Loop& loop = loops.front();
  const auto inner = [&] {
    if (loop.filter && !IsTrue(*loop.filter, frame)) return false;
    return AnyBinding(loops.subspan(1), frame, visit);
  };
  if (!loop.local) return inner();
  const auto members = MembersOf(domain_, *roster_, frame.definition->locals[*loop.local].type);
  if (members.empty()) coverage_.Note(Construct::kEmptyLoop);
  for (const Word member : members) {
    frame.locals[*loop.local] = {member};
    if (inner()) return true;
  }
  return false;
}

std::vector<Call> Evaluator::Unroll(std::span<const Subtask> subtasks, Frame& frame) {
  std::vector<Call> calls;
  for (const Subtask& subtask : subtasks) {
    if (!subtask.loops.empty()) coverage_.Note(Construct::kSubtaskLoop);
    AnyBinding(subtask.loops, frame, [&] {
      calls.push_back({subtask.callee, Arguments(subtask.arguments, frame)});
      return false;
    });
  }
  return calls;
}

std::vector<Call> Evaluator::Requested(const Problem& problem, const State& state) {
  if (problem.script == nullptr) return SplitCalls(domain_, problem.calls);
  coverage_.Note(Construct::kScript);
  Frame frame(*problem.script, {}, state, problem.seed);
  return Unroll(problem.script->subtasks, frame);
}

std::optional<Performance> Evaluator::Perform(const Call& call, const State& before,
                                              Footprint* footprint, Part part) {
  footprint_ = footprint;
  const Action& action = domain_.actions[call.callee];
  Frame frame(action, call.arguments, before, call.place);
  const bool applies = part == Part::kRest || part == Part::kEffects ||
                       Admit(action.when, {}, frame) || (part == Part::kReplay && !action.optional);
  std::optional<Performance> performance;
  if (applies && Admit({}, action.lets, frame) &&
      (part != Part::kFirstStep || MayRun(action, frame))) {
    performance = Performance{before};
    frame.state = &performance->after;
    if (part != Part::kEffects) Account(action, frame, *performance);
    if (action.simultaneous) {
      Assign(action.effects, frame, *performance);
    } else {
      for (const Assignment& effect : action.effects) Assign({&effect, 1}, frame, *performance);
    }
    if (part != Part::kEffects) Expect(action, frame, *performance);
    if (action.by) coverage_.Note(Construct::kTeam);
  }
  footprint_ = nullptr;
  return performance;
}

bool Evaluator::MayRun(const Action& action, Frame& frame) {
  return action.holds_while.empty() || (!action.until.empty() && Admit(action.until, {}, frame)) ||
         Admit(action.holds_while, {}, frame);
}

void Evaluator::Account(const Action& action, Frame& frame, Performance& performance) {
  performance.cost = Amount(action.cost, frame, 1);
  if (performance.cost < 0) Raise(Trouble::kError);
  performance.chance = Amount(action.chance, frame, 1);
  if (performance.chance < 0 || performance.chance > 1) Raise(Trouble::kError);
  performance.reward = Amount(action.reward, frame, 0);
}

void Evaluator::Expect(const Action& action, Frame& frame, Performance& performance) {
  const std::size_t effects = performance.writes.size();
  for (const Assignment& expect : action.expects) Assign({&expect, 1}, frame, performance);
  for (Write& write : std::span(performance.writes).subspan(effects)) write.expected = true;
  if (!action.expects.empty()) coverage_.Note(Construct::kExpect);
}

void Evaluator::Spend(std::int64_t work) {
  work_left_ -= work;
  if (work_left_ < 0) Raise(Trouble::kTooMuchWork);
}

void Evaluator::Raise(Trouble trouble) {
  if (!troubled()) trouble_ = trouble;
}

bool Evaluator::IsTrue(const Expression& condition, Frame& frame) {
  return Evaluate(condition, frame)[0] != 0 && !troubled();
}

Operand Evaluator::OperandOf(const Expression& expression, Frame& frame) {
  return {expression.type.kind, Evaluate(expression, frame)};
}

Value Evaluator::Checked(const std::optional<Value>& value) {
  if (!value) Raise(Trouble::kError);
  return value.value_or(Value{});
}

std::vector<Value> Evaluator::Arguments(std::span<const Expression> arguments, Frame& frame) {
  std::vector<Value> values;
  for (const Expression& argument : arguments) {
    values.push_back(Evaluate(argument, frame));
    if (argument.type.kind == Kind::kObject && values.back()[0] == kNull) Raise(Trouble::kError);
  }
  return values;
}

Entry Evaluator::EntryOf(const Expression& variable, Frame& frame) {
  Entry entry = {variable.index};
  for (const Value& key : Arguments(variable.operands, frame)) entry.push_back(key[0]);
  return entry;
}

Value Evaluator::Draw(const Expression& random, Frame& frame) {
  const Operand low = OperandOf(random.operands[0], frame);
  const Operand high = OperandOf(random.operands[1], frame);
  if (Calculate(Op::kGreater, low, high) == Value{1}) Raise(Trouble::kError);
  if (troubled()) return {};
  std::uint64_t place = Descend(frame.place, kFirstRandomPosition + random.index);
  for (const Expression& local : std::span(random.operands).subspan(2)) {
    const std::vector<Word> members = MembersOf(domain_, *roster_, local.type);
    const auto member = std::ranges::find(members, frame.locals[local.index][0]);
    place = Descend(place, member == members.end() ? 0 : member - members.begin() + 1);
  }
  if (low.kind == Kind::kInt) return {RandomInt(place, low.value[0], high.value[0])};
  return {FromFloat(RandomFloat(place, ToFloat(low.value[0]), ToFloat(high.value[0])))};
}

Value Evaluator::Read(const Entry& entry, const State& state) {
  if (troubled()) return {};
  if (footprint_ != nullptr) footprint_->reads.insert(entry);
  if (domain_.variables[entry[0]].scope == Scope::kSensed) coverage_.Note(Construct::kSensed);
  if (const std::optional<Value> value = state.Get(entry)) return *value;
  missing_ = entry;
  Raise(Trouble::kMissingFact);
  return {};
}

Value Evaluator::Fold(Op op, const Expression& generator, Frame& frame,
                      std::optional<Value> total) {
  AnyBinding(generator.loops, frame, [&] {
    const Operand next = OperandOf(generator.operands[0], frame);
    total = total ? Checked(Calculate(op, {next.kind, *total}, next)) : next.value;
    return false;
  });
  return Checked(total);
}

double Evaluator::Amount(const std::optional<Expression>& amount, Frame& frame, double otherwise) {
  return amount ? ToFloat(Evaluate(*amount, frame)[0]) : otherwise;
}

// Finds the bindings of all the assignments, and then stores.
void Evaluator::Assign(std::span<const Assignment> assignments, Frame& frame,
                       Performance& performance) {
  std::vector<std::pair<const Assignment*, Frame>> bindings;
  for (const Assignment& assignment : assignments) {
    if (!assignment.loops.empty()) coverage_.Note(Construct::kEffectLoop);
    AnyBinding(assignment.loops, frame, [&] {
      bindings.emplace_back(&assignment, frame);
      return false;
    });
  }
  for (auto& [assignment, binding] : bindings) Store(*assignment, binding, performance);
}

void Evaluator::Store(const Assignment& assignment, Frame& frame, Performance& performance) {
  using Mode = Assignment::Mode;
  const Entry entry = EntryOf(assignment.target, frame);
  const Operand operand = OperandOf(assignment.value, frame);
  const Kind kind = domain_.variables[entry[0]].type.kind;
  const Mode mode = assignment.mode;
  const bool adds = mode == Mode::kAdd || mode == Mode::kSubtract;
  const bool addition = kind == Kind::kInt && adds;
  if (troubled()) return;
  const Value before = performance.after.Get(entry).value_or(Value{});
  if (footprint_ != nullptr) (addition ? footprint_->additions : footprint_->writes).insert(entry);
  Value value = operand.value;
  if (mode != Mode::kSet) {
    const Op op = mode == Mode::kAdd        ? Op::kAdd
                  : mode == Mode::kSubtract ? Op::kSubtract
                                            : Op::kMultiply;
    value = Checked(Calculate(op, {kind, before}, operand));
    if (footprint_ != nullptr) footprint_->overflowed = addition && troubled();
  }
  if (kind == Kind::kProbability) {
    const Word clamped = FromFloat(std::clamp(ToFloat(value[0]), 0.0, 1.0));
    if (clamped != value[0]) coverage_.Note(Construct::kClamping);
    value[0] = clamped;
  }
  performance.after.Set(entry, value);
  performance.writes.push_back({entry, before, value, adds});
}

}  // namespace htn::reference
