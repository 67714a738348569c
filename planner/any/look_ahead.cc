#include "planner/any/look_ahead.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "planner/any/changes.h"
#include "planner/compiler/components.h"

namespace htn::any {
namespace {

constexpr std::int64_t kMaxLookAheadWork = 50'000'000;
constexpr int kMaxDistance = 16;  // In steps, so that a long list of tasks takes linear time.
constexpr std::size_t kMaxNeeds = 32;

bool Mentions(const Terms& terms, int variable) {
  return std::any_of(terms.begin(), terms.end(),
                     [&](const Term& term) { return term.variable == variable; });
}

void AddOnce(std::vector<Literal>& literals, const Literal& literal) {
  if (std::find(literals.begin(), literals.end(), literal) == literals.end()) {
    literals.push_back(literal);
  }
}

class Hoister {
 public:
  explicit Hoister(Model& model)
      : model_(model), needs_(model.methods_of.size()), sizes_(model.methods_of.size(), kEndless) {}

  bool Run() {
    Graph calls(model_.methods_of.size());
    for (const Step& step : model_.steps) {
      if (step.kind == Step::Kind::kTask && step.method != Model::kRoot) {
        calls[model_.methods[step.method].task].push_back(step.callee);
      }
    }
    const Components components(calls);
    for (const std::vector<int>& tasks : components.members) {
      // Needs are sound after any number of rounds; a second lets them pass around a cycle.
      for (int round = components.on_cycle[tasks.front()] ? 2 : 1; round > 0; --round) {
        for (const int task : tasks) FindNeeds(task);
      }
      for (bool shrank = true; shrank && work_ < kMaxLookAheadWork;) {
        shrank = false;
        for (const int task : tasks) shrank |= Measure(task);
      }
    }
    for (const Method& method : model_.methods) {
      Measure(method);
      FindLive(method);
      Hoist(method);
    }
    return work_ < kMaxLookAheadWork;
  }

 private:
  bool Measure(int task) {
    const std::int64_t before = sizes_[task];
    for (const int method : model_.methods_of[task]) {
      sizes_[task] = std::min(sizes_[task], Measure(model_.methods[method]));
    }
    return sizes_[task] < before;
  }

  std::int64_t Measure(const Method& method) {
    std::int64_t rest = 0;
    for (int i = method.last_step - 1; i >= method.first_step; --i, ++work_) {
      Step& step = model_.steps[i];
      const std::int64_t inner = step.kind == Step::Kind::kTask ? sizes_[step.callee] : 0;
      // A sum that is merely huge stays below `kEndless`.
      rest =
          std::max(rest, inner) == kEndless ? kEndless : std::min(rest + inner + 1, kEndless - 1);
      step.rest = rest;
    }
    return rest;
  }

  // Calls `use` with each literal that must hold when the step begins.
  template <class Use>
  void ForEachNeed(const Step& step, Use use) {
    for (std::size_t i = 0; i < step.condition_count; ++i) use(Literal(step.literals[i]));
    if (step.kind != Step::Kind::kTask) return;
    for (Literal need : needs_[step.callee]) {
      for (Term& term : need.terms) term = AtCall(term, step);
      use(need);
    }
  }

  // Whether the step may give the literal's atom this value.
  bool MayMake(int step, const Literal& literal, bool value) {
    ++work_;
    if (model_.is_static[literal.predicate]) return false;
    const Method& method = model_.methods[model_.steps[step].method];
    absl::InlinedVector<Sort, 8> arguments;
    for (const Term& term : literal.terms) arguments.push_back(term.In(method.frame.data()));
    const std::span<const Change> changes =
        ChangesOf(method, 2 * literal.predicate + (value ? 1 : 0));
    auto change = std::partition_point(changes.begin(), changes.end(),
                                       [&](const Change& later) { return later.step > step; });
    for (; change != changes.end() && change->step == step; ++change, ++work_) {
      if (MayConcern(model_.sorts, *change, method.frame.data(), arguments.data())) return true;
    }
    return false;
  }

  // The first step at which a need of `step` must hold already.
  int Earliest(const Method& method, int step, const Literal& need) {
    const int limit = std::max(method.first_step, step - kMaxDistance);
    while (step > limit && !MayMake(step - 1, need, need.positive)) --step;
    return step;
  }

  // What must hold when the method begins, over its task's parameters.
  std::vector<Literal> NeedsOf(const Method& method) {
    std::vector<Literal> needs;
    const int last = std::min(method.last_step, method.first_step + kMaxDistance);
    for (int i = method.first_step; i <= last; ++i) {
      ForEachNeed(model_.steps[i], [&](Literal need) {
        if (needs.size() == kMaxNeeds || Earliest(method, i, need) != method.first_step) return;
        for (Term& term : need.terms) {
          term = AtHead(term, method);
          if (term.is_variable()) term.sort = kAnything;
        }
        if (IsUseful(need)) AddOnce(needs, need);
      });
    }
    return needs;
  }

