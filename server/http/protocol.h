// HTTP/1.1 messages to and from bytes, by Boost.Beast. Nothing here touches a socket.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "server/http/exchange.h"

namespace htn::server {

// Of a request's line and headers. The same bounds a chunk's size line, and the trailers.
inline constexpr std::size_t kMaxHeadBytes = 16 << 10;

// Reads one request as its bytes arrive. It refuses whatever leaves in doubt where the request
// ends, as RFC 9112 asks.
class RequestReader {
 public:
  enum class State : std::uint8_t { kIdle, kInHead, kInBody, kDone, kRefused };

  RequestReader();
  ~RequestReader();

  // Each removes from the front of `input` what it can read, and leaves less than `kMaxHeadBytes`
  // if it needs more. The first stops at the end of the head, and the second adds to `body`.
  void ReadHead(std::string& input);
  void ReadBody(std::string& input, std::string& body);

  State state() const { return state_; }
  int refusal() const { return refusal_; }  // The status for a request that is refused.

  // The rest are known once the head is read. Trailers are dropped.
  const HttpHead& head() const { return head_; }
  std::uint64_t content_length() const { return content_length_; }  // Zero if it is chunked.
  bool awaits_continue() const { return awaits_continue_; }  // The body is sent only on request.
  bool keep_alive() const { return keep_alive_; }            // The client wants to send more.

 private:
  class Parser;

  void AcceptHead();
  void Refuse(int status);

  std::unique_ptr<Parser> parser_;
  State state_ = State::kIdle;
  int refusal_ = 0;
  std::size_t head_bytes_ = 0;
  HttpHead head_;
  std::uint64_t content_length_ = 0;
  bool awaits_continue_ = false;
  bool keep_alive_ = false;
};

inline constexpr std::string_view kContinueResponse = "HTTP/1.1 100 Continue\r\n\r\n";

// The bytes that come before the response's body.
std::string ResponseHead(const HttpResponse& response, bool keep_alive);

// The status of the response that `bytes` start with, if they do.
std::optional<int> ResponseStatus(std::string_view bytes);

}  // namespace htn::server
