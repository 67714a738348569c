// A hash map keyed by names, searched without copying the name.
#pragma once

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"

namespace htn {

template <typename Value>
using NameMap = absl::flat_hash_map<std::string, Value>;

// Null if absent. Not every supported Abseil looks up a `std::string_view` by itself.
template <typename Value>
const Value* Lookup(const NameMap<Value>& map, std::string_view name) {
  const auto found = map.find(absl::string_view(name.data(), name.size()));
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace htn
