#include "planner/compiler/components.h"

#include <algorithm>
#include <utility>

namespace htn {

Components::Components(const Graph& graph) : of(graph.size(), -1), on_cycle(graph.size()) {
  std::vector<int> order(graph.size(), -1);
  std::vector<int> lowest(graph.size());
  std::vector<int> open;
  std::vector<std::pair<int, std::size_t>> path;  // A node, and its next edge.
  int visited = 0;
  const auto visit = [&](int node) {
    order[node] = lowest[node] = visited++;
    open.push_back(node);
    path.emplace_back(node, 0);
  };

  for (int root = 0; root < static_cast<int>(graph.size()); ++root) {
    if (order[root] < 0) visit(root);
    while (!path.empty()) {
      const int node = path.back().first;
      if (path.back().second < graph[node].size()) {
        const int next = graph[node][path.back().second++];
        if (next == node) on_cycle[node] = true;
        if (order[next] < 0) {
          visit(next);
        } else if (of[next] < 0) {
          lowest[node] = std::min(lowest[node], order[next]);
        }
        continue;
      }
      path.pop_back();
      if (!path.empty()) {
        lowest[path.back().first] = std::min(lowest[path.back().first], lowest[node]);
      }
      if (lowest[node] != order[node]) continue;
      const auto first = std::find(open.rbegin(), open.rend(), node).base() - 1;
      const std::vector<int>& component = members.emplace_back(first, open.end());
      open.erase(first, open.end());
      for (const int member : component) {
        of[member] = static_cast<int>(members.size()) - 1;
        if (component.size() > 1) on_cycle[member] = true;
      }
    }
  }
}

}  // namespace htn
