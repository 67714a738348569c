#include "planner/check/definitions.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/check/constant_value.h"
#include "planner/check/idle_keys.h"
#include "planner/check/statements.h"
#include "planner/document/fields.h"
#include "planner/document/keys.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

struct Range {
  double low;
  double high;
  std::string_view rule;
};

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr Range kAnyNumber{-kInfinity, kInfinity};
constexpr Range kNotNegative{0, kInfinity, "cannot be negative"};
constexpr Range kPositive{std::numeric_limits<double>::min(), kInfinity, "must be more than 0"};
constexpr Range kChance{0, 1, "must be from 0 to 1"};

// A constant outside `range` is refused now, and any other value while planning.
std::optional<Expression> ReadFloat(Context& context, const Fields& fields, std::string_view key,
                                    const Range& range) {
  std::optional<Expression> value = ReadNumber(context, fields.Value(key), Type{Kind::kFloat});
  if (!value) return std::nullopt;
  if (const auto constant = ConstantValue(*value);
      constant && (*constant < range.low || *constant > range.high)) {
    context.reporter.Error(value->location,
                           Cat(Cite(key), " ", range.rule, ", but is ", SpellFloat(*constant)));
  }
  return value;
}

std::optional<int> ReadPerformer(Context& context, const Node& node, const Action& action) {
  const std::span<const Local> parameters = std::span(action.locals).first(action.parameter_count);
  const auto found = std::ranges::find(parameters, node.text, &Local::name);
  if (found != parameters.end()) {
    if (found->type.kind == Kind::kObject || found->type.kind == Kind::kEnum)
      return found - parameters.begin();
    context.reporter.Error(
        node, Cat("'by' must name an object or an enum member, but ", Cite(node.text), " is ",
                  DescribeType(context.domain, found->type)));
  } else if (const auto* binding = context.locals.Find(node.text);
             binding == nullptr || binding->local) {
    context.reporter.Error(node,
                           Cat("'by' must name a parameter of ", Cite(action.name), ", but found ",
                               Describe(node), DidYouMean(node.text, NamesOf(parameters))));
  }
  return std::nullopt;
}

std::optional<bool> ReadFlag(Context& context, const Fields& fields, std::string_view key) {
  const Node* const node = fields.Value(key);
  if (node == nullptr) return std::nullopt;
  const std::optional<bool> value = ParseBool(node->text);
  if (!value) Mismatch(*node, "true or false", context.reporter);
  return value;
}

// These are tested while the plan runs, so they learn nothing about the state from `when`.
std::vector<Expression> ReadWatched(Context& context, const Node* node) {
  std::vector<Expression>& tests = context.locals.type_tests();
  const std::vector<Expression> outer = tests;
  std::erase_if(tests, [](const Expression& test) { return test.operands[0].op != Op::kLocal; });
  std::vector<Expression> conditions = ReadConditions(context, node);
  tests = outer;
  return conditions;
}

// It stands in for `when`, and so has no lets either.
std::vector<Expression> ReadStay(Context& context, const Fields& fields, const Choice& choice) {
  std::vector<Expression> stay = ReadWatched(context, fields.Value("stay"));
  for (const Let& let : choice.lets) {
    const auto uses_let = [&](const Expression& item) { return UsesAny(item, {&let.local, 1}); };
    const auto item = std::ranges::find_if(stay, uses_let);
    if (item == stay.end()) continue;
    context.reporter.Error(item->location,
                           "'stay' stands in for 'when', so it cannot use the names of 'let'");
    break;
  }
  return stay;
}

// Adds the `with` and `let` names to the current block.
Choice ReadChoice(Context& context, const Fields& fields) {
  Choice choice;
  choice.with = ReadWith(context, fields.Value("with"));
  ReadWhenAndLet(context, fields.Value("when"), fields.Value("let"), choice.when, choice.lets);
  choice.score = ReadNumber(context, fields.Value("score"), std::nullopt);
  if (const Node* limit = fields.Value("limit")) {
    choice.limit = ParseInt(Trim(limit->text));
    if (choice.limit.value_or(0) < 1)
      Mismatch(*limit, "a whole number of at least 1", context.reporter);
  }
  if (!ItemsOf(fields.Value("with")).empty() || !fields.understood()) return choice;
  if (fields.Value("score") != nullptr) {
    context.reporter.Error(
        *fields.Key("score"),
        "'score' orders the bindings of 'with', but there is no 'with'; 'utility' orders methods");
  }
  if (fields.Value("limit") != nullptr) {
    context.reporter.Error(*fields.Key("limit"),
                           "'limit' counts the bindings of 'with', but there is no 'with'");
  }
  return choice;
}

