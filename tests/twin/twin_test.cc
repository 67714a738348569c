// The real runner against the twin, on random stories. HTN_STORIES sets how many, and
// HTN_FIRST_SEED the first one's seed:
//
//   HTN_STORIES=200000 build/tests/twin_test
//   HTN_STORIES=1 HTN_FIRST_SEED=4711 build/tests/twin_test
//
// To the twin, saving and loading only begins the steps under way again, and `Sync` and a broken
// stream are nothing at all. So agreeing with it shows that they are no more than that to a runner.
#include <gtest/gtest.h>

#include <algorithm>
#include <iostream>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/client/runner/local_link.h"
#include "tests/property/setting.h"
#include "tests/twin/story/replay.h"
#include "tests/twin/story/teller.h"

namespace htn::twin {
namespace {

using property::Setting;
using Counts = std::map<std::string_view, std::uint64_t>;

constexpr std::uint64_t kUsualStories = 600;
constexpr std::uint64_t kStoriesPerDomain = 10;
constexpr std::uint64_t kMaxReports = 3;
// A longer search is put off until the other agents have had their turn.
constexpr std::int64_t kShortSearch = 60'000;

std::string Describe(const Timeline& timeline, const Timeline& other) {
  const auto first_difference = std::ranges::mismatch(timeline, other).in1;
  std::string text;
  for (auto line = timeline.begin(); line != timeline.end(); ++line) {
    text += absl::StrCat(line == first_difference ? "> " : "  ", *line, "\n");
  }
  return text;
}

void ForEachStory(std::uint64_t stories,
                  absl::FunctionRef<void(std::uint64_t seed, const Telling&)> play) {
  const std::uint64_t first = Setting("HTN_FIRST_SEED", 1);
  std::vector<Release> releases;
  for (std::uint64_t seed = first; seed < first + stories; ++seed) {
    if (seed == first || seed % kStoriesPerDomain == 0)
      releases = RandomReleases(seed / kStoriesPerDomain);
    play(seed, Tell(releases, seed));
  }
}

void ExpectRulesKept(std::uint64_t seed, const Story& story, const Replayed& real, Counts& counts) {
  counts["ticks with a hold that was checked"] += real.holds_seen;
  if (real.broken_rules.empty()) return;
  const bool is_shown = ++counts["broke a rule"] <= kMaxReports;
  ADD_FAILURE() << "seed " << seed << ": " << real.broken_rules.front() << "\n"
                << (is_shown ? story.Describe() + Describe(real.timeline, real.timeline) : "");
}

void Print(const Counts& counts) {
  for (const auto& [what, count] : counts) std::cout << what << ": " << count << "\n";
}

// The twin's agents never wait for a sensor. Where planning stops at the limit on new plans, an
// agent that has had to wait has had fewer looks, as docs/running-plans.md allows.
bool PartsAtTheLimitOnPlans(const Telling& told, const Replayed& real) {
  const auto line = std::ranges::mismatch(told.timeline, real.timeline).in1;
  return line != told.timeline.end() && std::ranges::any_of(told.restless_ticks, [&](int tick) {
           return real.sensing_ticks.contains(tick) &&
                  line->starts_with(absl::StrCat("tick ", tick, ":"));
         });
}

// Fails the test for each story that the runner plays otherwise than the twin.
Counts Compare(const Setup& setup, std::uint64_t stories) {
  Counts counts;
  ForEachStory(stories, [&](std::uint64_t seed, const Telling& told) {
    const Replayed real = Replay(told.story, setup);
    ExpectRulesKept(seed, told.story, real, counts);
    const bool differs =
        real.timeline != told.timeline || (!real.error.empty() && !told.marks.contains(kMetError));
    if (differs && real.most_search_steps > kShortSearch) {
      ++counts["skipped: a long search"];
      return;
    }
    if (differs && told.story.agents.size() > 1 && PartsAtTheLimitOnPlans(told, real)) {
      ++counts["skipped: sensing in a tick that does not settle"];
      return;
    }
    ++counts["compared"];
    for (const std::string_view mark : told.marks) ++counts[mark];
    if (!differs) return;
    if (++counts["different"] > kMaxReports) {
      std::cout << "seed " << seed << " differs too\n";
      return;
    }
    ADD_FAILURE() << "seed " << seed << "\n"
                  << told.story.Describe() << "--- the twin\n"
                  << Describe(told.timeline, real.timeline) << "--- the runner\n"
                  << Describe(real.timeline, told.timeline) << "--- its first error\n"
                  << real.error << "\n--- the twin saw\n"
                  << absl::StrJoin(told.marks, "; ", absl::StreamFormatter());
  });
  Print(counts);
  return counts;
}

std::shared_ptr<client::PlannerLink> Embedded() { return client::EmbeddedPlanner(1'000'000'000); }

TEST(RandomStories, PlayAsOnTheTwin) {
  const std::uint64_t stories = Setting("HTN_STORIES", kUsualStories);
  Counts counts = Compare({Embedded}, stories);
  if (stories < kUsualStories) return;

  // Agreement means little unless things happen.
  EXPECT_GE(counts["compared"], stories * 99 / 100);
  EXPECT_LE(counts[kGaveUp], stories / 10);
  for (const char* what : {"a bar",
                           "a bar by `retry_after`",
                           "a cooldown",
                           "a hold",
                           "a method that resumes",
                           "a method that stays",
                           "a step that takes no tick",
                           "a stretch that cannot be interrupted",
                           "an `until` that is reached",
                           "an action alongside",
                           "an optional step that is passed over",
                           "a bar that doubles",
                           "a better choice for a request",
                           "a better choice further in",
                           "a foreseen rival",
                           "a lap that is over",
                           "a method's broken `while`",
                           "a pause",
                           "a plan changed by a push",
                           "a plan that lost an object",
                           "a save with a step under way",
                           "a step that carries on in a new plan",
                           "a step that has to wait",
                           "a step's broken `while`",
                           "a team's steps at once",
                           "a timeout",
                           "an `expect` reported early",
                           "an `on_abort` action",
                           "an `on_abort` action that is owed",
                           "an edited `when`",
                           "another agent's promise",
                           "two domains"}) {
    EXPECT_GE(counts[what], stories / 100) << what;
  }
  for (const char* what : {"a foreseen rival that interrupts", "a plan changed by a cooldown"}) {
    EXPECT_GE(counts[what], stories / 600) << what;
  }
}

TEST(RandomStories, PlayTheSameWithSync) {
  Compare({.new_link = Embedded, .syncs = true}, Setting("HTN_STORIES", kUsualStories));
}

TEST(RandomStories, PlayTheSameOverAStream) {
  std::shared_ptr<client::LocalLink> link;
  Compare({.new_link = [&] { return link = std::make_shared<client::LocalLink>(); },
           .break_stream = [&] { link->Lose(); },
           .syncs = true},
          Setting("HTN_STORIES", kUsualStories));
}

// The timeline is then another than the twin's.
TEST(RandomStories, KeepTheRulesOfHoldsWithLateReplies) {
  const std::uint64_t stories = Setting("HTN_STORIES", kUsualStories);
  Counts counts;
  ForEachStory(stories, [&](std::uint64_t seed, const Telling& told) {
    std::shared_ptr<client::LocalLink> link;
    const auto new_link = [&] {
      link = std::make_shared<client::LocalLink>();
      link->delay = static_cast<int>(seed % 3);
      return link;
    };
    const twin::Setup setup{.new_link = new_link, .break_stream = [&] { link->Lose(); }};
    ExpectRulesKept(seed, told.story, Replay(told.story, setup), counts);
  });
  Print(counts);
  if (stories >= kUsualStories) {
    EXPECT_GE(counts["ticks with a hold that was checked"], stories / 10);
  }
}

}  // namespace
}  // namespace htn::twin
