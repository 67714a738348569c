// Uses replicas through the SDK as a game and its designer would, until standard input ends.
//
//   replica-load 127.0.0.1:7420,127.0.0.1:7430
//
// For each line of input it waits until every kind of work has had several more turns, and prints
// the turns so far. It prints each failure to standard error, and exits with 1 if there was any.
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <iostream>
#include <list>
#include <string>
#include <thread>
#include <vector>

#include "htn/client.h"
#include "htn/problem_builder.h"
#include "planner/base/text.h"

namespace {

using htn::Cat;
using htn::client::Batch;
using htn::client::Client;
using htn::client::ProblemBuilder;
using namespace std::chrono_literals;

std::vector<htn::SourceFile> Files(const std::string& name, std::int64_t edition) {
  return {{"d.htn.yaml", Cat("domain: ", name, "\nactions: {stamp(int n): {}}\n",
                             "tasks: {go: [{method: only, do: stamp(", edition, ")}]}\n")}};
}

absl::StatusOr<htn::client::Registration> Push(const Client& client, const std::string& name,
                                               std::int64_t edition) {
  return client.RegisterDomain(Files(name, edition));
}

absl::Status Plan(const Client& client, const std::string& name, const std::string& version,
                  std::int64_t edition) {
  const auto reply = client.Plan(name, ProblemBuilder("go").Build(), {.version = version});
  if (!reply.ok()) return reply.status();
  if (reply->steps.size() == 1 && reply->steps[0].text == Cat("stamp(", edition, ")")) return {};
  return absl::InternalError("the plan is wrong");
}

absl::Status GetAndPlanBatch(const Client& client) {
  const auto domain = client.GetDomain("steady");
  if (!domain.ok()) return domain.status();
  Batch batch(*domain, ProblemBuilder("go").Build());
  for (int agent = 0; agent < 100; ++agent) batch.AddAgent();
  const auto plans = client.PlanBatch(batch);
  if (!plans.ok()) return plans.status();
  return plans->steps(99).empty() ? absl::InternalError("a plan is missing") : absl::OkStatus();
}

// The plan goes to the next replica, which may not have heard of the version yet.
absl::Status PushAndPlan(const Client& client, std::int64_t edition) {
  const auto pushed = Push(client, "changing", edition);
  return pushed.ok() ? Plan(client, "changing", pushed->info.version, edition) : pushed.status();
}

// One agent on a stream, which moves to another replica whenever its own goes.
class Match {
 public:
  explicit Match(const Client& client) : runner_(RemotePlanner(client), Files("steady", 7)) {
    runner_.BindAction("stamp", [this](const auto&) {
      ++stamps_;
      return htn::client::StepStatus::kSucceeded;
    });
  }

  absl::Status DoTaskOnce() {
    stamps_ = 0;
    runner_.SetTasks(agent_, "go");
    absl::Status status = runner_.Sync(60s);
    while (status.ok() && runner_.activity(agent_) != htn::client::Activity::kDone) {
      status = runner_.Tick(1ms);
      status.Update(runner_.Sync(60s));
    }
    if (stamps_ != 1) status.Update(absl::InternalError(Cat("the step ran ", stamps_, " times")));
    return status;
  }

 private:
  htn::client::Runner runner_;
  const htn::client::AgentId agent_ = runner_.AddAgent("");
  int stamps_ = 0;
};

class Worker {
 public:
  Worker(const char* name, std::chrono::milliseconds pause,
         const std::function<absl::Status(std::int64_t)>& work)
      : name_(name), thread_([this, pause, work] {
          for (; !stopping_; ++turns_) {
            if (const absl::Status status = work(turns_); !status.ok()) {
              failed_ = true;
              std::cerr << Cat(name_, ": ", status.ToString(), "\n");
            }
            std::this_thread::sleep_for(pause);
          }
        }) {}

  void Report() const {
    const std::int64_t goal = turns_ + 5;
    while (turns_ < goal) std::this_thread::sleep_for(5ms);
    std::cout << name_ << '=' << turns_ << ' ';
  }

  // True if nothing failed.
  bool Stop() {
    stopping_ = true;
    thread_.join();
    return !failed_;
  }

 private:
  const char* name_;
  std::atomic<std::int64_t> turns_ = 0;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const Client client = Client(argv[1]).WithTimeout(60s);
  if (const auto pushed = Push(client, "steady", 7); !pushed.ok()) {
    std::cerr << pushed.status() << '\n';
    return 1;
  }
  std::list<Match> matches;
  std::list<Worker> workers;
  for (int replica = 0; replica < 3; ++replica) {
    Match& match = matches.emplace_back(client);
    workers.emplace_back("streams", 1ms, [&match](std::int64_t) { return match.DoTaskOnce(); });
  }
  for (int player = 0; player < 4; ++player) {
    workers.emplace_back("plans", 1ms, [&](std::int64_t) { return Plan(client, "steady", "", 7); });
  }
  workers.emplace_back("batches", 1ms, [&](std::int64_t) { return GetAndPlanBatch(client); });
  workers.emplace_back("pushes", 20ms,
                       [&](std::int64_t turn) { return PushAndPlan(client, turn); });

  for (std::string line; std::getline(std::cin, line);) {
    for (const Worker& worker : workers) worker.Report();
    std::cout << std::endl;
  }
  bool clean = true;
  for (Worker& worker : workers) clean &= worker.Stop();
  return clean ? 0 : 1;
}
