// Squads and their soldiers: fights one battle and writes its replay, or compares the two tactics
// over many seeds.
#include <cstdint>
#include <fstream>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/str_cat.h"
#include "examples/skirmish/red_force.h"
#include "examples/skirmish/replay.h"
#include "examples/support/game_loop.h"
#include "examples/support/helpers.h"

namespace skirmish {
namespace {

using namespace htn::examples;

struct Options {
  std::uint32_t seed = 4;  // A battle that red wins.
  std::string tactic = "squad";
  std::string replay = "skirmish.html";
  int compare = 0;
};

// Calls `watch` with red's minds after every tick.
absl::Status Fight(const GameLoop& loop, Tactic tactic, Battle& battle,
                   const std::function<void(const RedForce&)>& watch = nullptr) {
  RedForce red(loop, tactic, battle);
  if (watch) watch(red);
  while (!battle.over()) {
    if (absl::Status status = red.Tick(); !status.ok()) return status;
    battle.EndTick();
    if (watch) watch(red);
  }
  return absl::OkStatus();
}

// Prints the squads' moves and the rockets.
class Commentary {
 public:
  void Follow(const Battle& battle, const Intents& intents) {
    const Forces& forces = battle.forces();
    goals_.resize(forces.squads.size());
    for (std::size_t i = 0; i < goals_.size(); ++i) {
      const std::string& goal = intents.squads[i].order;
      if (std::exchange(goals_[i], goal) == goal || battle.time() == 0) continue;
      Say(battle.time(), forces.squads[i].name, "bounds to " + goal);
    }
    std::set<int> down;
    for (const Shot& shot : battle.shots()) {
      if (shot.rocket) {
        Say(battle.time(), battle.unit(shot.from).name, shot.hit ? "rocket hits" : "rocket misses");
      }
      if (!battle.unit(shot.to).alive()) down.insert(shot.to);
    }
    for (const int who : down) Say(battle.time(), battle.unit(who).name, "is down");
  }

 private:
  std::vector<std::string> goals_;
};

absl::Status ShowOne(const GameLoop& loop, const Options& options) {
  Battle battle(options.seed);
  const int strength = battle.Survivors(true);
  Commentary commentary;
  Replay replay;
  const Tactic tactic = options.tactic == "squad" ? Tactic::kSquad : Tactic::kRush;
  absl::Status status = Fight(loop, tactic, battle, [&](const RedForce& red) {
    const Intents intents = red.intents();
    commentary.Follow(battle, intents);
    replay.Record(battle, intents);
  });
  if (!status.ok()) return status;

  std::ofstream page(options.replay);
  page << replay.Page(battle, absl::StrCat(options.tactic, " tactic, seed ", options.seed));
  page.close();
  if (!page) return absl::UnavailableError("cannot write " + options.replay);
  std::cout << (battle.red_won() ? "Red" : "Blue") << " wins. Of " << strength << " red soldiers, "
            << battle.Survivors(true) << " are left. The replay is " << options.replay << '\n';
  // Any other battle may go either way.
  const bool must_win =
      options.seed == Options().seed && tactic == Tactic::kSquad && loop.is_repeatable();
  if (must_win && !battle.red_won()) return absl::InternalError("red should have won");
  return absl::OkStatus();
}

absl::StatusOr<int> CountWins(const GameLoop& loop, Tactic tactic, const Options& options) {
  int wins = 0;
  for (int i = 0; i < options.compare; ++i) {
    Battle battle(std::uint64_t{options.seed} + i);
    if (absl::Status status = Fight(loop, tactic, battle); !status.ok()) return status;
    if (battle.red_won()) ++wins;
  }
  return wins;
}

absl::Status Compare(const GameLoop& loop, const Options& options) {
  const absl::StatusOr<int> squad = CountWins(loop, Tactic::kSquad, options);
  if (!squad.ok()) return squad.status();
  std::cout << "squad: red wins " << *squad << " of " << options.compare << std::endl;
  const absl::StatusOr<int> rush = CountWins(loop, Tactic::kRush, options);
  if (!rush.ok()) return rush.status();
  std::cout << "rush:  red wins " << *rush << " of " << options.compare << '\n';
  if (*squad > *rush) return absl::OkStatus();
  return absl::InternalError("squad tactics should have won more often than rushing");
}

void AddOptions(CLI::App& app, Options& options) {
  app.add_option("--seed", options.seed, "Decides the forces and every shot")
      ->capture_default_str();
  auto* tactic = app.add_option("--tactic", options.tactic, "How red attacks")
                     ->check(CLI::IsMember({"squad", "rush"}))
                     ->capture_default_str();
  auto* replay =
      app.add_option("--replay", options.replay, "The page to write")->capture_default_str();
  app.add_option("--compare", options.compare, "Count both tactics' wins over this many seeds")
      ->check(CLI::Range(1, 100'000))
      ->excludes(tactic, replay);
}

}  // namespace
}  // namespace skirmish

int main(int argc, char** argv) {
  using htn::examples::GameLoop;
  skirmish::Options options;
  const auto run = [&](const GameLoop& loop) {
    return options.compare > 0 ? skirmish::Compare(loop, options)
                               : skirmish::ShowOne(loop, options);
  };
  return GameLoop::Main(argc, argv,
                        {"Red squads attack a blue position with a bunker.", "embedded", run,
                         [&](CLI::App& app) { skirmish::AddOptions(app, options); }});
}
