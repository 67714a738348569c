#include "planner/check/data.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "planner/base/input_limits.h"
#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/document/fields.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"
#include "planner/model/spelling.h"

namespace htn {
namespace {

std::optional<Datum> ParseVector(std::string_view text) {
  std::vector<std::string_view> parts;
  if (text.starts_with('[') && text.ends_with(']')) {
    parts = SplitAtCommas(text.substr(1, text.size() - 2));
  } else if (CallText call = SplitCall(text); call.name == "vec3") {
    parts = std::move(call.arguments);
  }
  if (parts.size() != 3) return std::nullopt;
  Datum value;
  for (int i = 0; i < 3; ++i) {
    const std::optional<double> component = ParseFloat(parts[i]);
    if (!component) return std::nullopt;
    value[i] = FromFloat(*component);
  }
  return value;
}

template <typename Number>
std::optional<Datum> AsDatum(std::optional<Number> number) {
  return number ? std::optional(Datum{*number}) : std::nullopt;
}

std::string Expectation(const Domain& domain, Type type) {
  switch (type.kind) {
    case Kind::kBool:
      return "true or false";
    case Kind::kInt:
      return "a whole number of at most 64 bits";
    case Kind::kFloat:
      return "a number such as 2 or 0.5";
    case Kind::kProbability:
      return "a probability from 0 to 1";
    case Kind::kVec3:
      return "a vec3, written [x, y, z]";
    default:
      return DescribeType(domain, type);
  }
}

}  // namespace

Objects DataReader::ReadObjects(const Node* objects) {
  Objects result{.counts = std::vector<Word>(domain_.object_types.size())};
  if (objects == nullptr && !domain_.hddl) return result;
  std::vector<std::span<const Node>> lists(domain_.object_types.size());
  std::size_t total = 0;
  ForEachEntry(objects, "a list of ids for each type, as in {Enemy: [orc, troll]}", reporter_,
               [&](const Node& key, const Node& ids) {
                 const std::optional<Type> type = FindType(domain_, key.text);
                 if (!type || type->kind != Kind::kObject) {
                   reporter_.Error(key, Cat(Cite(key.text), " is not an object type",
                                            DidYouMean(key.text, NamesOf(domain_.object_types))));
                 } else if (!ids.is_list() && !ids.is_null()) {
                   Mismatch(ids, "a list of ids, as in [orc, troll]", reporter_);
                 } else if ((total += ids.items.size()) > kMaxObjects) {
                   reporter_.Error(key, Cat("more objects than the limit of ", kMaxObjects));
                 } else {
                   lists[type->index] = ids.items;
                 }
               });
  if (reporter_.failed()) return result;

  absl::flat_hash_set<std::string_view> constants;
  for (const ObjectType& type : domain_.object_types) {
    constants.insert(type.constants.begin(), type.constants.end());
  }
  by_id_.reserve(total + constants.size());
  for (std::size_t type = 0; type < lists.size(); ++type) {
    const std::size_t before = ids_.size();
    for (const std::string& id : domain_.object_types[type].constants) {
      AddObject(id, static_cast<int>(type));
    }
    for (const Node& id : lists[type]) {
      if (!id.is_scalar() || id.text.empty()) {
        Mismatch(id, "an object's id (quote one that YAML reads as null)", reporter_);
        return result;
      }
      if (constants.contains(id.text)) continue;  // A problem may list them again.
      if (std::string mistake = AddObject(id.text, static_cast<int>(type)); !mistake.empty()) {
        reporter_.Error(id, std::move(mistake));
        return result;
      }
    }
    result.counts[type] = static_cast<Word>(ids_.size() - before);
  }
  result.ids.assign(ids_.begin(), ids_.end());
  return result;
}

absl::Status DataReader::UseObjects(const Objects& objects) {
  by_id_.reserve(objects.ids.size());
  Word before = 0;
  for (int type = 0; type < std::ssize(objects.counts); before += objects.counts[type++]) {
    if (objects.ids.empty()) {  // Only the domain's own objects can be named.
      for (Word number = before; const std::string& id : domain_.object_types[type].constants) {
        by_id_[id] = {++number, {Kind::kObject, type}};
      }
      continue;
    }
    for (const std::string& id : std::span(objects.ids).subspan(before, objects.counts[type])) {
      const std::string mistake = id.empty() ? "an object's id is empty" : AddObject(id, type);
      if (!mistake.empty()) return absl::InvalidArgumentError(Cat("objects: ", mistake));
    }
  }
  return absl::OkStatus();
}

std::string DataReader::AddObject(std::string_view id, int type) {
  ids_.push_back(id);
  types_.push_back(type);
  const auto [first, added] =
      by_id_.try_emplace(id, FoundObject{std::ssize(ids_), {Kind::kObject, type}});
  if (added) return "";
  return Cat("the object ", Cite(id), " is already listed under ",
             domain_.object_types[first->second.type.index].name,
             "; list each once, under its most specific type");
}

std::optional<FoundObject> DataReader::FindObject(std::string_view id) const {
  if (find_) return (*find_)(id);
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Word> DataReader::FindObject(std::string_view id, Type type) const {
  const std::optional<FoundObject> object = FindObject(id);
  return object && IsSubtype(domain_, object->type, type) ? std::optional(object->number)
                                                          : std::nullopt;
}

bool DataReader::IsObjectOf(Word number, Type type) const {
  return number > 0 && static_cast<std::size_t>(number) <= types_.size() &&
         IsSubtype(domain_, {Kind::kObject, types_[number - 1]}, type);
}

std::optional<Datum> DataReader::Parse(Type type, std::string_view text) const {
  switch (type.kind) {
    case Kind::kBool:
      return AsDatum(ParseBool(Trim(text)));
    case Kind::kInt:
      return AsDatum(ParseInt(Trim(text)));
    case Kind::kVec3:
      return ParseVector(Trim(text));
    case Kind::kEnum:
      return AsDatum(FindMember(domain_, type.index, Trim(text)));
    case Kind::kObject:
      return AsDatum(FindObject(text, type));
    case Kind::kFloat:
    case Kind::kProbability:
      break;
  }
  const std::optional<double> number = ParseFloat(Trim(text));
  if (!number || (type.kind == Kind::kProbability && (*number < 0 || *number > 1)))
    return std::nullopt;
  return Datum{FromFloat(*number)};
}

std::string DataReader::WhyNot(Type type, std::string_view text) const {
  const std::string name = SpellType(domain_, type);
  if (type.kind == Kind::kEnum) {
    const std::vector<std::string>& members = domain_.enums[type.index].members;
    const std::vector<std::string_view> names(members.begin(), members.end());
    const std::string hint = DidYouMean(text, names);
    return Cat(Cite(text), " is not a member of ", name,
               hint.empty() ? Cat("; its members are ", ListOf(names)) : hint);
  }
  if (type.kind != Kind::kObject) {
    return Cat("expected ", Expectation(domain_, type), ", but found ", Cite(text));
  }
  if (const std::optional<FoundObject> object = FindObject(text)) {
    return Cat("expected ", DescribeType(domain_, type), ", but ", Cite(text), " is ",
               DescribeType(domain_, object->type));
  }
  const std::string hint = DidYouMean(text, ids_);
  return Cat("unknown object ", Cite(text),
             hint.empty() ? Cat("; list it in 'objects', under ", name) : hint);
}

std::optional<int> DataReader::ReadVariableName(const Node& key) {
  const std::optional<int> variable = FindVariable(domain_, key.text);
  if (variable || domain_.names->MayBeDeclared(key.text)) return variable;
  if (const std::string what = DescribeValueName(domain_, key.text); !what.empty()) {
    reporter_.Error(key, Cat(Cite(key.text), " is ", what, ", not a variable"));
  } else {
    reporter_.Error(key, Cat("unknown variable ", Cite(key.text),
                             key.text.find('[') == std::string::npos
                                 ? DidYouMean(key.text, NamesOf(domain_.variables))
                                 : "; nest a table's keys, as in 'hp: {orc: 90}'"));
  }
  return std::nullopt;
}

std::optional<Datum> DataReader::ReadText(Type type, const Node& node) {
  if (node.is_list() || node.is_map() || node.text.empty()) {
    Mismatch(node, Expectation(domain_, type), reporter_);
    return std::nullopt;
  }
  const std::optional<Datum> value = Parse(type, node.text);
  if (!value && !reporter_.full()) reporter_.Error(node, WhyNot(type, node.text));
  return value;
}

std::optional<Datum> DataReader::ReadValue(Type type, const Node& node) {
  if (type.kind == Kind::kObject && node.is_null()) return Datum{kNull};
  if (type.kind != Kind::kVec3 || !node.is_list()) return ReadText(type, node);
  if (node.items.size() != 3) {
    reporter_.Error(node, Cat("a vec3 has 3 numbers, but this list has ", node.items.size()));
    return std::nullopt;
  }
  Datum value;
  for (int i = 0; i < 3; ++i) {
    const std::optional<Datum> component = ReadText({Kind::kFloat}, node.items[i]);
    if (!component) return std::nullopt;
    value[i] = component->front();
  }
  return value;
}

void DataReader::ReadFacts(int variable, const Node& node, std::vector<Word>& facts) {
  entry_.assign(1, variable);
  ReadEntries(domain_.variables[variable], node, facts);
}

bool DataReader::ReadKey(const Variable& variable, const Node& key) {
  const std::optional<Datum> value = ReadText(variable.keys[entry_.size() - 1], key);
  if (value) entry_.push_back(value->front());
  return value.has_value();
}

void DataReader::ReadEntries(const Variable& variable, const Node& node, std::vector<Word>& facts) {
  const std::size_t known = entry_.size();
  if (known > variable.keys.size()) {
    if (const auto value = ReadValue(variable.type, node)) Append(variable.type, *value, facts);
  } else if (node.is_map()) {
    ForEachEntry(&node, "", reporter_, [&](const Node& key, const Node& value) {
      if (ReadKey(variable, key)) ReadEntries(variable, value, facts);
      entry_.resize(known);
    });
  } else if (node.is_list() && variable.type.kind == Kind::kBool) {
    for (std::size_t i = 0; i < node.items.size() && !reporter_.full(); ++i) {
      ReadTrueEntry(variable, node.items[i], facts);
      entry_.resize(known);
    }
  } else if (node.is_scalar() || !node.items.empty()) {
    Mismatch(node,
             Cat("a map keyed by ", SpellType(domain_, variable.keys[known - 1]), " for the table ",
                 Cite(variable.name)),
             reporter_);
  }
}

void DataReader::ReadTrueEntry(const Variable& variable, const Node& keys,
                               std::vector<Word>& facts) {
  const std::span<const Node> list = keys.is_list() ? std::span(keys.items) : std::span(&keys, 1);
  const std::size_t needed = variable.keys.size() + 1 - entry_.size();
  if (list.size() != needed) {
    reporter_.Error(keys, Cat("each item of ", Cite(variable.name), " is a list of ",
                              Count(needed, "key"), ", but this one has ", list.size()));
  } else if (std::ranges::all_of(list, [&](const Node& key) { return ReadKey(variable, key); })) {
    Append(variable.type, {1}, facts);
  }
}

void DataReader::Append(Type type, const Datum& value, std::vector<Word>& facts) const {
  facts.insert(facts.end(), entry_.begin(), entry_.end());
  facts.insert(facts.end(), value.begin(), value.begin() + type.width());
}

}  // namespace htn
