#include "tests/property/generate/domain_writer.h"

#include <algorithm>

#include "tests/property/generate/data_writer.h"

namespace htn::property {
namespace {

std::string Signature(const Callee& callee) {
  return Applied(callee.name, Declaration(callee.parameters));
}

}  // namespace

Node DomainWriter::Write() && {
  Put(domain_, "domain", std::string(style_.name));
  WriteVariables();
  for (int count = random_.Between(0, 3); count > 0 && style_.intricate > 5; --count) {
    WriteDerived();
  }
  for (int count = random_.Between(3, 7) * vocabulary_.bulk; count > 0; --count)
    WriteRandomAction();

  // The idioms that choose their own parameters must do so before anything calls them, so they are
  // written first, while the tasks are unknown, and only the others may call any task.
  std::vector<Callee> tasks(random_.Between(2, 6) * vocabulary_.bulk);
  std::vector<bool> written;
  for (Callee& task : tasks) {
    task.name = vocabulary_.NewName("task");
    const bool walk = style_.objects && random_.Percent(style_.walks);
    written.push_back(walk || random_.Percent(6));
    if (written.back()) {
      WriteTask(task, walk ? Walk(task) : Countdown(task));
    } else {
      task.parameters = Parameters(random_.Percent(10) ? 7 : 2);
    }
  }
  vocabulary_.tasks = tasks;
  for (current_ = 0; current_ < std::ssize(tasks); ++current_) {
    if (written[current_]) continue;
    const Callee& task = tasks[current_];
    if (random_.Percent(style_.extras)) {
      Node tree = TreeNode(Scope(task.parameters), 3);
      Put(At(domain_, "trees"), Signature(task), std::move(tree));
    } else if (style_.nearness > 0 && random_.Percent(style_.nearness)) {
      WriteTask(task, Near(task));
    } else if (style_.live > 0 && random_.Percent(style_.live)) {
      WriteTask(task, random_.Percent(50) ? Reserve(task) : Laps(task));
    } else if (random_.Percent(style_.walks / 2 + 2)) {
      WriteTask(task, Shuttle(task));
    } else if (style_.objects && style_.live == 0 && random_.Percent(15)) {
      WriteTask(task, random_.Percent(50) ? Matches(task) : Chores(task));
    } else if (random_.Percent(style_.tables / 5)) {
      WriteTask(task, Consume(task));
    } else if (random_.Percent(15)) {
      WriteTask(task, Counter(task));
    } else if (random_.Percent(style_.objects ? 10 : 30)) {
      WriteTask(task, style_.live == 0 && random_.Percent(30) ? Wide(task) : Exclusive(task));
    } else {
      Methods methods(random_.Between(1, 4));
      for (Node& method : methods) {
        method = RandomMethod(Scope(task.parameters), &method == &methods.back());
      }
      WriteTask(task, std::move(methods));
    }
  }
  return std::move(domain_);
}

std::vector<Term> DomainWriter::Parameters(int most) {
  std::vector<Term> parameters(style_.objects || random_.Percent(30) ? random_.Between(0, most)
                                                                     : 0);
  for (Term& parameter : parameters) {
    const bool key = style_.objects && random_.Percent(70);
    parameter = {key ? RandomKeyType(random_, style_) : RandomValueType(random_, style_),
                 vocabulary_.NewName("p")};
  }
  return parameters;
}

void DomainWriter::WriteVariables() {
  for (const auto& [type, members] : vocabulary_.enums) Put(At(domain_, "types"), type, members);
  for (const ObjectKind& kind : kObjectKinds) {
    if (style_.objects) Put(At(domain_, "types"), kind.name, std::string(kind.parent));
  }
  DataWriter data(random_, vocabulary_, {});
  for (const Symbol& variable : vocabulary_.symbols) {
    const Texts& keys = variable.keys;
    std::string type = variable.type;
    if (variable.writable() && !IsObject(type) && random_.Percent(30)) {
      type += " = " + (type == "vec3" ? "[1, 0, 0.5]" : data.Value(type).text);
    }
    Node declaration = Scalar(type);
    if (variable.section == "sensed" && Uses("every", 70)) {
      declaration = {};
      Put(declaration, "type", type);
      Put(declaration, "every", random_.OneOf({"0", "0", "0.05", "0.1", "0.25", "2", "never"}));
    }
    Put(At(domain_, variable.section),
        keys.empty() ? variable.name : Cat({variable.name, "[", Join(keys), "]"}), declaration);
    const bool has_objects =
        IsObject(variable.type) || std::any_of(keys.begin(), keys.end(), IsObject);
    if (variable.writable() && !has_objects && random_.Percent(keys.empty() ? 10 : 60)) {
      data.Fill(variable, At(domain_, "defaults"));
    }
  }
}

void DomainWriter::WriteDerived() {
  const Callee derived{vocabulary_.NewName("derived"), Parameters(2)};
  Symbol symbol{"derived", derived.name, {}, RandomValueType(random_, style_)};
  const auto value = Scope(derived.parameters).Any(symbol.type, random_.Between(0, 2));
  // An object value might be of a subtype, which would narrow what it can be compared with.
  if (!value || Fits(symbol.type, "Unit")) return;
  for (const Term& parameter : derived.parameters) symbol.keys.push_back(parameter.type);
  Put(At(domain_, "derived"), Signature(derived), *value);
  vocabulary_.symbols.push_back(symbol);
}

void DomainWriter::WriteRandomAction() {
  Callee action{vocabulary_.NewName("act"), Parameters(3)};
  const bool performed = random_.Percent(style_.teams);
  if (performed) {
    action.parameters.push_back(
        {random_.OneOf({"Unit", "Unit", "Unit", "Hero", "Tool"}), vocabulary_.NewName("p")});
  }
  ExpressionWriter scope = Scope(action.parameters);
  if (random_.Percent(performed ? 25 : 50)) {
    action.when = scope.Conditions(random_.Percent(75) ? 1 : random_.Between(2, 3));
  }
  Node body{Node::Shape::kMap};
  if (performed) Put(body, "by", action.parameters.back().text);
  Put(body, "let", Lets(scope));
  const auto effects = [&](int count) {
    Texts written(count);
    for (std::string& effect : written) {
      const bool focused = !action.parameters.empty() && random_.Percent(70);
      effect = scope.Effect(focused ? &action.parameters.back() : nullptr);
    }
    return written;
  };
  Put(body, "effect", effects(random_.Between(0, random_.Percent(8) ? 9 : 3)));
  Put(body, "expect", effects(random_.Percent(12 + style_.live / 2)));
  WriteAction(action, std::move(body), scope);
}

void DomainWriter::WriteAction(const Callee& action, Node body, ExpressionWriter& scope) {
  Put(body, "when", action.when);
  const bool costed = std::any_of(body.items.begin(), body.items.end(),
                                  [](const Node& key) { return key.text == "cost"; });
  const int share = 15 + style_.optimising * 2 / 3;
  const bool hazard = random_.Percent(style_.hazards);
  if (!costed && random_.Percent(share)) {
    Put(body, "cost",
        hazard                ? "count"
        : random_.Percent(25) ? Cat({"abs(", scope.Number(scope.Depth()), ")"})
                              : random_.OneOf({"0", "0", "1", "2", "3", "0.1", "0.2", "0.3"}));
  }
  if (random_.Percent(share)) {
    Put(body, "chance",
        hazard ? "count / 3"
        : style_.floats && random_.Percent(25)
            ? "belief"
            : random_.OneOf({"0", "1", "1", "0.5", "0.5", "0.25", "0.75", "0.9"}));
  }
  if (random_.Percent(share)) {
    Put(body, "reward",
        random_.Percent(25) ? scope.Number(scope.Depth())
                            : random_.OneOf({"0", "1", "2", "8", "-4"}));
  }
  if (random_.Percent(4)) {
    Put(body, "while", Scope(action.parameters).Conditions(1));
    Put(body, "timeout", "2.5");
    Put(At(body, "meta"), "animation", "wave");
  } else if (style_.live > 0) {
    if (random_.Percent(style_.live)) Put(body, "while", scope.Conditions(1));
    if (random_.Percent(style_.live / 2))
      Put(body, "timeout", random_.OneOf({"0.1", "0.25", "0.6"}));
  }
  AddActionBehavior(body, scope);
  Put(At(domain_, "actions"), Signature(action), std::move(body));
  vocabulary_.actions.push_back(action);
}

void DomainWriter::WriteTask(const Callee& task, Methods methods) {
  if (random_.Percent(30)) {  // A last resort, which lets a plan follow a failed attempt.
    methods.push_back(Method({}, {Helper({}, {}, {Scope().Effect()})}));
  }
  if (style_.live > 0 && Uses("holds", 25)) {
    methods.insert(methods.begin() + random_.Between(0, 1), ClaimingMethod(task));
  }
  for (Node& method : methods) {
    ExpressionWriter scope = Scope(task.parameters);
    if (Find(method, "let") == nullptr && random_.Percent(50)) AddBehavior(method, scope);
    if (Uses("stay", 30)) AddStay(method, task);
  }
  if (random_.Percent(style_.extras * 2)) {
    const bool weighted = random_.Percent(50);
    ExpressionWriter scope = Scope(task.parameters);
    for (Node& method : methods) {
      std::string rank = random_.OneOf({"0", "1", "1", "2", "0.5"});
      if (random_.Percent(35)) rank = Cat({"abs(", scope.Number(scope.Depth()), ")"});
      if (random_.Percent(weighted ? style_.hazards : 15)) rank = "count - 1";
      Put(method, weighted ? "weight" : "utility", rank);
    }
  }
  Put(At(domain_, "tasks"), Signature(task), ListOf(methods));
}

}  // namespace htn::property
