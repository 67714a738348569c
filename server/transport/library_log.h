// What gRPC and Protocol Buffers would write to standard error in formats of their own.
#pragma once

namespace htn::server {

// Sends their warnings and errors to the log, and drops the rest: gRPC's traces hold headers, and
// so tokens. Call it once, before either is used.
void CaptureLibraryLogs();

}  // namespace htn::server
