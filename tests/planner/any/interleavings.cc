// A bounded search that at each point tries every task and action whose predecessors have ended.
#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/planner/any/random_network.h"
#include "tests/planner/any/semantics.h"

namespace htn::any {
namespace {

class Interleaver {
 public:
  Interleaver(const Domain& domain, const Problem& problem)
      : domain_(domain), problem_(problem), evaluator_(domain, problem.world.objects, 30'000) {}

  Samples Run() && {
    const reference::State state(domain_, problem_);
    Draft draft{{Part{}}};
    if (problem_.script == nullptr) {
      Open(draft, 0, reference::SplitCalls(domain_, problem_.calls), {}, state);
    } else {
      reference::Frame frame(*problem_.script, {}, state);
      ForEachBinding(evaluator_, *problem_.script, frame, [&](const auto& calls) {
        Open(draft, 0, calls, problem_.script->partial_order, state);
      });
    }
    return {std::move(samples_), evaluator_.trouble() == reference::Trouble::kNone};
  }

 private:
  static constexpr std::size_t kMaxParts = 10;

  struct Part {
    reference::Call call;
    std::vector<int> before;
    bool has_begun = false;
    std::string method;
    std::vector<int> children;
  };
  struct Draft {
    std::vector<Part> parts;  // The root is first.
    std::vector<int> actions;
    double cost = 0;
  };

  static bool HaveEnded(const Draft& draft, const std::vector<int>& parts) {
    return std::ranges::all_of(parts, [&](int part) {
      return draft.parts[part].has_begun && HaveEnded(draft, draft.parts[part].children);
    });
  }

  void Open(Draft draft, int task, const std::vector<reference::Call>& calls,
            const PartialOrder& order, const reference::State& state) {
    const int first = static_cast<int>(draft.parts.size());
    if (first + calls.size() > kMaxParts) return;
    draft.parts[task].has_begun = true;
    for (int i = 0; i < std::ssize(calls); ++i) {
      Part part{calls[i]};
      if (order.empty() && i > 0) part.before = {first + i - 1};
      if (!order.empty()) {
        for (const int earlier : order[i]) part.before.push_back(first + earlier);
      }
      draft.parts.push_back(std::move(part));
      draft.parts[task].children.push_back(first + i);
    }
    Extend(draft, state);
  }

  void Extend(const Draft& draft, const reference::State& state) {
    const bool is_plan = HaveEnded(draft, {0}) && MeetsGoal(evaluator_, domain_, problem_, state);
    evaluator_.Spend(1);
    if (evaluator_.trouble() != reference::Trouble::kNone) return;
    if (is_plan) Write(draft);
    for (int i = 1; i < std::ssize(draft.parts); ++i) {
      const Part& part = draft.parts[i];
      if (part.has_begun || !HaveEnded(draft, part.before)) continue;
      Draft next = draft;
      if (!domain_.is_action(part.call.callee)) {
        const Task& task = domain_.task(part.call.callee);
        for (const htn::Method& method : task.methods) {
          next.parts[i].method = method.name;
          reference::Frame frame(task, part.call.arguments, state);
          ForEachBinding(evaluator_, method, frame, [&](const auto& calls) {
            Open(next, i, calls, method.partial_order, state);
          });
        }
      } else if (const auto performance = evaluator_.Perform(part.call, state)) {
        next.parts[i].has_begun = true;
        next.actions.push_back(i);
        next.cost += performance->cost;
        Extend(next, performance->after);
      }
    }
  }

  static bool IsUnder(const Draft& draft, int part, int ancestor) {
    return part == ancestor || std::ranges::any_of(draft.parts[ancestor].children, [&](int child) {
             return IsUnder(draft, part, child);
           });
  }

  void Write(const Draft& draft) {
    const auto spell = [&](int part) {
      std::vector<Word> words;
      reference::AppendCall(domain_, draft.parts[part].call, words);
      std::string text = absl::StrCat(part, " ", domain_.callee(words.front()).name);
      for (const Word object : Words(words).subspan(1))
        absl::StrAppend(&text, " ", problem_.world.objects.ids[object - 1]);
      return text;
    };
    Sample sample{"==>\n", draft.cost};
    for (const int action : draft.actions) absl::StrAppend(&sample.plan, spell(action), "\n");
    for (int i = 0; i < std::ssize(draft.parts); ++i) {
      const Part& part = draft.parts[i];
      if (i > 0 && part.method.empty()) continue;
      absl::StrAppend(&sample.plan, i == 0 ? "root" : spell(i) + " -> " + part.method, " ",
                      absl::StrJoin(part.children, " "), "\n");
      std::string own;  // A mark for each action, by whether it is this task's.
      for (const int action : draft.actions) own += IsUnder(draft, action, i) ? '+' : '-';
      sample.is_interleaved |= own.find("-+", own.find("+-")) != std::string::npos;
    }
    if (written_.insert(sample.plan).second) samples_.push_back(std::move(sample));
  }

  const Domain& domain_;
  const Problem& problem_;
  reference::Evaluator evaluator_;
  std::set<std::string> written_;
  std::vector<Sample> samples_;
};

}  // namespace

Samples SamplePlans(const Domain& domain, const Problem& problem) {
  return Interleaver(domain, problem).Run();
}

}  // namespace htn::any
