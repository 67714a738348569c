// The part of `Checker` that reads `x is Gun`, and lets `x` count as a `Gun` after it.
#include <algorithm>
#include <utility>

#include "planner/base/text.h"
#include "planner/check/checker.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"

namespace htn {
namespace {

bool IsSameValue(const Expression& a, const Expression& b) {
  return a.op == b.op && a.type == b.type && a.index == b.index && a.value == b.value &&
         a.loops.empty() && b.loops.empty() &&
         std::ranges::equal(a.operands, b.operands, IsSameValue);
}

}  // namespace

Checker::Result Checker::TypeTest(const Syntax& left, const Syntax& right) {
  const bool is_negated = right.relation != "is";
  const std::optional<Type> type =
      right.form == Syntax::Form::kName ? FindType(domain_, right.word) : std::nullopt;
  if (!type || type->kind != Kind::kObject) {
    if (domain_.names->MayBeDeclared(right.word)) return std::nullopt;
    const std::string advice = type ? "" : DidYouMean(right.text, NamesOf(domain_.object_types));
    return Fail(
        right.text,
        Cat("expected an object type after 'is', but found ", Cite(right.text),
            advice.empty() ? Cat("; write '", is_negated ? "!=" : "==", "' to compare") : advice));
  }
  Result object = Check(left);
  if (!object) return std::nullopt;
  if (object->type.kind != Kind::kObject) return Mismatch(*object, "an object before 'is'");
  if (!IsSubtype(domain_, *type, object->type) && !IsSubtype(domain_, object->type, *type)) {
    return Fail(right.text, Cat(Cite(left.text), " is ", DescribeType(domain_, object->type),
                                ", so it is never ", DescribeType(domain_, *type)));
  }
  const std::string_view text = Span(left.extent, right.extent);
  Expression test = Make(Op::kIsA, {Kind::kBool}, text, {*std::move(object)});
  test.index = type->index;
  if (!is_negated) return test;
  test.text = {};
  return Make(Op::kNot, {Kind::kBool}, text, {std::move(test)});
}

void Checker::Assume(const Expression& condition, bool holds) {
  if (condition.op == Op::kNot) {
    Assume(condition.operands[0], !holds);
  } else if (condition.op == (holds ? Op::kAnd : Op::kOr)) {
    for (const Expression& operand : condition.operands) Assume(operand, holds);
  } else if (condition.op == Op::kIsA && holds) {
    context_.locals.AddTypeTest(condition);
  }
}

// The state may have changed since the test, so it is made again. What fails it then is null, and
// so never a key or an argument of the wrong type.
std::optional<Expression> Checker::Narrow(const Expression& value, Type type) const {
  for (const Expression& test : context_.locals.type_tests()) {
    const Type known{Kind::kObject, test.index};
    if (!IsSubtype(domain_, known, type) || !IsSameValue(test.operands[0], value)) continue;
    Expression narrowed =
        Make(Op::kIf, known, value.text, {test, value, Constant(known, kNull, value.text)});
    narrowed.operands[0].text = narrowed.operands[2].text = {};
    return narrowed;
  }
  return std::nullopt;
}

}  // namespace htn
