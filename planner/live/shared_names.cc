#include "planner/live/shared_names.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "planner/base/text.h"
#include "planner/model/names.h"

namespace htn {
namespace {

// For each name that other domains may share: its declaration, as text that can be compared.
using Declarations = std::map<std::string, std::string>;

Declarations SharedDeclarations(const Domain& domain) {
  Declarations all;
  for (const EnumType& type : domain.enums) {
    std::string& text = all["the type " + Cite(type.name)] = "an enum of";
    for (const std::string& member : type.members) text += " " + member;
  }
  for (const ObjectType& type : domain.object_types) {
    all["the type " + Cite(type.name)] =
        "a kind of " + (type.parent ? domain.object_types[*type.parent].name : "object");
    for (const std::string& id : type.constants) all["the object " + Cite(id)] = "a " + type.name;
  }
  std::map<std::string, std::string> defaults;
  for (const FactView fact : FactList(domain, domain.default_facts)) {
    defaults[SpellEntry(domain, {}, fact.words.data())] =
        SpellValue(domain, {}, fact.variable().type, fact.value().data());
  }
  for (const Variable& variable : domain.variables) {
    if (variable.scope != Scope::kWorld) continue;
    std::string& text = all["the world variable " + Cite(variable.name)] = variable.name;
    for (const Type key : variable.keys) text += Cat("[", SpellType(domain, key), "]");
    text += Cat(": ", SpellType(domain, variable.type), " = ",
                SpellValue(domain, {}, variable.type, variable.initial.data()));
    const std::string prefix = variable.name + "[";
    for (auto entry = defaults.lower_bound(prefix);
         entry != defaults.end() && entry->first.starts_with(prefix); ++entry) {
      text += Cat(", ", entry->first, " = ", entry->second);
    }
  }
  return all;
}

bool ShareValue(const DomainWorld& from, const DomainWorld& to, Type type, Word& value) {
  if (type.kind != Kind::kObject || value == kNull) return true;
  value = to.NumberOf(from.objects().ids[value - 1]);
  return to.ranges().Of(type).Has(value);
}

}  // namespace

absl::Status CheckAlike(const Domain& a, const Domain& b) {
  const Declarations theirs = SharedDeclarations(b);
  for (const auto& [name, text] : SharedDeclarations(a)) {
    const auto found = theirs.find(name);
    if (found == theirs.end() || found->second == text) continue;
    return absl::InvalidArgumentError(Cat("domains of one match share ", name, ", but ",
                                          Cite(a.name), " declares it as ", Cite(text), " and ",
                                          Cite(b.name), " as ", Cite(found->second)));
  }
  return absl::OkStatus();
}

bool DeclaresAlike(const Domain& from, const Domain& to, Word variable) {
  const Variable& own = from.variables[variable];
  const std::optional<int> number = FindVariable(to, own.name);
  if (!number) return false;
  const auto is_alike = [&](Type a, Type b) {
    return a.kind == b.kind &&
           (a.kind != Kind::kEnum || from.enums[a.index].members == to.enums[b.index].members);
  };
  const Variable& other = to.variables[*number];
  return is_alike(own.type, other.type) && std::ranges::equal(own.keys, other.keys, is_alike);
}

bool ShareEntry(const DomainWorld& from, const DomainWorld& to, ShortWords& entry) {
  if (&from == &to) return true;
  const std::optional<int> number =
      FindVariable(to.domain(), from.domain().variables[entry.front()].name);
  if (!number || to.domain().variables[*number].scope != Scope::kWorld) return false;
  entry.front() = *number;
  bool is_known = true;
  ForEachKey(to.domain(), entry.data(),
             [&](Type type, Word* key) { is_known &= ShareValue(from, to, type, *key); });
  return is_known;
}

bool ShareWrite(const DomainWorld& from, const DomainWorld& to, PlannedWrite& write,
                PlannedWrite::Key& word) {
  word.assign(write.word.begin(), write.word.end());
  write.word = word;
  return ShareEntry(from, to, word) &&
         ShareValue(from, to, to.domain().variables[word.front()].type, write.after);
}

}  // namespace htn
