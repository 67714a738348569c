#include "tests/property/compare/reply.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/model/spelling.h"

namespace htn::property {
namespace {

// By `Outcome`, and by `reference::Ending`.
constexpr const char* kOutcomes[] = {"found", "no plan", "needs facts", "budget exhausted",
                                     "error"};
constexpr const char* kEndings[] = {"found", "no plan", "needs facts", "error", "gave up"};

std::string DescribePlan(const Domain& domain, const Objects& objects, Words steps,
                         Words tasks_left, double value) {
  return absl::StrCat(
      " [", absl::StrJoin(SpellCalls(domain, objects, steps), ", "), "], tasks left [",
      absl::StrJoin(SpellCalls(domain, objects, tasks_left), ", "), "], value ", value);
}

}  // namespace

Reply::Reply(const Domain& domain, const Result& result)
    : outcome(result.outcome),
      proven_best(result.proven_best),
      steps(result.steps.begin(), result.steps.end()),
      tasks_left(result.tasks_left.begin(), result.tasks_left.end()),
      waits(result.waits.begin(), result.waits.end()),
      alongside(result.alongside.begin(), result.alongside.end()),
      holds(result.holds.begin(), result.holds.end()),
      value(result.value),
      message(result.message),
      search_steps(result.search_steps) {
  for (auto word = result.missing.begin(); word != result.missing.end();) {
    const auto end = word + 1 + std::ssize(domain.variables[*word].keys);
    missing.emplace_back(word, end);
    word = end;
  }
}

std::vector<std::string> SpellCalls(const Domain& domain, const Objects& objects, Words calls) {
  std::vector<std::string> spelled;
  for (std::size_t at = 0; at < calls.size(); at += CallSize(domain, calls[at])) {
    spelled.push_back(SpellCall(domain, objects, &calls[at]));
  }
  return spelled;
}

std::string Describe(const Domain& domain, const Objects& objects, const Reply& reply) {
  std::string text = kOutcomes[static_cast<int>(reply.outcome)];
  if (reply.outcome == Outcome::kFound) {
    absl::StrAppend(
        &text, DescribePlan(domain, objects, reply.steps, reply.tasks_left, reply.value),
        ", waits [", absl::StrJoin(reply.waits, " "), "], alongside [",
        absl::StrJoin(reply.alongside, " "), "], holds [", absl::StrJoin(reply.holds, " "), "]",
        reply.proven_best ? "" : ", not proven best");
  }
  for (const reference::Entry& entry : reply.missing) {
    absl::StrAppend(&text, " ", SpellEntry(domain, objects, entry.data()));
  }
  return absl::StrCat(text, " (", reply.search_steps, " search steps) ", reply.message);
}

std::string Describe(const Domain& domain, const Objects& objects,
                     const reference::Solution& solution) {
  std::string text = kEndings[static_cast<int>(solution.ending)];
  if (solution.ending == reference::Ending::kFound) {
    text += DescribePlan(domain, objects, solution.steps, solution.tasks_left, solution.value);
  }
  if (!solution.missing.empty()) text += " " + SpellEntry(domain, objects, solution.missing.data());
  return text + (solution.met_error ? ", or an error" : "");
}

}  // namespace htn::property
