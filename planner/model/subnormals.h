// Finds integers that a client sent where the bits of a double belong. Read as a double, a small
// positive integer is a subnormal, which is almost zero, and a small negative one is not a number.
//
// Check only words that come from a client: a problem file or an effect may well give a subnormal.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "htn/domain.h"

namespace htn {

// Each check gives INVALID_ARGUMENT for the first such word, in a message that starts with `field`.
// A list may be malformed. Then only what comes before the fault is checked, and the fault is left
// for the planner to report.
class SubnormalCheck {
 public:
  explicit SubnormalCheck(const Domain& domain);  // The domain must outlive it.

  // If not, no values or facts can fail.
  bool has_float_variables() const { return has_float_variables_; }

  absl::Status CheckValues(std::string_view field, Words values) const {
    if (values.size() != domain_->default_values.size()) return absl::OkStatus();
    for (const auto [offset, variable] : floats_) {
      if (IsSuspect(values[offset])) [[unlikely]] {
        return Refuse(field, domain_->variables[variable].name, {}, values[offset]);
      }
    }
    return absl::OkStatus();
  }
  absl::Status CheckFacts(std::string_view field, Words facts) const;
  absl::Status CheckCalls(std::string_view field, Words calls) const;

 private:
  struct FloatValue {
    int offset;
    int variable;
  };

  // A subnormal of either sign, or a small negative integer.
  static bool IsSuspect(Word word) {
    constexpr std::uint64_t kLeastNormal = std::uint64_t{1} << 52;
    const auto bits = static_cast<std::uint64_t>(word);
    const std::uint64_t magnitude = bits << 1 >> 1;
    return magnitude - 1 < kLeastNormal - 1 || ~bits < kLeastNormal - 1;
  }
  static const Word* FindSuspect(Type type, const Word* value);  // Null if it has none.
  // `callee` is empty unless `name` is a parameter's.
  static absl::Status Refuse(std::string_view field, std::string_view name, std::string_view callee,
                             Word word);

  const Domain* domain_;
  std::vector<FloatValue> floats_;  // Each word of a float or a vec3 among an agent's values.
  bool has_float_variables_ = false;
};

}  // namespace htn
