#include "tests/client/live_server.h"

#include <utility>
#include <vector>

namespace htn::client {

void LiveServerTest::SetUp() {
  StartServer();
  client_.emplace(address_);
}

void LiveServerTest::StartServer() {
  auto started = examples::HtndProcess::Start(HTND_PATH, address_);
  ASSERT_EQ(started.status(), absl::OkStatus());
  server_ = *std::move(started);
  address_ = server_->address();
}

RemoteDomain LiveServerTest::Register(const std::string& text) const {
  const std::vector<SourceFile> files = {{"domain.htn.yaml", text}};
  return client().GetDomain(client().RegisterDomain(files).value().info.name).value();
}

}  // namespace htn::client
