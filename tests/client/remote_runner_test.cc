// Runners and running plans against a real server.
#include <gmock/gmock.h>

#include <chrono>
#include <random>
#include <thread>

#include "absl/strings/str_replace.h"
#include "htn/client.h"
#include "htn/problem_builder.h"
#include "tests/client/live_server.h"
#include "tests/client/runner/errands.h"
#include "tests/client/runner/game.h"
#include "tests/client/runner/runaways.h"
#include "tests/client/runner/town.h"

namespace htn::client {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Passes everything on to a real server's link, and decides when its events arrive.
class PacedLink : public StreamLink {
 public:
  explicit PacedLink(std::shared_ptr<PlannerLink> link) : link_(std::move(link)) {}

  void Open(std::vector<Wanted> domains, const MatchOptions& options) override {
    link_->stream()->Open(std::move(domains), options);
  }
  void Send(Tick& tick) override {
    sent_at_ = Clock::now();
    link_->stream()->Send(tick);
  }
  void Poll(Clock::time_point deadline, Event& event) override {
    event.kind = Event::Kind::kNone;
    if (Clock::now() < sent_at_ + delay) return;
    link_->stream()->Poll(is_patient ? Clock::now() + 1min : deadline, event);
    streams_opened += event.kind == Event::Kind::kOpened;
  }
  absl::Status status() const override { return link_->stream()->status(); }

  std::chrono::milliseconds delay{0};
  bool is_patient = false;  // Each tick gets the reply to the last, however slow the machine.
  int streams_opened = 0;