Task::Order OrderOf(const Fields& method) {
  if (method.Value("utility") != nullptr) return Task::Order::kUtility;
  return method.Value("weight") != nullptr ? Task::Order::kWeight : Task::Order::kListed;
}

std::optional<Expression> ReadRank(Context& context, const Fields& fields) {
  if (OrderOf(fields) == Task::Order::kListed) return std::nullopt;
  const Locals::Block block(context.locals);
  if (const Node* with = fields.Value("with")) {
    const std::string text = JoinItems(*with, context.reporter);
    for (const std::string_view item : SplitAtCommas(text)) {
      const std::string_view name = item.substr(item.rfind(' ') + 1);
      if (context.locals.Find(name) != nullptr) continue;
      context.locals.Withhold(
          name,
          "is not bound yet: 'utility' and 'weight' come before 'with'; 'score' orders bindings");
    }
  }
  if (fields.Value("utility") == nullptr) return ReadFloat(context, fields, "weight", kNotNegative);
  if (fields.Value("weight") != nullptr) {
    context.reporter.Error(*fields.Key("weight"), "a method has 'utility' or 'weight', not both");
  }
  return ReadFloat(context, fields, "utility", kAnyNumber);
}

Method ReadMethod(Context& context, const Node& node, const Fields& fields) {
  Reporter& reporter = context.reporter;
  const Node* name = fields.Value("method");
  Method method{.location = reporter.Locate(name == nullptr ? node : *name)};
  if (name != nullptr) {
    method.name = name->text;
    if (name->text.empty()) Mismatch(*name, "the method's name", reporter);
  } else if (fields.understood()) {
    reporter.Error(node,
                   "this method has no name; start it with '- method: NAME', and put no dash "
                   "before its other keys");
  }
  method.rank = ReadRank(context, fields);

  const Locals::Block block(context.locals);
  method.choice = ReadChoice(context, fields);
  method.any_order = ReadFlag(context, fields, "any_order").value_or(false);
  method.subtasks = ReadCalls(context, fields.Value("do"),
                              method.any_order ? CallSite::kAnyOrder : CallSite::kOrdered);
  method.stay = ReadStay(context, fields, method.choice);
  method.holds_while = ReadWatched(context, fields.Value("while"));
  if (method.holds_while.empty()) method.holds_while = method.stay;
  if (const Node* margin = fields.Value("margin")) {
    method.margin = ParseFloat(Trim(margin->text)).value_or(-1);
    if (method.margin < 0) Mismatch(*margin, "a number of at least 0", reporter);
  }
  method.on_abort = ReadCalls(context, fields.Value("on_abort"), CallSite::kOnAbort);
  method.alongside = ReadCalls(context, fields.Value("alongside"), CallSite::kAlongside);
  method.holds = ReadHolds(context, fields.Value("holds"));
  method.cooldown = ReadFloat(context, fields, "cooldown", kNotNegative);
  method.interrupts = ReadFlag(context, fields, "interrupts");
  method.interruptible = ReadFlag(context, fields, "interruptible").value_or(true);
  method.resume = ReadFlag(context, fields, "resume").value_or(false);
  return method;
}

}  // namespace

