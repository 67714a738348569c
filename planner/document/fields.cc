#include "planner/document/fields.h"

#include <algorithm>
#include <utility>

#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/model/names.h"

namespace htn {
namespace {

// What other planners call the same things.
constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {
    {"precondition", "when"}, {"preconditions", "when"}, {"pre", "when"},
    {"condition", "when"},    {"conditions", "when"},    {"if", "when"},
    {"subtasks", "do"},       {"steps", "do"},           {"tasks", "do"},
    {"name", "method"},       {"name", "domain"},        {"variables", "state"},
    {"operators", "actions"}, {"include", "import"},     {"task", "plan"},
    {"tasks", "plan"},        {"tests", "cases"},        {"when", "condition"}};

std::string_view Intended(std::string_view key, std::span<const std::string_view> keys) {
  for (const auto& [theirs, ours] : kSynonyms) {
    if (key == theirs && std::ranges::find(keys, ours) != keys.end()) return ours;
  }
  return Closest(key, keys);
}

}  // namespace

Fields::Fields(const Node& map, std::span<const std::string_view> keys, std::string_view what,
               Reporter& reporter)
    : keys_(keys), found_(keys.size()) {
  if (map.is_null()) return;
  if (!map.is_map()) {
    understood_ = Mismatch(map, Cat(what, ", a map with keys among ", ListOf(keys)), reporter);
    return;
  }
  for (std::size_t i = 0; i + 1 < map.items.size(); i += 2) {
    const std::size_t index = IndexOf(map.items[i].text);
    if (index < keys.size()) {
      found_[index] = &map.items[i];
    } else if (!reporter.full()) {
      ReadUnknown(map, map.items[i], what, reporter);
    }
  }
}

void Fields::ReadUnknown(const Node& map, const Node& key, std::string_view what,
                         Reporter& reporter) {
  const std::string_view intended = Intended(key.text, keys_);
  const bool split = IsCutOff(map, key);
  std::string hint = Cat("; the keys are ", ListOf(keys_));
  if (key.text.find(':') != std::string::npos) {
    hint = "; put a space after the colon";
  } else if (split) {
    hint = "; inside {...} a comma ends the value, so quote the whole value, as in {do: \"a, b\"}";
  } else if (!intended.empty()) {
    hint = Cat("; did you mean ", Cite(intended), "?");
  }
  reporter.Error(key, Cat("unknown key ", Cite(key.text), " in ", what, hint));
  if (!split && !intended.empty() && Key(intended) == nullptr) {
    found_[IndexOf(intended)] = &key;
  } else {
    understood_ = false;
  }
  // The value before the comma is cut short, so its own errors would mislead.
  if (split) std::ranges::replace(found_, &key - 2, nullptr);
}

std::size_t Fields::IndexOf(std::string_view key) const {
  return std::ranges::find(keys_, key) - keys_.begin();
}

const Node* Fields::Key(std::string_view key) const { return found_[IndexOf(key)]; }

const Node* Fields::Value(std::string_view key) const {
  const Node* found = Key(key);
  return found == nullptr || found[1].is_null() ? nullptr : found + 1;
}

bool IsCutOff(const Node& map, const Node& key) {
  const Node& value = (&key)[1];
  return value.is_null() && value.text.empty() && key.line > 0 && &key != map.items.data() &&
         (&key)[-1].line == key.line;
}

bool RefuseCommaInNumber(const Node& map, const Node& key, Reporter& reporter) {
  if (!IsCutOff(map, key)) return false;
  const Node& before = (&key)[-1];
  const bool adjacent = key.offset == before.offset + before.text.size() + 1;
  if (!adjacent || !ParseFloat(before.text) || !ParseFloat(key.text)) return false;
  reporter.Error(before, "inside {...} a comma ends the value; write numbers as 0.5 or 1000");
  return true;
}

std::string Describe(const Node& node) {
  if (node.is_list()) return "a list";
  if (node.is_map()) return "a map";
  return node.is_null() && node.text.empty() ? "nothing" : Cite(node.text);
}

std::span<const Node> ItemsOf(const Node* node) {
  if (node == nullptr || node->is_null()) return {};
  return node->is_list() ? std::span(node->items) : std::span(node, 1);
}

bool Mismatch(const Node& node, std::string_view expected, Reporter& reporter) {
  reporter.Error(node, Cat("expected ", expected, ", but found ", Describe(node)));
  return false;
}

}  // namespace htn
