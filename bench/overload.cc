// The client of overload.py: asks a server on loopback for plans at a fixed rate, whatever comes
// back, and prints one JSON object with what did.
//
//   bench-overload PORT TRIES PER_SECOND SECONDS DEADLINE_SECONDS
//
// Each plan takes TRIES combinations to find. A rate of 0 instead keeps a few requests in flight,
// which is as much as the server can do without refusing any.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <list>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "htn/client.h"

namespace htn::client {
namespace {

using Clock = std::chrono::steady_clock;

constexpr char kDomain[] = R"(domain: safe
state: {code: int, offset: int}
actions:
  left: {effect: code *= 2}
  right: {effect: code = code * 2 + 1}
  open: {when: code + offset == 0}
tasks:
  crack: [{method: turns, do: "six, six, six, six, open"}]
  six: [{method: turns, do: "dial, dial, dial, dial, dial, dial"}]
  dial: [{method: left, do: left}, {method: right, do: right}]
)";

constexpr std::size_t kFewInFlight = 8;
constexpr std::size_t kMostInFlight = 5000;

struct Load {
  std::int64_t tries = 0;
  double per_second = 0;
  Seconds length{};
};

struct Request {
  Pending<PlanReply> reply;
  Clock::time_point sent = Clock::now();
};

// Counts the replies that come within the run.
void Run(const Client& client, const Load& load) {
  const Node problem = ProblemBuilder("crack").Set("offset", -load.tries).Build();
  const PlanOptions options{.search = {.max_steps = 1'000'000'000, .no_cache = true}};
  std::list<Request> in_flight;
  std::map<std::string, int> counts;
  std::vector<double> waits;
  const auto take = [&](Request& request) {
    if (!request.reply.ready()) return false;
    const absl::StatusOr<PlanReply> reply = request.reply.Take();
    const bool found = reply.ok() && reply->outcome == Outcome::kFound;
    ++counts[found ? "found" : absl::StatusCodeToString(reply.status().code())];
    if (found) waits.push_back(Seconds(Clock::now() - request.sent).count());
    return true;
  };

  std::int64_t sent = 0;
  const Clock::time_point start = Clock::now();
  for (Seconds elapsed{}; elapsed < load.length; elapsed = Clock::now() - start) {
    in_flight.remove_if(take);
    const auto is_due = [&] {
      if (load.per_second == 0) return in_flight.size() < kFewInFlight;
      return in_flight.size() < kMostInFlight &&
             static_cast<double>(sent) < elapsed.count() * load.per_second;
    };
    for (; is_due(); ++sent) in_flight.push_back({client.PlanAsync("safe", problem, options)});
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  std::ranges::sort(waits);
  std::cout << "{\"sent\": " << sent
            << ", \"median_wait\": " << (waits.empty() ? 0 : waits[waits.size() / 2]);
  for (const auto& [name, count] : counts) std::cout << ", \"" << name << "\": " << count;
  std::cout << "}" << std::endl;
}

}  // namespace
}  // namespace htn::client

int main(int argc, char** argv) {
  using htn::client::Seconds;
  if (argc != 6) {
    std::cerr << "usage: bench-overload PORT TRIES PER_SECOND SECONDS DEADLINE_SECONDS\n";
    return 2;
  }
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  const htn::client::Client client("127.0.0.1:" + std::to_string(std::stoi(argv[1])));
  const htn::SourceFile file{"safe.htn.yaml", htn::client::kDomain};
  if (const auto registered = client.RegisterDomain({&file, 1}); !registered.ok()) {
    std::cerr << "bench-overload: " << registered.status().message() << '\n';
    return 1;
  }
  htn::client::Run(client.WithTimeout(Seconds(std::stod(argv[5]))),
                   {std::stoll(argv[2]), std::stod(argv[3]), Seconds(std::stod(argv[4]))});
}
