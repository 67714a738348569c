// Which reader a text is for. Its file's name decides, never its content.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "htn/document.h"

namespace htn {

enum class Notation : std::uint8_t { kYaml, kJson, kHddl };

// JSON for .json and .jsonl, and HDDL for .hddl and .pddl, in either case.
Notation NotationOf(std::string_view file);

// As `ParseDocument`, for a text whose name does not tell, such as standard input. HDDL is not
// parsed here: it becomes the map `{hddl: text}`, which `ReadProblem` takes.
absl::StatusOr<Node> ParseDocumentAs(Notation notation, const std::string& file,
                                     std::string_view text, int first_line);

// An HDDL comment may be in any encoding, but text that travels must be UTF-8. This replaces each
// stray byte in a comment with '?'.
void MendHddlComments(std::string& text);

}  // namespace htn
