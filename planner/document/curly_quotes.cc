#include "planner/document/curly_quotes.h"

#include "planner/base/input_limits.h"
#include "planner/base/text.h"

namespace htn {
namespace {

bool StartsWithCurlyQuote(std::string_view text) {
  const char32_t first = FirstCharacter(text).code;
  return (first >= U'‘' && first <= U'‟') || first == U'«' || first == U'»';
}

}  // namespace

// A case's `name` and an action's `meta` may be sentences that are meant to have their quotes.
void CurlyQuotes::Visit(const Node& node, bool may_be_prose, Reporter& reporter) {
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    const std::string_view key =
        node.is_map() && i % 2 == 1 ? std::string_view(node.items[i - 1].text) : "";
    Visit(node.items[i],
          may_be_prose || key == "meta" || (key == "name" && node.items[i].is_scalar()), reporter);
  }
  if (!StartsWithCurlyQuote(node.text) || seen_.size() == kMaxDiagnostics) return;
  if (may_be_prose &&
      (node.style != Node::Style::kPlain || node.text.find(' ') != std::string::npos))
    return;
  if (!seen_.insert(node.text).second) return;
  reporter.Warn(reporter.Locate(node), Cat("the curly quotes in ", Cite(node.text),
                                           " become part of it; write straight quotes, or none"));
}

}  // namespace htn
