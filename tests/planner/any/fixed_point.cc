#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "tests/planner/any/random_network.h"
#include "tests/planner/any/semantics.h"

namespace htn::any {
namespace {

using reference::Call;
using reference::Frame;
using StateSet = std::map<std::size_t, double>;  // Each with the least cost of reaching it.

// Returns whether that is news.
bool Reach(StateSet& states, std::size_t state, double cost) {
  double& least = states.try_emplace(state, kNoPlan).first->second;
  return cost < std::exchange(least, std::min(least, cost));
}

class FixedPoint {
 public:
  FixedPoint(const Domain& domain, const Problem& problem)
      : domain_(domain), problem_(problem), evaluator_(domain, problem.world.objects, 60'000) {
    states_.emplace_back(domain, problem);
  }

  std::optional<double> Decide(bool wants_least) {
    while (evaluator_.trouble() == reference::Trouble::kNone) {
      grew_ = false;
      const StateSet ends =
          problem_.script != nullptr
              ? Choose(*problem_.script, Frame(*problem_.script, {}, states_[0]), 0)
              : Follow(reference::SplitCalls(domain_, problem_.calls), 0);
      for (auto& [start, known] : ends_) {
        const Call call = reference::SplitCalls(domain_, start.first).front();
        const Task& task = domain_.task(call.callee);
        for (const htn::Method& method : task.methods) {
          const Frame frame(task, call.arguments, states_[start.second]);
          for (const auto& [end, cost] : Choose(method, frame, start.second)) {
            grew_ |= Reach(known, end, cost);
          }
        }
      }
      double least = kNoPlan;
      for (const auto& [end, cost] : ends) {
        if (MeetsGoal(evaluator_, domain_, problem_, states_[end])) least = std::min(least, cost);
      }
      const bool is_known = !grew_ || (!wants_least && least != kNoPlan);
      if (evaluator_.trouble() == reference::Trouble::kNone && is_known) return least;
    }
    return std::nullopt;
  }

 private:
  // `network` is a method or a script.
  template <class Network>
  StateSet Choose(const Network& network, Frame frame, std::size_t state) {
    StateSet ends;
    ForEachBinding(evaluator_, network, frame, [&](const std::vector<Call>& calls) {
      std::vector<int> positions(calls.size());
      std::iota(positions.begin(), positions.end(), 0);
      do {
        if (!IsAllowed(positions, network.partial_order)) continue;
        std::vector<Call> ordered;
        ordered.reserve(calls.size());
        for (const int position : positions) ordered.push_back(calls[position]);
        for (const auto& [end, cost] : Follow(ordered, state)) Reach(ends, end, cost);
      } while (!network.partial_order.empty() && std::ranges::next_permutation(positions).found);
    });
    return ends;
  }

  static bool IsAllowed(const std::vector<int>& positions, const PartialOrder& order) {
    for (int later = 0; later < std::ssize(order); ++later) {
      for (const int earlier : order[later]) {
        if (std::ranges::find(positions, later) < std::ranges::find(positions, earlier))
          return false;
      }
    }
    return true;
  }

  StateSet Follow(const std::vector<Call>& calls, std::size_t start) {
    StateSet states = {{start, 0}};
    for (const Call& call : calls) {
      for (const auto& [state, before] : std::exchange(states, {})) {
        evaluator_.Spend(1);
        if (evaluator_.trouble() != reference::Trouble::kNone) return {};
        if (!domain_.is_action(call.callee)) {
          std::vector<Word> words;
          reference::AppendCall(domain_, call, words);
          const auto [entry, is_new] = ends_.try_emplace({words, state});
          grew_ |= is_new;
          for (const auto& [end, cost] : entry->second) Reach(states, end, before + cost);
        } else if (const auto performance = evaluator_.Perform(call, states_[state])) {
          const auto number =
              std::find(states_.begin(), states_.end(), performance->after) - states_.begin();
          if (number == std::ssize(states_)) states_.push_back(performance->after);
          Reach(states, number, before + performance->cost);
        }
      }
    }
    return states;
  }

  const Domain& domain_;
  const Problem& problem_;
  reference::Evaluator evaluator_;
  std::deque<reference::State> states_;
  std::map<std::pair<std::vector<Word>, std::size_t>, StateSet> ends_;  // By call and first state.
  bool grew_ = false;
};

}  // namespace

std::optional<double> LeastCost(const Domain& domain, const Problem& problem) {
  return FixedPoint(domain, problem).Decide(true);
}

std::optional<bool> HasPlan(const Domain& domain, const Problem& problem) {
  const std::optional<double> cost = FixedPoint(domain, problem).Decide(false);
  return cost ? std::optional(*cost != kNoPlan) : std::nullopt;
}

}  // namespace htn::any
