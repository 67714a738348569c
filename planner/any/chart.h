// The graph of one search: forward decomposition with tabling, as in Earley's parser. It decides
// nothing about order; whoever expands every node that it hands out finds a plan or proves that
// there is none.
//
// A *table* stands for one task, with arguments that may be unbound, begun in one state with one
// set of duties. It is decomposed once, and each of its *answers*, an end state with values for the
// arguments, goes to all its callers. So left recursion ends, and no failure is repeated. A task
// that ends a method shares its caller's table, so a loop costs no more than its steps.
//
// Under a `Space::cost_limit` it is a branch and bound. A node that cannot lead to a plan below the
// limit is dropped, and one that is reached more cheaply counts as new. A table drops what its
// first caller cannot afford, so a caller that can afford more gets a new table.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "planner/any/duties.h"
#include "planner/any/moves.h"
#include "planner/any/space.h"
#include "planner/base/hash128.h"

namespace htn::any {

class Chart {
 public:
  static constexpr int kNone = -1;
  static constexpr int kStart = 0;  // The first node to expand.

  using MethodOrder = std::vector<std::vector<int>>;  // Like `Model::methods_of`.

  // A method under way.
  struct Node {
    enum class Kind : std::uint8_t {
      kBefore,    // The step is yet to be matched.
      kCall,      // It is matched, and calls a task,
      kTailCall,  // or does so in the same table.
      kAnswer,    // It is matched, and finishes the method.
    };

    Kind kind = Kind::kBefore;
    int step = 0;
    int table = 0;
    int state = 0;
    int origin = kNone;   // The call that began the method.
    int history = kNone;  // The answers that its earlier calls got.
    std::uint32_t frame = 0;
    double cost = 0;  // Since its table began. Always 0 without a limit.
  };

  struct Link {
    int node;
    int next;
  };

  struct Table {
    int duties = 0;
    bool has_outputs = false;
    int first_caller = kNone;
    std::int64_t rest = 0;  // The fewest steps that follow the first caller's call.
    int callers = kNone;    // Links, the latest first.
    int answers = kNone;
    // These are of the first caller too, and are kept only under a limit.
    int root_steps_left = 0;
    double cost_before = 0;
    double least_cost_after = 0;
  };

  Chart(Space& space, MethodOrder order);

  // Appends the new nodes that `node` leads to, best first. Stops after about `quota`, and then
  // returns true: the node is to be expanded again. Leaves the node's state current.
  bool Expand(int node, int quota, std::vector<int>& children);

  int solution() const { return solution_; }  // The root's latest answer, or `kNone`.

  const Node& node(int number) const { return nodes_[number]; }
  const Sort* frame(const Node& node) const { return frames_.data() + node.frame; }
  const Table& table(int number) const { return tables_[number]; }
  const Link& link(int number) const { return links_[number]; }
  // The fewest steps from a node to the end of the plan.
  std::int64_t RestOf(const Node& node) const {
    return tables_[node.table].rest + model_.steps[node.step].rest;
  }
  // These three need a limit.
  double CostBefore(const Node& node) const { return tables_[node.table].cost_before + node.cost; }
  double LeastCostAfter(const Node& node) const {
    return tables_[node.table].least_cost_after + space_.costs->LeastFrom(node.step);
  }
  int RootStepsLeft(const Node& node) const {
    return model_.steps[node.step].method == Model::kRoot
               ? model_.methods[Model::kRoot].last_step - node.step
               : tables_[node.table].root_steps_left;
  }
  std::int64_t bytes() const;

 private:
  struct Progress {
    int table = 0;  // Of the nodes that it leads to.
    Moves::Cursor cursor;
  };

  int OpenTable(int call);
  void Take(Node from, int step, Sort* frame);
  void Answer(Node answer, const Sort* frame);
  void Return(int call, int answer);
  bool Add(Node node, const Sort* frame);
  bool IsNew(const Node& node, const Sort* frame);
  bool IsAffordable(const Node& node) const;
  bool IsOutdone(const Node& node);
  Hash128 KeyOf(const Node& node, const Sort* frame);
  int Store(Node node, const Sort* frame);
  int Prepend(int node, int list);

  Space& space_;
  const Model& model_;
  const MethodOrder order_;
  Moves moves_;
  Duties duties_;
  std::vector<Node> nodes_;
  std::vector<Sort> frames_;
  std::vector<Table> tables_;
  std::vector<Link> links_;
  Tuples table_keys_;
  std::vector<int> latest_tables_;  // By key.
  absl::flat_hash_set<Hash128> seen_;
  absl::flat_hash_map<Hash128, double> least_costs_;  // Instead of that, under a limit.
  absl::flat_hash_map<int, Progress> unfinished_;     // By node.
  int solution_ = kNone;

  std::vector<int>* children_ = nullptr;
  std::vector<Sort> arguments_;
  std::vector<Sort> outputs_;
  std::vector<Sort> frame_;
};

}  // namespace htn::any
