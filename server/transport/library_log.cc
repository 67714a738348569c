#include "server/transport/library_log.h"

#include <google/protobuf/stubs/common.h>

#include <chrono>
#include <string>
#include <string_view>

#include "server/log/log.h"
#include "server/log/output.h"
#include "server/log/throttle.h"

// Both libraries moved to Abseil's log: Protocol Buffers in its release 22, and gRPC in 1.65.
#if GOOGLE_PROTOBUF_VERSION >= 4022000
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"
#else
#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#endif

namespace htn::server {
namespace {

// Any failed handshake or malformed request gives a line.
void Report(std::string_view text) {
  static log::Throttle throttle;
  if (throttle.Allow()) log::Warning("library message", {{"text", text}});
}

}  // namespace

#if GOOGLE_PROTOBUF_VERSION >= 4022000

void CaptureLibraryLogs() {
  static struct : absl::LogSink {
    void Send(const absl::LogEntry& entry) override {
      if (entry.log_severity() >= absl::LogSeverity::kWarning) Report(entry.text_message());
    }
  } sink;
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  absl::AddLogSink(&sink);
}

#else

void CaptureLibraryLogs() {
  gpr_set_log_function([](gpr_log_func_args* entry) {
    if (std::string_view(entry->message).starts_with("assertion failed")) {
      // gRPC aborts as soon as this returns, and a line that is still queued would be lost.
      log::Error("library failure",
                 {{"text", entry->message}, {"file", entry->file}, {"line", entry->line}});
      log::Output::StandardError().Flush(std::chrono::seconds(1));
    } else if (entry->severity == GPR_LOG_SEVERITY_ERROR) {
      Report(entry->message);
    }
  });
  google::protobuf::SetLogHandler([](google::protobuf::LogLevel level, const char* /*file*/,
                                     int /*line*/, const std::string& text) {
    if (level >= google::protobuf::LOGLEVEL_WARNING) Report(text);
  });
}

#endif

}  // namespace htn::server
