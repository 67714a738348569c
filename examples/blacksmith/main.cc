// One agent. A smith sets out to make two swords; the axe is stolen, a walk times out and the mine
// runs dry, and each time the runner brings a new plan.
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "examples/blacksmith/village.h"
#include "examples/support/embedded.h"
#include "examples/support/game_loop.h"
#include "examples/support/helpers.h"
#include "htn/runner.h"

namespace blacksmith {
namespace {

using namespace htn::client;
using namespace htn::examples;

constexpr double kTickSeconds = 0.5;
constexpr double kDaySeconds = 3600;

std::vector<htn::SourceFile> DomainFiles() {
  return {Embedded("blacksmith/smith.htn.yaml"), Embedded("domains/blacksmith.htn.yaml"),
          Embedded("domains/lib/movement.htn.yaml")};
}

class Smith {
 public:
  Smith(const GameLoop& loop, Village& village) : loop_(loop), village_(village) {
    BindWalking();
    BindWork();
    runner_.OnPlanChange([this](const PlanChange& change) { ShowPlan(change); });
  }

  absl::Status Pursue(const std::string& goal) {
    Say(time_, "goal", goal);
    runner_.SetTasks(smith_, goal);
    while (true) {
      Report();
      ShowState();
      if (runner_.activity(smith_) == Activity::kDone) return absl::OkStatus();
      if (time_ >= kDaySeconds) return absl::DeadlineExceededError("the day ended first");
      time_ += kTickSeconds;
      if (absl::Status status = loop_.Tick(runner_, kTickSeconds); !status.ok()) return status;
      for (const std::string& news : village_.TakeNews()) Say(time_, "mishap", news);
    }
  }

 private:
  void BindWalking() {
    runner_.BindAction(
        "walk_to",
        [this](const ActiveStep& step) {
          return DoneIf(village_.Walk(runner_.text(step.Get<Symbol>(0)), step.elapsed.count()));
        },
        [this](const ActiveStep& step, StopCause cause) {
          if (cause == StopCause::kTimedOut)
            Say(time_, "stopped", runner_.text(step) + " timed out");
        });
    runner_.BindAction("detour_to", [this](const ActiveStep& step) {
      return DoneIf(village_.Detour(step.elapsed.count()));
    });
  }

  // The runner keeps the smith's place and goods, by applying the `effect` of each step that
  // succeeds. It also ends `chop_wood` when the `while` of that action breaks.
  void BindWork() {
    runner_.BindAction("take_axe", [this](const ActiveStep& step) {
      return DoneIf(village_.TakeAxe(step.elapsed.count()));
    });
    runner_.BindAction("chop_wood", [this](const ActiveStep& step) {
      return DoneIf(village_.Chop(step.elapsed.count()));
    });
    runner_.BindAction("mine_ore", [this](const ActiveStep& step) {
      if (village_.ore_in_mine() == 0) return StepStatus::kFailed;
      return DoneIf(village_.Mine(step.elapsed.count()));
    });
    runner_.BindAction("forge", [this](const ActiveStep& step) {
      return DoneIf(village_.Forge(step.elapsed.count()));
    });
    for (const char* job : {"take_pickaxe", "buy_ore", "light_furnace", "burn_charcoal", "smelt"}) {
      runner_.BindAction(job, [this](const ActiveStep& step) {
        return DoneIf(village_.Work(step.elapsed.count()));
      });
    }
  }

  // What the village can change behind the smith's back. An unchanged value costs nothing.
  void Report() {
    runner_.Set(smith_, has_axe_, village_.has_axe());
    runner_.SetWorld(ore_in_mine_, village_.ore_in_mine());
  }

  void ShowState() {
    std::vector<std::string> changes;
    const auto note = [&](const std::string& name, const absl::AlphaNum& value) {
      const std::string text = absl::StrCat(name, "=", value);
      if (std::exchange(shown_[name], text) != text) changes.push_back(text);
    };
    note("at", runner_.text(runner_.Get(smith_, runner_.FindVariable<Symbol>("at"))));
    for (const char* name : {"has_axe", "furnace_lit"}) {
      note(name, runner_.Get(smith_, runner_.FindVariable<bool>(name)) ? "true" : "false");
    }
    for (const char* name : {"coins", "ore", "wood", "charcoal", "ingots", "swords"}) {
      note(name, runner_.Get(smith_, runner_.FindVariable<std::int64_t>(name)));
    }
    note("ore_in_mine", runner_.GetWorld(ore_in_mine_));
    if (!changes.empty()) Say(time_, "state", absl::StrJoin(changes, " "));
  }

  void ShowPlan(const PlanChange& change) const {
    if (change.outcome == htn::Outcome::kKept) return;  // The smith is done.
    Say(time_, "plan", change.outcome == htn::Outcome::kFound ? PlanText(runner_, smith_) : "none");
  }

  const GameLoop& loop_;
  Village& village_;
  Runner runner_{loop_.NewPlanner(), DomainFiles()};
  const Field<bool> has_axe_ = runner_.FindVariable<bool>("has_axe");
  const Field<std::int64_t> ore_in_mine_ = runner_.FindVariable<std::int64_t>("ore_in_mine");
  const AgentId smith_ = runner_.AddAgent("");
  double time_ = 0;
  std::map<std::string, std::string> shown_;
};

absl::Status Run(const GameLoop& loop) {
  Village village;
  Smith smith(loop, village);
  for (const char* goal : {"craft_sword, craft_sword", "go(home)"}) {
    if (absl::Status status = smith.Pursue(goal); !status.ok()) return status;
  }
  std::cout << village.swords() << " swords forged, despite " << village.mishaps() << " mishaps.\n";
  if (village.swords() == 2 && village.mishaps() == 3) return absl::OkStatus();
  return absl::InternalError("there should have been 2 swords and 3 mishaps");
}

}  // namespace
}  // namespace blacksmith

int main(int argc, char** argv) {
  return htn::examples::GameLoop::Main(
      argc, argv,
      {"A smith makes two swords, despite three mishaps.", "embedded", blacksmith::Run});
}
