#include "planner/model/names.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "absl/strings/ascii.h"
#include "planner/base/input_limits.h"
#include "planner/base/text.h"
#include "planner/model/name_table.h"
#include "planner/model/spelling.h"

namespace htn {
namespace {

constexpr std::size_t kLongestCompared = 48;
constexpr std::size_t kMostCompared = 20'000;  // Keeps many errors among many names quick.

template <typename Value>
std::optional<Value> Find(const NameMap<Value>& map, std::string_view name) {
  const Value* found = Lookup(map, name);
  return found == nullptr ? std::nullopt : std::optional(*found);
}

template <typename Value>
std::optional<Value> Find(const Domain& domain, const NameMap<Value>& map, std::string_view name) {
  return domain.hddl ? Find(map, absl::AsciiStrToLower({name.data(), name.size()}))
                     : Find(map, name);
}

// In lower case. Empty if the name is too long to compare.
std::u32string Letters(std::string_view name) {
  std::u32string letters;
  for (Character next; (next = FirstCharacter(name)).size > 0; name.remove_prefix(next.size)) {
    if (letters.size() == kLongestCompared) return {};
    letters += next.code < 0x80 ? absl::ascii_tolower(next.code) : next.code;
  }
  return letters;
}

// Insertions, deletions, replacements and swaps of neighbours, counted no further than `limit`.
std::size_t EditDistance(const std::u32string& a, const std::u32string& b, std::size_t limit) {
  if (a.size() >= b.size() + limit || b.size() >= a.size() + limit) return limit;
  std::array<std::size_t, kLongestCompared + 1> rows[3];
  std::iota(rows[0].begin(), rows[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& above = rows[(i - 1) % 3];
    std::size_t least = row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], rows[(i - 2) % 3][j - 2] + 1);
      }
      least = std::min(least, row[j]);
    }
    if (least >= limit) return limit;
  }
  return rows[a.size() % 3][b.size()];
}

}  // namespace

std::optional<Type> FindType(const Domain& domain, std::string_view name) {
  const auto* built_in = std::ranges::find(kBuiltInTypes, name);
  if (built_in != std::end(kBuiltInTypes) && !domain.hddl) {
    return Type{static_cast<Kind>(built_in - kBuiltInTypes)};
  }
  return Find(domain, domain.names->types, name);
}

std::optional<int> FindVariable(const Domain& domain, std::string_view name) {
  return Find(domain, domain.names->variables, name);
}

std::optional<int> FindDerived(const Domain& domain, std::string_view name) {
  return Find(domain.names->derived, name);
}

std::optional<int> FindCallee(const Domain& domain, std::string_view name) {
  return Find(domain, domain.names->callees, name);
}

std::optional<Word> FindMember(const Domain& domain, int enum_index, std::string_view name) {
  return Find(domain.names->members[enum_index], name);
}

std::string_view Closest(std::string_view name, std::span<const std::string_view> candidates) {
  const std::u32string letters = Letters(name);
  if (letters.empty()) return {};
  // One edit for every three letters, and never so many that nothing of the name is left.
  std::size_t limit = std::min({(letters.size() + 1) / 3 + 1, letters.size(), std::size_t{4}});
  std::string_view closest;
  for (const std::string_view candidate :
       candidates.first(std::min(candidates.size(), kMostCompared))) {
    if (candidate == name) continue;
    const std::size_t distance = EditDistance(letters, Letters(candidate), limit);
    if (distance < limit) {
      limit = distance;
      closest = candidate;
    }
  }
  return closest;
}

std::string DidYouMean(std::string_view name, std::span<const std::string_view> candidates) {
  const std::string_view closest = Closest(name, candidates);
  return closest.empty() ? "" : Cat("; did you mean ", Cite(closest), "?");
}

std::string DidYouMean(std::string_view name, std::span<const std::string> candidates) {
  return DidYouMean(name, std::vector<std::string_view>(candidates.begin(), candidates.end()));
}

std::vector<std::string_view> CalleeNames(const Domain& domain) {
  std::vector<std::string_view> names = NamesOf(domain.actions);
  for (const Task& task : domain.tasks) names.push_back(task.name);
  return names;
}

std::vector<std::string_view> TypeNames(const Domain& domain) {
  std::vector<std::string_view> names = NamesOf(domain.enums);
  for (const ObjectType& type : domain.object_types) names.push_back(type.name);
  names.insert(names.end(), std::begin(kBuiltInTypes), std::end(kBuiltInTypes));
  return names;
}

void LayOutValues(Domain& domain, Names& names) {
  std::vector<Word>& values = domain.default_values;
  for (const Variable& variable : domain.variables) {
    names.value_offsets.push_back(static_cast<int>(values.size()));
    if (!variable.is_value()) continue;
    values.insert(values.end(), variable.initial.begin(),
                  variable.initial.begin() + variable.type.width());
  }
}

std::string DescribeValueName(const Domain& domain, std::string_view name) {
  if (Lookup(domain.names->types, name) != nullptr) return "a type";
  if (FindVariable(domain, name)) return "a variable";
  if (FindDerived(domain, name)) return "a derived value";
  const std::vector<int>* enums = Lookup(domain.names->enums_with_member, name);
  return enums == nullptr ? "" : Cat("a member of ", domain.enums[enums->front()].name);
}

std::string DescribeCalleeName(const Domain& domain, std::string_view name) {
  const std::optional<int> callee = FindCallee(domain, name);
  if (!callee) return "";
  return domain.is_action(*callee) ? "an action" : "a task";
}

bool IsDomainName(std::string_view name) {
  if (name.size() > kMaxNameBytes || WordLength(name) == 0) return false;
  while (!(name = name.substr(WordLength(name))).empty()) {
    if (name[0] != '-' && name[0] != '.') return false;
    name.remove_prefix(1);
  }
  return true;
}

std::string DescribeDomainNames() {
  return Cat("a domain name of letters, digits, '_', '-' and '.', at most ", kMaxNameBytes,
             " bytes long");
}

std::string TooLong(std::string_view name) {
  return Cat(Cite(name), " is longer than the limit of ", kMaxNameBytes, " bytes");
}

std::string DescribeType(const Domain& domain, Type type) {
  const std::string name = SpellType(domain, type);
  return Cat(std::string_view("aeioAEIO").find(name[0]) == std::string_view::npos ? "a " : "an ",
             name);
}

}  // namespace htn
