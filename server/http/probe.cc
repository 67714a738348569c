#include "server/http/probe.h"

#include <array>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <chrono>
#include <optional>
#include <string_view>

#include "planner/base/text.h"
#include "server/http/protocol.h"
#include "server/http/sockets.h"

namespace htn::server {
namespace {

constexpr std::string_view kProbeRequest = "GET /readyz HTTP/1.0\r\n\r\n";
constexpr std::chrono::seconds kProbeTime(10);

// The status of the response, if one comes in time.
std::optional<int> AskIfReady(const Endpoint& endpoint) {
  std::array<char, 1024> response;
  std::size_t size = 0;
  asio::io_context io;
  Socket socket(asio::make_strand(io));
  socket.async_connect(endpoint, [&](error_code error) {
    if (!error)
      asio::write(socket, asio::buffer(kProbeRequest.data(), kProbeRequest.size()), error);
    if (error) return;
    asio::async_read(socket, asio::buffer(response),
                     [&](const error_code& /*end*/, std::size_t read) { size = read; });
  });
  io.run_for(kProbeTime);
  return ResponseStatus({response.data(), size});
}

}  // namespace

absl::Status Probe(const std::string& address) {
  absl::StatusOr<Address> parsed = Address::Parse("--metrics", address);
  if (!parsed.ok()) return parsed.status();
  // `::` takes IPv4 too, and a container may have no `::1`.
  if (parsed->host == "0.0.0.0" || parsed->host == "::") parsed->host = "127.0.0.1";
  for (const Endpoint& endpoint : EndpointsOf(*parsed)) {
    if (const std::optional<int> status = AskIfReady(endpoint)) {
      return *status == 200 ? absl::OkStatus() : absl::UnavailableError("the server is not ready");
    }
  }
  return absl::UnavailableError(Cat("no answer from ", parsed->ToString()));
}

}  // namespace htn::server
