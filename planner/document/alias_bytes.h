// How much a YAML text grows when its aliases are copied, found without copying them.
#pragma once

#include <cstddef>
#include <string_view>

namespace htn {

// Counted as `kMaxAliasBytes` is, and at most that. Of a text that the reader refuses, no less than
// it would copy first. A text without anchors is not parsed.
std::size_t AliasBytes(std::string_view text);

}  // namespace htn
