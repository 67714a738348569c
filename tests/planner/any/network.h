// An HDDL domain and problem, and the ways in which the tests plan and verify them.
#pragma once

#include <cstdlib>
#include <string>

#include "absl/strings/str_cat.h"
#include "planner/any/solver.h"
#include "planner/explain/ipc_format.h"
#include "planner/hddl/problem_reader.h"
#include "planner/verify/verifier.h"
#include "tests/planner/any/random_network.h"
#include "tests/planner/search/support.h"

namespace htn::any {

// How many random problems to try.
inline int ProblemCount(int usual) {
  const char* const setting = std::getenv("HTN_DOMAINS");
  return setting != nullptr ? std::stoi(setting) : usual;
}

inline constexpr std::int64_t kAmple = 200'000'000;

struct Network {
  explicit Network(const Texts& texts)
      : domain(LoadDomain(std::vector<SourceFile>{{"d.hddl", texts.domain}}).domain) {
    if (domain == nullptr) return;
    if (auto read = ReadHddlProblem(*domain, texts.problem, "p.hddl"); read.ok())
      problem = *std::move(read);
  }

  // "valid", "no plan", or what went wrong.
  std::string Verdict(Words decomposition) const {
    const std::string plan = FormatIpcPlan(*domain, problem->world.objects, decomposition);
    const auto flaw = OrDie(VerifyPlan(*domain, *problem, plan));
    return flaw ? absl::StrCat(flaw->message, "\n", plan) : "valid";
  }

  std::string SolveBy(std::span<const Strategy::Maker> strategies) const {
    const auto solver =
        Solver::For(*domain, {problem->world, problem->values, problem->facts, problem->calls,
                              problem->script.get(), problem->goal, 1 << 30, strategies});
    if (solver == nullptr) return "not relational";
    const Solver::End end = solver->Advance(kAmple);
    if (end == Solver::End::kFound) return Verdict(solver->decomposition);
    return end == Solver::End::kNoPlan ? "no plan" : "out of budget";
  }

  const Result& Ask(Planner& planner, Options options, std::int64_t slice = kAmple) const {
    EXPECT_EQ(planner.Load(Compile(domain), problem->world), absl::OkStatus());
    options.goal = problem->goal;
    planner.Start(AgentOf(*problem), options);
    while (!planner.Advance(slice)) {
    }
    return planner.result();
  }

  std::shared_ptr<const Domain> domain;
  std::optional<Problem> problem;
};

}  // namespace htn::any
