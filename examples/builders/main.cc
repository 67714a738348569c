// Agents who cooperate. Four workers share six piles and raise one house. Rain spoils a pile that
// one of them has claimed, and another is called away on its way to one.
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "examples/builders/site.h"
#include "examples/support/embedded.h"
#include "examples/support/game_loop.h"
#include "examples/support/helpers.h"
#include "htn/runner.h"

namespace builders {
namespace {

using namespace htn::client;
using namespace htn::examples;

constexpr double kDaySeconds = 3600;
constexpr double kAwaySeconds = 8;

Vec3 ToVec3(Point point) { return {point.real(), point.imag(), 0}; }

class Crew {
 public:
  Crew(const GameLoop& loop, Site& site)
      : loop_(loop),
        site_(site),
        runner_(loop.NewPlanner(), std::vector{Embedded("builders/builders.htn.yaml")},
                {.cooperative = true}) {
    DescribeSite();
    BindHauling();
    BindBuilding();
    runner_.OnPlanChange([this](const PlanChange& change) {
      const bool is_done = change.outcome == htn::Outcome::kKept;
      const std::string steps = is_done ? "" : PlanText(runner_, change.agent);
      Say(time_, site_.workers()[change.agent.index].name, steps.empty() ? "idle" : steps);
    });
  }

  absl::Status WorkAllDay() {
    for (; !site_.finished(); time_ += kTickSeconds) {
      if (time_ >= kDaySeconds) return absl::DeadlineExceededError("the day ended first");
      Interfere();
      Report();
      site_.BeginTick();
      if (absl::Status status = loop_.Tick(runner_, kTickSeconds); !status.ok()) return status;
    }
    return absl::OkStatus();
  }

 private:
  // Agents are added in the site's order, so an agent's index is its worker's.
  void DescribeSite() {
    const auto material_for = [this](const Part& part) {
      return runner_.FindMember("Material", part.material);
    };
    for (const Part& part : site_.parts()) {
      parts_.push_back(runner_.FindMember("Part", part.name));
      runner_.SetWorld(runner_.FindTable<std::int64_t, 1>("to_fetch")(material_for(part)),
                       part.needs);
      runner_.SetWorld(runner_.FindTable<std::int64_t, 1>("shifts_left")(parts_.back()),
                       part.shifts);
    }
    for (const Pile& pile : site_.piles()) {
      piles_.push_back(runner_.AddObject("Pile", pile.name));
      runner_.SetWorld(runner_.FindTable<Symbol, 1>("material")(piles_.back()),
                       material_for(site_.parts()[pile.part]));
      runner_.SetWorld(runner_.FindTable<Vec3, 1>("spot")(piles_.back()), ToVec3(pile.spot));
    }
    while (workers_.size() < site_.workers().size()) {
      workers_.push_back(runner_.AddAgent("work", {.repeat = true}));
    }
  }

  int PileOf(const ActiveStep& step) const { return IndexOf(piles_, step.Get<Symbol>(0)); }

  void BindHauling() {
    runner_.BindAction("walk_to", [this](const ActiveStep& step) {
      return DoneIf(site_.WalkToPile(step.agent.index, PileOf(step)));
    });
    runner_.BindAction("take", [this](const ActiveStep& step) {
      if (step.elapsed < Seconds(1)) return StepStatus::kRunning;
      const bool taken = site_.Take(step.agent.index, PileOf(step), step.Get<std::int64_t>(1));
      return taken ? StepStatus::kSucceeded : StepStatus::kFailed;
    });
    runner_.BindAction("walk_to_site", [this](const ActiveStep& step) {
      return DoneIf(site_.WalkTo(step.agent.index, Point()));
    });
    runner_.BindAction("unload", [this](const ActiveStep& step) {
      site_.Unload(step.agent.index);
      return StepStatus::kSucceeded;
    });
  }

  void BindBuilding() {
    runner_.BindAction("build", [this](const ActiveStep& step) {
      if (step.elapsed < Seconds(3)) return StepStatus::kRunning;
      const int part = IndexOf(parts_, step.Get<Symbol>(0));
      site_.WorkShift(part);
      if (site_.parts()[part].stands()) Say(time_, "built", site_.parts()[part].name);
      return StepStatus::kSucceeded;
    });
  }

  // Both mishaps drop a plan that holds a claim, and the claim ends with it.
  void Interfere() {
    const Point last = site_.workers().back().pos;
    if (!back_at_ && std::abs(last) > 6) {  // It is well on its way to a pile.
      back_at_ = time_ + kAwaySeconds;
      Say(time_, "mishap", site_.workers().back().name + " is called away");
      runner_.SetTasks(workers_.back(), "");
    } else if (time_ == back_at_) {
      runner_.SetTasks(workers_.back(), "work");
    }
    if (const Pile* pile = site_.Rain()) Say(time_, "mishap", "rain spoils " + pile->name);
  }

  // What the site decides. The runner keeps the rest, by applying effects.
  void Report() {
    for (int i = 0; i < std::ssize(parts_); ++i)
      runner_.SetWorld(ready_(parts_[i]), site_.Ready(i));
    for (int i = 0; i < std::ssize(piles_); ++i) {
      runner_.SetWorld(left_(piles_[i]), site_.piles()[i].left);
    }
    for (const AgentId worker : workers_) {
      runner_.Set(worker, here_, ToVec3(site_.workers()[worker.index].pos));
    }
  }

  const GameLoop& loop_;
  Site& site_;
  Runner runner_;
  const Field<Vec3> here_ = runner_.FindVariable<Vec3>("here");
  const Table<std::int64_t, 1> left_ = runner_.FindTable<std::int64_t, 1>("left");
  const Table<bool, 1> ready_ = runner_.FindTable<bool, 1>("ready");
  std::vector<Symbol> parts_;
  std::vector<Symbol> piles_;
  std::vector<AgentId> workers_;
  double time_ = 0;
  std::optional<double> back_at_;  // When the worker who was called away returns.
};

absl::Status Run(const GameLoop& loop) {
  Site site;
  Crew crew(loop, site);
  if (absl::Status status = crew.WorkAllDay(); !status.ok()) return status;

  std::cout << site.Picture() << "The house is finished: " << site.races()
            << " races for a pile, and " << site.surplus() << " material left over.\n";
  if (site.races() == 0 && site.surplus() == 0) return absl::OkStatus();
  return absl::InternalError("the workers got in each other's way");
}

}  // namespace
}  // namespace builders

int main(int argc, char** argv) {
  return htn::examples::GameLoop::Main(
      argc, argv, {"Four workers share six piles and raise a house.", "server", builders::Run});
}
