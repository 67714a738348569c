// Reading maps and lists of a known form.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "htn/document.h"
#include "planner/document/reporter.h"

namespace htn {

// A map with fixed keys. Any other key is an error, and one that is clearly a misspelling is then
// read as the key that was meant, so that the mistake has no further effects.
class Fields {
 public:
  // `what` is such as "an action". A null node counts as an empty map.
  Fields(const Node& map, std::span<const std::string_view> keys, std::string_view what,
         Reporter& reporter);

  const Node* Value(std::string_view key) const;   // Null if absent or empty.
  const Node* Key(std::string_view key) const;     // Null if absent.
  bool understood() const { return understood_; }  // Nothing in the node was passed over.

 private:
  std::size_t IndexOf(std::string_view key) const;
  void ReadUnknown(const Node& map, const Node& key, std::string_view what, Reporter& reporter);

  std::span<const std::string_view> keys_;
  absl::InlinedVector<const Node*, 24> found_;  // Keys; each one's value is the next node.
  bool understood_ = true;
};

// Whether `key` is as the `b` of `{do: a, b}`: no value follows it, and one ends on its line.
bool IsCutOff(const Node& map, const Node& key);

// Reports `key` if it is as the `5` of `{speed: 0,5}`.
bool RefuseCommaInNumber(const Node& map, const Node& key, Reporter& reporter);

// "a list", "a map", "nothing", or a scalar's cited text.
std::string Describe(const Node& node);

// The items of a list, none for an absent or empty node, or else the node itself.
std::span<const Node> ItemsOf(const Node* node);

// Reports that `node` is not `expected`, and returns false.
bool Mismatch(const Node& node, std::string_view expected, Reporter& reporter);

// Calls `visit(key, value)` for each entry of `map`, which may be absent or empty. Anything else is
// reported as not being `expected`.
template <typename Visit>
void ForEachEntry(const Node* map, std::string_view expected, Reporter& reporter, Visit visit) {
  if (map == nullptr || map->is_null() || (map->is_list() && map->items.empty())) return;
  if (!map->is_map()) {
    Mismatch(*map, expected, reporter);
    return;
  }
  for (std::size_t i = 0; i + 1 < map->items.size() && !reporter.full(); i += 2) {
    if (!RefuseCommaInNumber(*map, map->items[i], reporter))
      visit(map->items[i], map->items[i + 1]);
  }
}

}  // namespace htn
