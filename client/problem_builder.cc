#include "htn/problem_builder.h"

#include <cstddef>
#include <utility>
#include <variant>

#include "htn/fields.h"
#include "planner/base/literal.h"
#include "wire/nodes.h"

namespace htn::client {
namespace {

using wire::ScalarNode;

Node ToNode(bool value) { return ScalarNode(value ? "true" : "false"); }
Node ToNode(std::int64_t value) { return ScalarNode(std::to_string(value)); }
Node ToNode(double value) { return ScalarNode(SpellFloat(value)); }
Node ToNode(const std::string& value) { return ScalarNode(value); }
Node ToNode(const Vec3& value) {
  return {.shape = Node::Shape::kList,
          .items = {ToNode(value[0]), ToNode(value[1]), ToNode(value[2])}};
}

// The map under `key`. Paths come sorted, so if it exists it is the last entry.
Node& Descend(Node& map, const std::string& key) {
  const std::size_t size = map.items.size();
  if (size == 0 || map.items[size - 2].text != key || map.items.back().shape != Node::Shape::kMap) {
    wire::AddEntry(map, key, {.shape = Node::Shape::kMap});
  }
  return map.items.back();
}

}  // namespace

ProblemBuilder::ProblemBuilder(std::string plan) {
  leaves_[{"plan"}] = ScalarNode(std::move(plan));
}

ProblemBuilder& ProblemBuilder::SetObjects(const std::string& type, const Names& ids) {
  Node list{.shape = Node::Shape::kList};
  for (const std::string& id : ids) list.items.push_back(ScalarNode(id));
  leaves_[{"objects", type}] = std::move(list);
  return *this;
}

ProblemBuilder& ProblemBuilder::SetObjective(Objective objective) {
  leaves_[{"objective"}] = ScalarNode(std::string(ObjectiveName(objective)));
  return *this;
}

ProblemBuilder& ProblemBuilder::SetSeed(std::uint64_t seed) {
  leaves_[{"seed"}] = ScalarNode(std::to_string(seed));
  return *this;
}

ProblemBuilder& ProblemBuilder::Set(const std::string& name, const Names& keys,
                                    const Datum& value) {
  return SetEntry("state", name, keys, value);
}

ProblemBuilder& ProblemBuilder::SetSensed(const std::string& name, const Names& keys,
                                          const Datum& value) {
  return SetEntry("sensed", name, keys, value);
}

ProblemBuilder& ProblemBuilder::SetGoal(const std::string& name, const Names& keys,
                                        const Datum& value) {
  return SetEntry("goal", name, keys, value);
}

ProblemBuilder& ProblemBuilder::SetEntry(const std::string& section, const std::string& name,
                                         const Names& keys, const Datum& value) {
  Names path = {section, name};
  path.insert(path.end(), keys.begin(), keys.end());
  leaves_[std::move(path)] =
      value ? std::visit([](const auto& held) { return ToNode(held); }, *value) : Node();
  return *this;
}

Node ProblemBuilder::Build() const {
  Node problem{.shape = Node::Shape::kMap};
  for (const auto& [path, leaf] : leaves_) {
    Node* map = &problem;
    for (std::size_t i = 0; i + 1 < path.size(); ++i) map = &Descend(*map, path[i]);
    wire::AddEntry(*map, path.back(), leaf);
  }
  return problem;
}

}  // namespace htn::client
