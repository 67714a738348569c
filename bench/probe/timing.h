// How the probes take times, and what they report.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "bench/probe/scene.h"
#include "htn/planner.h"

namespace htn::bench {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Figures = std::map<std::string, double>;  // Times are in seconds.

template <typename Work>
double Time(Work work) {
  const Clock::time_point start = Clock::now();
  work();
  return Seconds(Clock::now() - start).count();
}

double CpuSeconds(pid_t process);  // So far. 0 stands for this process.

double Quantile(std::vector<double> values, double share);

// Does some work once, and returns the time of the part that counts.
using Trial = std::function<double()>;

// Each trial's median time. They take turns for the setting `seconds`, so that a slow spell falls
// on them all.
std::vector<double> Race(const Settings& settings, const std::vector<Trial>& trials);

// The answers of one pass. An error among them ends the program.
struct Tally {
  void Add(const Domain& domain, const Result& result);
  void Add(const Result& result, std::size_t step_count);

  double plans = 0;
  double steps = 0;
  double cut_short = 0;  // By a budget.
};

// Calls `pass` once with a tally and then with null, and reports `time`, `steps` and `cut_short`
// for one plan.
Figures TimePlans(const Settings& settings, const std::function<void(Tally*)>& pass);

}  // namespace htn::bench
