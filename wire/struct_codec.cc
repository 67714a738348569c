#include "wire/struct_codec.h"

#include <google/protobuf/struct.pb.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "planner/base/text.h"

namespace htn::wire {
namespace {

namespace pb = google::protobuf;

absl::Status EncodeValue(const Node& node, pb::Value& out) {
  if (node.is_map()) return EncodeStruct(node, *out.mutable_struct_value());
  if (node.is_scalar()) {
    out.set_string_value(node.text);
  } else if (node.is_null()) {
    out.set_null_value(pb::NULL_VALUE);
  } else {
    pb::ListValue& list = *out.mutable_list_value();
    for (const Node& item : node.items) {
      const absl::Status status = EncodeValue(item, *list.add_values());
      if (!status.ok()) return Within(Cat("[", list.values_size() - 1, "]"), status);
    }
  }
  return absl::OkStatus();
}

absl::Status DecodeText(std::string_view text, Node& out) {
  out.shape = Node::Shape::kScalar;
  out.text.append(text);
  return absl::OkStatus();
}

absl::Status DecodeNumber(double number, Node& out) {
  if (!std::isfinite(number)) return absl::InvalidArgumentError(": the number is not finite");
  // From 2^53 a double no longer holds every integer. Above 2^64 it can only be meant as a float.
  const double size = std::fabs(number);
  if (size >= 0x1p53 && size <= 0x1p64) {
    return absl::InvalidArgumentError(
        ": a number this large may have been rounded on its way here; send it as a string");
  }
  std::array<char, 32> digits;
  char* const end = digits.data() + digits.size();
  const bool whole = size < 0x1p53 && number == std::trunc(number);
  const char* const last =
      whole ? std::to_chars(digits.data(), end, static_cast<std::int64_t>(number)).ptr
            : std::to_chars(digits.data(), end, number).ptr;
  return DecodeText({digits.data(), last}, out);
}

absl::Status DecodeValue(const pb::Value& value, Node& out) {
  switch (value.kind_case()) {
    case pb::Value::kStringValue:
      return DecodeText(value.string_value(), out);
    case pb::Value::kNumberValue:
      return DecodeNumber(value.number_value(), out);
    case pb::Value::kBoolValue:
      return DecodeText(value.bool_value() ? "true" : "false", out);
    case pb::Value::kStructValue:
      return DecodeStruct(value.struct_value(), out);
    case pb::Value::kListValue:
      out.shape = Node::Shape::kList;
      out.items.reserve(value.list_value().values_size());
      for (const pb::Value& item : value.list_value().values()) {
        const absl::Status status = DecodeValue(item, out.items.emplace_back());
        if (!status.ok()) return Within(Cat("[", out.items.size() - 1, "]"), status);
      }
      return absl::OkStatus();
    case pb::Value::kNullValue:
      out.text = "null";
      return absl::OkStatus();
    default:
      return absl::InvalidArgumentError(": the value is not set");
  }
}

}  // namespace

absl::Status EncodeStruct(const Node& map, pb::Struct& out) {
  if (!map.is_map() && !map.is_null()) return absl::InvalidArgumentError(": expected a mapping");
  for (std::size_t i = 0; i + 1 < map.items.size(); i += 2) {
    const std::string& key = map.items[i].text;
    pb::Value& value = (*out.mutable_fields())[key];
    const absl::Status status = value.kind_case() == pb::Value::KIND_NOT_SET
                                    ? EncodeValue(map.items[i + 1], value)
                                    : absl::InvalidArgumentError(": given twice");
    if (!status.ok()) return Within(Cat(".", key), status);
  }
  return absl::OkStatus();
}

absl::Status DecodeStruct(const pb::Struct& map, Node& out) {
  using Entry = std::pair<std::string_view, const pb::Value*>;
  absl::InlinedVector<Entry, 32> entries;
  for (const auto& entry : map.fields()) entries.emplace_back(entry.first, &entry.second);
  std::ranges::sort(entries, {}, &Entry::first);
  out.shape = Node::Shape::kMap;
  out.items.reserve(2 * entries.size());
  for (const auto& [key, value] : entries) {
    absl::Status status = DecodeText(key, out.items.emplace_back());
    status.Update(DecodeValue(*value, out.items.emplace_back()));
    if (!status.ok()) return Within(Cat(".", key), status);
  }
  return absl::OkStatus();
}

absl::Status Within(std::string_view place, const absl::Status& status) {
  return absl::InvalidArgumentError(
      Cat(place, std::string_view(status.message().data(), status.message().size())));
}

}  // namespace htn::wire
