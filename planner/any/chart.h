// The graph of one search: forward decomposition with tabling, as in Earley's parser. It decides
// nothing about order; whoever expands every node that it hands out finds a plan or proves that
// there is none.
//
// A *table* stands for one task, with arguments that may be unbound, begun in one state with one
// set of duties. It is decomposed once, and each of its *answers*, an end state with values for the
// arguments, goes to all its callers. So left recursion ends, and no failure is repeated. A task
// that ends a method shares its caller's table, so a loop costs no more than its steps.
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
  };

  Chart(Space& space, MethodOrder order);

  // Appends the new nodes that `node` leads to, best first. Stops after about `quota`, and then
  // returns true: the node is to be expanded again. Leaves the node's state current.
  bool Expand(int node, int quota, std::vector<int>& children);

  int solution() const { return solution_; }  // The root's answer, or `kNone`.

  const Node& node(int number) const { return nodes_[number]; }
  const Sort* frame(const Node& node) const { return frames_.data() + node.frame; }
  const Table& table(int number) const { return tables_[number]; }
  const Link& link(int number) const { return links_[number]; }
  // The fewest steps from a node to the end of the plan.
  std::int64_t RestOf(const Node& node) const {
    return tables_[node.table].rest + model_.steps[node.step].rest;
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
  absl::flat_hash_set<Hash128> seen_;
  absl::flat_hash_map<int, Progress> unfinished_;  // By node.
  int solution_ = kNone;

  std::vector<int>* children_ = nullptr;
  std::vector<Sort> arguments_;
  std::vector<Sort> outputs_;
  std::vector<Sort> frame_;
};

}  // namespace htn::any
