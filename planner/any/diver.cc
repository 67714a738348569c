#include "planner/any/diver.h"

#include <algorithm>

namespace htn::any {

Chart::MethodOrder ShortestFirst(const Model& model) {
  Chart::MethodOrder order = model.methods_of;
  const auto size = [&](int method) { return model.steps[model.methods[method].first_step].rest; };
  for (std::vector<int>& methods : order) {
    std::sort(methods.begin(), methods.end(),
              [&](int a, int b) { return std::pair(size(a), a) < std::pair(size(b), b); });
  }
  return order;
}

std::unique_ptr<Strategy> DiveShortestFirst(Space& space) {
  return std::make_unique<Diver>(space, ShortestFirst(space.model));
}

std::unique_ptr<Strategy> DiveAsListed(Space& space) {
  if (space.model.methods_of == ShortestFirst(space.model)) return nullptr;
  return std::make_unique<Diver>(space, space.model.methods_of);
}

// Where there has been next to no choice, any other order would do the same.
bool Diver::IsGaining() {
  return stack_.size() <= 2 ||
         IsRecord(space_.landmarks.NeededCount() + chart_.RestOf(chart_.node(stack_.back())));
}

// Orders the bindings of each call. What an earlier step has just made true is likely to be meant
// for this one, and what has been true for longer may be waiting for a later one.
void Diver::PutFreshFirst() {
  for (auto first = children_.begin(); first != children_.end();) {
    const Chart::Node& like = chart_.node(*first);
    const auto last = std::find_if(first, children_.end(), [&](int child) {
      return chart_.node(child).step != like.step || chart_.node(child).kind != like.kind;
    });
    const std::span<int> calls(std::exchange(first, last), last);
    if (calls.size() == 1 || like.kind == Chart::Node::Kind::kBefore) continue;
    ranked_.clear();
    for (const int call : calls) {
      std::int64_t time = 0;
      for (const Literal& literal : space_.model.steps[like.step].conditions()) {
        if (!literal.positive || space_.model.is_static[literal.predicate]) continue;
        time += space_.atoms.FlipTime(space_.atoms.Find(literal, chart_.frame(chart_.node(call))));
        ++space_.work;
      }
      ranked_.emplace_back(-time, call);
    }
    std::sort(ranked_.begin(), ranked_.end());
    for (std::size_t i = 0; i < calls.size(); ++i) calls[i] = ranked_[i].second;
  }
}

}  // namespace htn::any
