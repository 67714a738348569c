// A least fixed point. Each task keeps its most general changes, over its parameters, and each new
// one is passed on to the steps that call it.
#include "planner/any/changes.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace htn::any {
namespace {

constexpr std::int64_t kMaxChangesWork = 20'000'000;
constexpr std::size_t kMaxOfKind = 24;  // More are replaced by one change that covers everything.

class ChangeFinder {
 public:
  explicit ChangeFinder(Model& model) : model_(model), callers_(model.methods_of.size()) {}

  bool Run() {
    const auto step_count = static_cast<int>(model_.steps.size());
    for (int i = 0; i < step_count; ++i) {
      const Step& step = model_.steps[i];
      if (step.kind == Step::Kind::kTask) callers_[step.callee].push_back(i);
      for (const Effect& effect : step.effects) {
        Change change{.literal = effect.literal,
                      .step = i,
                      .is_sure = effect.variables.empty() && effect.condition.parts.empty()};
        Raise(change);
        MethodOf(i).changes.push_back(std::move(change));
      }
    }
    for (std::size_t i = 0; i < news_.size() && work_ < kMaxChangesWork; ++i) {
      const auto [task, change] = news_[i];
      if (!IsKept(task, change)) continue;
      for (const int caller : callers_[task]) {
        if (const std::optional<Change> lowered = InCaller(change, caller)) Raise(*lowered);
      }
    }
    for (const auto& [task, change] : news_) {
      if (work_ >= kMaxChangesWork) return false;
      if (!IsKept(task, change)) continue;
      for (const int caller : callers_[task]) {
        work_ += 8;
        if (std::optional<Change> lowered = InCaller(change, caller)) {
          MethodOf(caller).changes.push_back(*std::move(lowered));
        }
      }
    }
    return work_ < kMaxChangesWork;
  }

 private:
  Method& MethodOf(int step) { return model_.methods[model_.steps[step].method]; }

  bool IsKept(int task, const Change& change) {
    const std::vector<Change>& kept = kept_[{task, change.literal.kind()}];
    return std::any_of(kept.begin(), kept.end(), [&](const Change& other) {
      return other.literal == change.literal && other.guards == change.guards;
    });
  }

  std::optional<Change> InCaller(const Change& change, int caller) {
    ++work_;
    const Step& step = model_.steps[caller];
    const Sort* const frame = MethodOf(caller).frame.data();
    Change result{change.literal, {}, caller};
    for (Term& term : result.literal.terms) {
      const Sort sort = model_.sorts.Meet(AtCall(term, step).In(frame), term.sort);
      if (sort == kNothing) return std::nullopt;
      term = {AtCall(term, step).variable, sort};
    }
    for (const Term& guard : change.guards) {
      const Term argument = AtCall(guard, step);
      if (!model_.sorts.Contains(argument.In(frame), guard.sort)) return std::nullopt;
      if (!IsValue(argument.In(frame))) result.guards.push_back({argument.variable, guard.sort});
    }
    return result;
  }

  // Tells a method's task of one of the method's changes.
  void Raise(const Change& change) {
    if (model_.steps[change.step].method == Model::kRoot) return;
    const Method& method = MethodOf(change.step);
    Change raised{change.literal};
    for (Term& term : raised.literal.terms) {
      const Term outer = AtHead(term, method);
      term = {outer.variable, model_.sorts.Meet(outer.sort, term.sort)};
    }
    for (std::size_t i = 0; i < method.head.size(); ++i) {
      Sort sort = method.head[i].In(method.frame.data());
      for (const Term& guard : change.guards) {
        if (guard.variable == method.head[i].variable) sort = guard.sort;
      }
      if (IsValue(sort)) raised.guards.push_back({static_cast<int>(i), sort});
    }

    std::vector<Change>& kept = kept_[{method.task, raised.literal.kind()}];
    work_ += static_cast<std::int64_t>(kept.size()) + 1;
    for (const Change& other : kept) {
      if (Covers(other, raised)) return;
    }
    if (kept.size() == kMaxOfKind) {
      raised.guards.clear();
      std::fill(raised.literal.terms.begin(), raised.literal.terms.end(), Term{});
    }
    std::erase_if(kept, [&](const Change& other) { return Covers(raised, other); });
    kept.push_back(raised);
    news_.emplace_back(method.task, std::move(raised));
  }

  bool Covers(const Change& wide, const Change& narrow) const {
    for (std::size_t i = 0; i < wide.literal.terms.size(); ++i) {
      const Term outer = wide.literal.terms[i];
      const Term inner = narrow.literal.terms[i];
      if (outer.is_variable() && outer.variable != inner.variable) return false;
      if (!model_.sorts.Contains(outer.sort, inner.sort)) return false;
    }
    return std::all_of(wide.guards.begin(), wide.guards.end(), [&](const Term& guard) {
      return std::find(narrow.guards.begin(), narrow.guards.end(), guard) != narrow.guards.end();
    });
  }

  Model& model_;
  std::vector<std::vector<int>> callers_;                               // Steps, by callee.
  absl::flat_hash_map<std::pair<int, int>, std::vector<Change>> kept_;  // By task and kind.
  std::vector<std::pair<int, Change>> news_;
  std::int64_t work_ = 0;
};

}  // namespace

Term AtHead(Term term, const Method& method) {
  const Sort sort = term.In(method.frame.data());
  for (std::size_t i = 0; !IsValue(sort) && term.is_variable() && i < method.head.size(); ++i) {
    if (method.head[i].variable == term.variable) return {static_cast<int>(i), sort};
  }
  return {.sort = sort};
}

bool FindChanges(Model& model) {
  if (!ChangeFinder(model).Run()) return false;
  for (Method& method : model.methods) {
    std::stable_sort(
        method.changes.begin(), method.changes.end(), [](const Change& a, const Change& b) {
          return std::pair(a.literal.kind(), b.step) < std::pair(b.literal.kind(), a.step);
        });
  }
  return true;
}

std::span<const Change> ChangesOf(const Method& method, int kind) {
  const auto before = [](int limit) {
    return [limit](const Change& change) { return change.literal.kind() < limit; };
  };
  const auto first =
      std::partition_point(method.changes.begin(), method.changes.end(), before(kind));
  return {first, std::partition_point(first, method.changes.end(), before(kind + 1))};
}

}  // namespace htn::any
