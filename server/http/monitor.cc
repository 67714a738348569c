#include "server/http/monitor.h"

namespace htn::server {

HttpResponse AnswerMonitor(const HttpHead& request, const Metrics& metrics, bool ready) {
  if (request.method != "GET" && request.method != "HEAD") {
    return {.status = 405, .headers = {{"Allow", "GET, HEAD"}}};
  }
  if (request.path == "/metrics") {
    return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics.Page()};
  }
  if (request.path == "/healthz") return {.body = "alive\n"};
  if (request.path == "/readyz") {
    return {.status = ready ? 200 : 503, .body = ready ? "ready\n" : "not ready\n"};
  }
  return {.status = 404, .body = "This port has /metrics, /healthz and /readyz.\n"};
}

}  // namespace htn::server
