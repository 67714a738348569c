#include "planner/language/document.h"

#include <optional>
#include <utility>

#include "planner/language/input_limits.h"
#include "planner/language/reporter.h"
#include "planner/language/text.h"
#include "planner/language/yaml_reader.h"

namespace htn {

absl::StatusOr<Node> ParseDocument(const std::string& file, std::string_view text, int first_line) {
  Reporter reporter;
  reporter.Enter(0, text);
  std::size_t alias_bytes_left = kMaxAliasBytes;
  if (text.size() > kMaxDocumentBytes) {
    reporter.Error(Location{0, first_line, 1},
                   Cat("the file is larger than the limit of ", kMaxDocumentBytes >> 20, " MiB"));
  } else if (std::optional<Node> root = ReadYaml(reporter, alias_bytes_left, first_line);
             root && !reporter.failed()) {
    return *std::move(root);
  }
  return reporter.FirstError(file, {});
}

}  // namespace htn
