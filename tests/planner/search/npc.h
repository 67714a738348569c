// An agent that asks about its running plan, which goes through its token between two requests.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "planner/live/plan_token.h"
#include "tests/planner/search/support.h"

namespace htn {

inline constexpr auto kUnderWay = Progress::Next::kUnderWay;
inline constexpr auto kHasFailed = Progress::Next::kFailed;

class Npc {
 public:
  explicit Npc(std::shared_ptr<const Program> first_program, std::string first_problem)
      : program(std::move(first_program)), problem(std::move(first_problem)) {}

  // "kept", or the new plan's steps, after the outcome if that is not `found`.
  std::string Ask(const std::string& state, Progress progress = {}) {
    const Problem asked = ProblemFrom(*program, problem + "\nstate: {" + state + "}");
    PlanTokens tokens(*program, version, asked.world.objects);
    const RunningPlan running = token.empty() ? RunningPlan() : OrDie(tokens.Read(token));
    Agent agent = AgentOf(asked);
    agent.running = token.empty() ? nullptr : &running;
    agent.progress = progress;
    agent.repeat = repeat;
    EXPECT_EQ(planner_.Load(program, asked.world), absl::OkStatus());
    const Result& result = planner_.Plan(agent, {.objective = asked.objective, .running = true});
    reason = result.reason;
    continues = result.continues;
    if (result.running != nullptr) {
      token.clear();
      tokens.Write(*result.running, token);
    }
    const std::map<Outcome, std::string> prefixes = {{Outcome::kFound, ""},
                                                     {Outcome::kKept, "kept"},
                                                     {Outcome::kNoPlan, "no plan: "},
                                                     {Outcome::kError, "error: "}};
    return prefixes.at(result.outcome) +
           StepsOf(MakeAnswer(DomainOf(*program), asked.world.objects, asked.objective, result));
  }

  std::shared_ptr<const Program> program;
  std::string problem;
  std::string version = "1";
  bool repeat = false;
  std::string token;
  Reason reason = Reason::kNone;
  bool continues = false;

 private:
  Planner planner_;
};

}  // namespace htn
