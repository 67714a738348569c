// Takes one measurement for run.py, and prints it as a JSON object. probes.h lists the settings.
//
//   bench-probe PROBE NAME=VALUE...
#include <iostream>
#include <map>
#include <span>
#include <string>

#include "absl/synchronization/mutex.h"
#include "bench/probe/probes.h"

int main(int argc, char** argv) {
  namespace bench = htn::bench;
  const std::map<std::string, bench::Figures (*)(const bench::Settings&)> probes = {
      {"embedded", bench::Embedded},    {"warm-cache", bench::WarmCache},
      {"cold-cache", bench::ColdCache}, {"threads", bench::Threads},
      {"plan", bench::ByPlan},          {"batch", bench::ByBatch},
      {"stream", bench::ByStream},      {"load", bench::Load},
      {"register", bench::Registration}};
  if (argc < 2 || !probes.contains(argv[1])) {
    std::cerr << "usage: bench-probe PROBE NAME=VALUE...\nprobes:";
    for (const auto& [name, probe] : probes) std::cerr << ' ' << name;
    std::cerr << '\n';
    return 2;
  }
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  const bench::Settings settings(std::span(argv + 2, argv + argc));
  const char* separator = "{";
  for (const auto& [name, figure] : probes.at(argv[1])(settings)) {
    std::cout << separator << '"' << name << "\": " << figure;
    separator = ", ";
  }
  std::cout << "}\n";
}
