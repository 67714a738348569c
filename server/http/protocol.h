// HTTP/1.1, by cpp-httplib. It is given connections instead of accepting its own, since it would
// set no limit on a request's head, queue a ninth client behind eight idle ones, and read the body
// of a refused request as the next request.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "server/access/address.h"
#include "server/http/connection.h"
#include "server/http/exchange.h"

namespace htn::server {

// Safe to share between threads.
class HttpProtocol {
 public:
  HttpProtocol();
  ~HttpProtocol();

  // Returns a listening socket, which the caller owns, and sets the port if that was 0.
  absl::StatusOr<int> Bind(Address& address);

  // Reads one request, and writes what `handler` answers. Returns whether the connection can take
  // another, which it cannot if `is_last`, asked just before the response is written.
  bool Exchange(HttpConnection& connection, const HttpHandler& handler,
                const std::function<bool()>& is_last);

 private:
  class Library;

  std::unique_ptr<Library> library_;
};

// The status of the response to a GET over plain HTTP.
absl::StatusOr<int> HttpGetStatus(const Address& address, const std::string& path);

}  // namespace htn::server
