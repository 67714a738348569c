#include "server/transport/library_log.h"

#include <grpc/support/log.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>

// Later releases of gRPC write their last words to standard error themselves.
#ifdef GPR_ASSERT

namespace htn::server {
namespace {

// Only a line for a pipe is queued, so `cat` stands between the log and the test's file.
void FailBehindAPipe() {
  dup2(fileno(popen("cat >&2", "w")), STDERR_FILENO);
  gpr_log_verbosity_init();  // As starting a server would.
  CaptureLibraryLogs();
  for (int line = 0; line < 20; ++line) gpr_log(GPR_ERROR, "a handshake failed");
  GPR_ASSERT(getpid() == 0);
}

TEST(LibraryLogDeathTest, TheReasonForAnAbortIsNeitherThrottledNorLeftInTheQueue) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(FailBehindAPipe(), "library failure.*assertion failed: getpid");
}

}  // namespace
}  // namespace htn::server

#endif
