#include "planner/check/statements.h"

#include <utility>

#include "planner/base/input_limits.h"
#include "planner/base/text.h"
#include "planner/check/expanded_size.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"

namespace htn {
namespace {

using Form = Syntax::Form;

void AppendConjuncts(Expression condition, std::vector<Expression>& conditions) {
  if (condition.op != Op::kAnd) {
    conditions.push_back(std::move(condition));
    return;
  }
  for (Expression& operand : condition.operands) AppendConjuncts(std::move(operand), conditions);
}

std::optional<Expression> ReadTarget(const Domain& domain, Checker& checker,
                                     const Syntax& written) {
  std::optional<Expression> target = checker.Check(written);
  if (!target) return std::nullopt;
  const auto refuse = [&](std::string_view why) {
    return checker.Fail(written.text, Cat("cannot assign to ", Cite(written.text), ": ", why));
  };
  switch (target->op) {
    case Op::kVariable:
      if (domain.variables[target->index].scope != Scope::kSensed) return target;
      return refuse("only the game gives a sensed value");
    case Op::kDerived:
      return refuse("it is a derived value; change the variables that it is made from");
    case Op::kComponent:
      return refuse("assign the whole vector, as in 'here += vec3(1, 0, 0)'");
    default:
      return refuse("it is not a 'state' or 'world' variable");
  }
}

std::optional<Assignment> ReadAssignment(Context& context, Checker& checker, const Item& item) {
  using Mode = Assignment::Mode;
  if (!item.value) return std::nullopt;
  const Locals::Block block(context.locals);
  std::optional<std::vector<Loop>> loops = checker.Loops(item.clauses);
  std::optional<Expression> target = ReadTarget(context.domain, checker, item.target);
  if (!target) return std::nullopt;
  const Mode mode = item.assign == "="    ? Mode::kSet
                    : item.assign == "+=" ? Mode::kAdd
                    : item.assign == "-=" ? Mode::kSubtract
                                          : Mode::kMultiply;
  const bool vector = target->type.kind == Kind::kVec3;
  if (mode != Mode::kSet && !vector && !IsNumber(target->type)) {
    return checker.Fail(
        item.assign, Cat(Cite(item.assign), " needs a number or a vec3, but ", Cite(target->text),
                         " is ", DescribeType(context.domain, target->type)));
  }
  std::optional<Expression> value = checker.Expect(
      *item.value, vector && mode == Mode::kMultiply ? Type{Kind::kFloat} : target->type);
  if (!value || !loops) return std::nullopt;
  return Assignment{*std::move(target), mode, *std::move(value), *std::move(loops),
                    checker.Locate(item.text)};
}

std::optional<Let> ReadLet(Checker& checker, const Item& item) {
  if (!item.value) {
    checker.ExcuseNames(item.text.substr(0, WordLength(item.text)));
    return std::nullopt;
  }
  if (!IsName(item.target.text) || item.assign != "=" || !item.clauses.empty()) {
    checker.ExcuseNames(item.target.word);
    return checker.Fail(item.text, "each item of 'let' is 'name = value', with no loop or filter");
  }
  checker.AllowDraws();
  std::optional<Expression> value = checker.Check(*item.value);
  const std::optional<int> local =
      checker.Declare(item.target.word, value ? std::optional(value->type) : std::nullopt);
  if (!local || !value) return std::nullopt;
  return Let{*local, *std::move(value)};
}

std::optional<int> ReadCallee(const Context& context, const Checker& checker, const Syntax& call,
                              CallSite site) {
  const Domain& domain = context.domain;
  if (call.form == Form::kIf) {
    return checker.Fail(call.text,
                        "a call has no 'else'; write 'a if c, b if not c', or two methods");
  }
  if (call.form != Form::kName && call.form != Form::kCall && call.form != Form::kEntry) {
    return checker.Fail(
        call.text, Cat("expected a call such as 'reload' or 'fire(e)', but found ", Cite(call.text),
                       call.form == Form::kLogical ? "; separate calls with commas" : ""));
  }
  const bool takes_only_actions = site == CallSite::kOnAbort || site == CallSite::kAlongside;
  const std::string_view key = site == CallSite::kOnAbort ? "'on_abort'" : "'alongside'";
  if (call.word == "pause") {
    if (site == CallSite::kOrdered) return kPause;
    return checker.Fail(call.text, Cat("'pause' cannot stand in ",
                                       site == CallSite::kTree       ? "a tree"
                                       : site == CallSite::kAnyOrder ? "an 'any_order' method"
                                                                     : key));
  }
  if (const std::optional<int> callee = FindCallee(domain, call.word)) {
    if (!takes_only_actions || domain.is_action(*callee)) return callee;
    return checker.Fail(call.text,
                        Cat(key, " takes only actions, but ", Cite(call.word), " is a task"));
  }
  if (domain.names->MayBeDeclared(call.word) || context.reporter.full()) return std::nullopt;
  std::string advice = DidYouMean(call.word, CalleeNames(domain));
  if (const std::string what = DescribeValueName(domain, call.word);
      advice.empty() && !what.empty()) {
    advice = Cat("; it is ", what);
  }
  return checker.Fail(call.word, Cat("unknown action or task ", Cite(call.word), advice));
}

std::optional<Subtask> ReadCall(Context& context, Checker& checker, const Item& item,
                                CallSite site) {
  if (!item.value) return std::nullopt;
  const Locals::Block block(context.locals);
  std::optional<std::vector<Loop>> loops = checker.Loops(item.clauses);
  const std::optional<int> callee = ReadCallee(context, checker, *item.value, site);
  if (!callee) return std::nullopt;
  checker.AllowDraws();
  std::optional<std::vector<Expression>> arguments =
      *callee == kPause ? std::vector<Expression>()
                        : checker.Arguments(*item.value, context.domain.callee(*callee));
  if (!arguments || !loops) return std::nullopt;
  // Each method that names an action `alongside` gets a copy of its `when`.
  if (site == CallSite::kAlongside && context.expanded_size <= kMaxExpandedSize)
    checker.Grow(ExpandedSize(context.domain, context.domain.actions[*callee].when), *item.value);
  return Subtask{*callee, *std::move(arguments), *std::move(loops), checker.Locate(item.text)};
}

std::optional<Hold> ReadHold(Context& context, Checker& checker, const Item& item) {
  if (!item.value) return std::nullopt;
  const Locals::Block block(context.locals);
  std::optional<std::vector<Loop>> loops = checker.Loops(item.clauses);
  std::optional<Expression> entry = checker.Check(*item.value);
  if (!entry || !loops) return std::nullopt;
  if (entry->op != Op::kVariable || entry->type.kind != Kind::kBool ||
      context.domain.variables[entry->index].scope != Scope::kWorld) {
    return checker.Fail(item.value->text,
                        Cat("cannot hold ", Cite(item.value->text),
                            ": 'holds' takes bool entries of 'world', as in 'claimed[i]'"));
  }
  return Hold{*std::move(entry), *std::move(loops)};
}

// The items for which `read(checker, item)` gives a result.
template <typename Result, typename Read>
std::vector<Result> ReadItems(Context& context, const Node* node, Grammar grammar, Read read) {
  std::vector<Result> results;
  if (node == nullptr) return results;
  const Phrase phrase = context.Read(*node);
  for (const std::string_view text : SplitAtCommas(phrase.text())) {
    if (context.reporter.full()) break;
    Checker checker(context, phrase);
    if (std::optional<Result> result = read(checker, ParseItem(phrase, text, grammar))) {
      results.push_back(*std::move(result));
    }
  }
  return results;
}

}  // namespace

std::vector<Expression> ReadConditions(Context& context, const Node* node) {
  const auto read = [](Checker& checker, const Item& item) {
    Checker::Result condition =
        item.value ? checker.Expect(*item.value, {Kind::kBool}) : std::nullopt;
    if (condition) checker.Assume(*condition);
    return condition;
  };
  std::vector<Expression> conditions;
  for (Expression& item : ReadItems<Expression>(context, node, Grammar::kExpression, read)) {
    AppendConjuncts(std::move(item), conditions);
  }
  return conditions;
}

std::vector<Assignment> ReadAssignments(Context& context, const Node* node) {
  return ReadItems<Assignment>(
      context, node, Grammar::kAssignment,
      [&](Checker& checker, const Item& item) { return ReadAssignment(context, checker, item); });
}

std::vector<Hold> ReadHolds(Context& context, const Node* node) {
  return ReadItems<Hold>(context, node, Grammar::kCall, [&](Checker& checker, const Item& item) {
    return ReadHold(context, checker, item);
  });
}

std::vector<Subtask> ReadCalls(Context& context, const Node* node, CallSite site) {
  return ReadItems<Subtask>(context, node, Grammar::kCall, [&](Checker& checker, const Item& item) {
    return ReadCall(context, checker, item, site);
  });
}

std::vector<int> ReadWith(Context& context, const Node* node) {
  std::vector<int> locals;
  if (node == nullptr) return locals;
  const Phrase phrase = context.Read(*node);
  Checker checker(context, phrase);
  for (const Node& part : node->items) {
    if (node->is_map()) checker.ExcuseNames(part.text);
  }
  for (const std::string_view text : SplitAtCommas(phrase.text())) {
    if (locals.size() == kMaxLoops)
      checker.Fail(text, Cat("more 'with' variables than the limit of ", kMaxLoops));
    if (const std::optional<int> local = checker.DeclareTyped(text, true)) locals.push_back(*local);
  }
  return locals;
}

void ReadWhenAndLet(Context& context, const Node* when, const Node* let,
                    std::vector<Expression>& conditions, std::vector<Let>& lets) {
  if (let != nullptr) {
    const std::string text = JoinItems(*let, context.reporter);
    for (const std::string_view item : SplitAtCommas(text)) {
      const std::string_view name = item.substr(0, WordLength(item));
      if (context.locals.Find(name) != nullptr) continue;
      context.locals.Withhold(name,
                              "has no value yet: 'let' comes after 'when', from left to right");
    }
    for (std::size_t i = 0; let->is_map() && i < let->items.size(); i += 2) {
      context.locals.Withhold(let->items[i].text);
    }
  }
  conditions = ReadConditions(context, when);
  lets = ReadItems<Let>(context, let, Grammar::kAssignment, ReadLet);
}

std::optional<Expression> ReadNumber(Context& context, const Node* node, std::optional<Type> type) {
  if (node == nullptr) return std::nullopt;
  const Phrase phrase = context.Read(*node);
  const std::optional<Syntax> syntax = ParseExpression(phrase);
  if (!syntax) return std::nullopt;
  Checker checker(context, phrase);
  return type ? checker.Expect(*syntax, *type) : checker.Number(*syntax);
}

}  // namespace htn
