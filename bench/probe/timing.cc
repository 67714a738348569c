#include "bench/probe/timing.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "bench/check.h"
#include "planner/model/lists.h"

namespace htn::bench {

double CpuSeconds(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0) {
    Check(absl::NotFoundError("cannot read the CPU time of process " + std::to_string(process)));
  }
  return Seconds(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec))
      .count();
}

double Quantile(std::vector<double> values, double share) {
  if (values.empty()) Check(absl::InternalError("nothing was timed"));
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size()))];
}

std::vector<double> Race(const Settings& settings, const std::vector<Trial>& trials) {
  constexpr int kFewestRounds = 3;
  const Seconds length(settings.Number("seconds"));
  std::vector<std::vector<double>> times(trials.size());
  const Clock::time_point start = Clock::now();
  for (int round = 0; round < kFewestRounds || Clock::now() - start < length; ++round) {
    for (std::size_t i = 0; i < trials.size(); ++i) times[i].push_back(trials[i]());
  }
  std::vector<double> medians(trials.size());
  for (std::size_t i = 0; i < trials.size(); ++i) medians[i] = Quantile(std::move(times[i]), 0.5);
  return medians;
}

void Tally::Add(const Domain& domain, const Result& result) {
  Add(result, CountCalls(domain, result.steps));
}

void Tally::Add(const Result& result, std::size_t step_count) {
  if (result.outcome == Outcome::kError || result.outcome == Outcome::kNeedsFacts) {
    Check(absl::InvalidArgumentError("a search did not finish: " + std::string(result.message)));
  }
  ++plans;
  steps += static_cast<double>(step_count);
  if (result.outcome == Outcome::kBudgetExhausted || !result.proven_best) ++cut_short;
}

Figures TimePlans(const Settings& settings, const std::function<void(Tally*)>& pass) {
  Tally tally;
  pass(&tally);
  if (tally.plans == 0) Check(absl::InternalError("no agent was answered"));
  const double time = Race(settings, {[&] { return Time([&] { pass(nullptr); }); }})[0];
  return {{"time", time / tally.plans},
          {"steps", tally.steps / tally.plans},
          {"cut_short", tally.cut_short / tally.plans}};
}

}  // namespace htn::bench
