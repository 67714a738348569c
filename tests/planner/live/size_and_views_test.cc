// What a match says of its own size, and what other threads see of it.
#include <atomic>
#include <thread>

#include "gmock/gmock.h"
#include "planner/live/views.h"
#include "planner/search/running_plan.h"
#include "tests/planner/live/game.h"

namespace htn {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;

TEST(MatchSize, GrowsWithEveryKindOfContentAndShrinksAgain) {
  Game game;
  game.Play();
  std::int64_t before = game.match.View().bytes;
  const auto growth = [&] {
    game.Play();
    const std::int64_t now = game.match.View().bytes;
    return now - std::exchange(before, now);
  };
  constexpr int kCount = 1000;
  std::vector<std::string> piles(kCount);
  for (int i = 0; i < kCount; ++i) piles[i] = absl::StrCat(std::string(100, 'p'), i);
  const auto table = [&](const char* value) {
    return absl::StrCat("{", absl::StrJoin(piles, absl::StrCat(": ", value, ", ")), ": ", value,
                        "}");
  };
  constexpr std::int64_t kFactBytes = 3 * sizeof(Word);

  game.SetObjects("Pile: [" + absl::StrJoin(piles, ", ") + "]");
  EXPECT_GT(growth(), kCount * 100);
  game.SetWorld("size: " + table("5"));
  EXPECT_GT(growth(), kCount * kFactBytes * 2 / 3);  // The values had their places already.
  game.SetWorld("size: " + table("6"));
  EXPECT_EQ(growth(), 0);

  game.Add(1, "idle");
  const std::int64_t agent = growth();
  EXPECT_GT(agent, 0);
  game.Set(1, "liked: " + table("true"));
  const std::int64_t facts = growth();
  EXPECT_GT(facts, kCount * kFactBytes);
  game.SetTasks(1, absl::StrJoin(std::vector<std::string>(kCount, "day"), ", "));
  EXPECT_GT(growth(), kCount * std::int64_t{sizeof(RunningPlan::Node)});
  game.tick.removed = {1};
  EXPECT_LT(growth(), -facts - kCount * std::int64_t{sizeof(RunningPlan::Node)});
}

TEST(MatchSize, ChurnLeavesNoDrift) {
  Game game;
  game.SetObjects("Pile: [a, b]");
  std::vector<std::int64_t> sizes;
  for (int round = 0; round < 6; ++round) {
    for (AgentId id = 0; id < 40; ++id) game.Add(id, id % 2 == 0 ? "day" : "nearest");
    game.Play();
    for (AgentId id = 0; id < 40; ++id) {
      game.Set(id, "tired: true, liked: {a: true}");
      game.Sense(id, "far: {a: 1, b: 2}");
    }
    game.Play();
    game.SetObjects(round % 2 == 0 ? "Pile: [b, a]" : "Pile: [a, b]");
    game.Play();
    for (AgentId id = 0; id < 40; ++id) game.tick.removed.push_back(id);
    game.Play();
    sizes.push_back(game.match.View().bytes);
  }
  EXPECT_THAT(sizes, testing::Each(sizes.front()));
}

TEST(MatchSize, CountsTheCopyThatALongSearchWorksOn) {
  constexpr int kCount = 20'000;
  Game game({.runner = true});
  game.SetObjects("Pile: [a]");
  std::vector<Word> facts = game.Facts("liked: [a]");
  Objects& objects = game.changes().objects.emplace(game.Read("plan: rest").world.objects);
  std::ranges::replace(objects.counts, 1, kCount);
  objects.ids.clear();
  game.Add(1, "rest");
  for (Word pile = 1; pile <= kCount; ++pile) {
    objects.ids.push_back(absl::StrCat("p", pile));
    facts[1] = pile;
    game.changes().SetFacts(1, facts);
  }
  ASSERT_EQ(game.Play(), "1: rest");
  const std::int64_t before = game.match.View().bytes;

  game.SetTasks(1, "grind(60)");
  EXPECT_EQ(game.Play(100'000), "");
  ASSERT_TRUE(game.match.unsettled());
  const std::int64_t during = game.match.View().bytes;
  // For each pile: three words of the agent's fact, and an entry in each of four tables.
  EXPECT_GT(during - before, kCount * (3 + 4) * std::int64_t{sizeof(Word)});

  game.SetTasks(1, "rest");
  game.Play();
  EXPECT_LT(game.match.View().bytes - before, (during - before) / 10);
}

TEST(MatchSize, CountsThePlansThatARoundHasYetToGiveOut) {
  constexpr int kCrowd = 40;
  constexpr int kCalls = 100;
  Game game({.cooperative = true});
  for (AgentId id = 0; id < kCrowd; ++id) {
    game.Add(id, absl::StrJoin(std::vector<std::string>(kCalls, "day"), ", "));
  }
  ASSERT_EQ(game.Start(), absl::OkStatus());
  const std::int64_t before = game.match.View().bytes;
  std::int64_t most = before;
  while (!game.match.Advance(1, game) && game.News().empty()) most = game.match.View().bytes;
  EXPECT_GT(most - before, (kCrowd - 1) * kCalls * 3 * std::int64_t{sizeof(RunningPlan::Node)});
}

TEST(MatchSize, ACrowdIsRefusedBeforeItIsMade) {
  constexpr std::int64_t kLimit = 2 << 20;
  Game game({}, [](MatchSize size) {
    return size.bytes <= kLimit ? absl::OkStatus() : absl::ResourceExhaustedError("too large");
  });
  for (AgentId id = 0; id < 10'000; ++id) game.changes().Add(id);
  EXPECT_EQ(game.Play(), "RESOURCE_EXHAUSTED: too large");
  EXPECT_EQ(game.match.agent_count(), 0);
  game.Add(1, "day");
  EXPECT_EQ(game.Play(), "1: walk, work");
  EXPECT_EQ(game.match.CheckSize(0), absl::OkStatus());
  EXPECT_TRUE(absl::IsResourceExhausted(game.match.CheckSize(kLimit)));
}

TEST(MatchViews, SayWhyAndWhenAPlanWasReplaced) {
  Game game;
  for (const AgentId id : {30, -5, 10, 20}) game.Add(id, "day");
  game.Play();
  game.Report(20, {1});
  game.Set(10, "tired: true");
  game.Play();
  game.Play();

  const std::vector<AgentView> views = game.match.ViewAgents(0, 2);
  ASSERT_THAT(views, ElementsAre(Field(&AgentView::id, 10), Field(&AgentView::id, 20)));
  EXPECT_EQ(views[0].reason, Reason::kBetterChoice);
  EXPECT_EQ(views[0].planned_at, 2);
  EXPECT_EQ(views[1].reason, Reason::kNone);
  EXPECT_EQ(views[1].planned_at, 1);
  EXPECT_EQ(views[1].next_step, game.Read("plan: work").calls);
  EXPECT_EQ(game.match.ViewAgent(10)->values, game.Read("plan: day\nstate: {tired: true}").values);
  EXPECT_FALSE(game.match.ViewAgent(11).has_value());
  EXPECT_EQ(game.match.View().ticks, 3);
}

TEST(MatchViews, AreWholeWhileTicksGoOn) {
  Game game;
  game.SetObjects("Pile: [a]");
  game.Add(1, "fetch");
  game.Play();
  std::atomic<int> views = 0;
  std::atomic<bool> over = false;
  std::thread viewer([&] {
    for (; !over; ++views) {
      const AgentView view = game.match.ViewAgent(1).value();
      const std::string step = SpellCall(DomainOf(*view.program), *view.objects, view.steps.data());
      EXPECT_THAT(step, testing::AnyOf("claim(a)", "claim(b)", "pause"));
      EXPECT_THAT(game.match.ViewAgents(0, 5).size(), testing::AnyOf(1, 2));
      EXPECT_THAT(game.match.View().domains, ElementsAre("yard"));
    }
  });
  for (int tick = 0; tick < 200 || views < 200; ++tick) {
    game.SetObjects(tick % 2 == 0 ? "Pile: [b]" : "Pile: [a]");
    if (tick % 2 == 0) game.Add(2, "grind(6)");
    if (tick % 2 == 1) game.tick.removed = {2};
    game.Play();
  }
  over = true;
  viewer.join();
}

TEST(MatchViews, DoNotWaitForALongTickToEnd) {
  Game game({.budget = {.steps = std::int64_t{1} << 50}});
  game.Add(1, "grind(60)");
  ASSERT_EQ(game.Start(), absl::OkStatus());
  std::atomic<bool> seen = false;
  std::thread viewer([&] {
    EXPECT_FALSE(game.match.ViewAgent(1)->outcome.has_value());
    seen = true;
  });
  while (!seen) EXPECT_FALSE(game.match.Advance(10'000, game));
  viewer.join();
}

}  // namespace
}  // namespace htn
