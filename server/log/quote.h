// Text as a JSON string.
#pragma once

#include <string>
#include <string_view>

namespace htn::server {

// In quotes, on one line. A byte that is not part of a UTF-8 character becomes U+FFFD.
std::string Quoted(std::string_view text);

}  // namespace htn::server
