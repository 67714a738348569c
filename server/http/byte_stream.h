// An accepted socket, with or without TLS. It is an asynchronous stream in Asio's sense, so Asio's
// and Beast's algorithms and streams work on top of it, and each is compiled once for both.
#pragma once

#include <boost/asio/ssl/stream.hpp>
#include <optional>
#include <utility>

#include "server/http/sockets.h"

namespace htn::server {

// Use it on its socket's strand.
class ByteStream {
 public:
  // A null `tls` leaves it unencrypted. Otherwise it takes `tls`, and needs a handshake first.
  ByteStream(Socket socket, SSL* tls) : socket_(std::move(socket)) {
    if (tls != nullptr) tls_.emplace(socket_, tls);
  }
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  Socket& socket() { return socket_; }
  const Socket& socket() const { return socket_; }
  asio::ssl::stream<Socket&>* tls() { return tls_ ? &*tls_ : nullptr; }

  // NOLINTBEGIN(readability-identifier-naming)
  using executor_type = Strand;
  Strand get_executor() { return socket_.get_executor(); }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    if (tls_) return tls_->async_read_some(buffers, std::forward<Handler>(handler));
    socket_.async_read_some(buffers, std::forward<Handler>(handler));
  }

  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    if (tls_) return tls_->async_write_some(buffers, std::forward<Handler>(handler));
    socket_.async_write_some(buffers, std::forward<Handler>(handler));
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  Socket socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
};

}  // namespace htn::server
