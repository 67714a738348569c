#include "planner/check/checker.h"

#include <algorithm>
#include <utility>

#include "planner/base/input_limits.h"
#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/check/constant_value.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"
#include "planner/model/spelling.h"

namespace htn {
namespace {

using Form = Syntax::Form;

Type AsRead(Type type) { return type.is_float() ? Type{Kind::kFloat} : type; }

std::string_view ConversionHint(Type from, Type to) {
  if (to.kind == Kind::kBool && IsNumber(from)) return "compare it, as in '> 0'";
  if (to.kind == Kind::kBool && from.kind == Kind::kObject) return "compare it, as in '!= null'";
  if (to.kind == Kind::kInt && from.kind == Kind::kFloat) {
    return "round it with floor() or ceil(), or divide ints with '//'";
  }
  return from.kind == Kind::kBool && IsNumber(to) ? "write '1 if ... else 0'" : "";
}

// `sees[Enemy, Cover]`, or `fire(Enemy e)`.
std::string Signature(const Domain& domain, const Variable& variable) {
  std::string keys;
  for (const Type key : variable.keys)
    keys += Cat(keys.empty() ? "" : ", ", SpellType(domain, key));
  return keys.empty() ? variable.name : Cat(variable.name, "[", keys, "]");
}

std::string Signature(const Domain& domain, const Definition& definition) {
  std::string list;
  for (int i = 0; i < definition.parameter_count; ++i) {
    list += Cat(i == 0 ? "" : ", ", SpellType(domain, ParameterType(domain, definition, i)), " ",
                definition.locals[i].name);
  }
  return list.empty() ? definition.name : Cat(definition.name, "(", list, ")");
}

}  // namespace

int ExpandedDepth(const Domain& domain, const Expression& expression) {
  int depth = expression.op == Op::kDerived ? domain.names->expansions[expression.index].depth : 0;
  for (const Expression& operand : expression.operands) {
    depth = std::max(depth, ExpandedDepth(domain, operand));
  }
  for (const Loop& loop : expression.loops) {
    if (loop.filter) depth = std::max(depth, ExpandedDepth(domain, *loop.filter));
  }
  return depth + 1 + static_cast<int>(expression.loops.size());
}

Location Checker::Locate(std::string_view part) const {
  return context_.request == nullptr ? phrase_.Locate(part) : Location{};
}

std::nullopt_t Checker::Fail(std::string_view part, std::string message) const {
  phrase_.Error(part, std::move(message));
  return std::nullopt;
}

std::nullopt_t Checker::Mismatch(const Expression& value, std::string_view expected,
                                 std::string_view hint) const {
  return Fail(value.text, Cat("expected ", expected, ", but ", Cite(value.text), " is ",
                              DescribeType(domain_, value.type), hint.empty() ? "" : "; ", hint));
}

Expression Checker::Make(Op op, Type type, std::string_view text, Operands operands) const {
  return {.op = op,
          .type = type,
          .operands = std::move(operands),
          .location = Locate(text),
          .text = text};
}

Expression Checker::Constant(Type type, Word value, std::string_view text) const {
  return {.type = type, .value = value, .location = Locate(text), .text = text};
}

bool Checker::Grow(std::int64_t size, const Syntax& syntax) {
  if (context_.expanded_size > kMaxExpandedSize) return false;
  context_.expanded_size += size;
  if (context_.expanded_size <= kMaxExpandedSize) return true;
  Fail(syntax.text,
       Cat("with derived values, chained comparisons, 'in' and 'alongside' written out, the "
           "expressions have more terms than the limit of ",
           kMaxExpandedSize));
  return false;
}

bool Checker::TakeTerm(const Syntax& syntax) {
  if (context_.spare_terms < 0) return false;
  if (nesting_ == 0) context_.spare_terms += std::ssize(syntax.text);
  if (--context_.spare_terms >= 0) return Grow(1, syntax);
  Fail(syntax.text, Cat("'in' and chained comparisons copy more terms than the limit of ",
                        kMaxCopiedTerms, "; make the repeated operand a derived value"));
  return false;
}

Checker::Result Checker::Check(const Syntax& syntax, Hint hint) {
  if (context_.reporter.full() || !TakeTerm(syntax)) return std::nullopt;
  ++nesting_;
  Result result = Dispatch(syntax, hint);
  if (--nesting_ == 0 && result && ExpandedDepth(domain_, *result) > kMaxExpandedDepth) {
    return Fail(syntax.text, Cat("with its derived values written out, the expression nests "
                                 "deeper than the limit of ",
                                 kMaxExpandedDepth));
  }
  return result;
}

Checker::Result Checker::Dispatch(const Syntax& syntax, Hint hint) {
  // Where an object is needed, its id may look like a number, or like `orc - 7`.
  if (context_.request != nullptr && hint && hint->kind == Kind::kObject &&
      (syntax.form == Form::kNumber || syntax.form == Form::kBinary)) {
    return ObjectId(syntax, hint);
  }
  switch (syntax.form) {
    case Form::kName:
    case Form::kCall:
    case Form::kEntry:
      return Name(syntax, hint);
    case Form::kNumber:
      return Literal(syntax, "", syntax.word);
    case Form::kQuoted:
      if (context_.request != nullptr) return ObjectId(syntax, hint);
      return Fail(syntax.text,
                  "a domain has no text values; write an enum member without quotes, "
                  "and pass an object as a parameter");
    case Form::kComponent:
      return Component(syntax);
    case Form::kUnary:
      return Unary(syntax);
    case Form::kBinary:
      return Binary(syntax);
    case Form::kLogical:
      return Logical(syntax);
    case Form::kComparison:
      return Comparison(syntax);
    case Form::kIf:
      return Conditional(syntax, hint);
    case Form::kList:
      return Fail(syntax.text, "a list can only follow 'in'; write a vector as 'vec3(x, y, z)'");
    case Form::kGenerator:
      break;
  }
  return Fail(syntax.text, "a loop must be the only argument of any, all, sum, min or max");
}

Checker::Result Checker::Expect(const Syntax& syntax, Type type) {
  Result value = Check(syntax, AsRead(type));
  return value ? Convert(*std::move(value), AsRead(type)) : std::nullopt;
}

Checker::Result Checker::Number(const Syntax& syntax) {
  Result value = Check(syntax);
  if (!value || IsNumber(value->type)) return value;
  return Mismatch(*value, "a number", ConversionHint(value->type, {Kind::kFloat}));
}

Checker::Result Checker::Convert(Expression value, Type type) const {
  if (value.type == type || IsSubtype(domain_, value.type, type)) return value;
  if (Result narrowed = Narrow(value, type)) return narrowed;
  if (IsSubtype(domain_, type, value.type)) {
    return Mismatch(value, DescribeType(domain_, type),
                    Cat("first test ", Cite(Cat(value.text, " is ", SpellType(domain_, type)))));
  }
  if (value.type.kind != Kind::kInt || type.kind != Kind::kFloat) {
    return Mismatch(value, DescribeType(domain_, type), ConversionHint(value.type, type));
  }
  return AsFloat(std::move(value));
}

Expression Checker::AsFloat(Expression whole) const {
  if (whole.op == Op::kConstant) {
    return Constant({Kind::kFloat}, FromFloat(static_cast<double>(whole.value)), whole.text);
  }
  Expression widened = Make(Op::kToFloat, {Kind::kFloat}, whole.text);
  widened.operands.push_back(std::move(whole));
  return widened;
}

Checker::Result Checker::Literal(const Syntax& syntax, std::string_view sign,
                                 std::string_view digits) const {
  const std::string text = Cat(sign, digits);
  if (std::ranges::all_of(digits, IsDigit)) {
    if (const auto whole = ParseInt(text)) return Constant({Kind::kInt}, *whole, syntax.text);
    return Fail(syntax.text, Cat(Cite(text), " does not fit in a 64-bit int"));
  }
  if (const auto real = ParseFloat(text))
    return Constant({Kind::kFloat}, FromFloat(*real), syntax.text);
  return Fail(syntax.text,
              Cat(Cite(text), " is not a number; write one such as 2, 0.5 or 1e6, with no unit"));
}

Checker::Result Checker::Name(const Syntax& syntax, Hint hint) {
  const std::string_view name = syntax.word;
  const bool bare = syntax.form == Form::kName;
  const Locals::Binding* binding = context_.locals.Find(name);
  if ((binding != nullptr && !binding->local && binding->why_not.empty()) ||
      domain_.names->IsExcused(name)) {
    return std::nullopt;
  }
  if (bare && binding != nullptr && binding->local) {
    Expression local =
        Make(Op::kLocal, context_.locals.definition().locals[*binding->local].type, syntax.text);
    local.index = *binding->local;
    return local;
  }
  const DataReader* request = bare && !IsReserved(name) ? context_.request : nullptr;
  if (request != nullptr && hint && request->FindObject(name, *hint)) return ObjectId(syntax, hint);

  const std::optional<int> derived = FindDerived(domain_, name);
  if (syntax.form == Form::kCall && IsBuiltIn(name) &&
      (!derived || (domain_.derived[*derived].parameter_count == 0 && !syntax.operands.empty()))) {
    return BuiltIn(syntax, hint);
  }
  if (derived) return UseDerived(syntax, *derived);
  if (const std::optional<int> variable = FindVariable(domain_, name))
    return Entry(syntax, *variable);
  if (!bare) return Unknown(syntax, hint);
  if (const auto* enums = Lookup(domain_.names->enums_with_member, name))
    return Member(syntax, *enums, hint);
  if (request != nullptr && request->FindObject(name)) return ObjectId(syntax, hint);
  if (const std::optional<bool> truth = ParseBool(name))
    return Constant({Kind::kBool}, *truth, syntax.text);
  if (name == "null" && hint && hint->kind == Kind::kObject)
    return Constant(*hint, kNull, syntax.text);
  return Unknown(syntax, hint);
}

Checker::Result Checker::Member(const Syntax& syntax, std::span<const int> enums, Hint hint) const {
  const bool hinted = hint && hint->kind == Kind::kEnum;
  const int index =
      hinted && std::ranges::binary_search(enums, hint->index) ? hint->index : enums[0];
  if (enums.size() > 1 && !hint) {
    return Fail(
        syntax.text,
        Cat(Cite(syntax.word), " is a member of both ", domain_.enums[enums[0]].name, " and ",
            domain_.enums[enums[1]].name, ", and nothing here says which is meant"));
  }
  return Constant({Kind::kEnum, index}, domain_.names->members[index].at(std::string(syntax.word)),
                  syntax.text);
}

Checker::Result Checker::ObjectId(const Syntax& syntax, Hint hint) const {
  const std::string id = Unquote(syntax.text).value_or(std::string(syntax.text));
  if (hint && hint->kind == Kind::kEnum) {
    if (const auto member = FindMember(domain_, hint->index, id))
      return Constant(*hint, *member, syntax.text);
  } else if (const auto object = context_.request->FindObject(id)) {
    return Constant(object->type, object->number, syntax.text);
  }
  if (hint && (hint->kind == Kind::kEnum || hint->kind == Kind::kObject)) {
    return Fail(syntax.text, context_.request->WhyNot(*hint, id));
  }
  return Fail(syntax.text,
              Cat("unknown object ", Cite(id), DidYouMean(id, context_.request->ids())));
}

Checker::Result Checker::Unknown(const Syntax& syntax, Hint hint) const {
  const std::string_view name = syntax.word;
  const Locals::Binding* binding = context_.locals.Find(name);
  const auto fail = [&](const auto&... rest) { return Fail(name, Cat(Cite(name), " ", rest...)); };
  if (name == "null") {
    return hint ? fail("can only stand for an object, not for ", DescribeType(domain_, *hint))
                : fail("needs an object beside it, to give it a type");
  }
  if (name == "pause") return fail("can only be an item of 'do'");
  if (binding != nullptr)
    return fail(binding->local ? "takes no arguments or keys" : binding->why_not);
  if (const std::string what = DescribeValueName(domain_, name); !what.empty()) {
    if (!FindType(domain_, name)) return fail("is ", what, ", and takes no arguments or keys");
    return fail("is a type, not a value; range over it with 'for x in ", name, "' or 'with: ", name,
                " x'");
  }
  if (domain_.names->incomplete) return std::nullopt;
  if (name == "None" || name == "nil" || name == "NULL") return fail("is written 'null'");
  if (name == "NOT") return fail("is written 'not'");

  std::vector<std::string_view> candidates = context_.locals.names();
  const auto add = [&](const auto& more) {
    candidates.insert(candidates.end(), more.begin(), more.end());
  };
  add(NamesOf(domain_.variables));
  add(NamesOf(domain_.derived));
  if (syntax.form == Form::kCall) add(BuiltInNames());
  if (syntax.form == Form::kName) {
    if (hint && hint->kind == Kind::kEnum) add(domain_.enums[hint->index].members);
    add(std::vector<std::string_view>{"true", "false", "null"});
    if (context_.request != nullptr) add(context_.request->ids());
  }
  std::string advice = DidYouMean(name, candidates);
  if (const std::string what = DescribeCalleeName(domain_, name); !what.empty()) {
    advice = Cat("; it is ", what, ", which only 'do' can call");
  } else if (advice.empty() && syntax.form == Form::kCall) {
    advice = name.starts_with("rand") ? "; give methods a 'weight' to choose among them at random"
                                      : Cat("; the built-in ones are ", ListOf(BuiltInNames()));
  } else if (advice.empty() && syntax.form == Form::kName && hint) {
    if (hint->kind == Kind::kEnum)
      return Fail(name, DataReader(domain_, context_.reporter).WhyNot(*hint, name));
    if (hint->kind == Kind::kObject && context_.request != nullptr) return ObjectId(syntax, hint);
  }
  return Fail(name, Cat(syntax.form == Form::kCall ? "unknown function " : "unknown name ",
                        Cite(name), advice));
}

std::optional<Checker::Operands> Checker::Match(const Syntax& use, std::span<const Type> types) {
  Operands operands;
  operands.reserve(types.size());
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (use.operands[i].text == "null") {
      Fail(use.operands[i].text,
           Cat("'null' cannot be ", use.form == Form::kEntry ? "a key" : "an argument"));
    } else if (Result operand = Expect(use.operands[i], types[i])) {
      operands.push_back(*std::move(operand));
    }
  }
  if (operands.size() != types.size()) return std::nullopt;
  return operands;
}

