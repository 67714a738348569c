#include "server/transport/grpc_acceptor.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "planner/base/text.h"
#include "server/http/sockets.h"
#include "server/log/log.h"
#include "server/log/throttle.h"

namespace htn::server {
namespace {

// Returns a blocking socket.
absl::StatusOr<int> OpenListeningSocket(Address& address) {
  try {
    asio::io_context io;
    Acceptor acceptor(asio::make_strand(io));
    if (absl::Status status = OpenAcceptor(acceptor, address); !status.ok()) return status;
    return acceptor.release();
  } catch (const std::runtime_error& error) {  // There are too few descriptors.
    return absl::UnavailableError(Cat("cannot listen on ", address.ToString(), ": ", error.what()));
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<GrpcAcceptor>> GrpcAcceptor::Open(Address address, int timeout_ms) {
  const absl::StatusOr<int> socket = OpenListeningSocket(address);
  if (!socket.ok()) return socket.status();
  if (!address.is_unix()) {  // As gRPC's own listener would. The connections inherit them.
    const int on = 1;
    setsockopt(*socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(*socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &timeout_ms, sizeof timeout_ms);
  }
  return std::unique_ptr<GrpcAcceptor>(new GrpcAcceptor(std::move(address), *socket));
}

GrpcAcceptor::GrpcAcceptor(Address address, int socket)
    : address_(std::move(address)), socket_(socket) {}

GrpcAcceptor::~GrpcAcceptor() {
  stopping_ = true;
  if (address_.is_unix()) unlink(address_.path.c_str());
  shutdown(socket_, SHUT_RDWR);  // Ends the wait for a connection.
  if (thread_.joinable()) thread_.join();
  close(socket_);
}

void GrpcAcceptor::Start(std::function<void(int)> take) {
  thread_ = std::thread([this, take = std::move(take)] { Run(take); });
}

void GrpcAcceptor::Run(const std::function<void(int)>& take) {
  log::Throttle throttle;
  while (!stopping_) {
    const int connection = accept4(socket_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (connection >= 0) {
      take(connection);
    } else if (const int error = errno; error != EINTR && error != ECONNABORTED && !stopping_) {
      if (throttle.Allow()) {
        log::Warning(
            "cannot accept a gRPC connection",
            {{"address", address_.ToString()}, {"error", std::generic_category().message(error)}});
      }
      // Connections wait in the socket's backlog until there are descriptors or memory again.
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
}

}  // namespace htn::server
