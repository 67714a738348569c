// The callbacks that a game has bound, as the `Game` that a match plays in.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "htn/runner.h"
#include "planner/match/game.h"

namespace htn::client {

// A callback that is replaced lasts until the turn ends, so that it may replace itself. No
// exception passes through the match: the first is kept until the match has finished its turn.
class Bindings final : public match::Game {
 public:
  using Sensor = std::function<Datum(AgentId, Words)>;
  using Observer = std::function<void(const PlanChange&)>;

  void BindAction(Word action, const ActionCallback& run, const StopCallback& stop) {
    Put(actions_, action, {run, stop});
  }
  void BindSensor(Word variable, Sensor sensor) { Put(sensors_, variable, std::move(sensor)); }
  void Observe(Observer observer) {
    replaced_.push_back(std::exchange(observer_, std::make_unique<Observer>(std::move(observer))));
  }

  // Gives the first mistake since the last call, or throws what a callback threw.
  absl::Status TakeOutcome() {
    replaced_.clear();
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
    return std::exchange(mistake_, absl::OkStatus());
  }

  bool CanRun(Word action) const override { return Has(actions_, action); }
  StepStatus Run(Word action, const ActiveStep& step) override {
    StepStatus status = StepStatus::kFailed;
    Guard([&] { status = actions_[action]->run(step); });
    return status;
  }
  void Stop(Word action, const ActiveStep& step, StopCause cause) override {
    const Callbacks* const callbacks = CanRun(action) ? actions_[action].get() : nullptr;
    if (callbacks != nullptr && callbacks->stop) Guard([&] { callbacks->stop(step, cause); });
  }

  bool CanSense(Word variable) const override { return Has(sensors_, variable); }
  std::optional<Datum> Sense(Word variable, AgentId agent, Words keys) override {
    std::optional<Datum> value;
    Guard([&] { value = (*sensors_[variable])(agent, keys); });
    return value;
  }

  void Announce(const PlanChange& change) override {
    if (observer_ && *observer_) Guard([&] { (*observer_)(change); });
  }
  void Report(const absl::Status& mistake) override { mistake_.Update(mistake); }

 private:
  struct Callbacks {
    ActionCallback run;
    StopCallback stop;
  };
  template <typename T>
  using ByHandle = std::vector<std::unique_ptr<T>>;

  template <typename T>
  static bool Has(const ByHandle<T>& list, Word handle) {
    return handle < std::ssize(list) && list[handle] != nullptr;
  }
  template <typename T>
  void Put(ByHandle<T>& list, Word handle, T item) {
    if (handle >= std::ssize(list)) list.resize(handle + 1);
    replaced_.push_back(std::exchange(list[handle], std::make_unique<T>(std::move(item))));
  }

  template <typename Call>
  void Guard(Call call) {
    try {
      call();
    } catch (...) {
      if (!thrown_) thrown_ = std::current_exception();
    }
  }

  ByHandle<Callbacks> actions_;
  ByHandle<Sensor> sensors_;
  std::unique_ptr<Observer> observer_;
  std::vector<std::shared_ptr<void>> replaced_;
  absl::Status mistake_;
  std::exception_ptr thrown_;
};

}  // namespace htn::client
