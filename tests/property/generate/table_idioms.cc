// Idioms for what the planner concludes about single entries of tables, with near misses.
#include <algorithm>
#include <utility>

#include "tests/property/generate/domain_writer.h"

namespace htn::property {

// A condition on the entry, which the table's default may or may not fail.
std::string DomainWriter::EntryTest(const Symbol& table, const std::string& entry,
                                    ExpressionWriter& scope) {
  if (table.type == "bool") return random_.Percent(70) ? entry : "not " + entry;
  const bool is_enum = vocabulary_.enums.contains(table.type);
  const bool is_number = !is_enum && !IsObject(table.type);
  const auto constant = [&]() -> std::string {
    if (is_number) return random_.OneOf({"0", "0", "0", "1", "2", "0.5", "-1"});
    return is_enum ? random_.Pick(vocabulary_.enums.at(table.type)) : "null";
  };
  if (is_enum && random_.Percent(30))
    return Cat({entry, " in [", constant(), ", ", constant(), "]"});
  std::string bound = constant();
  if (random_.Percent(35)) {
    bound = is_number ? scope.Number(0) : scope.Any(table.type, 0).value_or(bound);
  }
  const std::string op = is_number
                             ? random_.OneOf({" > ", " > ", " >= ", " < ", " <= ", " != ", " == "})
                             : random_.OneOf({" != ", " == "});
  const std::string test = random_.Percent(70) ? Cat({entry, op, bound}) : Cat({bound, op, entry});
  return random_.Percent(20) ? Cat({"not (", test, ")"}) : test;
}

// Binds the keys of a table with several, by a condition on its entry.
DomainWriter::Methods DomainWriter::Matches(const Callee& task) {
  std::vector<Symbol> tables;
  for (const Symbol& symbol : vocabulary_.symbols) {
    if (symbol.writable() && symbol.keys.size() > 1 && symbol.type != "vec3")
      tables.push_back(symbol);
  }
  const Symbol table = random_.Pick(tables);
  ExpressionWriter scope = Scope(task.parameters);
  std::vector<Term> keys;
  std::vector<Term> with;
  Texts names;
  Texts arguments;
  for (const std::string& type : table.keys) {
    keys.push_back({type, vocabulary_.NewName("p")});
    names.push_back(keys.back().text);
    const bool may_be_known = !with.empty() || keys.size() < table.keys.size();
    const auto known = may_be_known && random_.Percent(50) ? scope.Any(type, 0) : std::nullopt;
    if (!known) with.push_back({type, vocabulary_.NewName("p")});
    arguments.push_back(known ? *known : with.back().text);
  }
  for (const Term& local : with) scope.Declare(local);

  const auto derive = [&](const std::string& value) {
    const Callee derived{vocabulary_.NewName("derived"), keys};
    Put(At(domain_, "derived"), Signature(derived), value);
    return Applied(derived.name, Join(arguments));
  };
  const std::string inner_entry = Cat({table.name, "[", Join(names), "]"});
  ExpressionWriter inside = Scope(keys);
  std::string test = random_.Percent(25) ? derive(EntryTest(table, inner_entry, inside))
                     : random_.Percent(25)
                         ? EntryTest(table, derive(inner_entry), scope)
                         : EntryTest(table, Cat({table.name, "[", Join(arguments), "]"}), scope);
  if (random_.Percent(20)) {
    const std::string other = scope.Test();
    const std::string op = random_.OneOf({") and (", ") and (", ") or ("});
    test =
        random_.Percent(50) ? Cat({"(", test, op, other, ")"}) : Cat({"(", other, op, test, ")"});
  }

  const std::string take = Helper(with, {}, {Scope(with).Effect(&with.back())});
  if (with.size() == 1 && random_.Percent(30)) {
    const std::string each = Cat({take, " for ", with[0].text, " in ", with[0].type, " if ", test});
    return {Method({}, {each})};
  }
  Node choice;
  ExpressionWriter outer = Scope(task.parameters);
  AddChoice(choice, outer, with, {test});
  return {Method({}, Among(outer, {take}), std::move(choice))};
}

// Calls in any order that keep to entries of their own, or nearly do.
DomainWriter::Methods DomainWriter::Chores(const Callee& task) {
  const Term place{"Place", vocabulary_.NewName("p")};
  const std::string& p = place.text;
  const auto entry = [&] {
    const int form = random_.Between(0, 9);
    return Cat({"road[", form < 9 ? p : "here", ", ", form < 5 ? p : form < 8 ? "here" : p, "]"});
  };
  const auto chore = [&] {
    ExpressionWriter inside = Scope({place});
    Texts when(random_.Percent(70), random_.OneOf({"", "", "not "}) + entry());
    if (random_.Percent(20)) when.push_back(inside.Test(&place));
    Texts effects = {entry() + random_.OneOf({" = true", " = false"})};
    if (random_.Percent(30))
      effects.push_back(random_.OneOf({"count += 1", "count += 1", "count -= 1"}));
    if (random_.Percent(20)) effects.push_back(inside.Effect(&place));
    return Helper({place}, when, effects);
  };
  std::string call = chore();
  if (random_.Percent(40)) {
    const Callee ways{vocabulary_.NewName("task"), {place}};
    WriteTask(ways, {Method({}, {call, chore()}), Method({}, {chore()})});
    call = CallOf(ways);
  }

  ExpressionWriter scope = Scope(task.parameters);
  Node method;
  Put(method, "method", vocabulary_.NewName("method"));
  Put(method, "any_order", "true");
  Put(method, "do", Among(scope, {Cat({call, " for ", p, " in Place"})}));
  return {method};
}

}  // namespace htn::property
