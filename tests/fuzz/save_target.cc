// `Runner::Load`. An input is a byte of options and a save without its seal, which is added here.
#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "htn/runner.h"
#include "planner/live/token_bytes.h"
#include "tests/client/runner/local_link.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/target.h"
#include "wire/domain_files.h"

namespace htn::fuzz {
namespace {

using client::ActiveStep;
using client::Runner;
using client::Symbol;

constexpr char kTownFolder[] = "tests/client/runner/town/";
constexpr char kAsRemote = 1;
constexpr char kAsCooperative = 2;

Runner MakeTown(unsigned options) {
  const auto read = [](const std::string& name) {
    return client::ReadDomainFiles(kTownFolder + name + ".htn.yaml").value();
  };
  Runner runner((options & kAsRemote) != 0 ? std::make_shared<client::LocalLink>()
                                           : client::EmbeddedPlanner(),
                read("town"),
                {.cooperative = (options & kAsCooperative) != 0, .budget = kSmallBudget});
  Require(runner.AddDomain(read("wild")).ok(), "the town's domains load");
  for (const char* action :
       {"tally", "work", "rest", "claim", "carry", "release", "knock", "heads", "gnaw"}) {
    runner.BindAction(action, [](const ActiveStep& step) {
      return static_cast<client::StepStatus>((step.agent.index + step.run) % 3);
    });
  }
  runner.BindSensed<double, 1>("far", [](client::AgentId, Symbol) { return 1.0; });
  runner.BindSensed<bool, 1>("smell", [](client::AgentId, Symbol) { return true; });
  return runner;
}

// So that one input leaves nothing for the next, each has a runner of its own.
bool LoadAndPlay(const std::string& save, unsigned options) {
  Runner runner = MakeTown(options);
  const std::string before = runner.Save().value();
  if (!runner.Load(save).ok()) {
    Require(runner.Save().value() == before, "a save that is refused changes nothing");
    return false;
  }
  for (int tick = 0; tick < 6; ++tick) {
    for (const client::AgentId agent : runner.agents()) runner.plan(agent);
    if (tick == 3) runner.AddObject("Thing", "fresh");
    runner.Tick(client::Seconds(0.3)).IgnoreError();
  }
  Require(runner.Load(runner.Save().value()).ok(), "a runner loads what it has saved");
  return true;
}

}  // namespace

std::vector<Seed> Seeds() {
  std::string save = wire::ReadFile(kTownFolder + std::string("format1.save")).value();
  do {
    save.pop_back();
  } while ((save.back() & 0x80) != 0);
  std::vector<Seed> seeds;
  for (char options = 0; options <= (kAsRemote | kAsCooperative); ++options) {
    seeds.push_back({options + save});
  }
  return seeds;
}

bool Run(std::string_view input) {
  const unsigned options = TakeByte(input);
  std::string seal;
  TokenWriter out(seal);
  out.Number(Checksum(input));
  out.Seal();
  // That wrote the number, and then a seal for it.
  seal.resize(std::ranges::find_if(seal, [](char byte) { return (byte & 0x80) == 0; }) -
              seal.begin() + 1);
  return LoadAndPlay(std::string(input) + seal, options);
}

}  // namespace htn::fuzz
