// Accepts HTTP connections, and serves them all on a few threads.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>

#include "absl/status/statusor.h"
#include "server/access/address.h"
#include "server/access/credentials.h"
#include "server/http/exchange.h"
#include "server/http/open_connections.h"

namespace htn::server {

// Call it from one thread.
class HttpListener {
 public:
  struct Options {
    // Past this, a new connection replaces the one that has waited longest for a request.
    std::size_t max_connections = 0;
    std::chrono::milliseconds max_connection_age{0};  // Zero is for ever.
    const Credentials* tls = nullptr;                 // Its certificate is used, if it has one.
    int threads = 2;
  };

  explicit HttpListener(HttpHandler handler);
  ~HttpListener();

  // Returns the address with the port that was bound.
  absl::StatusOr<Address> Listen(Address address, const Options& options);

  // Takes no more connections, and closes each once it has no request under way.
  void Drain();
  bool idle() const { return connections_.idle(); }  // No request is under way.
  // Cuts the connections that are left at `deadline`, and waits for their handlers to respond.
  void Close(std::chrono::steady_clock::time_point deadline);

 private:
  class Loop;

  const HttpHandler handler_;
  OpenConnections connections_;
  std::unique_ptr<Loop> loop_;  // Null unless it listens.
};

}  // namespace htn::server
