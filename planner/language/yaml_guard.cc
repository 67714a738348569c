#include "planner/language/yaml_guard.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "planner/language/input_limits.h"
#include "planner/language/text.h"

namespace htn {
namespace {

// The parser scans all of a line's brackets before its first event. This is far enough past
// `kMaxDocumentDepth` that brackets in quotes and comments do not reach it.
constexpr int kMaxOpenBrackets = 10'000;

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

bool IsSafeForYamlParser(Reporter& reporter, int first_line) {
  const std::string_view text = reporter.source();
  const auto refuse = [&](std::size_t at, std::string message) {
    const std::vector<std::string_view> lines = SplitLines(text.substr(0, at));
    const auto column =
        lines.back().size() - std::ranges::count_if(lines.back(), IsContinuationByte);
    reporter.Error(reporter.Locate({.line = static_cast<int>(lines.size()) - 1 + first_line,
                                    .column = static_cast<int>(column) + 1}),
                   std::move(message));
    return false;
  };
  if (const std::size_t valid = ValidLength(text); valid < text.size()) {
    return refuse(valid, ExplainEncoding(text, valid));
  }
  int open = 0;
  int line_ends = 0;  // Since the last visible character.
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    // Runs of blank lines, and tag directives, take the parser quadratic time.
    if (c == '%' && line_ends > 0 && text.substr(at).starts_with("%TAG")) {
      return refuse(at, "YAML tags are not allowed");
    }
    if (!IsSpace(c)) line_ends = 0;
    if (c == '[' || c == '{') ++open;
    if ((c == ']' || c == '}') && open > 0) --open;
    if (open > kMaxOpenBrackets) {
      return refuse(at, Cat("lists and maps nest deeper than the limit of ", kMaxDocumentDepth));
    }
    if (!EndsLine(text, at)) continue;
    open = 0;
    if (line_ends++ > kMaxBlankLines) {
      return refuse(at, Cat("more blank lines in a row than the limit of ", kMaxBlankLines));
    }
  }
  return true;
}

}  // namespace htn
