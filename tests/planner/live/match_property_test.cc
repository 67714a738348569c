// Over random domains, a match gives the plans that asking about every agent at every tick would.
#include <optional>
#include <random>
#include <vector>

#include "planner/live/stream_match.h"
#include "planner/model/names.h"
#include "planner/search/plan_parts.h"
#include "planner/search/search.h"
#include "tests/planner/search/support.h"
#include "tests/property/generate/generate.h"

namespace htn {
namespace {

constexpr int kDomains = 300;
constexpr int kAgents = 4;
constexpr int kTicks = 25;
constexpr Budget kBudget = {.steps = 5000};

// A plan that is being carried out.
struct Errand {
  void Replace(const Result& result) {
    plan = *result.running;
    progress = {0, result.continues ? Progress::Next::kUnderWay : Progress::Next::kWaiting};
  }

  std::vector<Word> Remaining(const Domain& domain) const {
    Words steps = plan ? plan->steps : Words();
    for (int step = 0; step < progress.finished; ++step) TakeCall(domain, steps);
    return {steps.begin(), steps.end()};
  }

  std::optional<RunningPlan> plan;
  Progress progress;
};

struct Npc {
  Problem state;
  std::vector<Word> sensed;
  bool repeat = false;
  Errand asked;     // From the planner.
  Errand streamed;  // From the match.
  PlanNumber number = 0;
};

class Playthrough {
 public:
  Playthrough(const std::shared_ptr<const Domain>& domain, std::vector<Problem> problems,
              std::uint64_t seed)
      : domain_(*domain),
        program_(Compile(domain)),
        problems_(std::move(problems)),
        random_(seed),
        world_{.objects = problems_.front().world.objects},
        match_({.budget = kBudget}) {}

  void Play() {
    for (int tick = 0; tick < kTicks && !testing::Test::HasFailure(); ++tick) {
      SCOPED_TRACE(tick);
      changes_ = {.domain = "d", .version = "1", .program = program_};
      if (tick == 0) changes_.objects = world_.objects;
      if (tick == 0 || OneIn(6)) Apply(0, AnyProblem().world.facts);
      for (AgentId id = 0; id < kAgents; ++id) tick == 0 ? Add(id) : Change(id);
      Compare();
    }
  }

  std::size_t asked = 0;
  std::size_t looked_at = 0;
  std::size_t new_plans = 0;

 private:
  bool OneIn(int n) { return random_() % n == 0; }
  const Problem& AnyProblem() { return problems_[random_() % problems_.size()]; }

  void Apply(AgentId id, Words facts) {
    Npc& npc = npcs_[id];
    for (const FactView fact : FactList(domain_, facts)) {
      const Variable& variable = fact.variable();
      const auto append = [&](std::vector<Word>& to) { Append(to, fact.words); };
      if (variable.scope == Scope::kWorld) {
        append(world_.facts);
        append(changes_.world);
      } else if (variable.scope == Scope::kState) {
        append(npc.state.facts);
        changes_.SetFacts(id, fact.words);
      } else if (asked == 0) {
        append(npc.sensed);
      }
    }
  }

  void Add(AgentId id) {
    const Problem& problem = AnyProblem();
    Npc& npc = npcs_[id];
    // Without a seed, the match would choose one.
    npc.state = {
        .values = domain_.default_values, .calls = problem.calls, .seed = problem.seed | 1};
    npc.repeat = OneIn(2);
    changes_.Add(id, npc.state.seed);
    changes_.SetTasks(id, problem.calls, npc.repeat);
    Become(id, problem);
  }

  void Become(AgentId id, const Problem& problem) {
    std::size_t at = 0;
    for (Word number = 0; number < std::ssize(domain_.variables); ++number) {
      const Variable& variable = domain_.variables[number];
      if (!variable.is_value()) continue;
      std::vector<Word> fact = {number};
      for (int i = 0; i < variable.type.width(); ++i) fact.push_back(problem.values[at++]);
      Apply(id, fact);
    }
    Apply(id, problem.facts);
  }