void ReadAction(Context& context, const Node& body, Action& action) {
  const Fields fields(body, kActionKeys, "an action", context.reporter);
  if (const Node* by = fields.Value("by")) action.by = ReadPerformer(context, *by, action);
  ReadWhenAndLet(context, fields.Value("when"), fields.Value("let"), action.when, action.lets);
  action.cost = ReadFloat(context, fields, "cost", kNotNegative);
  action.chance = ReadFloat(context, fields, "chance", kChance);
  action.reward = ReadFloat(context, fields, "reward", kAnyNumber);
  context.has_totals |= action.cost || action.chance || action.reward;
  action.effects = ReadAssignments(context, fields.Value("effect"));
  action.expects = ReadAssignments(context, fields.Value("expect"));
  action.holds_while = ReadWatched(context, fields.Value("while"));
  action.until = ReadWatched(context, fields.Value("until"));
  action.timeout = ReadFloat(context, fields, "timeout", kPositive);
  action.retry_after = ReadFloat(context, fields, "retry_after", kNotNegative);
  action.interruptible = ReadFlag(context, fields, "interruptible").value_or(true);
  action.optional = ReadFlag(context, fields, "optional").value_or(false);
  action.instant = ReadFlag(context, fields, "instant").value_or(false);
  WarnOfIdleKeys(fields, action, context.reporter);
  ForEachEntry(fields.Value("meta"), "pairs of text, as in {animation: hammer}", context.reporter,
               [&](const Node& key, const Node& value) {
                 if (value.is_list() || value.is_map()) Mismatch(value, "text", context.reporter);
                 action.meta[key.text] = value.text;
               });
}

void ReadMethods(Context& context, const Node& body, Task& task) {
  if (!body.is_list() || body.items.empty()) {
    context.reporter.Error(body,
                           Cat("the task ", Cite(task.name),
                               " needs a list of methods, each starting with '- method: NAME'"));
    return;
  }
  constexpr std::string_view kRanks[] = {"no 'utility' or 'weight'", "'utility'", "'weight'"};
  std::optional<Task::Order> first_order;
  task.methods.reserve(body.items.size());
  for (const Node& node : body.items) {
    const Fields fields(node, kMethodKeys, "a method", context.reporter);
    const Method& method = task.methods.emplace_back(ReadMethod(context, node, fields));
    if (!fields.understood()) continue;
    task.order = first_order.value_or(OrderOf(fields));
    first_order = task.order;
    WarnOfIdleKeys(fields, task, body.items.size(), context);
    if (OrderOf(fields) != task.order) {
      context.reporter.Error(method.location,
                             Cat("this method has ", kRanks[static_cast<int>(OrderOf(fields))],
                                 ", but an earlier one has ", kRanks[static_cast<int>(task.order)],
                                 "; a task's methods must agree"));
    }
  }
}

TreeNode ReadTreeNode(Context& context, const Node& node) {
  Reporter& reporter = context.reporter;
  TreeNode result{.location = reporter.Locate(node)};
  const Fields fields(node, kTreeNodeKeys, "a tree node", reporter);
  const auto present = [&](std::string_view key) { return fields.Key(key) != nullptr; };
  if (std::ranges::count_if(kTreeNodeKeys, present) != 1) {
    if (fields.understood()) {
      reporter.Error(node, Cat("a tree node has exactly one of the keys ", ListOf(kTreeNodeKeys),
                               "; give each child of a 'sequence' its own dash"));
    }
    return result;
  }
  const std::string_view* key = std::ranges::find_if(kTreeNodeKeys, present);
  result.form = static_cast<TreeNode::Form>(key - kTreeNodeKeys);
  const Node* value = fields.Value(*key);
  if (value == nullptr) {
    reporter.Error(fields.Key(*key)[1], Cat(Cite(*key), " is empty; indent what belongs to it"));
  } else if (result.form == TreeNode::Form::kCondition) {
    const Locals::Block block(context.locals);
    result.choice.when = ReadConditions(context, value);
  } else if (result.form == TreeNode::Form::kDo) {
    result.subtasks = ReadCalls(context, value, CallSite::kTree);
  } else if (result.form == TreeNode::Form::kPick) {
    const Locals::Block block(context.locals);
    const Fields pick(*value, kPickKeys, "a 'pick'", reporter);
    result.choice = ReadChoice(context, pick);
    if (const Node* then = pick.Value("then")) {
      result.children.push_back(ReadTreeNode(context, *then));
    } else if (pick.understood()) {
      reporter.Error(*fields.Key(*key), "a 'pick' needs 'then', the node to try for each binding");
    }
  } else if (value->is_list()) {
    for (const Node& child : value->items) result.children.push_back(ReadTreeNode(context, child));
  } else {
    Mismatch(*value, "a list of nodes, each after a dash", reporter);
  }
  return result;
}

}  // namespace htn
