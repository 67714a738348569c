// Which of the two readers a text is for. Its file's name decides, never its content.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "planner/language/document.h"

namespace htn {

enum class Notation : std::uint8_t { kYaml, kJson };

Notation NotationOf(std::string_view file);  // JSON for .json and .jsonl, in either case.

// As `ParseDocument`, for a text whose name does not tell, such as standard input.
absl::StatusOr<Node> ParseDocumentAs(Notation notation, const std::string& file,
                                     std::string_view text, int first_line);

}  // namespace htn
