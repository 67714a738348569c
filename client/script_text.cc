#include "client/script_text.h"

#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/document/notation.h"

namespace htn::client {
namespace {

Node EntryOf(const Node& map, std::string_view key) {
  for (std::size_t i = 0; i + 1 < map.items.size(); i += 2) {
    if (map.items[i].text == key) return map.items[i + 1];
  }
  return {};
}

}  // namespace

std::string ScriptText(const Node& node, const Problem& problem) {
  if (problem.script == nullptr) return "";
  if (Node hddl = EntryOf(node, "hddl"); !hddl.is_null()) {
    MendHddlComments(hddl.text);
    return std::move(hddl.text);
  }
  const Node plan = EntryOf(node, "plan");  // One string, or a list of them.
  std::string text = plan.text;
  for (const Node& item : plan.items) absl::StrAppend(&text, text.empty() ? "" : ", ", item.text);
  return text;
}

}  // namespace htn::client
