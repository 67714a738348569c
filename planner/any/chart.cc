#include "planner/any/chart.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "planner/any/look_ahead.h"

namespace htn::any {
namespace {

using NodeKind = Chart::Node::Kind;

constexpr std::int64_t kWorkPerNode = 8;

// Sums that were merely taken in another order count as equal.
bool IsCheaper(double a, double b) {
  constexpr double kRounding = 1e-13;
  return a < b * (1 - kRounding);
}

// A tail call never returns, so nothing would check that two such arguments got one value.
bool RepeatsUnbound(const Terms& arguments, const Sort* frame) {
  for (auto term = arguments.begin(); term != arguments.end(); ++term) {
    if (!IsValue(term->In(frame)) && std::find(arguments.begin(), term, *term) != term) return true;
  }
  return false;
}

}  // namespace

Chart::Chart(Space& space, MethodOrder order)
    : space_(space),
      model_(space.model),
      order_(std::move(order)),
      moves_(space, false),
      duties_(space),
      tables_{{.duties = Duties::kOfRoot}},
      latest_tables_{0} {
  table_keys_.Add({});
  Store({.state = States::kFirst}, model_.methods[Model::kRoot].frame.data());
}

bool Chart::Expand(int node, int quota, std::vector<int>& children) {
  Node from = nodes_[node];
  const Step& step = model_.steps[from.step];
  children_ = &children;
  space_.work += kWorkPerNode;
  space_.states.MoveTo(from.state);
  if (space_.cost_limit && !unfinished_.contains(node) && IsOutdone(from)) return false;
  if (from.kind != NodeKind::kBefore) ValuesOf(step.arguments, frame(from), arguments_);

  Progress progress{from.table};
  if (auto earlier = unfinished_.extract(node)) {
    progress = std::move(earlier.mapped());
  } else if (from.kind == NodeKind::kCall) {
    progress.table = OpenTable(node);
    if (progress.table == kNone) return false;
  } else if (from.kind == NodeKind::kTailCall) {
    if (!duties_.CanBeMet(tables_[from.table].duties, from.step, frame(from))) return false;
  }

  const std::size_t enough = children.size() + quota;
  const int old_solution = solution_;
  const auto take = [&](int next, Sort* bound) {
    Take(from, next, bound);
    return children.size() < enough && solution_ == old_solution;
  };
  bool is_done = false;
  if (from.kind == NodeKind::kBefore) {
    is_done = moves_.From(from.step, frame(from), progress.cursor, take);
  } else {
    const double cost = from.kind == NodeKind::kTailCall ? from.cost : 0;
    from = {.table = progress.table, .state = from.state, .origin = node, .cost = cost};
    is_done = moves_.Into(order_[step.callee], arguments_.data(), progress.cursor, take);
  }
  if (!is_done) unfinished_.emplace(node, std::move(progress));
  return !is_done;
}

// Makes the call a caller of its table, and returns that if it is new.
int Chart::OpenTable(int call) {
  const Node& node = nodes_[call];
  const Step& step = model_.steps[node.step];
  const std::optional<int> duties =
      duties_.PassDown(tables_[node.table].duties, node.step, frame(node));
  if (!duties) return kNone;
  outputs_ = arguments_;
  const auto state = std::bit_cast<std::array<Sort, 4>>(space_.states.HashOf(node.state));
  outputs_.insert(outputs_.end(), {step.callee, *duties, state[0], state[1], state[2], state[3]});
  auto [key, is_new] = table_keys_.Add(outputs_);
  Table fresh{
      .duties = *duties,
      .has_outputs = !IsGround(step.arguments, frame(node)),
      .first_caller = call,
      .rest = std::min(tables_[node.table].rest + model_.steps[node.step + 1].rest, kEndless)};
  if (space_.cost_limit) {
    fresh.root_steps_left = RootStepsLeft(node);
    fresh.cost_before = CostBefore(node);
    fresh.least_cost_after = LeastCostAfter({.step = node.step + 1, .table = node.table});
    const auto outside = [](const Table& of) { return of.cost_before + of.least_cost_after; };
    is_new = is_new || IsCheaper(outside(fresh), outside(tables_[latest_tables_[key]]));
  }
  if (is_new) {
    latest_tables_.resize(table_keys_.size());
    latest_tables_[key] = static_cast<int>(tables_.size());
    tables_.push_back(fresh);
  }
  const int table = latest_tables_[key];
  tables_[table].callers = Prepend(call, tables_[table].callers);
  const auto first = std::ssize(*children_);
  for (int i = tables_[table].answers; i != kNone; i = links_[i].next) Return(call, links_[i].node);
  std::reverse(children_->begin() + first, children_->end());
  return is_new ? table : kNone;
}

void Chart::Take(Node from, int step, Sort* frame) {
  const Step& taken = model_.steps[step];
  if (taken.rest == kEndless) return;
  from.step = step;
  switch (taken.kind) {
    case Step::Kind::kAction:
      from.kind = NodeKind::kBefore;
      from.step = step + 1;
      if (space_.cost_limit) from.cost += space_.costs->Of(taken, frame);
      from.state = space_.states.With(moves_.EffectsOf(step));
      if (!Add(from, frame)) space_.states.Drop(from.state);
      return;
    case Step::Kind::kTask: {
      const bool is_tail = taken.is_tail && !tables_[from.table].has_outputs &&
                           !RepeatsUnbound(taken.arguments, frame);
      from.kind = is_tail ? NodeKind::kTailCall : NodeKind::kCall;
      Add(from, frame);
      return;
    }
    case Step::Kind::kFinish:
      from.kind = NodeKind::kAnswer;
      return Answer(from, frame);
  }
}

void Chart::Answer(Node answer, const Sort* frame) {
  Table& table = tables_[answer.table];
  if (!IsNew(answer, frame) || !duties_.AreMet(table.duties)) return;
  const int number = Store(answer, frame);
  if (table.first_caller == kNone) solution_ = number;
  table.answers = Prepend(number, table.answers);
  const auto first = std::ssize(*children_);
  for (int i = table.callers; i != kNone; i = links_[i].next) Return(links_[i].node, number);
  std::reverse(children_->begin() + first, children_->end());
}

void Chart::Return(int call, int answer) {
  Node next = nodes_[call];
  const Node& result = nodes_[answer];
  const Step& step = model_.steps[next.step];
  frame_.assign(frame(next), frame(next) + model_.methods[step.method].frame.size());
  if (tables_[result.table].has_outputs) {
    ValuesOf(model_.MethodAt(result.step).head, frame(result), outputs_);
    if (!Unify(model_.sorts, step.arguments, outputs_.data(), frame_.data())) return;
  }
  next.kind = NodeKind::kBefore;
  next.state = result.state;
  next.cost += result.cost;
  ++next.step;
  if (!IsNew(next, frame_.data())) return;
  next.state = space_.states.Graft(nodes_[tables_[result.table].first_caller].state, result.state,
                                   nodes_[call].state);
  next.history = Prepend(answer, next.history);
  children_->push_back(Store(next, frame_.data()));
}

bool Chart::Add(Node node, const Sort* frame) {
  if (!IsNew(node, frame)) return false;
  children_->push_back(Store(node, frame));
  return true;
}

bool Chart::IsNew(const Node& node, const Sort* frame) {
  const Hash128 key = KeyOf(node, frame);
  if (!space_.cost_limit) return seen_.insert(key).second;
  if (!IsAffordable(node)) return false;
  const auto [least, is_new] = least_costs_.try_emplace(key, node.cost);
  if (!is_new && !IsCheaper(node.cost, least->second)) return false;
  least->second = node.cost;
  return true;
}

bool Chart::IsAffordable(const Node& node) const {
  return CostBefore(node) + LeastCostAfter(node) < space_.cost_limit;
}

// Whether the limit has sunk below the node, or a cheaper way has reached it, since it was added.
bool Chart::IsOutdone(const Node& node) {
  if (!IsAffordable(node)) return true;
  const auto least = least_costs_.find(KeyOf(node, frame(node)));
  return least != least_costs_.end() && least->second < node.cost;
}

// Two nodes are the same if all that can follow them is.
Hash128 Chart::KeyOf(const Node& node, const Sort* frame) {
  const Step& step = model_.steps[node.step];
  const bool is_tail = node.kind == NodeKind::kTailCall;
  const Word place = is_tail ? step.callee : node.kind == NodeKind::kAnswer ? 0 : node.step;
  Hash128 hash = space_.states.HashOf(node.state)
                     .Then(Word{node.table} << 32 | place << 2 | static_cast<Word>(node.kind));
  if (is_tail) {
    for (const Term& term : step.arguments) hash = hash.Then(term.In(frame));
  } else if (node.kind != NodeKind::kAnswer) {
    for (const int variable : step.live) hash = hash.Then(frame[variable]);
  } else if (tables_[node.table].has_outputs) {
    for (const Term& term : model_.methods[step.method].head) hash = hash.Then(term.In(frame));
  }
  space_.work += kWorkPerNode + std::ssize(step.live) / 4;
  return hash;
}

int Chart::Store(Node node, const Sort* frame) {
  node.frame = static_cast<std::uint32_t>(frames_.size());
  frames_.insert(frames_.end(), frame, frame + model_.MethodAt(node.step).frame.size());
  nodes_.push_back(node);
  return static_cast<int>(nodes_.size()) - 1;
}

int Chart::Prepend(int node, int list) {
  links_.push_back({node, list});
  return static_cast<int>(links_.size()) - 1;
}

std::int64_t Chart::bytes() const {
  return BytesOf(nodes_) + BytesOf(frames_) + BytesOf(tables_) + BytesOf(links_) +
         table_keys_.bytes() + duties_.bytes() + BytesOfTable(seen_) + BytesOfTable(least_costs_) +
         BytesOf(latest_tables_) + 2 * BytesOfTable(unfinished_);
}

}  // namespace htn::any
