// The plans of a batch, read in place.
//
//   for (const StepView step : plans.steps(agent)) {
//     if (step.action() == fire) Fire(step.Get<Symbol>(0));
//   }
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/values.h"
#include "htn/answer.h"
#include "wire/batch_results.h"

namespace htn::client {

// What gives a batch's words their meaning. A batch shares it with its plans.
struct BatchContext {
  std::shared_ptr<const Domain> domain;
  std::string version;
  Objects objects;
  Objective objective = Objective::kFirst;
  std::vector<int> call_sizes;  // For each action, as `CallSize` gives it.
};

// One step of a plan. Valid while its `BatchPlans` is.
class StepView {
 public:
  StepView() = default;
  StepView(const BatchContext* context, const Word* call) : context_(context), call_(call) {}

  // As `Batch::FindAction` gives it.
  int action() const { return static_cast<int>(*call_); }
  // Its name, parameters and `meta`.
  const Action& declaration() const { return context_->domain->actions[*call_]; }

  // The argument for a parameter, counted from 0, which must exist and be of `T`'s kind.
  template <Value T>
  T Get(int parameter) const {
    return ArgumentOf<T>(declaration(), call_ + 1, parameter);
  }

  StepView next() const { return {context_, call_ + context_->call_sizes[*call_]}; }
  friend bool operator==(const StepView&, const StepView&) = default;

 private:
  const BatchContext* context_ = nullptr;
  const Word* call_ = nullptr;
};

// One agent's steps, for a range-based `for`.
struct StepRange {
  struct Iterator {
    StepView operator*() const { return step; }
    Iterator& operator++() {
      step = step.next();
      return *this;
    }
    friend bool operator==(const Iterator&, const Iterator&) = default;

    StepView step;
  };

  Iterator begin() const { return {first}; }
  Iterator end() const { return {last}; }
  bool empty() const { return first == last; }

  StepView first;
  StepView last;  // Past the end.
};

// Agents are numbered from 0, in the order in which they were added.
class BatchPlans {
 public:
  BatchPlans(std::shared_ptr<const BatchContext> context, wire::BatchResults results,
             std::string current_version)
      : context_(std::move(context)),
        results_(std::move(results)),
        current_version_(std::move(current_version)) {}

  std::size_t size() const { return results_.size(); }
  Outcome outcome(std::size_t agent) const { return results_.outcomes[agent]; }

  StepRange steps(std::size_t agent) const {
    const Words words = results_.steps[agent];
    return {{context_.get(), words.data()}, {context_.get(), words.data() + words.size()}};
  }

  // Everything about one agent, as words: the tasks left, waits, missing facts and any message.
  Result result(std::size_t agent) const { return results_[agent]; }

  // The same with names. Far slower than reading words, so it suits logs and rare outcomes.
  Answer answer(std::size_t agent) const {
    Answer named =
        MakeAnswer(*context_->domain, context_->objects, context_->objective, results_[agent]);
    named.token = token(agent);
    named.abort_steps = results_.abort_steps(agent);
    return named;
  }

  // With `BatchOptions::running`. If it is not empty, the steps replace the agent's plan and its
  // progress starts again. Otherwise the agent goes on as it is.
  std::string_view token(std::size_t agent) const { return results_.token(agent); }

  // The domain's current version if that is no longer the batch's, and otherwise empty. Get the
  // domain again and make a new batch: the server keeps only so many old versions.
  const std::string& current_version() const { return current_version_; }

 private:
  std::shared_ptr<const BatchContext> context_;
  wire::BatchResults results_;
  std::string current_version_;
};

}  // namespace htn::client
