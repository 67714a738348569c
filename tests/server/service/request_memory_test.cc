#include "server/handlers/request_memory.h"

#include <google/protobuf/arena.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <array>
#include <string>

#include "gtest/gtest.h"
#include "htn/document.h"
#include "htn/v1/plan.pb.h"

namespace htn::server {
namespace {

using namespace std::string_literals;

absl::StatusOr<MemoryCharge> Charge(const std::string& request) {
  google::protobuf::io::ArrayInputStream bytes(request.data(), static_cast<int>(request.size()));
  return ChargeRequest(MemoryAccount::Unlimited(), *v1::PlanRequest::descriptor(), request.size(),
                       bytes);
}

// A request whose state holds one list, or one map, of `count` copies of `item`.
std::string Repeat(const google::protobuf::Value& item, int count, bool as_map) {
  v1::PlanRequest request;
  google::protobuf::Value& all = (*request.mutable_state()->mutable_fields())["x"];
  for (int i = 0; i < count; ++i) {
    (as_map ? (*all.mutable_struct_value()->mutable_fields())[std::to_string(i)]
            : *all.mutable_list_value()->add_values()) = item;
  }
  return request.SerializeAsString();
}

TEST(RequestMemory, CoversAStructAndTheDocumentThatItBecomesAtAnySize) {
  std::array<google::protobuf::Value, 4> items;
  items[1].set_string_value("");
  items[2].mutable_list_value();
  items[3].mutable_struct_value();
  for (const google::protobuf::Value& item : items) {
    for (const int count : {100, 5'000, 50'000}) {
      for (const bool as_map : {false, true}) {
        const std::string bytes = Repeat(item, count, as_map);
        google::protobuf::Arena arena;
        ASSERT_TRUE(v1::PlanRequest::default_instance().New(&arena)->ParseFromString(bytes));
        const std::size_t document = sizeof(Node) * count * (as_map ? 2 : 1);
        EXPECT_GT(Charge(bytes).value().bytes(), arena.SpaceUsed() + document)
            << count << " of kind " << item.kind_case() << (as_map ? " in a map" : " in a list");
      }
    }
  }
}

TEST(RequestMemory, BytesThatCannotBeWeighedToTheirEndAreMalformed) {
  for (const std::string& damage : {"\x0f"s, "\0"s, "\x0c"s}) {
    EXPECT_EQ(Charge(damage + Repeat({}, 1000, false)).status(),
              Malformed(*v1::PlanRequest::descriptor()));
  }
}

}  // namespace
}  // namespace htn::server
