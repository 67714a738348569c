// Open streams and their agents, as the debugger's messages.
#pragma once

#include "absl/status/status.h"
#include "server/handlers/stream_handlers.h"

namespace htn::v1 {
class InspectAgentReply;
class InspectAgentRequest;
class ListStreamsReply;
class ListStreamsRequest;
}  // namespace htn::v1

namespace htn::server {

// Both may wait for a slice of a tick. Names are put back after the tick is free to go on.
absl::Status ReportStreams(const StreamHandlers& streams, const v1::ListStreamsRequest& request,
                           v1::ListStreamsReply& reply);
absl::Status ReportAgent(const StreamHandlers& streams, const v1::InspectAgentRequest& request,
                         v1::InspectAgentReply& reply);

}  // namespace htn::server