  static bool IsUseful(const Literal& need) {
    const auto is_known = [](const Term& term) { return term.is_variable() || IsValue(term.sort); };
    const auto known = std::count_if(need.terms.begin(), need.terms.end(), is_known);
    return known == std::ssize(need.terms) || (need.positive && known > 0);
  }

  // A literal that each of the two implies.
  std::optional<Literal> Generalize(Literal a, const Literal& b) const {
    if (a.kind() != b.kind()) return std::nullopt;
    for (std::size_t i = 0; i < a.terms.size(); ++i) {
      Term& term = a.terms[i];
      if (term != b.terms[i]) term = {.sort = model_.sorts.Join(term.sort, b.terms[i].sort)};
    }
    return IsUseful(a) ? std::optional(a) : std::nullopt;
  }

  void FindNeeds(int task) {
    std::vector<Literal> common;
    for (const int method : model_.methods_of[task]) {
      std::vector<Literal> own = NeedsOf(model_.methods[method]);
      if (method != model_.methods_of[task].front()) own = Intersect(common, own);
      common = std::move(own);
      if (common.empty()) break;
    }
    needs_[task] = std::move(common);
  }

  std::vector<Literal> Intersect(const std::vector<Literal>& a, const std::vector<Literal>& b) {
    std::vector<Literal> both;
    work_ += std::ssize(a) * std::ssize(b);
    for (const Literal& literal : a) {
      const bool is_shared = std::find(b.begin(), b.end(), literal) != b.end();
      if (is_shared) AddOnce(both, literal);
      for (std::size_t i = 0; !is_shared && i < b.size() && both.size() < kMaxNeeds; ++i) {
        if (const std::optional<Literal> wider = Generalize(literal, b[i])) AddOnce(both, *wider);
      }
    }
    return both;
  }

  void Hoist(const Method& method) {
    for (int last = method.first_step; last <= method.last_step && work_ < kMaxLookAheadWork;
         ++last) {
      ForEachNeed(model_.steps[last], [&](const Literal& need) {
        const int first = Earliest(method, last, need);
        bool is_stale = true;  // Not tested since it could have changed.
        for (int i = first; i <= last; ++i) {
          AddHint(model_.steps[i], need, is_stale);
          is_stale = i < last && MayMake(i, need, !need.positive);
          if (is_stale) AddPromise(model_.steps[i], need);
        }
        if (first > method.first_step) AddPromise(model_.steps[first - 1], need);
      });
    }
  }

  // A hint binds only what the step uses, so that no choice is made before it has to be.
  void AddHint(Step& step, Literal need, bool is_stale) {
    work_ += std::ssize(step.literals);
    const std::span<const Literal> conditions = step.conditions();
    if (std::find(conditions.begin(), conditions.end(), need) != conditions.end()) return;
    bool binds = false;
    for (Term& term : need.terms) {
      term.binds = term.is_variable() && Mentions(step.arguments, term.variable);
      binds |= term.binds;
    }
    if (binds || is_stale) AddOnce(step.literals, need);
  }

  static void AddPromise(Step& step, const Literal& need) {
    const auto is_vague = [](const Term& term) {
      return !term.is_variable() && !IsValue(term.sort);
    };
    if (step.kind == Step::Kind::kTask &&
        std::none_of(need.terms.begin(), need.terms.end(), is_vague)) {
      AddOnce(step.promises, need);
    }
  }

  void FindLive(const Method& method) {
    std::vector<int> first(method.frame.size(), method.last_step + 1);
    std::vector<int> last(method.frame.size(), -1);
    const auto use = [&](int variable, int step) {
      if (variable == Term::kNoVariable) return;
      first[variable] = std::min(first[variable], step);
      last[variable] = std::max(last[variable], step);
    };
    for (const Term& term : method.head) use(term.variable, method.first_step);
    for (int i = method.first_step; i <= method.last_step; ++i) {
      const Step& step = model_.steps[i];
      for (const int variable : step.must_bind) use(variable, i);
      for (const Term& term : step.arguments) use(term.variable, i);
      for (const Literal& literal : step.conditions()) {
        for (const Term& term : literal.terms) use(term.variable, i);
      }
    }
    for (int variable = 0; variable < std::ssize(method.frame) && work_ < kMaxLookAheadWork;
         ++variable) {
      for (int i = first[variable]; i <= last[variable]; ++i, ++work_) {
        model_.steps[i].live.push_back(variable);
      }
    }
  }

  Model& model_;
  std::vector<std::vector<Literal>> needs_;  // By task, over its parameters.
  std::vector<std::int64_t> sizes_;          // By task: the fewest steps below it.
  std::int64_t work_ = 0;
};

}  // namespace

bool LookAhead(Model& model) { return Hoister(model).Run(); }

}  // namespace htn::any