 private:
  std::shared_ptr<PlannerLink> link_;
  Clock::time_point sent_at_;
};

using RemoteRunnerTest = LiveServerTest;

std::string LaterYard() { return absl::StrReplaceAll(kYard, {{"tally(4)", "tally(40)"}}); }

// Agents of every sort, in a world that changes at random.
Lines PlayRestlessGame(std::shared_ptr<PlannerLink> planner, bool cooperative) {
  Game game(FilesOf(kYard), {.cooperative = cooperative}, std::move(planner));
  Runner& runner = game.runner;
  std::mt19937 random(7);
  game.ticks = {{"carry", 3}, {"wait", 9}, {"work(a)", 4}, {"stand", 5}};
  game.behave["hide"] = [&](const ActiveStep&) { return static_cast<StepStatus>(random() % 3); };
  runner.BindSensed<double, 1>("far", [&](AgentId, Symbol) { return random() % 9 * 1.0; });
  for (const char* hand : {"a", "b", "c"}) runner.AddObject("Hand", hand);
  std::vector<Symbol> things = {runner.AddObject("Thing", "t"), runner.AddObject("Thing", "u")};
  const Lines tasks = {"chores", "stroll", "halves", "fetch", "fetch_nearest", "shift", "wait"};
  std::vector<AgentId> agents;
  for (const std::string& task : tasks) agents.push_back(runner.AddAgent(task, {.repeat = true}));

  for (int tick = 0; tick < 150; ++tick) {
    AgentId& agent = agents[random() % agents.size()];
    runner.Set(agent, game.Bool("alarm"), random() % 3 == 0);
    if (tick % 7 == 0) runner.SetTasks(agent, tasks[random() % tasks.size()]);
    if (tick % 11 == 0) {
      Symbol& thing = things[random() % things.size()];
      runner.RemoveObject(thing);
      thing = runner.AddObject("Thing", "t" + std::to_string(tick));
    }
    if (tick % 13 == 0) {
      runner.RemoveAgent(agent);
      agent = runner.AddAgent("fetch, stand");
    }
    if (tick == 80) {
      EXPECT_EQ(runner.UpdateDomain(FilesOf(LaterYard())), absl::OkStatus());
    }
    game.Play(1);
  }
  EXPECT_GT(game.stops.size(), 10);
  EXPECT_THAT(game.successes, Contains("tally(40)"));
  return game.history;
}

TEST_F(RemoteRunnerTest, HasTheSameHistoryAsTheEmbeddedRunner) {
  for (const bool cooperative : {false, true}) {
    EXPECT_EQ(PlayRestlessGame(RemotePlanner(client()), cooperative),
              PlayRestlessGame(EmbeddedPlanner(), cooperative));
    EXPECT_EQ(client().DeleteDomain("yard"), absl::OkStatus());
  }
}

TEST_F(RemoteRunnerTest, EveryAgentFinishesThroughDelayAndARestart) {
  const auto link = std::make_shared<PacedLink>(RemotePlanner(client()));
  link->delay = 100ms;
  Game game(FilesOf(kYard), {}, link);
  game.ticks = {{"tally(5)", 15}, {"tally(7)", 25}};
  std::vector<AgentId> agents(50);
  for (AgentId& agent : agents)
    agent = game.runner.AddAgent("halves, tally(5), tally(6), tally(7)");
  const auto is_done = [&](AgentId agent) {
    return game.runner.activity(agent) == Activity::kDone;
  };
  const auto play_until = [&](const auto& condition) {
    while (!condition() && game.now < 6000) {
      game.runner.Set(agents[game.now % agents.size()], game.Int("noise"), game.now);
      game.Rush(1);
      std::this_thread::sleep_for(5ms);
    }
  };

  play_until([&] { return game.successes.size() >= agents.size(); });
  StopServer();  // Every agent is at its `pause`.
  play_until([&] { return !game.runner.connection().ok(); });
  StartServer();
  play_until([&] { return game.successes.size() >= 3 * agents.size(); });
  StopServer();  // Now they are in the middle of a plan, and go on with it.
  StartServer();
  play_until([&] { return std::ranges::all_of(agents, is_done); });
  play_until([&] { return game.runner.connection().ok(); });  // They need no server to be done.

  for (const AgentId agent : agents) {
    EXPECT_TRUE(is_done(agent));
    EXPECT_THAT(game.successes_of[agent],
                ElementsAre("tally(1)", "tally(1)", "tally(2)", "tally(3)", "tally(4)", "tally(5)",
                            "tally(6)", "tally(7)"));
  }
  EXPECT_EQ(game.starts.size(), game.successes.size());
  EXPECT_EQ(game.runner.GetWorld(game.Int("total")), 50 * 29);
  EXPECT_EQ(game.runner.connection(), absl::OkStatus());
}

TEST_F(RemoteRunnerTest, KillingTheServerAtEveryTickRepeatsNoFinishedStep) {
  Game game(FilesOf(kYard), {}, RemotePlanner(client()));
  PlayErrands(game, [&] {
    game.Sync();
    game.Rush(1);
    game.Rush(1);  // This one leaves a tick in flight.
    StopServer();
    StartServer();
  });
}

TEST_F(RemoteRunnerTest, AGuardReactsAmongRunawaysAndTheStreamLasts) {
  for (const bool cooperative : {false, true}) {
    const auto link = std::make_shared<PacedLink>(RemotePlanner(client()));
    link->is_patient = true;
    Game game(RulesFiles(), {.cooperative = cooperative}, link);
    PlayAmongRunaways(game, kMostStepsOfReply);
    EXPECT_EQ(link->streams_opened, 1);
    EXPECT_EQ(game.runner.connection(), absl::OkStatus());
  }
}

TEST_F(RemoteRunnerTest, TheRunnersBudgetReachesTheServerUnlessTheLinkSetsOne) {
  for (const std::int64_t max_steps : {0, 300'000}) {
    Game game(RulesFiles(), {.budget = {.steps = 100'000}},
              RemotePlanner(client(), {.max_steps = max_steps}));
    game.runner.AddAgent("brood");
    game.Sync();
    EXPECT_THAT(game.outcomes, ElementsAre(Outcome::kBudgetExhausted));
    const std::int64_t budget = max_steps == 0 ? 100'000 : max_steps;
    EXPECT_GE(game.runner.search_steps(), budget);
    EXPECT_LT(game.runner.search_steps(), budget + 150'000);  // It has had its first tries too.
  }
}

TEST_F(RemoteRunnerTest, PlaysASavedMatchOfTwoDomainsOnAsTheEmbeddedRunnerDoes) {
  Town saved({}, EmbeddedPlanner());
  saved.Populate();
  saved.Play(Town::kBusiestTick);
  Town embedded({}, EmbeddedPlanner());
  Town remote({}, RemotePlanner(client()));
  for (Town* town : {&embedded, &remote}) {
    town->TakeOver(saved);
    town->Play(30);
  }
  EXPECT_THAT(remote.successes, Contains("gnaw(bone)"));
  EXPECT_EQ(remote.history, embedded.history);
}

TEST_F(RemoteRunnerTest, ABatchsSymbolOrFieldIsAMistake) {
  Batch batch(Register(kYard), ProblemBuilder("fetch").SetObjects("Thing", {"log"}).Build());
  Game game(FilesOf(kYard));
  Runner& runner = game.runner;
  const Symbol log = runner.AddObject("Thing", "log");
  const AgentId agent = runner.AddAgent("");
  const auto mood = runner.FindVariable<Symbol>("mood");
  const auto likes = runner.FindTable<std::int64_t, 1>("likes");
  const auto blames_symbol = HasSubstr("a batch's symbol");

  runner.Set(agent, mood, batch.FindMember("Mood", "angry"));
  EXPECT_THAT(game.Mistake(), blames_symbol);
  runner.Set(agent, runner.FindVariable<Symbol>("favourite"), batch.FindObject("log"));
  EXPECT_THAT(game.Mistake(), blames_symbol);
  runner.Set(agent, likes(batch.FindObject("log")), 1);
  EXPECT_THAT(game.Mistake(), blames_symbol);
  runner.Get(agent, likes(batch.FindObject("log")));
  EXPECT_THAT(game.Mistake(), blames_symbol);
  runner.RemoveObject(batch.FindObject("log"));
  EXPECT_THAT(game.Mistake(), blames_symbol);
  runner.SetTasks(agent, runner.Call("carry", batch.FindObject("log")));
  EXPECT_THAT(game.Mistake(), blames_symbol);

  const auto blames_field = HasSubstr("did not come from this runner");
  runner.Set(agent, batch.FindVariable<std::int64_t>("count"), 1);
  EXPECT_THAT(game.Mistake(), blames_field);
  runner.SetWorld(batch.FindTable<bool, 1>("taken")(log), true);
  EXPECT_THAT(game.Mistake(), blames_field);

  EXPECT_EQ(runner.text(runner.Get(agent, mood)), "calm");
  EXPECT_EQ(runner.Get(agent, likes(log)), 5);
  EXPECT_EQ(runner.Get(agent, game.Int("count")), 0);
}

TEST_F(RemoteRunnerTest, FollowsTheServersVersionAndRestoresItAfterARestart) {
  Game game(FilesOf(kYard), {}, RemotePlanner(client()));
  game.ticks["tally(1)"] = 4;
  game.runner.AddAgent("hide, chores");
  game.Play(2);
  const std::string version = Register(LaterYard()).version;
  game.Play(1);  // Nothing has changed on this side.
  EXPECT_THAT(game.reasons, ElementsAre(Reason::kNone, Reason::kOutdated));
  StopServer();
  StartServer();
  game.Play(6);
  EXPECT_THAT(game.starts, ElementsAre("hide", "tally(1)", "tally(2)", "tally(3)", "tally(40)"));
  EXPECT_THAT(game.stops, IsEmpty());
  EXPECT_EQ(client().GetDomain("yard").value().version, version);
}

TEST_F(RemoteRunnerTest, DoesNotReplaceTheServersVersionOnStarting) {
  Register(LaterYard());
  Game game(FilesOf(kYard), {}, RemotePlanner(client()));
  game.runner.AddAgent("chores");
  game.Play(4);
  EXPECT_EQ(game.successes.back(), "tally(40)");
}

TEST_F(RemoteRunnerTest, SaysWhyThereIsNoAnswer) {
  StopServer();
  Game game(FilesOf(kYard), {}, RemotePlanner(client()));
  const AgentId agent = game.runner.AddAgent("chores");
  while (game.runner.connection().ok()) game.Rush(1);
  const absl::Status status = game.runner.Sync(1ms);
  EXPECT_EQ(status.code(), absl::StatusCode::kDeadlineExceeded);
  EXPECT_THAT(std::string(status.message()), HasSubstr("the planner has not answered: "));
  EXPECT_EQ(game.runner.activity(agent), Activity::kPlanning);
}

TEST_F(RemoteRunnerTest, GivesUpOnATickThatTakesTooLongAndTriesAgain) {
  const Client hasty = client().WithTimeout(300ms);
  Game game(FilesOf(kCamp), {}, RemotePlanner(hasty, {.max_steps = 1'000'000'000'000}));
  // No one search holds a reply up, but the first tries of this many take seconds.
  for (int i = 0; i < 30'000; ++i) game.runner.AddAgent("endless(60)");
  for (int i = 0; i < 3000 && game.runner.connection().ok(); ++i) {
    EXPECT_FALSE(game.runner.Sync(10ms).ok());
  }
  ASSERT_EQ(game.runner.connection().code(), absl::StatusCode::kDeadlineExceeded);
  for (const AgentId agent : game.runner.agents()) game.runner.RemoveAgent(agent);
  game.runner.AddAgent("rest");
  game.Play(2);
  EXPECT_THAT(game.successes, ElementsAre("heads", "tails"));
}

TEST_F(RemoteRunnerTest, PlanKeepsOrReplacesARunningPlan) {
  Register(kYard);
  const PlanReply first =
      client().Plan("yard", ProblemBuilder("stroll").Build(), {.running = Running()}).value();
  const PlanOptions options{.running = Running{first.token, {.next = Progress::Next::kUnderWay}}};
  EXPECT_EQ(client().Plan("yard", ProblemBuilder("stroll").Build(), options).value().outcome,
            Outcome::kKept);
  const PlanReply second =
      client().Plan("yard", ProblemBuilder("stroll").Set("alarm", true).Build(), options).value();
  EXPECT_EQ(second.reason, Reason::kBetterChoice);
  EXPECT_TRUE(second.continues);
  EXPECT_FALSE(second.token.empty());
}

TEST_F(RemoteRunnerTest, ABatchCarriesRunningPlansAndReservations) {
  Batch batch(Register(kYard), ProblemBuilder("fetch").SetObjects("Thing", {"t", "u"}).Build(),
              {.running = true, .cooperative = true});
  batch.AddAgent();
  batch.AddAgent();
  const BatchPlans first = client().PlanBatch(batch).value();
  EXPECT_EQ(first.answer(0).steps.at(0).text, "claim(t)");
  EXPECT_EQ(first.answer(1).steps.at(0).text, "claim(u)");

  batch.Clear();
  batch.SetWorld(batch.FindTable<bool, 1>("taken")(batch.FindObject("u")), true);
  batch.AddAgent().SetRunning({std::string(first.token(0))});
  batch.AddAgent()
      .Set(batch.FindVariable<bool>("alarm"), true)
      .SetRunning({std::string(first.token(1)), {.finished = 1}});
  const BatchPlans second = client().PlanBatch(batch).value();
  EXPECT_EQ(second.outcome(0), Outcome::kKept);
  EXPECT_EQ(second.token(0), "");
  EXPECT_EQ(second.answer(1).steps.at(0).text, "release(u)");
  EXPECT_EQ(second.answer(1).abort_steps, 1);
}

}  // namespace
}  // namespace htn::client
