#include "server/http/connection.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace htn::server {
namespace {

using std::chrono::steady_clock;

// It does nothing on a Unix socket.
void TurnOn(int socket, int tcp_option) {
  const int on = 1;
  setsockopt(socket, IPPROTO_TCP, tcp_option, &on, sizeof on);
}

}  // namespace

HttpConnection::HttpConnection(int socket, SSL_CTX* tls) : socket_(socket) {
  // A response's head and body are written apart, and the body would wait for an acknowledgement.
  TurnOn(socket_, TCP_NODELAY);
  if (tls == nullptr) return;
  tls_ = SSL_new(tls);
  if (tls_ == nullptr || SSL_set_fd(tls_, socket_) != 1) {
    Interrupt();
    return;
  }
  SSL_set_accept_state(tls_);  // The first read makes the handshake.
}

HttpConnection::~HttpConnection() {
  SSL_free(tls_);
  close(socket_);
}

void HttpConnection::Allow(std::size_t bytes, std::chrono::seconds time) {
  allowance_ = bytes;
  deadline_ = steady_clock::now() + time;
}

bool HttpConnection::Await(int event) const {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - steady_clock::now());
  pollfd wanted{socket_, static_cast<short>(event), 0};
  return left.count() > 0 &&
         (poll(&wanted, 1, static_cast<int>(left.count())) > 0 || (errno == EINTR && Await(event)));
}

template <typename Attempt>
ssize_t HttpConnection::Retry(int event, Attempt attempt) {
  while (true) {
    if (tls_ != nullptr) ERR_clear_error();
    const ssize_t moved = attempt();
    if (moved > 0) return moved;
    if (tls_ != nullptr) {
      const int error = SSL_get_error(tls_, static_cast<int>(moved));
      if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) return -1;
      event = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else if (moved == 0 || errno != EAGAIN) {
      return -1;
    }
    if (!Await(event)) return -1;
  }
}

bool HttpConnection::AwaitInput() {
  if (next_ < end_) return true;
  if (steady_clock::now() >= deadline_) return false;
  const ssize_t got = Retry(POLLIN, [this] {
    return tls_ != nullptr ? SSL_read(tls_, buffer_.data(), static_cast<int>(buffer_.size()))
                           : recv(socket_, buffer_.data(), buffer_.size(), 0);
  });
  next_ = 0;
  end_ = std::max<ssize_t>(got, 0);
  return got > 0;
}

ssize_t HttpConnection::Read(char* data, std::size_t size) {
  // A client may be holding the rest of its request until the start is acknowledged, which the
  // kernel would put off for 40 ms.
  if (next_ == end_) TurnOn(socket_, TCP_QUICKACK);
  if (allowance_ == 0 || !AwaitInput()) return -1;
  size = std::min({size, allowance_, end_ - next_});
  std::copy_n(&buffer_[next_], size, data);
  next_ += size;
  allowance_ -= size;
  return static_cast<ssize_t>(size);
}

ssize_t HttpConnection::Write(const char* data, std::size_t size) {
  return Retry(POLLOUT, [&] {
    return tls_ != nullptr ? SSL_write(tls_, data, static_cast<int>(size))
                           : send(socket_, data, size, MSG_NOSIGNAL);
  });
}

void HttpConnection::Linger() {
  if (tls_ != nullptr && SSL_is_init_finished(tls_) == 1) SSL_shutdown(tls_);
  shutdown(socket_, SHUT_WR);
  Allow(0, std::chrono::seconds(5));
  while (Await(POLLIN) && recv(socket_, buffer_.data(), buffer_.size(), 0) > 0) {
  }
}

bool HttpConnection::Gone() const {
  pollfd wanted{socket_, POLLRDHUP, 0};
  return poll(&wanted, 1, 0) > 0;
}

void HttpConnection::Interrupt() const { shutdown(socket_, SHUT_RDWR); }

std::string HttpConnection::Peer() const {
  sockaddr_storage peer{};
  socklen_t size = sizeof peer;
  auto* const address = reinterpret_cast<sockaddr*>(&peer);
  std::array<char, NI_MAXHOST> host{};
  if (getpeername(socket_, address, &size) == 0) {
    getnameinfo(address, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
  }
  return host.data();
}

}  // namespace htn::server
