#include "tests/property/compare/properties.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "htn/answer.h"
#include "tests/property/generate/yaml.h"
#include "tests/reference/team.h"

namespace htn::property {
namespace {

using reference::Branch;
using reference::Call;
using reference::Ending;
using Waits = std::vector<std::vector<int>>;

std::string_view CheckMissing(const Domain& domain, const Problem& problem,
                              const reference::Solution& solution, const Reply& reply) {
  const reference::State state(domain, problem);
  const std::set<reference::Entry> listed(reply.missing.begin(), reply.missing.end());
  if (listed.empty() || listed.size() != reply.missing.size()) {
    return "the missing facts are none, or one is listed twice";
  }
  for (const reference::Entry& entry : listed) {
    if (state.Get(entry)) return "a fact listed as missing is not";
  }
  // An optimising search may prune the branch in which the reference met its first.
  if (problem.objective == Objective::kFirst && !listed.contains(solution.missing)) {
    return "the first missing fact is not listed";
  }
  return "";
}

// `Result::alongside` and `Result::holds`, from the reference's tree.
std::string_view CheckExtras(const Domain& domain, std::span<const Branch> tree,
                             const Reply& reply) {
  const auto count = [](std::span<const Branch> part, Branch::Kind kind) -> Word {
    return std::ranges::count(part, kind, &Branch::kind);
  };
  const Word steps = count(tree, Branch::Kind::kStep);
  std::vector<Word> alongside;
  std::vector<Word> holds;
  for (auto node = tree.begin(); node != tree.end() && steps > 0; ++node) {
    if (node->alongside.empty() && node->holds.empty()) continue;
    const auto is_outside = [&](const Branch& other) { return other.depth <= node->depth; };
    const std::span<const Branch> own(node, std::find_if(node + 1, tree.end(), is_outside));
    const Word first = count({tree.begin(), node}, Branch::Kind::kStep);
    const Word length = count(own, Branch::Kind::kStep);
    const bool goes_past_pause = count(own, Branch::Kind::kLeft) > 0;
    for (const Call& call : node->alongside) {
      if (length == 0) break;
      alongside.insert(alongside.end(), {first, goes_past_pause ? -1 : first + length});
      reference::AppendCall(domain, call, alongside);
    }
    for (const reference::Entry& entry : node->holds) {
      // A method without steps ends with the step after it.
      holds.push_back(goes_past_pause ? -1 : std::min(first + std::max<Word>(length, 1), steps));
      holds.insert(holds.end(), entry.begin(), entry.end());
    }
  }
  if (reply.alongside != alongside) return "other actions alongside";
  return reply.holds != holds ? "other holds" : "";
}

// Empty if the words are malformed.
Waits SplitWaits(Words words) {
  Waits waits;
  for (auto word = words.begin(); word != words.end(); word += 1 + *word) {
    if (*word < 0 || *word >= words.end() - word) return {};
    waits.emplace_back(word + 1, word + 1 + *word);
  }
  return waits;
}

std::vector<Call> RandomOrder(const std::vector<Call>& steps, const Waits& waits, Random& random) {
  std::vector<Call> order;
  std::vector<bool> done(steps.size());
  const auto is_done = [&](int step) -> bool { return done[step]; };
  while (order.size() < steps.size()) {
    std::vector<int> ready;
    for (int step = 0; step < std::ssize(steps); ++step) {
      if (!done[step] && std::all_of(waits[step].begin(), waits[step].end(), is_done)) {
        ready.push_back(step);
      }
    }
    const int next = random.Pick(ready);
    done[next] = true;
    order.push_back(steps[next]);
  }
  return order;
}

bool Includes(const auto& all, const auto& some) {
  return std::includes(all.begin(), all.end(), some.begin(), some.end());
}

}  // namespace

std::string_view CheckAgainstReference(const Domain& domain, const Problem& problem,
                                       const reference::Solution& solution, const Reply& reply) {
  const bool optimising = problem.objective != Objective::kFirst;
  // An optimising search may prune the missing fact, and come to anything that lies past it.
  if (optimising && solution.ending == Ending::kNeedsFacts &&
      reply.outcome != Outcome::kNeedsFacts) {
    return "";
  }
  switch (reply.outcome) {
    case Outcome::kBudgetExhausted:
      // The reference stops at the first missing fact, however large the choice that needs it.
      return solution.ending == Ending::kNeedsFacts ? "" : "out of budget on a small search";
    case Outcome::kError:
      return solution.ending == Ending::kError || solution.met_error ? "" : "an error too many";
    case Outcome::kNeedsFacts:
      if (solution.ending != Ending::kNeedsFacts) return "needs facts that are never read";
      return CheckMissing(domain, problem, solution, reply);
    case Outcome::kKept:
      return "kept a plan that it was not given";
    case Outcome::kNoPlan:
    case Outcome::kFound:
      break;
  }
  if (solution.ending == Ending::kError) return "an error is missed";
  if (solution.ending == Ending::kNeedsFacts) return "a missing fact is missed";
  if (reply.outcome == Outcome::kNoPlan) {
    return solution.ending == Ending::kNoPlan ? "" : "a plan is missed";
  }
  if (solution.ending == Ending::kNoPlan) return "a plan where there is none";
  if (reply.steps != solution.steps) return optimising ? "another best plan" : "another first plan";
  if (reply.tasks_left != solution.tasks_left) return "other tasks left";
  if (!reply.proven_best) return "not proven best on a small search";
  const double tolerance = 1e-9 * std::max(1.0, std::abs(solution.value));
  if (std::abs(reply.value - solution.value) > tolerance) return "another value";
  return CheckExtras(domain, solution.tree, reply);
}

std::string_view CheckTasksLeft(const Domain& domain, const Problem& problem, Node document,
                                const Reply& reply) {
  if (reply.tasks_left.empty()) return "";
  Put(document, "plan", Join(SpellCalls(domain, problem.world.objects, reply.tasks_left)));
  const absl::StatusOr<Problem> later = ReadProblem(domain, document);
  if (!later.ok()) return "the tasks left cannot be read back";
  reference::Evaluator evaluator(domain, later->world.objects, reference::Limits().work);
  const std::vector<Call> calls = evaluator.Requested(*later, reference::State(domain, *later));
  return calls == reference::SplitCalls(domain, reply.tasks_left)
             ? ""
             : "the tasks left read back as others";
}

std::string_view CheckWaits(const Domain& domain, const Problem& problem,
                            const reference::Solution& solution, const Reply& reply,
                            Random& random) {
  if (reply.outcome != Outcome::kFound) return "";
  std::vector<Call> steps;  // With their places, which the reply does not tell.
  for (const Branch& branch : solution.tree) {
    if (branch.kind == Branch::Kind::kStep) steps.push_back(branch.call);
  }
  const bool team = std::any_of(steps.begin(), steps.end(), [&](const Call& step) {
    return domain.actions[step.callee].by.has_value();
  });
  const Waits waits = SplitWaits(reply.waits);
  if (waits.size() != (team ? steps.size() : 0)) return "the waits do not match the steps";
  if (!team) return "";

  const Waits conflicts = reference::Conflicts(domain, problem, steps);
  std::vector<std::set<int>> before(steps.size());  // Directly or through other steps.
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (!Includes(conflicts[step], waits[step])) return "a step waits for one that it need not";
    for (const int earlier : waits[step]) {
      before[step].insert(earlier);
      before[step].insert(before[earlier].begin(), before[earlier].end());
    }
    if (!Includes(before[step], conflicts[step]))
      return "a step does not wait for one that it must";
  }
  const reference::Execution planned = reference::Execute(domain, problem, steps);
  for (int attempt = 0; attempt < 3; ++attempt) {
    const auto shuffled = reference::Execute(domain, problem, RandomOrder(steps, waits, random));
    // Additions commute, except that another order of them may overflow.
    if (!shuffled.overflowed && (!shuffled.state || shuffled.state != planned.state)) {
      return "an order that the waits allow ends otherwise";
    }
  }
  return "";
}

std::string_view CheckExplanation(const Domain& domain, const Objects& objects,
                                  const Result& result) {
  if (result.explanation == nullptr) {  // A request's script may end it before any search.
    const bool searched = result.outcome == Outcome::kFound || result.outcome == Outcome::kNoPlan;
    return searched ? "no explanation" : "";
  }
  if (result.explanation->omitted > 0) return "";
  Texts chosen;
  for (const Attempt& attempt : result.explanation->attempts) {
    if (attempt.subject == Attempt::Subject::kAction &&
        attempt.verdict == Attempt::Verdict::kChosen) {
      chosen.push_back(attempt.text);
    }
  }
  return chosen == SpellCalls(domain, objects, result.steps)
             ? ""
             : "the explanation's chosen actions are not the steps";
}

}  // namespace htn::property
