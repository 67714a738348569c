// htnd: serves until SIGTERM or SIGINT.
#include <fcntl.h>
#include <openssl/crypto.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "server/flags.h"
#include "server/http/probe.h"
#include "server/log/log.h"
#include "server/log/output.h"
#include "server/server.h"
#include "server/transport/library_log.h"

namespace htn::server {
namespace {

// A socket would otherwise get the number of a closed one, and its peer would be sent the log.
void OpenStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);  // It takes the lowest number.
  }
}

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
  std::signal(SIGPIPE, SIG_IGN);  // Likewise a reader that has gone.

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
                      {"http", server.http_address()},
                      {"threads", options.threads},
                      {"memory_limit", options.memory_limit}});
  log::Output::StandardOutput().Write(absl::StrCat("htnd ready grpc=", server.grpc_address(),
                                                   " metrics=", server.metrics_address(),
                                                   " http=", server.http_address(), "\n"));

  int received = 0;
  sigwait(&stop_signals, &received);
  log::Info("draining", {{"signal", received == SIGTERM ? "SIGTERM" : "SIGINT"}});
  server.Stop();
  log::Info("stopped");
  return EXIT_SUCCESS;
}

int AskWhetherReady(const ServerOptions& options) {
  const absl::Status ready = Probe(options.metrics);
  if (!ready.ok()) log::Error("not ready", {{"error", ready}});
  return ready.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}

int Run(int argc, char** argv) {
  OpenStandardStreams();
  Flags flags;
  if (const std::optional<int> status = ReadFlags(argc, argv, flags)) return *status;
  log::Configure(flags.log_level, flags.log_format);
  const int status = flags.probe ? AskWhetherReady(flags.server) : Serve(flags.server);
  log::Output::StandardError().Flush(std::chrono::seconds(1));
  return status;
}

}  // namespace
}  // namespace htn::server

int main(int argc, char** argv) {
  // gRPC's threads outlive `main`, so OpenSSL must not free its state when the process exits.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  return htn::server::Run(argc, argv);
}
