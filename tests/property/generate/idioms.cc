// Tasks of the shapes that an optimising planner recognises, each with near misses on which a hasty
// analysis would go wrong. Their actions join the vocabulary, so other tasks disturb them too.
#include <utility>

#include "tests/property/generate/domain_writer.h"

namespace htn::property {

// Writes a new action, and returns its call.
std::string DomainWriter::Helper(const std::vector<Term>& parameters, const Texts& when,
                                 const Texts& effects) {
  const Callee action{vocabulary_.NewName("act"), parameters, when};
  Node body;
  Put(body, random_.Percent(10) ? "expect" : "effect", effects);
  ExpressionWriter scope = Scope(parameters);
  WriteAction(action, std::move(body), scope);
  return CallOf(action);
}

// The calls, with random others around some of them.
Texts DomainWriter::Among(ExpressionWriter& scope, const Texts& calls) {
  Texts all;
  for (std::size_t i = 0; i <= calls.size(); ++i) {
    if (random_.Percent(20)) all.push_back(Calls(scope, 1)[0]);
    if (i < calls.size()) all.push_back(calls[i]);
  }
  return all;
}

DomainWriter::Methods DomainWriter::Shuffled(Methods methods) {
  for (int i = 1; i < std::ssize(methods); ++i) {
    std::swap(methods[i], methods[random_.Between(0, i)]);
  }
  return methods;
}

// Conditions that split one variable's values between the methods, or nearly do.
DomainWriter::Methods DomainWriter::Exclusive(const Callee& task) {
  ExpressionWriter scope = Scope(task.parameters);
  const std::string x = scope.Read("int").value_or(Term{"int", "count"}).text;
  const std::string n = random_.Percent(75) ? random_.Numeral(0, 3) : scope.Int(0);
  Texts tests = {Cat({x, " >= ", n}),
                 Cat({x, random_.OneOf({" < ", " < ", " <= ", " != ", " < 1 + ", " == "}), n})};
  if (random_.Percent(20)) tests = {x + " < " + n, x + " == " + n, n + " < " + x};
  if (random_.Percent(20)) tests = {n + " > " + x, Cat({n, random_.OneOf({" <= ", " >= "}), x})};
  if (random_.Percent(25)) {
    const std::string test = scope.Test();
    tests = {test, Cat({"not (", test, ")"})};
  }
  Methods methods;
  for (const std::string& test : tests) {
    Texts when = scope.Conditions(random_.Percent(20));
    when.insert(random_.Percent(50) ? when.begin() : when.end(), test);
    methods.push_back(Method(when, Calls(scope, random_.Between(1, 3))));
  }
  if (random_.Percent(30)) methods.push_back(RandomMethod(scope, /*last=*/true));
  return Shuffled(std::move(methods));
}

// Many methods, at times more than a word has bits. Those of a long list seldom apply.
DomainWriter::Methods DomainWriter::Wide(const Callee& task) {
  ExpressionWriter scope = Scope(task.parameters);
  const bool huge = random_.Percent(30);
  Methods methods(huge ? random_.Between(62, 70) : random_.Between(6, 18));
  for (int i = 0; i < std::ssize(methods); ++i) {
    Texts when = scope.Conditions(random_.Between(1, 3));
    if (huge && i < 60) when.push_back("count == " + random_.Numeral(-10, 30));
    methods[i] = Method(when, Calls(scope, random_.Between(1, 2)));
  }
  return methods;
}

// Recursion that moves a number towards a bound, or only seems to.
DomainWriter::Methods DomainWriter::Counter(const Callee& task) {
  ExpressionWriter scope = Scope(task.parameters);
  const bool fractional = style_.floats && random_.Percent(20);
  Term counter = scope.Read(fractional ? "float" : "int").value_or(Term{});
  if (!counter.text.starts_with('x')) counter.text = fractional ? "belief" : "count";
  for (const Symbol& symbol : vocabulary_.symbols) {
    if (!symbol.writable() && counter.text.starts_with(symbol.name)) counter.text = "count";
  }
  const std::string& x = counter.text;
  const bool up = random_.Percent(60);
  const std::string forward = x + (up ? " += " : " -= ");
  const std::string backward = x + (up ? " -= " : " += ");
  const std::string going =
      x + (up ? " < " + random_.Numeral(2, 6) : " > " + random_.Numeral(-2, 1));
  Texts effects = {forward + random_.OneOf({"1", "1", "2"})};
  switch (random_.Between(0, 15)) {
    case 0:
      effects = {forward + "1 if " + scope.Test()};
      break;
    case 1:
      effects = {forward + "abs(" + scope.Int(0) + ")"};
      break;
    case 2:
      effects = {forward + "1", backward + "1"};
      break;
    case 3:
      effects = {forward + "1", x + " = " + random_.Numeral(0, 2)};
      break;
    case 4:
      effects = {forward + "0"};
      break;
    case 5:
      effects = {Cat({x, " = ", x, random_.OneOf({" * -1 + 1", " * 0 + 1", " * 1 + 0"})})};
      break;
    case 6:
      effects.push_back(scope.Effect());
      break;
    default:
      break;
  }
  std::string advance = Helper(task.parameters, Texts(random_.Percent(30), going), effects);
  if (random_.Percent(25)) {  // Through a task, which may have a way round it.
    const Callee wrapper{vocabulary_.NewName("task"), task.parameters};
    Methods ways = {Method({}, {advance})};
    if (random_.Percent(50)) ways.push_back(Method(scope.Conditions(1), Among(scope, {})));
    WriteTask(wrapper, Shuffled(std::move(ways)));
    advance = CallOf(wrapper);
  }
  Texts calls = {advance, CallOf(task)};
  switch (random_.Between(0, 11)) {
    case 0:
      std::swap(calls[0], calls[1]);
      break;
    case 1:
      calls[0] += " if " + scope.Test();
      break;
    case 2:
      calls.push_back(CallOf(task));
      break;
    case 3:
      calls.insert(calls.begin() + 1, Helper(task.parameters, {}, {backward + "1"}));
      break;
    default:
      break;
  }
  Methods methods = {Method({going}, Among(scope, calls)),
                     Method(Texts(random_.Percent(50), "not " + going), Among(scope, {}))};
  if (random_.Percent(20)) {
    const std::string retreat = Helper(task.parameters, {"-3 < " + x + " < 7"}, {backward + "1"});
    methods.push_back(Method({}, {retreat, CallOf(task)}));
  }
  return random_.Percent(60) ? methods : Shuffled(std::move(methods));
}

// Recursion on an argument, which may come round again.
DomainWriter::Methods DomainWriter::Countdown(Callee& task) {
  const std::string n = vocabulary_.NewName("p");
  task.parameters = {{"int", n}};
  ExpressionWriter scope = Scope(task.parameters);
  const std::string next = random_.Percent(65)   ? n + " - 1"
                           : random_.Percent(50) ? Cat({"(", n, " + 1) % 3 + 1"})
                                                 : "3 - " + n;
  return {Method({"0 < " + n + " < 9"}, Among(scope, {Applied(task.name, next)})),
          Method(scope.Conditions(random_.Percent(30)), Calls(scope, 1))};
}

// Steps that undo each other, so only the ancestor rule ends the search.
DomainWriter::Methods DomainWriter::Shuttle(const Callee& task) {
  ExpressionWriter scope = Scope(task.parameters);
  std::string again = CallOf(task);
  if (random_.Percent(30)) {  // Mutual recursion.
    const Callee partner{vocabulary_.NewName("task"), task.parameters};
    WriteTask(partner, {Method({}, Among(scope, {again}))});
    again = CallOf(partner);
  }
  Methods methods = {Method({"count == " + random_.Numeral(0, 4)}, Among(scope, {}))};
  const Texts moves = {Helper({}, {"-2 < count < 4"}, {"count += 1"}),
                       Helper({}, {"0 < count < 6"}, {"count -= 1"}),
                       Helper({}, {}, {"flag = not flag"})};
  for (int i = random_.Between(1, 2); i >= 0; --i) {
    const bool left = random_.Percent(10);
    methods.push_back(Method({}, left ? Texts{again, moves[i]} : Texts{moves[i], again}));
  }
  return Shuffled(std::move(methods));
}

// A route over `road`, which has cycles and may change on the way.
DomainWriter::Methods DomainWriter::Walk(Callee& task) {
  const Term goal{"Place", vocabulary_.NewName("p")};
  const Term next{"Place", vocabulary_.NewName("p")};
  task.parameters = {goal};
  const std::string road = Cat({"road[here, ", next.text, "]"});
  ExpressionWriter inside = Scope({next});
  Texts effects = {"here = " + next.text};
  if (random_.Percent(15)) effects.insert(effects.begin(), road + " = false");
  if (random_.Percent(10)) effects.push_back(inside.Effect(&next));
  const Callee drive{vocabulary_.NewName("act"), {next}, Texts(random_.Percent(60), road)};
  Node body;
  Put(body, "effect", effects);
  if (random_.Percent(75)) {
    Put(body, "cost", Cat({"abs(", inside.Read("int", &next).value_or(next).text, ")"}));
  }
  WriteAction(drive, std::move(body), inside);

  ExpressionWriter scope = Scope({goal});
  const Node arrived = Method({"here == " + goal.text}, Among(scope, {}));
  scope.Declare(next);
  Node hop = Method({road}, Among(scope, {CallOf(drive), CallOf(task)}));
  Put(hop, "with", Declaration({next}));
  if (random_.Percent(20)) Put(hop, "score", scope.Number(0));
  if (random_.Percent(10)) Put(hop, "limit", "2");
  return random_.Percent(75) ? Methods{arrived, hop} : Methods{hop, arrived};
}

// Binds the keys of a table's entry and changes that entry, and perhaps others, while the binding
// loop is still open.
DomainWriter::Methods DomainWriter::Consume(const Callee& task) {
  std::vector<Symbol> tables;
  for (const Symbol& symbol : vocabulary_.symbols) {
    const bool plain = symbol.type == "bool" || symbol.type == "int";
    if (plain && symbol.writable() && !symbol.keys.empty()) tables.push_back(symbol);
  }
  if (tables.empty()) return Exclusive(task);
  const Symbol table = random_.Pick(tables);
  std::vector<Term> keys;
  Texts names;
  for (const std::string& type : table.keys) {
    names.push_back(vocabulary_.NewName("p"));
    keys.push_back({type, names.back()});
  }
  const std::string entry = Cat({table.name, "[", Join(names), "]"});
  const bool flags = table.type == "bool";
  Texts effects = {entry + (flags ? " = false" : random_.OneOf({" = 0", " -= 1"}))};
  if (random_.Percent(40)) effects.push_back(Scope(keys).Effect(&keys.back()));
  const std::string take = Helper(keys, {}, effects);

  ExpressionWriter scope = Scope(task.parameters);
  const Node done = Method(scope.Conditions(random_.Percent(60)), Among(scope, {}));
  Node choice;
  AddChoice(choice, scope, keys,
            {entry + (flags ? "" : random_.OneOf({" > 0", " == 1", " >= 2"}))});
  const Texts calls = random_.Percent(50) ? Texts{take, CallOf(task)} : Texts{take};
  return {Method({}, Among(scope, calls), std::move(choice)), done};
}

// Claims something that agents share, uses it, and gives it back.
DomainWriter::Methods DomainWriter::Reserve(const Callee& task) {
  const Term tool{"Tool", vocabulary_.NewName("p")};
  const std::string taken = Cat({"taken[", tool.text, "]"});
  const std::string claim = Helper({tool}, {"not " + taken}, {taken + " = true"});
  const std::string release = Helper({tool}, {}, {taken + " = false"});
  ExpressionWriter scope = Scope(task.parameters);
  Node otherwise = RandomMethod(scope, /*last=*/true);
  Node choice;
  AddChoice(choice, scope, {tool}, Texts(random_.Percent(50), "not " + taken));
  if (random_.Percent(80)) Put(choice, "on_abort", Texts{release});
  return {Method({}, {claim, Calls(scope, 1)[0], release}, std::move(choice)), otherwise};
}

// A loop through `pause`.
DomainWriter::Methods DomainWriter::Laps(const Callee& task) {
  Methods methods(random_.Between(1, 3));
  for (Node& method : methods) {
    ExpressionWriter scope = Scope(task.parameters);
    Put(method, "method", vocabulary_.NewName("method"));
    AddChoice(method, scope, {}, scope.Conditions(&method != &methods.back()));
    Texts calls = Calls(scope, random_.Between(0, 2));
    if (random_.Percent(80)) calls.insert(calls.end(), {"pause", CallOf(task)});
    Put(method, "do", Among(scope, calls));
    AddLiveKeys(method, scope);
  }
  return methods;
}

}  // namespace htn::property
