// Plans from the text of a domain and a problem.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "htn/answer.h"
#include "htn/load.h"
#include "htn/planner.h"
#include "htn/problem.h"
#include "tests/planner/language/support.h"

namespace htn {

template <class T>
T OrDie(absl::StatusOr<T> value) {
  if (value.ok()) return *std::move(value);
  ADD_FAILURE() << value.status();
  std::abort();
}

inline std::shared_ptr<const Program> ProgramOf(const LoadedDomain& loaded) {
  if (loaded.domain != nullptr) return Compile(loaded.domain);
  ADD_FAILURE() << FormatDiagnostics(loaded.diagnostics);
  std::abort();
}

inline std::shared_ptr<const Program> ProgramFrom(const std::string& text) {
  return ProgramOf(Load("domain: d\n" + text));
}

inline std::shared_ptr<const Program> Example(const std::string& name) {
  return ProgramOf(LoadDomain("examples/domains/" + name + ".htn.yaml", ReadFile));
}

inline Problem ProblemFrom(const Program& program, const std::string& text) {
  return OrDie(ReadProblem(DomainOf(program), OrDie(ParseDocument("problem", text))));
}

// "a, b(c)".
inline std::string StepsOf(const Answer& answer) {
  return absl::StrJoin(answer.steps, ", ",
                       [](std::string* out, const Step& step) { *out += step.text; });
}

inline Answer Solve(const std::shared_ptr<const Program>& program, const std::string& text,
                    Options options = {}) {
  const Problem problem = ProblemFrom(*program, text);
  Planner planner;
  EXPECT_EQ(planner.Load(program, problem.world), absl::OkStatus());
  options.objective = problem.objective;
  options.goal = problem.goal;
  return MakeAnswer(DomainOf(*program), problem.world.objects, problem.objective,
                    planner.Plan(AgentOf(problem), options));
}

}  // namespace htn
