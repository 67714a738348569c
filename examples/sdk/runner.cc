// The agent runner from start to end. Run it beside the files that `htn init` writes, with a
// server's address or, to plan in this process, without one:
//
//   example-runner guard.htn.yaml [127.0.0.1:7420]
#include "htn/runner.h"

#include <chrono>
#include <cstdint>
#include <iostream>
#include <string>
#include <thread>

#include "htn/client.h"

namespace {

using namespace htn::client;
using namespace std::chrono_literals;

absl::Status Play(const std::string& path, const std::string& address) {
  const auto files = ReadDomainFiles(path);
  if (!files.ok()) return files.status();
  Runner runner(address.empty() ? EmbeddedPlanner() : RemotePlanner(Client(address)), *files);
  const auto ammo = runner.FindVariable<std::int64_t>("ammo");
  const auto sees = runner.FindTable<bool, 1>("sees");
  const auto hp = runner.FindTable<std::int64_t, 1>("hp");

  const auto take_a_second = [&](const ActiveStep& step) {
    if (step.starting) std::cout << runner.text(step) << '\n';
    return step.elapsed < 1s ? StepStatus::kRunning : StepStatus::kSucceeded;
  };
  for (const char* action : {"flee", "reload", "fire"}) runner.BindAction(action, take_a_second);
  Seconds patrolled{0};
  const auto never_end = [&](const ActiveStep& step) {
    patrolled = step.elapsed;
    return StepStatus::kRunning;
  };
  runner.BindAction("patrol", never_end,
                    [](const ActiveStep&, StopCause) { std::cout << "stops patrolling\n"; });

  const Symbol orc = runner.AddObject("Enemy", "orc");
  const AgentId guard = runner.AddAgent("behave", {.repeat = true});
  runner.Set(guard, ammo, 1);
  while (runner.GetWorld(hp(orc)) > 80) {
    runner.Set(guard, sees(orc), patrolled >= 1s);
    if (absl::Status status = runner.Tick(100ms); !status.ok()) return status;
    if (absl::Status status = runner.connection(); !status.ok()) return status;
    std::this_thread::sleep_for(100ms);  // The rest of the frame.
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) {
    std::cerr << "usage: example-runner GUARD_DOMAIN_FILE [ADDRESS]\n";
    return 2;
  }
  const absl::Status status = Play(argv[1], argc == 3 ? argv[2] : "");
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