Checker::Result Checker::Entry(const Syntax& syntax, int variable) {
  const Variable& declared = domain_.variables[variable];
  if (syntax.form == Form::kCall) {
    return Fail(syntax.text,
                Cat(Cite(declared.name), " is a variable; write it without parentheses, as ",
                    Signature(domain_, declared)));
  }
  if (syntax.operands.size() != declared.keys.size() ||
      (syntax.form == Form::kEntry && declared.keys.empty())) {
    return Fail(syntax.text,
                Cat(Signature(domain_, declared), " has ", Count(declared.keys.size(), "key"),
                    ", but is given ", syntax.operands.size()));
  }
  std::optional<Operands> keys = Match(syntax, declared.keys);
  if (!keys) return std::nullopt;
  Expression entry = Make(Op::kVariable, AsRead(declared.type), syntax.text, *std::move(keys));
  entry.index = variable;
  return entry;
}

std::optional<std::vector<Expression>> Checker::Arguments(const Syntax& call,
                                                          const Definition& callee) {
  if (call.form == Form::kEntry) {
    return Fail(call.text,
                Cat(Cite(callee.name), " is not a table; call it as ", Signature(domain_, callee)));
  }
  std::vector<Type> types(callee.parameter_count);
  std::ranges::transform(std::span(callee.locals).first(types.size()), types.begin(), &Local::type);
  if (call.operands.size() != types.size()) {
    return Fail(call.text,
                Cat(Signature(domain_, callee), " takes ", Count(types.size(), "argument"),
                    ", but is given ", call.operands.size()));
  }
  std::optional<Operands> arguments = Match(call, types);
  for (int i = 0; arguments && i < callee.parameter_count; ++i) {
    if (ParameterType(domain_, callee, i).kind != Kind::kProbability) continue;
    const double constant = ConstantValue((*arguments)[i]).value_or(0);
    if (constant >= 0 && constant <= 1) continue;
    const std::string_view text = call.operands[i].text;
    return Fail(text, Cat("expected a probability from 0 to 1, but found ", Cite(text)));
  }
  return arguments;
}

Checker::Result Checker::UseDerived(const Syntax& syntax, int derived) {
  const Expansion& expansion = domain_.names->expansions[derived];
  std::optional<Operands> arguments = Arguments(syntax, domain_.derived[derived]);
  if (!arguments || expansion.depth == 0 || !Grow(expansion.size, syntax)) return std::nullopt;
  Expression use =
      Make(Op::kDerived, domain_.derived[derived].value.type, syntax.text, *std::move(arguments));
  use.index = derived;
  return use;
}

}  // namespace htn
