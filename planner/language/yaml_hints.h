// Turns the YAML parser's complaints into advice about what the author probably meant.
#pragma once

#include <string>
#include <string_view>

namespace htn {

// `line` is the text of the line that `complaint` is about.
std::string ExplainYamlError(std::string_view complaint, std::string_view line);

// Why text whose first `valid_length` bytes are UTF-8 cannot be read.
std::string ExplainEncodingError(std::string_view text, std::size_t valid_length);

}  // namespace htn
