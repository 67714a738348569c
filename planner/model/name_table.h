// What the readers know of a domain's declarations beyond `Domain` itself. Others use names.h.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "htn/domain.h"
#include "planner/base/name_map.h"

namespace htn {

// A derived value with those that it uses written out in place.
struct Expansion {
  std::int64_t size = 0;
  int depth = 0;  // 0 while its expression is unchecked, and if that has an error.
};

struct Names {
  NameMap<Type> types;
  NameMap<int> variables;
  NameMap<int> derived;
  NameMap<int> callees;
  NameMap<std::vector<int>> enums_with_member;  // Ascending.
  std::vector<NameMap<Word>> members;           // For each enum.
  std::vector<Expansion> expansions;            // For each derived value.
  std::vector<int> value_offsets;  // For each variable: where it is, or would be, in `values`.
  // The parameters declared as `probability`, which `Definition` holds as floats.
  absl::flat_hash_set<std::pair<const Definition*, int>> probabilities;
  // Names whose declarations have errors. Using one is not a second error.
  NameMap<bool> excused;
  bool incomplete = false;  // A section could not be read, so any name may be declared in it.

  bool IsExcused(std::string_view name) const { return Lookup(excused, name) != nullptr; }
  bool MayBeDeclared(std::string_view name) const { return incomplete || IsExcused(name); }
};

// Fills `default_values` and `value_offsets`, once the variables have their defaults.
void LayOutValues(Domain& domain, Names& names);

// "a variable", "an action" and so on, or "" if the name is free in its namespace.
std::string DescribeValueName(const Domain& domain, std::string_view name);
std::string DescribeCalleeName(const Domain& domain, std::string_view name);

std::vector<std::string_view> TypeNames(const Domain& domain);

std::string TooLong(std::string_view name);  // The message for one over `kMaxNameBytes`.

// "an int", "a Cover".
std::string DescribeType(const Domain& domain, Type type);

// Whether every object of `type` is also of `ancestor`.
inline bool IsSubtype(const Domain& domain, Type type, Type ancestor) {
  return type.kind == Kind::kObject && ancestor.kind == Kind::kObject &&
         ancestor.index <= type.index && type.index < domain.object_types[ancestor.index].end;
}

// As it was declared.
inline Type ParameterType(const Domain& domain, const Definition& definition, int index) {
  const Type type = definition.locals[index].type;
  const bool probability =
      type.is_float() && domain.names->probabilities.contains({&definition, index});
  return probability ? Type{Kind::kProbability} : type;
}

// In the order of `Kind`.
inline constexpr std::string_view kBuiltInTypes[] = {"bool", "int", "float", "probability", "vec3"};

}  // namespace htn
