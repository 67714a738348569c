// HDDL's lowering, and its forms in the reference planner and the runner. tests/e2e has the rest.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "htn/load.h"
#include "htn/planner.h"
#include "planner/base/text.h"
#include "planner/hddl/problem_reader.h"
#include "planner/model/names.h"
#include "tests/client/runner/game.h"
#include "tests/property/compare/reply.h"

namespace htn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::vector<SourceFile> kHouse = {{"house.hddl", R"(
(define (domain house)
  (:types lamp fan - device)
  (:constants porch hall - lamp)
  (:predicates (on ?d - device) (seen ?l - lamp))
  (:task tend :parameters (?d - device))
  (:method a-lamp :parameters (?l - lamp) :task (tend ?l) :ordered-subtasks (and (look ?l) (flip)))
  (:method the-hall :task (tend hall) :subtasks (look hall))
  (:method any-device :parameters (?d - device) :task (tend ?d) :subtasks (look ?d))
  (:action look :parameters (?l - lamp) :effect (and (seen ?l) (not (on ?l))))
  (:action flip
    :effect (forall (?l - lamp) (and (when (on ?l) (not (on ?l))) (when (not (on ?l)) (on ?l))))))
)"}};

class House : public testing::Test {
 protected:
  Problem Read(const std::string& body) const {
    const std::string objects = "(:objects desk - lamp ceiling - fan box - device)";
    return ReadHddlProblem(*domain_, "(define (problem p)" + objects + body + ")", "p.hddl")
        .value();
  }

  std::shared_ptr<const Domain> domain_ = LoadDomain(kHouse).domain;
};

TEST_F(House, TestsTypesAndOrdersEffectsOnlyWhereItMust) {
  const auto ops = [&](int method) {
    std::vector<Op> found;
    for (const Expression& test : domain_->tasks[0].methods[method].choice.when)
      found.push_back(test.op);
    return found;
  };
  EXPECT_THAT(ops(0), ElementsAre(Op::kIsA));
  EXPECT_THAT(ops(1), ElementsAre(Op::kEqual));
  EXPECT_THAT(ops(2), ElementsAre(Op::kIsA));
  EXPECT_TRUE(domain_->actions[0].when.empty());
  EXPECT_EQ(domain_->actions[0].effects[0].target.text, "(on ?l)");
  EXPECT_FALSE(domain_->actions[0].simultaneous);
  EXPECT_TRUE(domain_->actions[1].simultaneous);
}

TEST_F(House, APlainProblemNeedsNoScript) {
  const Problem problem = Read("(:htn :subtasks (TEND desk)) (:goal (not (on porch)))");
  EXPECT_THAT(problem.world.objects.ids, ElementsAre("box", "ceiling", "porch", "hall", "desk"));
  EXPECT_EQ(problem.script, nullptr);
  EXPECT_THAT(problem.calls, ElementsAre(FindCallee(*domain_, "Tend"), 5));
  EXPECT_THAT(problem.goal, ElementsAre(FindVariable(*domain_, "on"), 3, 0));
  EXPECT_EQ(problem.objective, Objective::kAny);
}

TEST_F(House, PlansAsTheReferenceDoes) {
  const auto program = Compile(domain_);
  int found = 0;
  for (const std::string network :
       {":subtasks (tend hall)", ":subtasks (tend ceiling)", ":parameters (?d) :subtasks (tend ?d)",
        ":parameters (?d ?e) :ordered-subtasks (and (tend ?d) (tend ?e)) :constraints (not (= ?d "
        "?e))"}) {
    for (const std::string goal : {"()", "(seen desk)", "(forall (?l - lamp) (on ?l))",
                                   "(exists (?d) (and (seen ?d) (not (on ?d))))"}) {
      for (const Objective objective : {Objective::kFirst, Objective::kCheapest}) {
        SCOPED_TRACE(network + goal);
        Problem problem = Read(Cat("(:init (on desk)) (:htn ", network, ") (:goal ", goal, ")"));
        problem.objective = objective;
        const reference::Solution expected = reference::Solve(*domain_, problem);
        ASSERT_LE(expected.ending, reference::Ending::kNoPlan);
        Planner planner;
        ASSERT_TRUE(planner.Load(program, problem.world).ok());
        const property::Reply reply(
            *domain_,
            planner.Plan(AgentOf(problem), {.objective = objective, .goal = problem.goal}));
        const bool has_plan = expected.ending == reference::Ending::kFound;
        EXPECT_EQ(reply.outcome, has_plan ? Outcome::kFound : Outcome::kNoPlan);
        EXPECT_EQ(reply.steps, expected.steps);
        found += has_plan;
      }
    }
  }
  EXPECT_EQ(found, 20);
}

TEST_F(House, ObjectsByNumberMustBeginWithTheConstants) {
  const auto load = [&](Objects objects) {
    return std::string(Planner().Load(Compile(domain_), {std::move(objects)}).message());
  };
  EXPECT_EQ(load({{0, 0, 0, 2}}), "");
  EXPECT_THAT(load({}),
              HasSubstr("number 1 of the type 'lamp' must be the domain's constant 'porch'"));
  EXPECT_THAT(load({{0, 0, 5, 1}}), HasSubstr("'hall'"));
  EXPECT_THAT(load({{0, 0, 0, 3}, {"porch", "desk", "hall"}}), HasSubstr("'hall'"));
}

TEST(HddlRunner, HasTheConstantsAndAppliesEffectsTogether) {
  client::Game game(kHouse);
  client::Runner& runner = game.runner;
  const client::Symbol desk = runner.AddObject("Lamp", "desk");
  const client::Symbol porch = runner.FindObject("porch");
  const auto on = runner.FindTable<bool, 1>("on");
  const client::AgentId agent = runner.AddAgent("tend(hall)");
  runner.Set(agent, on(desk), true);
  game.Play(4);
  EXPECT_THAT(game.successes, ElementsAre("look(hall)", "flip"));
  EXPECT_FALSE(runner.Get(agent, on(desk)));
  EXPECT_TRUE(runner.Get(agent, on(porch)));

  runner.RemoveObject(porch);
  EXPECT_THAT(std::string(runner.Sync().message()), HasSubstr("a constant of the domain"));
}

}  // namespace
}  // namespace htn