  void Change(AgentId id) {
    Npc& npc = npcs_[id];
    if (OneIn(5)) Become(id, AnyProblem());
    const std::vector<Word>& calls = AnyProblem().calls;
    if (OneIn(12) && calls != npc.state.calls)
      changes_.SetTasks(id, npc.state.calls = calls, npc.repeat);
    const std::vector<Word> remaining = npc.asked.Remaining(domain_);
    if (remaining.empty() || npc.asked.progress.next == Progress::Next::kFailed || OneIn(2)) return;
    const auto next = OneIn(8)   ? Progress::Next::kFailed
                      : OneIn(3) ? Progress::Next::kUnderWay
                                 : Progress::Next::kWaiting;
    if (next == Progress::Next::kWaiting) {
      Words steps = remaining;
      ASSERT_TRUE(search_.Load(program_, world_).ok());
      const Result& performed =
          search_.RunPart(ActionPart::kEffect, Ask(npc), TakeCall(domain_, steps));
      if (performed.outcome == Outcome::kFound) Apply(id, performed.steps);
    }
    for (Errand* errand : {&npc.asked, &npc.streamed}) {
      errand->progress.finished += next == Progress::Next::kWaiting;
      errand->progress.next = next;
    }
    changes_.SetProgress(id, npc.number, npc.streamed.progress);
  }

  Agent Ask(const Npc& npc) {
    facts_ = npc.state.facts;
    facts_.insert(facts_.end(), npc.sensed.begin(), npc.sensed.end());
    Agent agent = AgentOf(npc.state);
    agent.facts = facts_;
    agent.running = npc.asked.plan ? &*npc.asked.plan : nullptr;
    agent.progress = npc.asked.progress;
    agent.repeat = npc.repeat;
    return agent;
  }

  void Compare() {
    for (AgentId id = 0; id < kAgents; ++id) changes_.SetFacts(id, npcs_[id].sensed);
    ASSERT_EQ(match_.Start({.changes = {changes_}}), absl::OkStatus());
    const auto report = [&](const Update& update) {
      if (update.plan == 0) return;
      ++new_plans;
      npcs_[update.agent].number = update.plan;
      npcs_[update.agent].streamed.Replace(update.result);
    };
    while (!match_.Advance(300, report)) continue;
    looked_at += match_.effort().looked_at;

    ASSERT_TRUE(planner_.Load(program_, world_).ok());
    for (Npc& npc : npcs_) {
      ++asked;
      const Result& result = planner_.Plan(Ask(npc), {.budget = kBudget, .running = true});
      if (result.running != nullptr) npc.asked.Replace(result);
      EXPECT_EQ(npc.streamed.Remaining(domain_), npc.asked.Remaining(domain_));
      EXPECT_EQ(npc.streamed.progress.next, npc.asked.progress.next);
    }
  }

  const Domain& domain_;
  const std::shared_ptr<const Program> program_;
  const std::vector<Problem> problems_;
  std::mt19937_64 random_;
  World world_;
  std::vector<Npc> npcs_ = std::vector<Npc>(kAgents);
  Changes changes_;
  StreamMatch match_;
  Planner planner_;
  Search search_;
  std::vector<Word> facts_;
};

// Those that have no script, and the same objects as the first such.
std::vector<Problem> ProblemsOf(const property::Trial& trial, const Domain& domain) {
  std::vector<Problem> problems;
  for (const Node& node : trial.problems) {
    const absl::StatusOr<Problem> problem = ReadProblem(domain, node);
    if (!problem.ok() || problem->script != nullptr) continue;
    const Objects& objects = problem->world.objects;
    const Objects& first = problems.empty() ? objects : problems.front().world.objects;
    if (objects.counts == first.counts) problems.push_back(*problem);
  }
  return problems;
}

TEST(Match, GivesThePlansThatAskingEveryTickWould) {
  std::size_t asked = 0;
  std::size_t looked_at = 0;
  std::size_t new_plans = 0;
  for (std::uint64_t seed = 1; seed <= kDomains && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const property::Trial trial = property::Generate(seed);
    const std::shared_ptr<const Domain> domain = property::LoadTrial(trial).domain;
    // Agents who are asked one by one do not see each other's holds.
    if (domain == nullptr || FindVariable(*domain, "claimed")) continue;
    std::vector<Problem> problems = ProblemsOf(trial, *domain);
    if (problems.empty()) continue;
    Playthrough playthrough(domain, std::move(problems), seed);
    playthrough.Play();
    asked += playthrough.asked;
    looked_at += playthrough.looked_at;
    new_plans += playthrough.new_plans;
  }
  EXPECT_GT(new_plans, asked / 20);
  EXPECT_LT(looked_at, asked * 2 / 3);
}

}  // namespace
}  // namespace htn
