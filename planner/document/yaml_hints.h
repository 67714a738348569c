// Turns the YAML parser's complaints into advice about what the author probably meant.
#pragma once

#include <string>
#include <string_view>

namespace htn {

// `line` is the text of the line that `complaint` is about.
std::string ExplainYamlError(std::string_view complaint, std::string_view line);

}  // namespace htn
