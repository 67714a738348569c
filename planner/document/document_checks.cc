#include "planner/document/document_checks.h"

#include <algorithm>
#include <utility>

#include "planner/base/input_limits.h"
#include "planner/base/text.h"

namespace htn {
namespace {

// `bad` is the first byte that is not valid text.
std::string ExplainEncoding(std::string_view text, std::size_t bad) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || (text[bad] == 0 && bad < 2)) {
    return "the file is UTF-16 or UTF-32; save it as UTF-8";
  }
  if (static_cast<unsigned char>(text[bad]) >= ' ')
    return "the file is not UTF-8; save it as UTF-8";
  return Cat("the control character with code ", static_cast<int>(text[bad]), " is not allowed");
}

}  // namespace

bool RefuseAt(Reporter& reporter, int first_line, std::size_t offset, std::string message) {
  const std::vector<std::string_view> lines = SplitLines(reporter.source().substr(0, offset));
  const auto column = lines.back().size() - std::ranges::count_if(lines.back(), IsContinuationByte);
  reporter.Error(reporter.Locate({.line = static_cast<int>(lines.size()) - 1 + first_line,
                                  .column = static_cast<int>(column) + 1}),
                 std::move(message));
  return false;
}

bool CheckEncoding(Reporter& reporter, int first_line) {
  const std::string_view text = reporter.source();
  const std::size_t valid = ValidLength(text);
  return valid == text.size() ||
         RefuseAt(reporter, first_line, valid, ExplainEncoding(text, valid));
}

std::string TooDeep() {
  return Cat("lists and maps nest deeper than the limit of ", kMaxDocumentDepth);
}

void RepeatedKeys::Drop(Node& map, std::size_t written, Reporter& reporter) {
  std::vector<Node>& items = map.items;
  first_lines_.clear();
  first_lines_.reserve(items.size() / 2);
  dropped_.assign(items.size() / 2, false);
  for (std::size_t i = 0; i < items.size(); i += 2) {
    const auto [first, added] = first_lines_.try_emplace(items[i].text, items[i].line);
    dropped_[i / 2] = !added;
    if (added || i >= written) continue;
    reporter.Error(reporter.Locate(items[i]),
                   Cat("duplicate key ", Cite(items[i].text), "; it is already on line ",
                       first->second, ", so join the two or rename one"));
  }
  std::erase_if(items, [&](const Node& item) { return dropped_[(&item - items.data()) / 2]; });
}

}  // namespace htn
