#include "server/log/quote.h"

#include "absl/strings/str_format.h"
#include "planner/base/text.h"

namespace htn::server {

std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const auto [code, size] = FirstCharacter(text);
    if (size == 0) {
      quoted += "\\ufffd";
    } else if (code == '"' || code == '\\') {
      quoted += {'\\', text.front()};
    } else if (code == '\n') {
      quoted += "\\n";
    } else if (code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029) {
      absl::StrAppendFormat(&quoted, "\\u%04x", static_cast<unsigned>(code));
    } else {
      quoted += text.substr(0, size);
    }
    text.remove_prefix(size == 0 ? 1 : size);
  }
  return quoted + '"';
}

}  // namespace htn::server
