// Building documents that come from no file.
#pragma once

#include <string>
#include <utility>

#include "htn/document.h"

namespace htn::wire {

inline Node ScalarNode(std::string text) {
  return {.shape = Node::Shape::kScalar, .text = std::move(text)};
}

inline void AddEntry(Node& map, std::string key, Node value) {
  map.items.push_back(ScalarNode(std::move(key)));
  map.items.push_back(std::move(value));
}

}  // namespace htn::wire
