#include "server/http/json_writer.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "planner/base/text.h"
#include "server/log/quote.h"

namespace htn::server {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

constexpr int kSingular = -1;

template <typename Integer>
std::string IntegerText(Integer number) {
  const bool exact = std::abs(static_cast<double>(number)) < 0x1p53;
  return exact ? std::to_string(number) : Cat("\"", number, "\"");
}

template <typename Float>
std::string FloatText(Float number) {
  if (std::isnan(number)) return "\"NaN\"";
  if (std::isinf(number)) return number > 0 ? "\"Infinity\"" : "\"-Infinity\"";
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

// The value of a field, or of the item at `index`.
std::string ValueText(const pb::Message& message, const Field* field, int index) {
  using R = pb::Reflection;
  const R& reflection = *message.GetReflection();
  const auto get = [&](auto singular, auto repeated) {
    return index == kSingular ? (reflection.*singular)(message, field)
                              : (reflection.*repeated)(message, field, index);
  };
  switch (field->cpp_type()) {
    case Field::CPPTYPE_BOOL:
      return get(&R::GetBool, &R::GetRepeatedBool) ? "true" : "false";
    case Field::CPPTYPE_INT32:
      return IntegerText(get(&R::GetInt32, &R::GetRepeatedInt32));
    case Field::CPPTYPE_INT64:
      return IntegerText(get(&R::GetInt64, &R::GetRepeatedInt64));
    case Field::CPPTYPE_UINT32:
      return IntegerText(get(&R::GetUInt32, &R::GetRepeatedUInt32));
    case Field::CPPTYPE_UINT64:
      return IntegerText(get(&R::GetUInt64, &R::GetRepeatedUInt64));
    case Field::CPPTYPE_FLOAT:
      return FloatText(get(&R::GetFloat, &R::GetRepeatedFloat));
    case Field::CPPTYPE_DOUBLE:
      return FloatText(get(&R::GetDouble, &R::GetRepeatedDouble));
    case Field::CPPTYPE_ENUM:
      return Quoted(get(&R::GetEnum, &R::GetRepeatedEnum)->name());
    case Field::CPPTYPE_STRING: {
      const std::string text = get(&R::GetString, &R::GetRepeatedString);
      return field->type() == Field::TYPE_BYTES ? Cat("\"", absl::Base64Escape(text), "\"")
                                                : Quoted(text);
    }
    case Field::CPPTYPE_MESSAGE:
      break;
  }
  return JsonOf(index == kSingular ? reflection.GetMessage(message, field)
                                   : reflection.GetRepeatedMessage(message, field, index));
}

// In the order of the keys, so that equal replies are equal texts.
std::string MapText(const pb::Message& message, const Field* field) {
  const pb::Reflection& reflection = *message.GetReflection();
  std::vector<std::string> entries;
  for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
    const pb::Message& entry = reflection.GetRepeatedMessage(message, field, i);
    const std::string key = ValueText(entry, field->message_type()->map_key(), kSingular);
    entries.push_back(Cat(key.starts_with('"') ? key : Quoted(key), ":",
                          ValueText(entry, field->message_type()->map_value(), kSingular)));
  }
  std::sort(entries.begin(), entries.end());
  return Cat("{", absl::StrJoin(entries, ","), "}");
}

std::string FieldText(const pb::Message& message, const Field* field) {
  if (field->is_map()) return MapText(message, field);
  if (!field->is_repeated()) return ValueText(message, field, kSingular);
  std::string text = "[";
  for (int i = 0; i < message.GetReflection()->FieldSize(message, field); ++i) {
    text.append(i == 0 ? "" : ",").append(ValueText(message, field, i));
  }
  text += ']';
  return text;
}

}  // namespace

std::string JsonOf(const pb::Message& message) {
  const pb::Descriptor& type = *message.GetDescriptor();
  std::string text;
  if (type.file()->package() == "google.protobuf") {  // These have forms of their own.
    return pb::util::MessageToJsonString(message, &text).ok() ? text : "null";
  }
  text = "{";
  for (int i = 0; i < type.field_count(); ++i) {
    const Field* field = type.field(i);
    if (field->has_presence() && !message.GetReflection()->HasField(message, field)) continue;
    text.append(text.size() == 1 ? "\"" : ",\"").append(field->json_name()).append("\":");
    text += FieldText(message, field);
  }
  text += '}';
  return text;
}

}  // namespace htn::server
