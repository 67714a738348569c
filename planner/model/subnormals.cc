#include "planner/model/subnormals.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "planner/base/text.h"
#include "planner/model/lists.h"
#include "planner/model/name_table.h"

namespace htn {
namespace {

bool HoldsFloats(Type type) { return type.is_float() || type.kind == Kind::kVec3; }

}  // namespace

SubnormalCheck::SubnormalCheck(const Domain& domain) : domain_(&domain) {
  for (int number = 0; number < std::ssize(domain.variables); ++number) {
    const Variable& variable = domain.variables[number];
    if (!HoldsFloats(variable.type)) continue;
    has_float_variables_ = true;
    for (int word = 0; variable.is_value() && word < variable.type.width(); ++word) {
      floats_.push_back({domain.names->value_offsets[number] + word, number});
    }
  }
}

absl::Status SubnormalCheck::CheckFacts(std::string_view field, Words facts) const {
  if (!has_float_variables_) return absl::OkStatus();
  while (!facts.empty() && static_cast<std::size_t>(facts.front()) < domain_->variables.size()) {
    const Variable& variable = domain_->variables[facts.front()];
    const std::size_t size = FactSize(variable);
    if (size > facts.size()) break;
    if (const Word* word = FindSuspect(variable.type, &facts[size - variable.type.width()])) {
      return Refuse(field, variable.name, {}, *word);
    }
    facts = facts.subspan(size);
  }
  return absl::OkStatus();
}

absl::Status SubnormalCheck::CheckCalls(std::string_view field, Words calls) const {
  while (!calls.empty() && calls.front() >= kPause && calls.front() < domain_->callee_count()) {
    const Word number = calls.front();
    calls = calls.subspan(1);
    if (number == kPause) continue;
    const Definition& callee = domain_->callee(number);
    for (int i = 0; i < callee.parameter_count; ++i) {
      const auto& [name, type] = callee.locals[i];
      if (std::cmp_less(calls.size(), type.width())) return absl::OkStatus();
      if (const Word* word = FindSuspect(type, calls.data())) {
        return Refuse(field, name, callee.name, *word);
      }
      calls = calls.subspan(type.width());
    }
  }
  return absl::OkStatus();
}

const Word* SubnormalCheck::FindSuspect(Type type, const Word* value) {
  if (!HoldsFloats(type)) return nullptr;
  const Word* const found = std::find_if(value, value + type.width(), IsSuspect);
  return found == value + type.width() ? nullptr : found;
}

absl::Status SubnormalCheck::Refuse(std::string_view field, std::string_view name,
                                    std::string_view callee, Word word) {
  const bool is_nan = std::isnan(ToFloat(word));
  return absl::InvalidArgumentError(
      Cat(field, ": `", name, callee.empty() ? "" : "` of `", callee, "` has the word ", word,
          is_nan ? ", which as a float is not a number"
                 : ", which as a float is subnormal (almost zero)",
          "; probably an integer was sent where the bits of a double belong",
          is_nan ? "" : ". If the value is meant, set allow_subnormals"));
}

}  // namespace htn
