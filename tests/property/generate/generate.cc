#include "tests/property/generate/generate.h"

#include <deque>
#include <map>
#include <string>
#include <utility>

#include "tests/property/generate/data_writer.h"
#include "tests/property/generate/domain_writer.h"
#include "tests/reference/evaluator.h"
#include "tests/reference/search.h"

namespace htn::property {
namespace {

std::map<std::string, Texts> RandomObjects(Random& random, const Style& style) {
  std::map<std::string, Texts> objects;
  if (!style.objects) return objects;
  // Ids that are not names, or are also the names of something else.
  Texts awkward = {"42", "orc-7", "no", "count", "pause", "木材"};
  const auto add = [&](const std::string& type, int count) {
    for (; count > 0; --count) {
      objects[type].push_back(Cat({type.substr(0, 1), std::to_string(count)}));
      if (awkward.empty() || !random.Percent(5)) continue;
      objects[type].back() = awkward.back();
      awkward.pop_back();
    }
  };
  add("Place", random.Percent(2)                ? random.Between(63, 70)
               : random.Percent(style.nearness) ? random.Between(9, 30)
                                                : random.Between(2, 5));
  add("Unit", random.Percent(2) ? random.Between(8, 20) : random.Between(0, 1));
  add("Hero", random.Between(random.Percent(85), 2));
  add("Beast", random.Between(0, 2));
  add("Ghost", random.Percent(15));
  return objects;
}

// Writes one problem, and changes it a little at a time.
class ProblemWriter {
 public:
  ProblemWriter(Random& random, Vocabulary& vocabulary)
      : ProblemWriter(random, vocabulary, RandomObjects(random, vocabulary.style)) {}

  const Node& problem() const { return problem_; }

  void Mutate() {
    switch (random_.Between(0, 11)) {
      case 0:
        return SetPlan();
      case 1:
        return SetObjective();
      case 2:
        return Put(problem_, "seed", random_.Numeral(0, 1000));
      case 3:
        if (random_.Percent(vocabulary_.style.extras * 3 + 10)) return SetGoal();
        [[fallthrough]];
      default: {
        const Symbol variable = RandomVariable();
        data_.SetEntry(variable, Values(variable));
      }
    }
  }

 private:
  ProblemWriter(Random& random, Vocabulary& vocabulary, const std::map<std::string, Texts>& objects)
      : random_(random), vocabulary_(vocabulary), data_(random, vocabulary, objects) {
    SetPlan();
    SetObjective();
    for (const auto& [type, ids] : objects) Put(At(problem_, "objects"), type, ids);
    for (const Symbol& variable : vocabulary.symbols) {
      if (variable.writable() || (variable.section == "sensed" && random.Percent(50))) {
        data_.Fill(variable, Values(variable));
      }
    }
    if (random.Percent(vocabulary.style.extras / 2)) SetGoal();
  }

  Node& Values(const Symbol& variable) {
    return At(problem_, variable.writable() ? "state" : "sensed");
  }

  Symbol RandomVariable() {
    const Symbol symbol = random_.Pick(vocabulary_.symbols);
    return symbol.writable() || symbol.section == "sensed" ? symbol : RandomVariable();
  }

  void SetGoal() {
    const Symbol variable = RandomVariable();
    Node goal{Node::Shape::kMap};
    if (variable.writable()) data_.SetEntry(variable, goal);
    Put(problem_, "goal", std::move(goal));
  }

  void SetObjective() {
    Put(problem_, "objective",
        random_.Percent(vocabulary_.style.optimising)
            ? random_.OneOf({"cheapest", "cheapest", "likeliest", "best_utility", "best_utility"})
            : "first");
  }

  // Calls after the first are what make it backtrack.
  void SetPlan() {
    Texts calls = {
        Call(random_.Percent(70) ? vocabulary_.tasks[0] : random_.Pick(vocabulary_.tasks))};
    for (int count = random_.Between(0, 3); count > 0; --count) {
      if (random_.Percent(vocabulary_.style.extras / 2)) calls.emplace_back("pause");
      calls.push_back(
          Call(random_.Pick(random_.Percent(75) ? vocabulary_.tasks : vocabulary_.actions)));
    }
    Put(problem_, "plan", Join(calls));
  }

  // With literal arguments, or else as a script.
  std::string Call(const Callee& callee) {
    bool literal = !random_.Percent(vocabulary_.style.extras / 2);
    Texts arguments;
    for (const Term& parameter : callee.parameters) {
      const Node value = data_.Value(parameter.type);
      literal = literal && value.shape != Node::Shape::kNothing;
      arguments.push_back(parameter.type == "vec3"
                              ? Cat({"vec3(", value.items[0].text, ", 0, 0.5)"})
                          : IsObject(parameter.type) ? Cat({"\"", value.text, "\""})
                                                     : value.text);
    }
    if (literal) return Applied(callee.name, Join(arguments));
    return ExpressionWriter(random_, vocabulary_).Call(callee);
  }

  Random& random_;
  Vocabulary& vocabulary_;
  DataWriter data_;
  Node problem_;
};

constexpr int kFullMerit = 5;

// How much a problem asks of a planner, up to `kFullMerit`.
int Merit(const Domain& domain, const Node& document) {
  const absl::StatusOr<Problem> problem = ReadProblem(domain, document);
  if (!problem.ok()) return kFullMerit;  // So that the comparison reports it.
  const reference::Solution solution = reference::Solve(domain, *problem);
  if (solution.ending == reference::Ending::kGaveUp) return 0;
  if (solution.ending == reference::Ending::kNeedsFacts) return 4;
  if (solution.ending != reference::Ending::kFound) return 1;
  return 2 + (solution.backtracked ? 1 : 0) +
         (reference::SplitCalls(domain, solution.steps).size() >= 3 ? 2 : 0);
}

}  // namespace

LoadedDomain LoadTrial(const Trial& trial) {
  const SourceFile files[] = {{"random.htn.yaml", WriteYaml(trial.domain)}};
  return LoadDomain(files);
}

Trial Generate(std::uint64_t seed) {
  Random random(seed);
  Vocabulary vocabulary = RandomVocabulary(random);
  Trial trial{seed, DomainWriter(random, vocabulary).Write()};
  const LoadedDomain loaded = LoadTrial(trial);
  if (loaded.domain == nullptr) return trial;
  for (int family = 0; family < 2; ++family) {
    // Most random problems fail at once or need no search, so take the best of several.
    std::deque<ProblemWriter> candidates;
    ProblemWriter* best = nullptr;
    int best_merit = -1;
    for (int left = random.Percent(15) ? 1 : 8; left > 0 && best_merit < kFullMerit; --left) {
      ProblemWriter& candidate = candidates.emplace_back(random, vocabulary);
      const int merit = Merit(*loaded.domain, candidate.problem());
      if (merit <= best_merit) continue;
      best = &candidate;
      best_merit = merit;
    }
    for (int member = 0; member < 5; ++member) {
      trial.problems.push_back(best->problem());
      best->Mutate();
    }
  }
  return trial;
}

}  // namespace htn::property
