// Accepts gRPC's connections on a thread of its own, and passes them on.
//
// gRPC's own listener is not used. It opens 0.0.0.0 over IPv6 too, and in 1.51 it stops for good
// the first time that the process is out of file descriptors.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>

#include "absl/status/statusor.h"
#include "server/access/address.h"

namespace htn::server {

class GrpcAcceptor {
 public:
  // Binds as the HTTP ports do. A connection is dropped once its data has gone unacknowledged for
  // `timeout_ms`.
  static absl::StatusOr<std::unique_ptr<GrpcAcceptor>> Open(Address address, int timeout_ms);

  // Closes the socket. When it returns, `take` is no longer called.
  ~GrpcAcceptor();

  const Address& address() const { return address_; }  // With the port that was bound.
  int socket() const { return socket_; }

  // Call it once. `take` owns each connection, which is non-blocking.
  void Start(std::function<void(int connection)> take);

 private:
  GrpcAcceptor(Address address, int socket);

  void Run(const std::function<void(int)>& take);

  const Address address_;
  const int socket_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace htn::server
