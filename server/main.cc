// htnd: serves until SIGTERM or SIGINT.
#include <openssl/crypto.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "absl/synchronization/mutex.h"
#include "server/flags.h"
#include "server/http/probe.h"
#include "server/log/log.h"
#include "server/server.h"
#include "server/transport/library_log.h"

namespace htn::server {
namespace {

// The usual 1,024 would let one listener's connections leave none for the others.
void RaiseOpenFileLimit() {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

// glibc gives free memory back to the system once there is twice as much as its largest mapped
// block so far. Until then, each request of a few thousand values would fault all its pages in
// again.
void KeepMemoryBetweenRequests() {
  void* volatile block = std::malloc(2 << 20);
  std::free(block);
}

int Serve(const ServerOptions& options) {
  // Debian's Abseil is built with this debugging aid on, which slows every lock in gRPC.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  CaptureLibraryLogs();
  RaiseOpenFileLimit();
  KeepMemoryBetweenRequests();
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files then fails one write.

  // Blocked before any thread starts, so that only this one receives them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);

  const auto started = Server::Start(options, [&stop_signals] {
    const timespec now{};
    return sigtimedwait(&stop_signals, nullptr, &now) > 0;
  });
  if (absl::IsCancelled(started.status())) return EXIT_SUCCESS;
  if (!started.ok()) {
    log::Error("cannot start", {{"error", started.status()}});
    return kBadInputExitStatus;
  }
  Server& server = **started;
  log::Info("ready", {{"version", HTN_VERSION},
                      {"grpc", server.grpc_address()},
                      {"metrics", server.metrics_address()},
                      {"http", server.http_address()}});
  std::cout << "htnd ready grpc=" << server.grpc_address()
            << " metrics=" << server.metrics_address() << " http=" << server.http_address()
            << std::endl;

  int received = 0;
  sigwait(&stop_signals, &received);
  log::Info("draining", {{"signal", received == SIGTERM ? "SIGTERM" : "SIGINT"}});
  server.Stop();
  log::Info("stopped");
  return EXIT_SUCCESS;
}

int Run(int argc, char** argv) {
  Flags flags;
  if (const std::optional<int> status = ReadFlags(argc, argv, flags)) return *status;
  log::Configure(flags.log_level, flags.log_format);
  if (!flags.probe) return Serve(flags.server);
  const absl::Status ready = Probe(flags.server.metrics);
  if (!ready.ok()) log::Error("not ready", {{"error", ready}});
  return ready.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace htn::server

int main(int argc, char** argv) {
  // gRPC's threads outlive `main`, so OpenSSL must not free its state when the process exits.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  return htn::server::Run(argc, argv);
}
