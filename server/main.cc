// htnd: reads its flags, and serves until SIGTERM or SIGINT.
#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>

#include "absl/synchronization/mutex.h"
#include "server/server.h"

namespace {

using htn::server::Server;
using htn::server::ServerOptions;

constexpr int kBadInput = 2;

void AddFlags(CLI::App& app, ServerOptions& options) {
  const auto from = [](std::int64_t least, std::int64_t most = 1'000'000'000) {
    return CLI::Range(least, most).description("");
  };
  const auto bytes = CLI::AsSizeValue(/*kb_is_1000=*/false).description("");
  constexpr std::int64_t kHuge = std::int64_t{1} << 60;
  htn::Budget& budget = options.plan_limits.budget;

  app.option_defaults()->always_capture_default();
  app.set_version_flag("--version", "htnd " HTN_VERSION);
  app.add_option("--listen", options.listen, "Where to serve gRPC; port 0 takes a free one")
      ->type_name("HOST:PORT");
  app.add_option("--metrics", options.metrics, "Where to serve /metrics; '' serves none")
      ->type_name("HOST:PORT");
  app.add_option("--threads", options.threads, "Threads for long searches and large batches")
      ->check(from(1, 1024));
  app.add_option("--max-queue", options.max_queue, "Requests that may wait for such a thread")
      ->check(from(0));
  app.add_option("--cache-size", options.cache_bytes, "The plan cache, as in 64MB; 0 turns it off")
      ->type_name("BYTES")
      ->transform(bytes)
      ->check(from(0, kHuge));
  app.add_option("--max-steps", budget.steps, "The most search steps that a request may ask for")
      ->check(from(1, kHuge));
  app.add_option("--max-depth", budget.depth, "The deepest recursion that a request may ask for")
      ->check(from(1));
  app.add_option("--max-memory", budget.bytes, "The most memory that one search may ask for")
      ->type_name("BYTES")
      ->transform(bytes)
      ->check(from(1, kHuge));
  app.add_option("--max-batch", options.plan_limits.batch_agents, "The most agents in a batch")
      ->check(from(1));
  app.add_option("--max-streams", options.plan_limits.streams, "The most open streams")
      ->check(from(1));
  app.add_option("--max-stream-agents", options.plan_limits.stream_agents,
                 "The most agents in a stream")
      ->check(from(1));
  app.add_option("--max-domains", options.registry_limits.domains, "The most domains")
      ->check(from(1));
  app.add_option("--max-versions", options.registry_limits.versions,
                 "The versions kept of each domain")
      ->check(from(1));
}

}  // namespace

int main(int argc, char** argv) {
  ServerOptions options;
  CLI::App app("Plans for game agents over gRPC.", "htnd");
  AddFlags(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadInput;
  }

  // Debian's Abseil is built with this debugging aid on, which slows every lock in gRPC.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);

  // Blocked before any thread starts, so that only `sigwait` receives them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);

  const auto server = Server::Start(options);
  if (!server.ok()) {
    std::cerr << "htnd: " << server.status().message() << "\n";
    return kBadInput;
  }
  std::cout << "htnd ready grpc=" << (*server)->grpc_address()
            << " metrics=" << (*server)->metrics_address() << std::endl;
  int received = 0;
  sigwait(&stop_signals, &received);
  (*server)->Stop();
  std::quick_exit(0);  // Nothing is left to finish, and the metrics listener is slow to close.
}
