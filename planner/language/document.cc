#include "planner/language/document.h"

#include <optional>
#include <utility>

#include "planner/language/input_limits.h"
#include "planner/language/reporter.h"
#include "planner/language/simple_json.h"
#include "planner/language/text.h"
#include "planner/language/yaml_reader.h"

namespace htn {

absl::StatusOr<Node> ParseDocument(const std::string& file, std::string_view text, int first_line) {
  Reporter reporter;
  reporter.Enter(0, text);
  if (text.size() > kMaxDocumentBytes) {
    reporter.Error(Location{0, first_line, 1},
                   Cat("the file is larger than the limit of ", kMaxDocumentBytes >> 20, " MiB"));
    return reporter.FirstError(file, {});
  }
  std::size_t alias_bytes_left = kMaxAliasBytes;
  std::optional<Node> root = ReadSimpleJson(text, first_line);
  if (!root) root = ReadYaml(reporter, alias_bytes_left, first_line);
  if (!root || reporter.failed()) return reporter.FirstError(file, {});
  return *std::move(root);
}

}  // namespace htn
