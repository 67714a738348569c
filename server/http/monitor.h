// What the --metrics listener serves. None of it needs a token, so none of it may name a domain.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "server/http/exchange.h"
#include "server/metrics/metrics.h"

namespace htn::server {

// /metrics, /healthz for as long as the process answers, and /readyz while it should be sent calls.
HttpResponse AnswerMonitor(const HttpRequest& request, const Metrics& metrics, bool ready);

// Whether the server that was given `address` as its --metrics is ready.
absl::Status Probe(const std::string& address);

}  // namespace htn::server
