#include "server/http/json_reader.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/struct.pb.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "htn/document.h"
#include "planner/base/text.h"
#include "planner/model/names.h"
#include "wire/binary.h"
#include "wire/struct_codec.h"

namespace htn::server {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;
using wire::BinaryWriter;

constexpr const char* kFileName = "body.json";
constexpr std::int64_t kBytesPerJsonByte = 6;  // As text, in a node, and in messages being nested.
constexpr std::int64_t kBytesPerJsonValue =
    320;  // A node, on the reader's stack and in its parent.

bool IsString(const Node& node) { return node.is_scalar() && node.style != Node::Style::kPlain; }

bool IsBool(const Node& node) {
  return !IsString(node) && (node.text == "true" || node.text == "false");
}

std::optional<double> DoubleOf(const Node& node) {
  double value = 0;
  return absl::SimpleAtod(node.text, &value) ? std::optional(value) : std::nullopt;
}

// Some engines hold every number as a double, and write 3 as 3.0.
template <typename Integer>
std::optional<std::uint64_t> IntegerOf(const Node& node) {
  if (Integer value = 0; absl::SimpleAtoi(node.text, &value)) return value;
  const std::optional<double> real = DoubleOf(node);
  if (!real || std::trunc(*real) != *real || std::abs(*real) >= 0x1p53) return std::nullopt;
  const auto whole = static_cast<std::int64_t>(*real);
  return std::in_range<Integer>(whole) ? std::optional<std::uint64_t>(whole) : std::nullopt;
}

absl::Status ErrorAt(const Node& node, std::string_view message) {
  return absl::InvalidArgumentError(
      Cat(kFileName, ":", node.line, ":", node.column, ": error: ", message));
}

absl::Status Mismatch(const Field& field, const Node& node, std::string_view wanted) {
  const std::string found = node.is_map()    ? "an object"
                            : node.is_list() ? "a list"
                            : IsString(node) ? "the string " + Cite(node.text)
                                             : Cite(node.text);
  return ErrorAt(node, Cat(Cite(field.json_name()), " takes ", wanted, ", but found ", found));
}

absl::Status AddEnum(const Field& field, const Node& node, BinaryWriter& out) {
  const pb::EnumDescriptor& type = *field.enum_type();
  std::vector<std::string_view> names;
  for (int i = 0; i < type.value_count(); ++i) {
    const pb::EnumValueDescriptor& value = *type.value(i);
    if (node.text == value.name() || node.text == std::to_string(value.number())) {
      out.AddInteger(field.number(), value.number());
      return absl::OkStatus();
    }
    names.push_back(value.name());
  }
  return Mismatch(field, node, "one of " + ListOf(names));
}

template <typename Integer>
absl::Status AddInteger(const Field& field, const Node& node, BinaryWriter& out) {
  const std::optional<std::uint64_t> value = IntegerOf<Integer>(node);
  if (!value) return Mismatch(field, node, Cat("a whole number that fits ", field.type_name()));
  out.AddInteger(field.number(), *value);
  return absl::OkStatus();
}

absl::StatusOr<std::string> MessageOf(const pb::Descriptor& type, const Node& map);

absl::Status AddValue(const Field& field, const Node& node, BinaryWriter& out) {
  switch (field.type()) {
    case Field::TYPE_INT32:
      return AddInteger<std::int32_t>(field, node, out);
    case Field::TYPE_INT64:
      return AddInteger<std::int64_t>(field, node, out);
    case Field::TYPE_UINT32:
      return AddInteger<std::uint32_t>(field, node, out);
    case Field::TYPE_UINT64:
      return AddInteger<std::uint64_t>(field, node, out);
    case Field::TYPE_ENUM:
      return AddEnum(field, node, out);
    case Field::TYPE_BOOL:
      if (!IsBool(node)) return Mismatch(field, node, "true or false");
      out.AddInteger(field.number(), node.text == "true" ? 1 : 0);
      return absl::OkStatus();
    case Field::TYPE_DOUBLE: {
      const std::optional<double> value = DoubleOf(node);
      if (!value) return Mismatch(field, node, "a number");
      out.AddDouble(field.number(), *value);
      return absl::OkStatus();
    }
    case Field::TYPE_STRING:
      if (!IsString(node)) return Mismatch(field, node, "a string");
      out.AddBytes(field.number(), node.text);
      return absl::OkStatus();
    case Field::TYPE_BYTES: {
      std::string bytes;
      if (!IsString(node) || !(absl::Base64Unescape(node.text, &bytes) ||
                               absl::WebSafeBase64Unescape(node.text, &bytes))) {
        return Mismatch(field, node, "base64");
      }
      out.AddBytes(field.number(), bytes);
      return absl::OkStatus();
    }
    case Field::TYPE_MESSAGE: {
      if (!node.is_map()) return Mismatch(field, node, "an object");
      const absl::StatusOr<std::string> message = MessageOf(*field.message_type(), node);
      if (message.ok()) out.AddBytes(field.number(), *message);
      return message.status();
    }
    default:
      return absl::UnimplementedError(Cat("the field ", field.name(), " needs gRPC"));
  }
}

absl::Status AddField(const Field& field, const Node& node, BinaryWriter& out) {
  if (node.is_null()) return absl::OkStatus();
  if (!field.is_repeated()) return AddValue(field, node, out);
  if (!node.is_list()) return Mismatch(field, node, "a list");
  for (const Node& item : node.items) {
    if (absl::Status status = AddValue(field, item, out); !status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status UnknownField(const pb::Descriptor& type, const Node& key) {
  std::vector<std::string_view> names(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) names[i] = type.field(i)->json_name();
  return ErrorAt(key,
                 Cat(type.name(), " has no field ", Cite(key.text), DidYouMean(key.text, names)));
}

absl::StatusOr<std::string> MessageOf(const pb::Descriptor& type, const Node& map) {
  if (&type == pb::Struct::descriptor()) return wire::EncodeStruct(map, wire::Scalars::kAsJson);
  BinaryWriter message;
  std::vector<bool> given(type.field_count());
  for (std::size_t i = 0; i < map.items.size(); i += 2) {
    const Node& key = map.items[i];
    const Field* field = type.FindFieldByName(key.text);
    if (field == nullptr) field = type.FindFieldByCamelcaseName(key.text);
    if (field == nullptr) return UnknownField(type, key);
    if (given[field->index()]) return ErrorAt(key, Cite(key.text) + " is given in both spellings");
    given[field->index()] = true;
    if (absl::Status status = AddField(*field, map.items[i + 1], message); !status.ok())
      return status;
  }
  return message.Take();
}

}  // namespace

absl::StatusOr<std::string> BinaryFromJson(const pb::Descriptor& type, std::string_view json,
                                           MemoryCharge& charge) {
  if (Trim(json).empty()) return std::string();
  // One of these comes before every key and value.
  const std::int64_t values = std::count_if(json.begin(), json.end(), [](char c) {
    return c == ',' || c == ':' || c == '[' || c == '{';
  });
  absl::Status room =
      charge.Resize(kBytesPerJsonByte * std::ssize(json) + kBytesPerJsonValue * values);
  if (!room.ok()) return room;
  const absl::StatusOr<Node> root = ParseDocument(kFileName, json);
  if (!root.ok()) return root.status();
  if (!root->is_map()) return ErrorAt(*root, Cat("expected a ", type.name(), ", as an object"));
  return MessageOf(type, *root);
}

}  // namespace htn::server
