// A short cut for what programs write: large problems, and files of one problem a line. libfyaml
// takes ten times as long over these, and holds all of a line's tokens in memory at once.
#pragma once

#include <optional>
#include <string_view>

#include "planner/language/document.h"

namespace htn {

// The nodes that `ReadYaml` would give, if `text` is a JSON object without escapes or mistakes.
// Anything else gives nothing, and is for `ReadYaml` to read or to explain.
std::optional<Node> ReadSimpleJson(std::string_view text, int first_line);

}  // namespace htn
