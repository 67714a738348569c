// A game's names, checked against a domain. A mistake gives INVALID_ARGUMENT, with a hint.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "htn/domain.h"

namespace htn {

// The kind that `KindOf` gives for a type's C++ counterpart.
constexpr Kind ValueKind(Type type) {
  if (type.is_float()) return Kind::kFloat;
  return type.kind == Kind::kEnum ? Kind::kObject : type.kind;
}

struct Member {
  int enum_index = 0;
  Word position = 0;
};

absl::StatusOr<int> LookUpVariable(const Domain& domain, std::string_view name, Kind kind,
                                   std::size_t key_count);
absl::StatusOr<Member> LookUpMember(const Domain& domain, std::string_view enum_name,
                                    std::string_view member);
absl::StatusOr<int> LookUpAction(const Domain& domain, std::string_view name);

absl::Status UnknownName(std::string_view what, std::string_view name, const std::string& hint);

}  // namespace htn
