#include "server/handlers/request_memory.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <string>

#include "gtest/gtest.h"
#include "htn/document.h"
#include "htn/v1/plan.pb.h"
#include "wire/binary.h"

namespace htn::server {
namespace {

using namespace std::string_literals;

absl::StatusOr<MemoryCharge> Charge(const std::string& request) {
  google::protobuf::io::ArrayInputStream bytes(request.data(), static_cast<int>(request.size()));
  return ChargeRequest(MemoryAccount::Unlimited(), *v1::PlanRequest::descriptor(), request.size(),
                       bytes);
}

std::string Nulls(int count) {
  v1::PlanRequest request;
  auto& list = *(*request.mutable_state()->mutable_fields())["x"].mutable_list_value();
  for (int i = 0; i < count; ++i) list.add_values()->set_null_value({});
  return request.SerializeAsString();
}

TEST(RequestMemory, CoversTheDocumentThatAStructBecomesAtAnySize) {
  for (const int count : {100, 10'000, 100'000}) {
    EXPECT_GT(Charge(Nulls(count)).value().bytes(), count * std::int64_t{sizeof(Node)}) << count;
  }
}

// The parser takes a `Struct` as bytes, so it would go on to the one after.
TEST(RequestMemory, DamageInOneStructDoesNotLeaveTheNextUncharged) {
  for (const std::string& damage : {"\x0f"s, "\0"s, "\x0c"s, "\x0a\x01\0"s, "\x0a\x01\x0c"s}) {
    wire::BinaryWriter request;
    request.AddBytes(v1::PlanRequest::kGoalFieldNumber, damage + std::string(300'000, 'x'));
    EXPECT_EQ(Charge(request.Take() + Nulls(1000)).status(),
              Malformed(*v1::PlanRequest::descriptor()));
  }
}

}  // namespace
}  // namespace htn::server
