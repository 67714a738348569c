// The client library from start to end. Run it beside the files that `htn init` writes:
//
//   example-sdk guard.htn.yaml 127.0.0.1:7420
#include <chrono>
#include <cstdint>
#include <iostream>
#include <string>
#include <thread>

#include "htn/client.h"

namespace {

using namespace htn::client;
using namespace std::chrono_literals;

absl::Status Register(const Client& client, const std::string& path) {
  const auto files = ReadDomainFiles(path);
  if (!files.ok()) return files.status();
  return client.RegisterDomain(*files).status();
}

absl::Status PlanOne(const Client& client) {
  const htn::Node problem = ProblemBuilder("behave")
                                .SetObjects("Enemy", {"orc", "troll"})
                                .Set("ammo", 0)
                                .Set("sees", {"orc"}, true)
                                .Build();
  const absl::StatusOr<PlanReply> reply = client.Plan("guard", problem);
  if (!reply.ok()) return reply.status();
  for (const htn::Step& step : reply->steps) std::cout << step.text << '\n';
  return absl::OkStatus();
}

absl::Status PlanMany(const Client& client) {
  const absl::StatusOr<RemoteDomain> guard = client.GetDomain("guard");
  if (!guard.ok()) return guard.status();
  Batch batch(*guard, ProblemBuilder("behave").SetObjects("Enemy", {"orc", "troll"}).Build());
  const auto ammo = batch.FindVariable<std::int64_t>("ammo");
  const auto sees = batch.FindTable<bool, 1>("sees");
  const auto hp = batch.FindTable<std::int64_t, 1>("hp");
  const Symbol orc = batch.FindObject("orc");
  const Symbol troll = batch.FindObject("troll");
  const int fire = batch.FindAction("fire");

  batch.Clear();
  batch.SetWorld(hp(troll), 30);
  batch.AddAgent().Set(ammo, 3).Set(sees(orc), true);
  batch.AddAgent().Set(ammo, 0).Set(sees(orc), true).Set(sees(troll), true);
  Pending<BatchPlans> pending = client.WithTimeout(2s).PlanBatchAsync(batch);

  while (!pending.ready()) std::this_thread::sleep_for(1ms);  // A game would run a frame.
  const absl::StatusOr<BatchPlans> plans = pending.Take();
  if (!plans.ok()) return plans.status();
  for (std::size_t agent = 0; agent < plans->size(); ++agent) {
    for (const StepView step : plans->steps(agent)) {
      std::cout << agent << ": " << step.declaration().name;
      if (step.action() == fire) std::cout << (step.Get<Symbol>(0) == orc ? " orc" : " troll");
      std::cout << '\n';
    }
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: example-sdk GUARD_DOMAIN_FILE ADDRESS\n";
    return 2;
  }
  const Client client(argv[2]);
  absl::Status status = Register(client, argv[1]);
  if (status.ok()) status = PlanOne(client);
  if (status.ok()) status = PlanMany(client);
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
