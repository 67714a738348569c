#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <string>

#include "gmock/gmock.h"
#include "wire/struct_codec.h"

namespace htn::wire {
namespace {

namespace pb = google::protobuf;

pb::Struct StructOf(const std::string& json) {
  pb::Struct map;
  EXPECT_TRUE(pb::util::JsonStringToMessage(json, &map).ok()) << json;
  return map;
}

std::string Show(const Node& node) {
  std::string text = node.text;
  for (const Node& item : node.items) text += (text.empty() ? "" : " ") + Show(item);
  return node.is_map() ? "{" + text + "}" : node.is_list() ? "[" + text + "]" : text;
}

// The document, or the error.
std::string Decode(const pb::Struct& map) {
  Node node;
  const absl::Status status = DecodeStruct(map, node);
  return status.ok() ? Show(node) : std::string(status.message());
}

constexpr const char* kEveryKind =
    R"({"é": "ü", "b": [1.5, -2, true, null, [], {}], "ab": {"y": false, "x": ""}, "a": "3"})";

TEST(StructCodec, ReadsEveryKindInTheOrderOfItsKeys) {
  EXPECT_EQ(Decode(StructOf(kEveryKind)), "{a 3 ab {x  y false} b [1.5 -2 true null [] {}] é ü}");
}

TEST(StructCodec, WritesScalarsAsStrings) {
  pb::Struct written;
  ASSERT_EQ(EncodeStruct(ParseDocument("a.json", kEveryKind).value(), written), absl::OkStatus());
  EXPECT_TRUE(pb::util::MessageDifferencer::Equals(
      written, StructOf(R"({"é": "ü", "b": ["1.5", "-2", "true", null, [], {}],
                            "ab": {"y": "false", "x": ""}, "a": "3"})")));
}

TEST(StructCodec, RefusesToWriteAKeyTwice) {
  Node node = ParseDocument("", "{hp: {orc: 1, elf: 2, imp: 3}}").value();
  node.items[1].items[4].text = "orc";
  pb::Struct written;
  EXPECT_EQ(EncodeStruct(node, written).message(), ".hp.orc: given twice");
}

TEST(StructCodec, RefusesAValueThatIsNotSet) {
  pb::Struct map;
  (*map.mutable_fields())["a"].mutable_list_value()->add_values();
  EXPECT_EQ(Decode(map), ".a[0]: the value is not set");
}

}  // namespace
}  // namespace htn::wire
