// Times the ticks of a moving match, from the first value that is set to the last callback. It
// prints one JSON object, with times in seconds.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_format.h"
#include "bench/check.h"
#include "bench/match/game.h"
#include "boost/asio/post.hpp"
#include "boost/asio/thread_pool.hpp"
#include "htn/client.h"

ABSL_FLAG(std::string, game, "horde", "horde, colony or squads");
ABSL_FLAG(std::string, domain, "", "the game's domain, or another spelling of it");
ABSL_FLAG(double, scale, 1, "1 has 10,000 agents");
ABSL_FLAG(int, warm_up, 20, "ticks that are not timed");
ABSL_FLAG(int, ticks, 100, "ticks that are timed");
ABSL_FLAG(bool, cooperative, false, "");
ABSL_FLAG(int, threads, 1, "for an embedded planner");
ABSL_FLAG(std::string, server, "", "the address of an htnd to plan on");

namespace htn::bench {
namespace {

double Now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double Median(std::vector<double> times) {
  std::ranges::sort(times);
  return times.empty() ? 0 : times[times.size() / 2];
}

std::int64_t ResidentBytes() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * 4096;
}

void Play(client::Runner& runner, Game& game) {
  std::int64_t new_plans = 0;
  std::uint32_t history = 0;
  runner.OnPlanChange([&](const client::PlanChange& change) {
    ++new_plans;
    history = history * 31 + change.agent.index * 16 + static_cast<std::uint32_t>(change.reason);
  });
  std::vector<double> ticks;
  std::vector<double> syncs;
  std::vector<double> scans;
  std::int64_t first_bytes = 0;
  const int count = absl::GetFlag(FLAGS_ticks);
  for (int tick = -absl::GetFlag(FLAGS_warm_up); tick < count; ++tick) {
    if (tick == 0) new_plans = 0;
    if (tick == count / 2) first_bytes = ResidentBytes();
    game.Move();
    const double start = Now();
    game.Report();
    const double reported = Now();
    Check(runner.Sync(client::Seconds(120)));
    const double synced = Now();
    Check(runner.Tick(kFrame));
    if (tick < 0) continue;
    ticks.push_back(Now() - start);
    syncs.push_back(synced - reported);
    // At a large scale a scan takes far longer than a tick, so a few will do.
    if (tick >= 9) continue;
    const double scan_start = Now();
    if (game.Scan()) scans.push_back(Now() - scan_start);
  }
  std::cout << absl::StrFormat(
      R"({"tick": %g, "slowest": %g, "planning": %g, "scan": %g, "new_plans": %g, )"
      R"("history": %d, "bytes_half_way": %d, "bytes": %d})"
      "\n",
      Median(ticks), std::ranges::max(ticks), Median(syncs), Median(scans),
      static_cast<double>(new_plans) / count, history, first_bytes, ResidentBytes());
}

absl::Status Run() {
  const std::map<std::string, decltype(&MakeHorde)> games = {
      {"horde", MakeHorde}, {"colony", MakeColony}, {"squads", MakeSquads}};
  const auto make = games.find(absl::GetFlag(FLAGS_game));
  if (make == games.end()) return absl::InvalidArgumentError("there is no such game");
  if (absl::GetFlag(FLAGS_ticks) < 1) return absl::InvalidArgumentError("--ticks is below 1");

  const int helper_count = std::max(absl::GetFlag(FLAGS_threads) - 1, 0);
  boost::asio::thread_pool pool(helper_count);
  const HelperThreads helpers{
      helper_count, [&](std::function<void()> job) { boost::asio::post(pool, std::move(job)); }};
  const std::string server = absl::GetFlag(FLAGS_server);
  client::Runner runner(server.empty() ? client::EmbeddedPlanner(1'000'000, helpers)
                                       : client::RemotePlanner(client::Client(server)),
                        Checked(client::ReadDomainFiles(absl::GetFlag(FLAGS_domain))),
                        {.cooperative = absl::GetFlag(FLAGS_cooperative)});
  Play(runner, *make->second(runner, absl::GetFlag(FLAGS_scale)));
  return absl::OkStatus();
}

}  // namespace
}  // namespace htn::bench

int main(int count, char** arguments) {
  absl::ParseCommandLine(count, arguments);
  htn::bench::Check(htn::bench::Run());
}
