// An HTTP request and its response, apart from the library that reads and writes them.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "server/scheduling/memory_account.h"

namespace htn::server {

class HttpRequest {
 public:
  virtual ~HttpRequest() = default;

  virtual const std::string& method() const = 0;
  virtual const std::string& path() const = 0;
  virtual std::string Header(const char* name) const = 0;  // Empty if it is missing.
  // Call it at most once. Until then the body takes no memory, and `charge` grows as it arrives.
  // OUT_OF_RANGE if it is larger than a message may be.
  virtual absl::StatusOr<std::string> ReadBody(MemoryCharge& charge) = 0;

  virtual bool Gone() const = 0;  // The client has hung up. Safe on any thread.
  virtual std::string Peer() const = 0;
};

struct HttpResponse {
  int status = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body;
  std::vector<std::pair<const char*, const char*>> headers;
  MemoryCharge charge = MemoryCharge();  // Held until the body has been written.
};

// Called on many threads at once, and may block.
using HttpHandler = std::function<HttpResponse(HttpRequest&)>;

}  // namespace htn::server
