// Random methods and tree nodes.
#include <utility>

#include "tests/property/generate/domain_writer.h"

namespace htn::property {

Texts DomainWriter::Lets(ExpressionWriter& scope) {
  Texts lets;
  while (random_.Percent(5 + style_.intricate / 2) || (lets.empty() && Uses("random", 25))) {
    const std::string type = RandomValueType(random_, style_);
    // A read tells its exact type, which for an object may be narrower than the one asked for.
    const auto value = IsObject(type) ? scope.Read(type)
                                      : Term{type, scope.Drawn(type, scope.Depth()).value_or("")};
    if (value) lets.push_back(Cat({scope.Declare(value->type).text, " = ", value->text}));
  }
  return lets;
}

Texts DomainWriter::Calls(ExpressionWriter& scope, int count) {
  const std::vector<Callee>& tasks = vocabulary_.tasks;
  const int last = static_cast<int>(tasks.size()) - 1;
  Texts calls(count);
  for (std::string& call : calls) {
    if (!tasks.empty() && random_.Percent(style_.recursion)) {
      call = scope.Call(tasks[random_.Between(0, current_)]);
    } else if (current_ < last && random_.Percent(45)) {
      call = scope.Call(tasks[random_.Between(current_ + 1, last)]);
    } else {
      call = scope.Call(random_.Pick(vocabulary_.actions));
    }
  }
  return calls;
}

Node DomainWriter::Method(const Texts& when, const Texts& calls, Node method) {
  Put(method, "method", vocabulary_.NewName("method"));
  Put(method, "when", when);
  Texts subtasks = calls;
  if (random_.Percent(style_.extras) && calls.size() > 1 && calls.size() < 5) {
    Put(method, "any_order", "true");
  } else if (random_.Percent(style_.extras / 2)) {
    subtasks.insert(subtasks.begin() + random_.Between(0, std::ssize(calls)), "pause");
  }
  Put(method, "do", subtasks);
  return method;
}

void DomainWriter::AddChoice(Node& node, ExpressionWriter& scope, std::vector<Term> with,
                             Texts when) {
  for (const Term& local : with) scope.Declare(local);
  while (with.size() < 3 && random_.Percent((style_.objects ? 50 : 12) >> with.size())) {
    with.push_back(scope.Declare(RandomKeyType(random_, style_)));
    if (random_.Percent(70)) when.push_back(scope.Test(&with.back()));
  }
  if (when.size() > 1 && random_.Percent(50)) std::swap(when.front(), when.back());
  Put(node, "when", when);
  Put(node, "let", Lets(scope));
  if (with.empty()) return;
  Put(node, "with", Declaration(with));
  if (random_.Percent(30)) Put(node, "score", scope.Number(scope.Depth()));
  if (random_.Percent(20)) Put(node, "limit", random_.Numeral(1, 3));
}

Node DomainWriter::RandomMethod(ExpressionWriter scope, bool last) {
  Texts when = scope.Conditions(last && random_.Percent(70) ? 0 : random_.Between(0, 2));
  // Repeat an action's precondition, binding its parameters under their own names. A call put in
  // between may make it false again.
  const Callee action = random_.Pick(vocabulary_.actions);
  bool implied = random_.Percent(35);
  for (const Term& parameter : action.parameters) {
    implied = implied && (IsObject(parameter.type) || vocabulary_.enums.contains(parameter.type));
  }
  if (implied) when.insert(when.end(), action.when.begin(), action.when.end());
  Node choice;
  AddChoice(choice, scope, implied ? action.parameters : std::vector<Term>(), when);
  Texts calls = Calls(scope, random_.Percent(8) ? 0 : random_.Between(1, 3));
  if (implied)
    calls.insert(calls.begin() + (!calls.empty() && random_.Percent(40)), CallOf(action));
  if (implied && random_.Percent(15)) calls.push_back(CallOf(action));

  Node method = Method({}, calls, std::move(choice));
  if (random_.Percent(4)) {
    Put(method, "while", scope.Conditions(1));
    Put(method, "margin", "0.5");
    Put(method, "on_abort", scope.Call(action, /*may_loop=*/false));
  } else if (style_.live > 0) {
    AddLiveKeys(method, scope);
  }
  AddBehavior(method, scope);
  return method;
}

void DomainWriter::AddLiveKeys(Node& method, ExpressionWriter& scope) {
  if (random_.Percent(style_.live)) Put(method, "while", scope.Conditions(1));
  if (random_.Percent(style_.live)) Put(method, "margin", random_.OneOf({"0.5", "1", "2"}));
  Texts aborts;
  while (aborts.size() < 2 && random_.Percent(style_.live)) {
    aborts.push_back(scope.Call(random_.Pick(vocabulary_.actions), /*may_loop=*/false));
  }
  Put(method, "on_abort", aborts);
}

Node DomainWriter::TreeNode(ExpressionWriter scope, int depth) {
  Node node;
  const int form = depth == 0 ? 0 : random_.Between(depth == 3 ? 2 : 0, 7);
  if (form <= 2 && random_.Percent(25)) {
    Put(node, "condition", scope.Conditions(random_.Between(1, 2)));
  } else if (form <= 2) {
    Put(node, "do", Calls(scope, random_.Between(1, 2)));
  } else if (form == 3) {
    Node pick;
    const Term local{RandomKeyType(random_, style_), vocabulary_.NewName("v")};
    ExpressionWriter bound = scope;
    bound.Declare(local);
    AddChoice(pick, scope, {local}, Texts(random_.Between(0, 1), bound.Test(&local)));
    Put(pick, "then", TreeNode(scope, depth - 1));
    Put(node, "pick", std::move(pick));
  } else {
    std::vector<Node> children(random_.Between(1, 3));
    for (Node& child : children) child = TreeNode(scope, depth - 1);
    Put(node, form <= 5 ? "selector" : "sequence", ListOf(children));
  }
  return node;
}

}  // namespace htn::property
