// An HTTP request and its response, apart from the library that reads and writes them.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "server/scheduling/memory_account.h"

namespace htn::server {

// What comes before a request's body.
struct HttpHead {
  std::string Header(std::string_view name) const;  // The first of that name, or else empty.

  std::string method;
  std::string path;  // Decoded, and without the query.
  std::vector<std::pair<std::string, std::string>> headers;
};

struct HttpBody {
  std::string text;
  MemoryCharge charge;
};

struct HttpResponse {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body;
  std::vector<std::pair<const char*, const char*>> headers;
  MemoryCharge charge = MemoryCharge();  // Held until the body has been written.
};

// A request whose head has arrived. It lasts until `Respond` is called.
class HttpRequest {
 public:
  using BodyDone = absl::AnyInvocable<void(absl::StatusOr<HttpBody>)>;

  virtual ~HttpRequest() = default;

  virtual const HttpHead& head() const = 0;
  virtual std::string Peer() const = 0;
  virtual bool Gone() const = 0;  // The client has hung up. Safe on any thread.

  // Call it at most once, before the handler returns. Until then the body takes no memory, and
  // `charge` grows as it arrives. OUT_OF_RANGE if it is larger than a message may be.
  virtual void ReadBody(MemoryCharge charge, BodyDone done) = 0;
  // Call it once, on any thread.
  virtual void Respond(HttpResponse response) = 0;
};

// Called on the listener's threads, which all connections share, so it must not block.
using HttpHandler = std::function<void(HttpRequest&)>;

}  // namespace htn::server
