#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "wire/struct_codec.h"

namespace htn::wire {
namespace {

namespace pb = google::protobuf;
using namespace std::string_literals;
using testing::HasSubstr;

pb::Struct StructOf(const std::string& json) {
  pb::Struct map;
  EXPECT_TRUE(pb::util::JsonStringToMessage(json, &map).ok()) << json;
  return map;
}

std::string BytesOf(const std::string& json) { return StructOf(json).SerializeAsString(); }

std::string Show(const Node& node) {
  std::string text = node.text;
  for (const Node& item : node.items) text += (text.empty() ? "" : " ") + Show(item);
  return node.is_map() ? "{" + text + "}" : node.is_list() ? "[" + text + "]" : text;
}

// The document, or the error.
std::string Decode(const std::vector<std::string>& parts) {
  Node node;
  const absl::Status status =
      DecodeStruct(std::vector<std::string_view>(parts.begin(), parts.end()), node);
  return status.ok() ? Show(node) : std::string(status.message());
}

constexpr const char* kEveryKind =
    R"({"é": "ü", "b": [1.5, -2, true, null, [], {}], "ab": {"y": false, "x": ""}, "a": "3"})";

TEST(StructCodec, ReadsWhatTheLibraryWritesInTheOrderOfItsKeys) {
  EXPECT_EQ(Decode({BytesOf(kEveryKind)}), "{a 3 ab {x  y false} b [1.5 -2 true null [] {}] é ü}");
}

TEST(StructCodec, WritesWhatTheLibraryReads) {
  for (const int length : {0, 119, 120, 121, 127, 128, 16'384, 3'000'000}) {
    const std::string json =
        R"({"long": {"x": [")" + std::string(length, 'x') + R"("]}, "all": )" + kEveryKind + "}";
    pb::Struct read;
    const Node node = ParseDocument("a.json", json).value();
    ASSERT_TRUE(read.ParseFromString(EncodeStruct(node, Scalars::kAsJson).value()));
    EXPECT_TRUE(pb::util::MessageDifferencer::Equals(read, StructOf(json))) << length;
  }
}

TEST(StructCodec, RefusesToWriteAKeyTwice) {
  Node node = ParseDocument("", "{hp: {orc: 1, elf: 2, imp: 3}}").value();
  node.items[1].items[4].text = "orc";
  EXPECT_EQ(EncodeStruct(node, Scalars::kAsText).status().message(), ".hp.orc: given twice");
}

TEST(StructCodec, ALaterEntryReplacesAnEarlierOneWhole) {
  const std::string first = BytesOf(R"({"a": {"x": 1}, "b": 2})");
  const std::string second = BytesOf(R"({"a": {"y": 3}})");
  EXPECT_EQ(Decode({first, second}), "{a {y 3} b 2}");
  EXPECT_EQ(Decode({first + second}), "{a {y 3} b 2}");
}

TEST(StructCodec, TakesTheLastKindOfAValueButNoListInPieces) {
  const std::string entry = "\n\n\n\x01n\x12\x05";
  EXPECT_EQ(Decode({entry + "\x08\0\x1a\x01x"s}), "{n x}");
  EXPECT_EQ(Decode({entry + "\x1a\x01x\x32\0"s}), "{n []}");
  EXPECT_EQ(Decode({entry + "\x32\0\x32\x01x"s}), ".n: a value was sent in pieces");
}

TEST(StructCodec, PassesOverFieldsThatItDoesNotKnow) {
  EXPECT_EQ(Decode({"\x78\x01\x7d\0\0\0\0"s + BytesOf(R"({"a": 1})") + "\x7a\x01x"}), "{a 1}");
}

TEST(StructCodec, RefusesBytesThatEndEarly) {
  const std::string bytes = BytesOf(R"({"all": )"s + kEveryKind + "}");
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_THAT(Decode({bytes.substr(0, size)}), HasSubstr("damaged")) << size;
  }
}

TEST(StructCodec, RefusesTextThatIsNotUtf8) {
  const std::string bytes = BytesOf(R"({"key": ["val"]})");
  for (const char* bad : {"a\xff"
                          "c",
                          "\xc0\x80z", "\xed\xa0\x80", "ab\xc3"}) {
    EXPECT_EQ(Decode({std::string(bytes).replace(bytes.find("val"), 3, bad)}),
              ".key[0]: a string is not UTF-8");
    EXPECT_EQ(Decode({std::string(bytes).replace(bytes.find("key"), 3, bad)}),
              ": a string is not UTF-8");
  }
}

TEST(StructCodec, RefusesAValueThatIsNotSetOrIsTooDeep) {
  pb::Struct map;
  pb::Value* value = &(*map.mutable_fields())["a"];
  EXPECT_EQ(Decode({map.SerializeAsString()}), ".a: the value is not set");
  for (int depth = 1; depth < 32; ++depth) value = value->mutable_list_value()->add_values();
  value->set_bool_value(true);
  EXPECT_THAT(Decode({map.SerializeAsString()}), HasSubstr("[true]"));
  value->mutable_list_value()->add_values()->set_bool_value(true);
  EXPECT_THAT(Decode({map.SerializeAsString()}), HasSubstr("limit of 32"));
}

}  // namespace
}  // namespace htn::wire
