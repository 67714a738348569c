// The part of `Checker` that gives types to operators and built-in functions.
#include <algorithm>
#include <utility>

#include "planner/base/text.h"
#include "planner/check/checker.h"
#include "planner/check/constant_value.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"

namespace htn {
namespace {

using Form = Syntax::Form;

constexpr Type kBool{Kind::kBool};
constexpr Type kInt{Kind::kInt};
constexpr Type kFloat{Kind::kFloat};
constexpr Type kVec3{Kind::kVec3};

constexpr std::pair<std::string_view, Op> kInfix[] = {
    {"+", Op::kAdd},           {"-", Op::kSubtract}, {"*", Op::kMultiply},   {"/", Op::kDivide},
    {"//", Op::kFloorDivide},  {"%", Op::kModulo},   {"**", Op::kPower},     {"==", Op::kEqual},
    {"!=", Op::kNotEqual},     {"<", Op::kLess},     {"<=", Op::kLessEqual}, {">", Op::kGreater},
    {">=", Op::kGreaterEqual}, {"and", Op::kAnd},    {"or", Op::kOr}};

Op InfixOp(std::string_view symbol) {
  return std::ranges::find(kInfix, symbol, &std::pair<std::string_view, Op>::first)->second;
}

struct Function {
  std::string_view name;
  std::optional<Op> op;         // Over arguments. With neither of these, it is composed of others.
  std::optional<Op> aggregate;  // Over a generator.
  std::size_t arity = 0;        // 0 for two or more.
  std::optional<Type> operand;  // Absent for ints or floats, and then the result is the same.
  Type result = kFloat;
};

constexpr Function kFunctions[] = {
    {"abs", Op::kAbs, {}, 1},
    {"min", Op::kMin, Op::kMinOf},
    {"max", Op::kMax, Op::kMaxOf},
    {"floor", Op::kFloor, {}, 1, {}, kInt},
    {"ceil", Op::kCeil, {}, 1, {}, kInt},
    {"sqrt", Op::kSqrt, {}, 1, kFloat},
    {"exp", Op::kExp, {}, 1, kFloat},
    {"log", Op::kLog, {}, 1, kFloat},
    {"distance", Op::kDistance, {}, 2, kVec3},
    {"vec3", Op::kVec3, {}, 3, kFloat, kVec3},
    {"clamp", {}, {}, 3},
    {"lerp", {}, {}, 3},
    {"dot", {}, {}, 2, kVec3},
    {"length", {}, {}, 1, kVec3},
    {"normalize", {}, {}, 1, kVec3},
    {"random", Op::kRandom, {}, 2},
    {"any", {}, Op::kAnyOf},
    {"all", {}, Op::kAllOf},
    {"sum", {}, Op::kSumOf},
};

// The nearest object type that holds both.
std::optional<Type> CommonAncestor(const Domain& domain, Type a, Type b) {
  if (a.kind != Kind::kObject || b.kind != Kind::kObject) return std::nullopt;
  for (std::optional<int> index = a.index; index; index = domain.object_types[*index].parent) {
    if (IsSubtype(domain, b, {Kind::kObject, *index})) return Type{Kind::kObject, *index};
  }
  return std::nullopt;
}

}  // namespace

// Makes every int a float if any operand is not an int, and returns the numbers' type.
Type Checker::Widen(Operands& numbers) const {
  if (std::ranges::all_of(numbers, [](const Expression& e) { return e.type == kInt; })) return kInt;
  for (Expression& number : numbers) {
    if (number.type == kInt) number = AsFloat(std::move(number));
  }
  return kFloat;
}

Checker::Result Checker::Unary(const Syntax& syntax) {
  const Syntax& written = syntax.operands[0];
  if (syntax.word == "-" && written.form == Form::kNumber)
    return Literal(syntax, "-", written.word);
  const bool negation = syntax.word == "not";
  Result operand = negation ? Expect(written, kBool) : Check(written);
  if (!operand) return std::nullopt;
  if (!negation && !IsNumber(operand->type) && operand->type != kVec3) {
    return Mismatch(*operand, "a number or a vec3");
  }
  if (syntax.word == "+") return operand;
  Expression result = Make(negation ? Op::kNot : Op::kNegate, operand->type, syntax.text);
  result.operands.push_back(*std::move(operand));
  return result;
}

Checker::Result Checker::Binary(const Syntax& syntax) {
  Operands operands;
  operands.reserve(2);
  for (const Syntax& written : syntax.operands) {
    if (Result operand = Check(written)) operands.push_back(*std::move(operand));
  }
  if (operands.size() != 2) return std::nullopt;
  const Op op = InfixOp(syntax.word);
  const Type left = operands[0].type;
  const Type right = operands[1].type;
  const bool numbers = IsNumber(left) && IsNumber(right);
  const bool vectors = left == kVec3 && right == kVec3 && (op == Op::kAdd || op == Op::kSubtract);
  const bool scaled =
      (left == kVec3 && IsNumber(right) && (op == Op::kMultiply || op == Op::kDivide)) ||
      (IsNumber(left) && right == kVec3 && op == Op::kMultiply);
  if (!numbers && !vectors && !scaled) {
    return Fail(syntax.word, Cat(Cite(syntax.word), " cannot combine ", DescribeType(domain_, left),
                                 " and ", DescribeType(domain_, right)));
  }
  if (left == kInt && (op == Op::kDivide || op == Op::kPower))
    operands[0] = AsFloat(std::move(operands[0]));
  const Type number = Widen(operands);
  return Make(op, numbers ? number : kVec3, syntax.text, std::move(operands));
}

Checker::Result Checker::Logical(const Syntax& syntax) {
  const Locals::Block block(context_.locals);
  Operands operands;
  for (const Syntax& written : syntax.operands) {
    if (Result operand = Expect(written, kBool)) {
      Assume(operands.emplace_back(*std::move(operand)), syntax.word == "and");
    }
  }
  if (operands.size() != syntax.operands.size()) return std::nullopt;
  return Make(InfixOp(syntax.word), kBool, syntax.text, std::move(operands));
}

// Whether the type of `syntax` depends on its surroundings. If so, adds the names that it may be.
bool Checker::NeedsHint(const Syntax& syntax, std::vector<const Syntax*>& names) const {
  if (syntax.form == Form::kIf) {
    return NeedsHint(syntax.operands[1], names) && NeedsHint(syntax.operands[2], names);
  }
  if (syntax.form == Form::kQuoted) return true;
  if (syntax.form == Form::kNumber) return context_.request != nullptr;
  if (syntax.form != Form::kName) return false;
  const auto* enums = Lookup(domain_.names->enums_with_member, syntax.word);
  names.push_back(&syntax);
  return syntax.word == "null" || (enums != nullptr && enums->size() > 1);
}

// The only enum that has all these members.
Checker::Hint Checker::CommonType(std::span<const Syntax* const> names) const {
  const auto* enums =
      names.empty() ? nullptr : Lookup(domain_.names->enums_with_member, names[0]->word);
  if (enums == nullptr) return std::nullopt;
  Hint common;
  for (const int index : *enums) {
    const auto has = [&](const Syntax* name) {
      return FindMember(domain_, index, name->word).has_value();
    };
    if (std::ranges::all_of(names, has) && std::exchange(common, Type{Kind::kEnum, index})) {
      return std::nullopt;
    }
  }
  return common;
}

// Two operands that should be of one type, each a hint to the other. Numbers are widened. If there
// is a `condition`, the left one is evaluated where that holds, and the right where it does not.
std::optional<Checker::Operands> Checker::Pair(const Syntax& left, const Syntax& right, Hint hint,
                                               const Expression* condition) {
  const auto check = [&](const Syntax& side, Hint own_hint) {
    const Locals::Block block(context_.locals);
    if (condition != nullptr) Assume(*condition, &side == &left);
    Result value = Check(side, own_hint);
    const bool may_narrow =
        value && condition != nullptr && hint && !IsSubtype(domain_, value->type, *hint);
    Result narrowed = may_narrow ? Narrow(*value, *hint) : std::nullopt;
    if (narrowed) value = std::move(narrowed);
    return value;
  };
  std::vector<const Syntax*> names;
  const bool swap = NeedsHint(left, names);
  if (swap && !hint && NeedsHint(right, names)) hint = CommonType(names);
  Result first = check(swap ? right : left, hint);
  if (!first) {
    if (!swap && !NeedsHint(right, names)) check(right, hint);
    return std::nullopt;
  }
  Result second = check(swap ? left : right, hint ? hint : first->type);
  if (!second) return std::nullopt;
  Operands pair;
  pair.reserve(2);
  pair.push_back(*std::move(first));
  pair.push_back(*std::move(second));
  if (swap) std::swap(pair[0], pair[1]);
  if (IsNumber(pair[0].type) && IsNumber(pair[1].type)) Widen(pair);
  return pair;
}

Checker::Result Checker::Relate(const Syntax& left, const Syntax& right, Op op,
                                std::string_view text) {
  std::optional<Operands> pair = Pair(left, right, std::nullopt);
  if (!pair) return std::nullopt;
  const Type a = (*pair)[0].type;
  const Type b = (*pair)[1].type;
  if (a != b && !IsSubtype(domain_, a, b) && !IsSubtype(domain_, b, a)) {
    return Fail(right.text, Cat("cannot compare ", Cite(left.text), ", ", DescribeType(domain_, a),
                                ", with ", Cite(right.text), ", ", DescribeType(domain_, b)));
  }
  if (op != Op::kEqual && op != Op::kNotEqual && !IsNumber(a)) {
    return Fail(right.relation, Cat(Cite(right.relation), " compares numbers; for ",
                                    DescribeType(domain_, a), " use '==', '!=' or 'in [a, b]'"));
  }
  return Make(op, kBool, text, *std::move(pair));
}

// `left` is checked afresh for each item, so that each copy has loop variables of its own.
Checker::Result Checker::Membership(const Syntax& left, const Syntax& list) {
  if (list.form != Form::kList || list.operands.empty()) {
    return Fail(list.text, "'in' needs a list of values, as in 'alert in [wary, hostile]'");
  }
  const std::string_view text = Span(left.extent, list.extent);
  Operands tests;
  for (const Syntax& item : list.operands) {
    if (Result test = Relate(left, item, Op::kEqual, text)) tests.push_back(*std::move(test));
  }
  if (tests.size() != list.operands.size()) return std::nullopt;
  const bool negated = list.relation == "not";
  if (tests.size() > 1 || negated) {
    for (Expression& test : tests) test.text = {};
  }
  Expression any =
      tests.size() == 1 ? std::move(tests[0]) : Make(Op::kOr, kBool, text, std::move(tests));
  if (!negated) return any;
  any.text = {};
  Expression none = Make(Op::kNot, kBool, text);
  none.operands.push_back(std::move(any));
  return none;
}

Checker::Result Checker::Comparison(const Syntax& syntax) {
  Operands links;
  for (std::size_t i = 1; i < syntax.operands.size(); ++i) {
    const Syntax& left = syntax.operands[i - 1];
    const Syntax& right = syntax.operands[i];
    Result link =
        right.relation.starts_with("is") ? TypeTest(left, right)
        : right.relation == "in" || right.relation == "not"
            ? Membership(left, right)
            : Relate(left, right, InfixOp(right.relation), Span(left.extent, right.extent));
    if (!link) return std::nullopt;
    links.push_back(*std::move(link));
  }
  if (links.size() == 1) return std::move(links[0]);
  return Make(Op::kAnd, kBool, syntax.text, std::move(links));
}

Checker::Result Checker::Conditional(const Syntax& syntax, Hint hint) {
  Result condition = Expect(syntax.operands[0], kBool);
  std::optional<Operands> operands =
      Pair(syntax.operands[1], syntax.operands[2], hint, condition ? &*condition : nullptr);
  if (!condition || !operands) return std::nullopt;
  const Type a = (*operands)[0].type;
  const Type b = (*operands)[1].type;
  const std::optional<Type> type = a == b ? a : CommonAncestor(domain_, a, b);
  if (!type) {
    return Mismatch((*operands)[1], Cat(DescribeType(domain_, a), ", like the value before 'if'"));
  }
  operands->insert(operands->begin(), *std::move(condition));
  return Make(Op::kIf, *type, syntax.text, *std::move(operands));
}

Checker::Result Checker::Component(const Syntax& syntax) {
  if (const auto type = FindType(domain_, syntax.operands[0].text);
      type && type->kind == Kind::kEnum) {
    return Fail(syntax.text, Cat("write the member alone, as ", Cite(syntax.word)));
  }
  Result vector = Check(syntax.operands[0]);
  if (!vector) return std::nullopt;
  if (vector->type.kind == Kind::kObject || vector->type.kind == Kind::kEnum) {
    return Fail(syntax.word, Cat(vector->type.kind == Kind::kEnum ? "members" : "objects",
                                 " have no fields; look it up in a table, as in ",
                                 Cite(Cat(syntax.word, "[", vector->text, "]"))));
  }
  if (vector->type != kVec3) return Mismatch(*vector, "a vec3 before '.'");
  if (syntax.word != "x" && syntax.word != "y" && syntax.word != "z") {
    return Fail(syntax.word, Cat("a vec3 has .x, .y and .z, but no ", Cite(syntax.word)));
  }
  Expression component = Make(Op::kComponent, kFloat, syntax.text);
  component.index = syntax.word[0] - 'x';
  component.operands.push_back(*std::move(vector));
  return component;
}

bool Checker::IsBuiltIn(std::string_view name) {
  return std::ranges::find(kFunctions, name, &Function::name) != std::end(kFunctions);
}

std::vector<std::string_view> Checker::BuiltInNames() { return NamesOf(std::span(kFunctions)); }

Checker::Result Checker::BuiltIn(const Syntax& call, Hint hint) {
  const Function& function = *std::ranges::find(kFunctions, call.word, &Function::name);
  const std::size_t given = call.operands.size();
  if (function.aggregate && given == 1 && call.operands[0].form == Form::kGenerator) {
    return Aggregate(call, *function.aggregate);
  }
  if (function.op == Op::kRandom && !allows_draws_) {
    return Fail(call.text,
                "'random' is allowed only in 'let' and in a call's arguments; to choose a method "
                "at random, give it a 'weight'");
  }
  if (function.arity == 0 && (!function.op || given < 2)) {
    return Fail(call.text,
                Cat(Cite(call.word), " takes ", function.op ? "two or more numbers, or " : "",
                    "a loop, as in '", call.word, "(... for e in Enemy)'"));
  }
  if (function.arity != 0 && given != function.arity) {
    return Fail(call.text, Cat(Cite(call.word), " takes ", Count(function.arity, "argument"),
                               ", but is given ", given));
  }
  if (call.word == "lerp") return Lerp(call);
  Operands operands;
  for (const Syntax& written : call.operands) {
    Result operand = function.operand ? Expect(written, *function.operand) : Number(written);
    if (operand) operands.push_back(*std::move(operand));
  }
  if (operands.size() != given) return std::nullopt;
  if (function.op == Op::kRandom) return Random(call, std::move(operands), hint);
  Type type = function.result;
  if (function.result == kInt) {
    if (operands[0].type == kInt) return std::move(operands[0]);  // Already whole.
  } else if (!function.operand) {
    type = Widen(operands);
  }
  if (!function.op) return Compose(call, std::move(operands));
  return Make(*function.op, type, call.text, std::move(operands));
}

Checker::Result Checker::Random(const Syntax& call, Operands ends, Hint hint) {
  if (hint == kFloat && ends[0].type == kInt) ends[0] = AsFloat(std::move(ends[0]));
  const Type type = Widen(ends);
  const std::optional<double> low = ConstantValue(ends[0]);
  const std::optional<double> high = ConstantValue(ends[1]);
  if (low && high && *low > *high) return Fail(call.text, "'random' takes the lower end first");
  Expression draw = Make(Op::kRandom, type, call.text, std::move(ends));
  draw.index = context_.locals.NumberDraw(call.text);
  const Definition& owner = context_.locals.definition();
  for (const int local : context_.locals.visible()) {
    const Type own = owner.locals[local].type;
    if (local < owner.parameter_count || (own.kind != Kind::kEnum && own.kind != Kind::kObject))
      continue;
    draw.operands.push_back({.op = Op::kLocal, .type = own, .index = local});
  }
  if (!Grow(std::ssize(draw.operands), call)) return std::nullopt;
  return draw;
}

Checker::Result Checker::Aggregate(const Syntax& call, Op op) {
  const Syntax& generator = call.operands[0];
  const Locals::Block block(context_.locals);
  std::optional<std::vector<Loop>> loops = Loops(generator.clauses);
  const Syntax& body = generator.operands[0];
  Result item = op == Op::kAnyOf || op == Op::kAllOf ? Expect(body, kBool)
                : op == Op::kSumOf                   ? Check(body)
                                                     : Number(body);
  if (!loops || !item) return std::nullopt;
  if (op == Op::kSumOf && !IsNumber(item->type) && item->type != kVec3) {
    return Mismatch(*item, "a number or a vec3", "count with 'sum(1 for ... if ...)'");
  }
  Expression result = Make(op, item->type, call.text);
  result.operands.push_back(*std::move(item));
  result.loops = *std::move(loops);
  return result;
}

}  // namespace htn
