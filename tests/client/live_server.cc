#include "tests/client/live_server.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <vector>

namespace htn::client {

void LiveServerTest::SetUp() {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  std::array<const char*, 6> command = {HTND_PATH,   "--listen",    "127.0.0.1:0",
                                        "--metrics", "127.0.0.1:0", nullptr};
  const int error = posix_spawn(&server_, HTND_PATH, &actions, nullptr,
                                const_cast<char**>(command.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::array<char, 64> address{};
  std::FILE* output = fdopen(ends[0], "r");
  const int fields = std::fscanf(output, "htnd ready grpc=%63s", address.data());
  std::fclose(output);
  ASSERT_EQ(error, 0) << "cannot start " HTND_PATH;
  ASSERT_EQ(fields, 1) << "htnd did not get ready";
  address_ = address.data();
  client_.emplace(address_);
}

void LiveServerTest::StopServer() {
  if (server_ <= 0) return;
  kill(server_, SIGKILL);
  waitpid(server_, nullptr, 0);
  server_ = 0;
}

RemoteDomain LiveServerTest::Register(const std::string& text) const {
  const std::vector<SourceFile> files = {{"domain.htn.yaml", text}};
  return client().GetDomain(client().RegisterDomain(files).value().info.name).value();
}

}  // namespace htn::client
