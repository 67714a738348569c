#include "server/http/monitor.h"

#include "server/access/address.h"
#include "server/http/protocol.h"

namespace htn::server {

HttpResponse AnswerMonitor(const HttpRequest& request, const Metrics& metrics, bool ready) {
  if (request.method() != "GET" && request.method() != "HEAD") {
    return {.status = 405, .headers = {{"Allow", "GET, HEAD"}}};
  }
  if (request.path() == "/metrics") {
    return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics.Page()};
  }
  if (request.path() == "/healthz") return {.body = "alive\n"};
  if (request.path() == "/readyz") {
    return {.status = ready ? 200 : 503, .body = ready ? "ready\n" : "not ready\n"};
  }
  return {.status = 404, .body = "This port has /metrics, /healthz and /readyz.\n"};
}

absl::Status Probe(const std::string& address) {
  absl::StatusOr<Address> parsed = Address::Parse("--metrics", address);
  if (!parsed.ok()) return parsed.status();
  if (parsed->host == "0.0.0.0") parsed->host = "127.0.0.1";
  if (parsed->host == "::") parsed->host = "::1";
  const absl::StatusOr<int> status = HttpGetStatus(*parsed, "/readyz");
  if (!status.ok()) return status.status();
  return *status == 200 ? absl::OkStatus() : absl::UnavailableError("the server is not ready");
}

}  // namespace htn::server
