#include "planner/match/spelling.h"

#include "absl/strings/str_join.h"
#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/model/lookup.h"
#include "planner/model/name_table.h"

namespace htn::match {
namespace {

bool IsForeign(Word symbol) { return symbol != kNull && symbol < client::kFirstRunnerWord; }

std::string SpellEntry(const Cast& cast, const Variable& variable, Words entry) {
  std::vector<std::string> keys;
  for (const Word& key : entry.subspan(1, variable.keys.size())) {
    keys.push_back(SpellValue(cast, Kind::kObject, &key));
  }
  return Enclose(variable.name, '[', keys, ']');
}

}  // namespace

std::string NameOf(const Cast& cast, Symbol symbol) {
  if (symbol == Symbol()) return "null";
  if (IsForeign(symbol.word)) return "(a batch's symbol, not this runner's)";
  if (const ObjectTable::Slot* const object = cast.objects.Find(symbol.word)) return object->id;
  const std::string* const member = cast.setting.vocabulary.FindMemberName(symbol);
  return member != nullptr ? *member : "(removed)";
}

std::string SpellValue(const Cast& cast, Kind kind, const Word* value) {
  static const Domain none;
  if (kind != Kind::kObject) return htn::SpellValue(none, {}, {kind}, value);
  const std::string name = NameOf(cast, {*value});
  return cast.objects.Find(*value) != nullptr ? SpellId(name) : name;
}

std::string SpellCall(const Cast& cast, const Definition& callee, const Word* arguments) {
  std::vector<std::string> texts;
  for (int i = 0; i < callee.parameter_count; ++i) {
    const Type type = callee.locals[i].type;
    texts.push_back(SpellValue(cast, ValueKind(type), arguments));
    arguments += type.width();
  }
  return Enclose(callee.name, '(', texts, ')');
}

std::string WhyNotEntry(const Cast& cast, const MatchDomain& domain, Words entry) {
  const Variable& variable = *domain.FindVariable(entry.front());
  std::vector<std::string> types;
  types.reserve(variable.keys.size());
  for (const Type key : variable.keys) types.push_back(SpellType(domain.domain(), key));
  return Cat("there is no entry ", SpellEntry(cast, variable, entry), " in ",
             Enclose(variable.name, '[', types, ']'));
}

std::string WhyNotFact(const Cast& cast, const MatchDomain& domain, Words fact) {
  if (!domain.EncodeEntry(ShortList(fact.begin(), fact.end()).data())) {
    return WhyNotEntry(cast, domain, fact);
  }
  const Variable& variable = *domain.FindVariable(fact.front());
  return Cat(SpellEntry(cast, variable, fact), " is ", DescribeType(domain.domain(), variable.type),
             ", and cannot be ",
             SpellValue(cast, ValueKind(variable.type), &fact[1 + variable.keys.size()]));
}

std::string Enclose(std::string_view name, char open, const std::vector<std::string>& items,
                    char close) {
  if (items.empty()) return std::string(name);
  return std::string(name) + open + absl::StrJoin(items, ", ") + close;
}

}  // namespace htn::match
