// An accepted socket, with or without TLS. Every read and write counts against an allowance of
// bytes and time, so that no client can hold memory or a thread for as long as it likes.
#pragma once

#include <openssl/types.h>
#include <sys/types.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <string>

namespace htn::server {

// For one thread, but for `Gone` and `Interrupt`.
class HttpConnection {
 public:
  // Takes the socket, which must be non-blocking. A null `tls` leaves it unencrypted.
  HttpConnection(int socket, SSL_CTX* tls);
  HttpConnection(const HttpConnection&) = delete;
  HttpConnection& operator=(const HttpConnection&) = delete;
  ~HttpConnection();

  // From now on, reads fail after `bytes`, and both reads and writes after `time`.
  void Allow(std::size_t bytes, std::chrono::seconds time);
  void AllowBytes(std::size_t bytes) { allowance_ = bytes; }  // In the same time.

  bool AwaitInput();
  // Both return the bytes moved, or -1 if no more can be.
  ssize_t Read(char* data, std::size_t size);
  ssize_t Write(const char* data, std::size_t size);

  // Ends the output, and discards input for a moment. Closing a socket with unread input would
  // reset it, and the client might lose the response.
  void Linger();

  bool Gone() const;       // The client has closed its side.
  void Interrupt() const;  // Makes every read and write fail.
  std::string Peer() const;
  int socket() const { return socket_; }

 private:
  bool Await(int event) const;
  template <typename Attempt>
  ssize_t Retry(int event, Attempt attempt);

  const int socket_;
  SSL* tls_ = nullptr;
  std::chrono::steady_clock::time_point deadline_;
  std::size_t allowance_ = 0;
  std::array<char, 16 << 10> buffer_;
  std::size_t next_ = 0;  // The part of the buffer that is unread.
  std::size_t end_ = 0;
};

}  // namespace htn::server
