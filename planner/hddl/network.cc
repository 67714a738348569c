#include "planner/hddl/network.h"

#include <algorithm>
#include <array>
#include <functional>
#include <queue>
#include <utility>

#include "planner/base/text.h"

namespace htn::hddl {
namespace {

Symbol FirstSpelling(Symbol key) {
  if (key == kTasks || key == kOrderedSubtasks || key == kOrderedTasks) return kSubtasks;
  return key == kOrder ? kOrdering : key;
}

struct Node {
  const Item* label = nullptr;
  const Item* call = nullptr;
  int waiting = 0;  // For this many that must come before it.
};

class Ordering {
 public:
  Ordering(const Parts& parts, Source& source) : parts_(parts), source_(source) {
    ForEachConjunct(parts.subtasks, [&](const Item& item) {
      nodes_.push_back(IsLabelled(item) ? Node{&item.items().front(), &item.rest().front()}
                                        : Node{nullptr, &item});
    });
  }

  std::vector<Node> Sorted(PartialOrder& order) && {
    if (parts_.ordering == nullptr && (parts_.ordered || nodes_.size() < 2))
      return std::move(nodes_);
    bool understood = IndexLabels();
    ForEachConjunct(parts_.ordering, [&](const Item& item) { understood &= AddEdge(item); });
    for (int i = 1; parts_.ordered && i < std::ssize(nodes_); ++i) edges_.emplace_back(i - 1, i);
    return understood ? SortByEdges(order) : std::move(nodes_);
  }

 private:
  bool IndexLabels() {
    for (int i = 0; i < std::ssize(nodes_); ++i) {
      if (nodes_[i].label != nullptr) labels_.emplace_back(nodes_[i].label->symbol, i);
    }
    std::ranges::sort(labels_);
    const auto twice = std::ranges::adjacent_find(labels_, {}, &std::pair<Symbol, int>::first);
    if (twice == labels_.end()) return true;
    const Item& label = *nodes_[twice[1].second].label;
    return source_.Error(label, Cat("two subtasks have the label ", source_.Cite(label)));
  }

  // `(< a b)` or `(a < b)`.
  bool AddEdge(const Item& item) {
    if (item.span != 4 || item.items().Count() != 3)
      return source_.Mismatch(item, "(< first second)");
    const Item* const words = &item.items().front();
    if (words[0].symbol != kBefore && words[1].symbol != kBefore) {
      return source_.Mismatch(item, "(< first second)");
    }
    const int first = Find(words[words[0].symbol == kBefore ? 1 : 0]);
    const int second = Find(words[2]);
    edges_.emplace_back(first, second);
    return first != kNone && second != kNone;
  }

  int Find(const Item& label) {
    const auto found = std::ranges::lower_bound(labels_, std::pair(label.symbol, 0));
    if (found != labels_.end() && found->first == label.symbol) return found->second;
    source_.Error(label, Cat("no subtask has the label ", source_.Cite(label)));
    return kNone;
  }

  // Of the subtasks that can come next, the first written does. The order is total if there is
  // always just one.
  std::vector<Node> SortByEdges(PartialOrder& order) {
    std::ranges::sort(edges_);
    edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());
    for (const auto& [first, second] : edges_) ++nodes_[second].waiting;
    std::priority_queue<int, std::vector<int>, std::greater<>> ready;
    for (int i = 0; i < std::ssize(nodes_); ++i) {
      if (nodes_[i].waiting == 0) ready.push(i);
    }
    std::vector<Node> sorted;
    sorted.reserve(nodes_.size());
    PartialOrder before(nodes_.size());  // As written.
    bool is_total = true;
    while (!ready.empty()) {
      is_total &= ready.size() == 1;
      const int next = ready.top();
      ready.pop();
      for (auto edge = std::ranges::lower_bound(edges_, std::pair(next, 0));
           edge != edges_.end() && edge->first == next; ++edge) {
        before[edge->second].push_back(static_cast<int>(sorted.size()));
        if (--nodes_[edge->second].waiting == 0) ready.push(edge->second);
      }
      sorted.push_back(nodes_[next]);
      order.push_back(std::move(before[next]));
    }
    if (sorted.size() < nodes_.size()) source_.Error(*parts_.ordering, "the ordering has a cycle");
    if (is_total) order.clear();
    return sorted;
  }

  const Parts& parts_;
  Source& source_;
  std::vector<Node> nodes_;
  std::vector<std::pair<Symbol, int>> labels_;
  std::vector<std::pair<int, int>> edges_;
};

}  // namespace

Parts ReadParts(Items items, std::string_view what, std::initializer_list<Keyword> allowed,
                Source& source) {
  std::array<const Item*, kMetric> values{};
  bool ordered = false;
  while (!items.empty()) {
    const Item& key = items.Pop();
    if (!source.TextOf(key).starts_with(':')) {
      source.Mismatch(key, "a key, such as :parameters");
      break;
    }
    if (items.empty() || !items.front().is_list()) {
      source.Error(key, Cat("a list in parentheses must follow ", source.Cite(key)));
      break;
    }
    const Item& value = items.Pop();
    const Symbol part = FirstSpelling(key.symbol);
    if (part != kParameters && std::ranges::find(allowed, part) == allowed.end()) {
      // Generated files give every key, and leave those empty that do not apply.
      ForEachConjunct(&value, [&](const Item&) {
        source.Error(key, Cat(source.Cite(key), " is not supported in ", what));
      });
    } else if (std::exchange(values[part], &value) != nullptr) {
      source.Error(key, Cat(source.Cite(key), " repeats an earlier part of ", what));
    }
    ordered |= key.symbol == kOrderedSubtasks || key.symbol == kOrderedTasks;
  }
  return {.parameters = values[kParameters] == nullptr ? Items() : values[kParameters]->items(),
          .task = values[kTask],
          .precondition = values[kPrecondition],
          .effect = values[kEffect],
          .subtasks = values[kSubtasks],
          .ordering = values[kOrdering],
          .constraints = values[kConstraints],
          .ordered = ordered};
}

std::vector<Subtask> ReadNetwork(const Parts& parts, Formulas& formulas, Conditions& tests,
                                 PartialOrder& order) {
  Glossary& glossary = formulas.glossary();
  const std::vector<Node> nodes = Ordering(parts, glossary.source()).Sorted(order);
  std::vector<Subtask> subtasks;
  subtasks.reserve(nodes.size());
  for (const Node& node : nodes) {
    const std::optional<int> callee = glossary.FindCallee(*node.call);
    if (!callee) continue;
    const Definition& definition = glossary.domain().callee(*callee);
    Subtask& subtask =
        subtasks.emplace_back(Subtask{.callee = *callee, .location = formulas.Locate(*node.call)});
    subtask.arguments.reserve(definition.parameter_count);
    for (const Item& argument : node.call->rest()) {
      const int type = definition.locals[subtask.arguments.size()].type.index;
      formulas.Require(subtask.arguments.emplace_back(formulas.Term(argument)), {type}, *node.call,
                       tests);
    }
  }
  return subtasks;
}

}  // namespace htn::hddl
