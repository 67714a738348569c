// Accepts HTTP connections, and serves each on a thread of its own.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "absl/status/statusor.h"
#include "server/access/address.h"
#include "server/access/credentials.h"
#include "server/http/connection.h"
#include "server/http/exchange.h"
#include "server/http/protocol.h"

namespace htn::server {

class HttpListener {
 public:
  struct Options {
    // Past this, a new connection replaces the one that has waited longest for a request.
    std::size_t max_connections = 0;
    std::chrono::milliseconds max_connection_age{0};  // Zero is for ever.
    const Credentials* tls = nullptr;                 // Its certificate is used, if it has one.
  };

  explicit HttpListener(HttpHandler handler) : handler_(std::move(handler)) {}
  ~HttpListener() { Close(std::chrono::steady_clock::now()); }

  // Returns the address with the port that was bound.
  absl::StatusOr<Address> Listen(Address address, const Options& options);

  // Takes no more connections, and closes each once it has no request under way.
  void Drain();
  bool idle() const;  // No request is under way.
  // Cuts the connections that are left at `deadline`, and waits for their handlers.
  void Close(std::chrono::steady_clock::time_point deadline);

 private:
  enum class Phase { kWaiting, kServing, kCut };

  struct Client {
    std::unique_ptr<HttpConnection> connection;
    Phase phase = Phase::kWaiting;
    std::thread thread;
  };
  using Clients = std::list<Client>;

  void Accept();
  void Serve(Clients::iterator client);
  bool Enter(Clients::iterator client, Phase phase);  // False if it has been cut.
  // These two with `mutex_` held.
  bool MakeRoom();
  static void Cut(Client& client);

  const HttpHandler handler_;
  HttpProtocol protocol_;
  Options options_;
  Address address_;
  int socket_ = -1;
  std::thread acceptor_;
  std::atomic<bool> draining_ = false;

  mutable std::mutex mutex_;  // Guards this group.
  std::condition_variable client_left_;
  Clients clients_;       // In the order of their last change of phase.
  std::thread departed_;  // The last thread to end. The next joins it.
};

}  // namespace htn::server
