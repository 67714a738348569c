// Building documents that come from no file.
#pragma once

#include <string>
#include <utility>

#include "htn/document.h"
#include "htn/domain.h"
#include "htn/problem.h"

namespace htn::wire {

inline Node ScalarNode(std::string text) {
  return {.shape = Node::Shape::kScalar, .text = std::move(text)};
}

inline void AddEntry(Node& map, std::string key, Node value) {
  map.items.push_back(ScalarNode(std::move(key)));
  map.items.push_back(std::move(value));
}

// A problem's `objects`, from those that have ids.
inline Node ObjectsNode(const Domain& domain, const Objects& objects) {
  Node by_type{.shape = Node::Shape::kMap};
  auto id = objects.ids.begin();
  for (std::size_t type = 0; id != objects.ids.end(); ++type) {
    Node ids{.shape = Node::Shape::kList};
    for (Word i = 0; i < objects.counts[type]; ++i) ids.items.push_back(ScalarNode(*id++));
    AddEntry(by_type, domain.object_types[type].name, std::move(ids));
  }
  return by_type;
}

}  // namespace htn::wire
