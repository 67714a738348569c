// What the --metrics listener serves. None of it needs a token, so none of it may name a domain.
#pragma once

#include "server/http/exchange.h"
#include "server/metrics/metrics.h"

namespace htn::server {

// /metrics, /healthz for as long as the process answers, and /readyz while it should be sent calls.
HttpResponse AnswerMonitor(const HttpHead& request, const Metrics& metrics, bool ready);

}  // namespace htn::server
