// Colonists, 3,000 crates, 1,000 machines and 100 depots. A crate that is lifted is replaced
// elsewhere, five machines break on every tick, and a tenth of all repairs fail.
#include <utility>

#include "bench/match/game.h"

namespace htn::bench {
namespace {

class Colony final : public Game {
 public:
  Colony(client::Runner& runner, double scale)
      : Game(runner, scale),
        machines_(Spawn("Machine", runner.FindTable<Vec3, 1>("machine_at"), 1000)),
        colonists_(Scaled(10'000)) {
    Spawn("Depot", runner.FindTable<Vec3, 1>("depot_at"), 100);
    Spawn("Crate", crate_at_, 3000);
    BindActions();
    const auto bed = runner.FindVariable<Vec3>("bed");
    const auto energy = runner.FindVariable<double>("energy");
    for (Colonist& colonist : colonists_) {
      colonist = {runner.AddAgent("live", {.repeat = true}), Anywhere()};
      runner.Set(colonist.id, bed, colonist.place);
      runner.Set(colonist.id, energy, Draw(15, 100));
    }
  }

  void Move() override {
    for (Colonist& colonist : colonists_) Jitter(colonist.place, 0.05);
  }

  void Report() override {
    for (const Colonist& colonist : colonists_) runner_.Set(colonist.id, here_, colonist.place);
    for (std::size_t i = 0; i < Scaled(5); ++i) {
      const auto machine = static_cast<std::size_t>(Draw(0, static_cast<double>(machines_.size())));
      runner_.SetWorld(broken_(machines_[machine].id), true);
    }
    for (const client::Symbol crate : std::exchange(lifted_, {})) {
      runner_.RemoveObject(crate);
      Spawn("Crate", crate_at_);
    }
  }

 private:
  using Status = client::StepStatus;

  struct Colonist {
    client::AgentId id;
    Vec3 place;
  };

  void BindActions() {
    runner_.BindAction("walk", [this](const client::ActiveStep& step) {
      Approach(colonists_[step.agent.index].place, step.Get<Vec3>(0), 0.5);
      return Status::kRunning;
    });
    runner_.BindAction("repair", [this](const client::ActiveStep& step) {
      if (step.elapsed.count() < 3) return Status::kRunning;
      return Draw(0, 1) < 0.1 ? Status::kFailed : Status::kSucceeded;
    });
    runner_.BindAction("lift", [this](const client::ActiveStep& step) {
      if (step.elapsed.count() < 1) return Status::kRunning;
      lifted_.push_back(step.Get<client::Symbol>(0));
      return Status::kSucceeded;
    });
    runner_.BindAction("unload", Lasting(1));
    runner_.BindAction("sleep", Lasting(20));
    runner_.BindAction("idle", [](const auto&) { return Status::kRunning; });
  }

  const client::Field<Vec3> here_ = runner_.FindVariable<Vec3>("here");
  const client::Table<Vec3, 1> crate_at_ = runner_.FindTable<Vec3, 1>("crate_at");
  const client::Table<bool, 1> broken_ = runner_.FindTable<bool, 1>("broken");
  std::vector<Thing> machines_;
  std::vector<Colonist> colonists_;
  std::vector<client::Symbol> lifted_;
};

}  // namespace

std::unique_ptr<Game> MakeColony(client::Runner& runner, double scale) {
  return std::make_unique<Colony>(runner, scale);
}

}  // namespace htn::bench
