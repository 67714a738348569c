// Finding a domain's declarations by name, and suggesting one for a name that is unknown.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "htn/domain.h"

namespace htn {

// Each takes constant time. An HDDL domain's names match in any letter case.
std::optional<Type> FindType(const Domain& domain, std::string_view name);  // Built-in ones too.
std::optional<int> FindVariable(const Domain& domain, std::string_view name);
std::optional<int> FindDerived(const Domain& domain, std::string_view name);
std::optional<int> FindCallee(const Domain& domain, std::string_view name);  // A callee number.
std::optional<Word> FindMember(const Domain& domain, int enum_index, std::string_view name);

// The candidate most like `name`, or "" if none is close.
std::string_view Closest(std::string_view name, std::span<const std::string_view> candidates);

// "; did you mean 'ammo'?" for the closest candidate, or "". It is meant to end a message.
std::string DidYouMean(std::string_view name, std::span<const std::string_view> candidates);
std::string DidYouMean(std::string_view name, std::span<const std::string> candidates);

// The names of variables, actions, tasks or the like, as candidates for `DidYouMean`.
template <typename Declarations>
std::vector<std::string_view> NamesOf(const Declarations& declarations) {
  std::vector<std::string_view> names;
  names.reserve(declarations.size());
  for (const auto& declaration : declarations) names.push_back(declaration.name);
  return names;
}

std::vector<std::string_view> CalleeNames(const Domain& domain);

bool IsDomainName(std::string_view name);
std::string DescribeDomainNames();  // What a message says was expected instead.

}  // namespace htn
