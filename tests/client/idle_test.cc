// Clients and servers that have had nothing to do for a while.
#include <gmock/gmock.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include "htn/stream.h"
#include "tests/client/live_server.h"

namespace htn::client {
namespace {

using IdleTest = LiveServerTest;

std::string FirstWordOf(const std::filesystem::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

// Whether every callback thread of gRPC in a process is asleep, so that an event would wait.
bool CallbacksWouldWait(const std::string& process) {
  std::vector<bool> asleep;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/" + process + "/task")) {
    if (FirstWordOf(thread.path() / "comm") != "nexting_thread") continue;
    asleep.push_back(FirstWordOf(thread.path() / "wchan").ends_with("nanosleep"));
  }
  return !asleep.empty() && std::ranges::count(asleep, false) == 0;
}

TEST_F(IdleTest, APausedStreamOutlivesItsKeepalive) {
  // The library's own pings come only every 20 seconds.
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 1500);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 2000);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const Client pinging(
      grpc::CreateCustomChannel(address(), grpc::InsecureChannelCredentials(), arguments));
  const std::unique_ptr<TickStream> stream = pinging.OpenStream({});
  wire::TickReply reply;
  ASSERT_EQ(stream->Exchange({}, reply), absl::OkStatus());
  std::this_thread::sleep_for(std::chrono::seconds(4));
  EXPECT_EQ(stream->Exchange({}, reply), absl::OkStatus());
}

TEST(IdleChannelTest, OneWithinTheProcessIsNotWaitedFor) {
  grpc::CallbackGenericService nothing;
  const std::unique_ptr<grpc::Server> server =
      grpc::ServerBuilder().RegisterCallbackGenericService(&nothing).BuildAndStart();
  const Client inside(server->InProcessChannel({}));
  EXPECT_TRUE(absl::IsUnimplemented(inside.DeleteDomain("guard")));
}

// gRPC's threads would all go to sleep after a second, for 100 ms.
TEST_F(IdleTest, ACallbackThreadStaysAwakeOnBothSides) {
  ASSERT_TRUE(client().ListDomainsAsync().Take().ok());
  for (int look = 0; look < 120; ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    ASSERT_FALSE(CallbacksWouldWait("self"));
    ASSERT_FALSE(CallbacksWouldWait(std::to_string(server_id())));
  }
}

}  // namespace
}  // namespace htn::client
