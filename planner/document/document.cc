#include "htn/document.h"

#include "planner/document/notation.h"

namespace htn {

absl::StatusOr<Node> ParseDocument(const std::string& file, std::string_view text, int first_line) {
  return ParseDocumentAs(NotationOf(file), file, text, first_line);
}

}  // namespace htn
