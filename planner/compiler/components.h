// Strongly connected components, by Tarjan's algorithm without recursion. Linear time.
#pragma once

#include <vector>

namespace htn {

using Graph = std::vector<std::vector<int>>;  // For each node, the nodes that it points to.

struct Components {
  explicit Components(const Graph& graph);

  std::vector<std::vector<int>> members;  // A component comes after all that it points to.
  std::vector<int> of;                    // For each node, its component.
  std::vector<bool> on_cycle;             // For each node.
};

}  // namespace htn
