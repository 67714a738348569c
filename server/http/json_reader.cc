#include "server/http/json_reader.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "planner/base/integer.h"
#include "planner/base/text.h"
#include "planner/model/names.h"
#include "wire/nodes.h"

namespace htn::server {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;
using pb::Reflection;

constexpr const char* kFileName = "body.json";
// As text, in a node, in a message, and as decoded.
constexpr std::int64_t kBytesPerJsonByte = 6;
// A node on the reader's stack and in its parent, and a message or a string.
constexpr std::int64_t kBytesPerJsonValue = 320;

bool IsString(const Node& node) { return node.is_scalar() && node.style != Node::Style::kPlain; }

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

std::optional<bool> BoolOf(const Node& node) {
  return IsString(node) ? std::nullopt : ParseBool(node.text);
}

std::optional<double> DoubleOf(const Node& node) {
  double value = 0;
  return absl::SimpleAtod(node.text, &value) ? std::optional(value) : std::nullopt;
}

std::optional<std::string> BytesOf(const Node& node) {
  std::string bytes;
  const bool valid = IsString(node) && (absl::Base64Unescape(node.text, &bytes) ||
                                        absl::WebSafeBase64Unescape(node.text, &bytes));
  return valid ? std::optional(std::move(bytes)) : std::nullopt;
}

// Sets a field of a message to one value, or adds the value if the field is a list.
class ValueReader {
 public:
  ValueReader(const Field& field, Node& node, pb::Message& out)
      : field_(field), node_(node), out_(out), reflection_(*out.GetReflection()) {}

  absl::Status Read();

 private:
  template <typename Value>
  using Setter = void (Reflection::*)(pb::Message*, const Field*, Value) const;

  template <typename Value>
  absl::Status Put(std::optional<Value> value, std::string_view wanted, Setter<Value> set,
                   Setter<Value> add) {
    if (!value) return Mismatch(field_, node_, wanted);
    (reflection_.*(field_.is_repeated() ? add : set))(&out_, &field_, *std::move(value));
    return absl::OkStatus();
  }

  template <typename Integer>
  absl::Status ReadInteger(Setter<Integer> set, Setter<Integer> add) {
    const std::optional<Integer> value = ParseInteger<Integer>(node_.text);
    return Put(value, value ? "" : Cat("a whole number that fits ", field_.type_name()), set, add);
  }

  absl::Status ReadEnum() {
    const pb::EnumDescriptor& type = *field_.enum_type();
    std::vector<std::string_view> names;
    for (int i = 0; i < type.value_count(); ++i) {
      const pb::EnumValueDescriptor& value = *type.value(i);
      if (node_.text == value.name() || ParseInteger<int>(node_.text) == value.number()) {
        return Put<int>(value.number(), "", &Reflection::SetEnumValue, &Reflection::AddEnumValue);
      }
      names.push_back(value.name());
    }
    return Mismatch(field_, node_, "one of " + ListOf(names));
  }

  absl::Status PutText(std::optional<std::string> text, std::string_view wanted) {
    return Put<std::string>(std::move(text), wanted, &Reflection::SetString,
                            &Reflection::AddString);
  }

  const Field& field_;
  Node& node_;
  pb::Message& out_;
  const Reflection& reflection_;
};

absl::Status ReadFields(Node& map, pb::Message& out, Node* structs);

absl::Status ValueReader::Read() {
  switch (field_.cpp_type()) {
    case Field::CPPTYPE_INT32:
      return ReadInteger<std::int32_t>(&Reflection::SetInt32, &Reflection::AddInt32);
    case Field::CPPTYPE_INT64:
      return ReadInteger<std::int64_t>(&Reflection::SetInt64, &Reflection::AddInt64);
    case Field::CPPTYPE_UINT32:
      return ReadInteger<std::uint32_t>(&Reflection::SetUInt32, &Reflection::AddUInt32);
    case Field::CPPTYPE_UINT64:
      return ReadInteger<std::uint64_t>(&Reflection::SetUInt64, &Reflection::AddUInt64);
    case Field::CPPTYPE_ENUM:
      return ReadEnum();
    case Field::CPPTYPE_BOOL:
      return Put(BoolOf(node_), "true or false", &Reflection::SetBool, &Reflection::AddBool);
    case Field::CPPTYPE_DOUBLE:
      return Put(DoubleOf(node_), "a number", &Reflection::SetDouble, &Reflection::AddDouble);
    case Field::CPPTYPE_STRING:
      if (field_.type() == Field::TYPE_BYTES) return PutText(BytesOf(node_), "base64");
      return PutText(IsString(node_) ? std::optional(std::move(node_.text)) : std::nullopt,
                     "a string");
    case Field::CPPTYPE_MESSAGE:
      if (!node_.is_map()) return Mismatch(field_, node_, "an object");
      if (field_.is_map() ||
          field_.message_type()->well_known_type() != pb::Descriptor::WELLKNOWNTYPE_UNSPECIFIED)
        break;
      return ReadFields(node_,
                        field_.is_repeated() ? *reflection_.AddMessage(&out_, &field_)
                                             : *reflection_.MutableMessage(&out_, &field_),
                        nullptr);
    default:
      break;
  }
  return absl::UnimplementedError(Cat("the field ", field_.name(), " needs gRPC"));
}

absl::Status ReadField(const Field& field, Node& node, pb::Message& out) {
  if (node.is_null()) return absl::OkStatus();
  if (!field.is_repeated()) return ValueReader(field, node, out).Read();
  if (!node.is_list()) return Mismatch(field, node, "a list");
  for (Node& item : node.items) {
    if (absl::Status status = ValueReader(field, item, out).Read(); !status.ok()) return status;
  }
  return absl::OkStatus();
}

void SortKeys(Node& map) {
  std::vector<Node*> keys;
  keys.reserve(map.items.size() / 2);
  for (std::size_t i = 0; i < map.items.size(); i += 2) keys.push_back(&map.items[i]);
  if (std::ranges::is_sorted(keys, {}, &Node::text)) return;
  std::ranges::sort(keys, {}, &Node::text);
  std::vector<Node> items;
  items.reserve(map.items.size());
  for (Node* key : keys) std::move(key, key + 2, std::back_inserter(items));
  map.items = std::move(items);
}

// Makes a document mean what it would over gRPC. Keys have no order, a mistake is named by its path
// and not its line, and 7.0 is the id "7", since some engines hold every number as a double.
void Normalize(Node& node) {
  node.line = 0;
  if (node.is_map()) SortKeys(node);
  for (Node& item : node.items) Normalize(item);
  if (!node.is_scalar() || IsString(node)) return;
  if (auto digits = RespellInteger(node.text)) node.text = *std::move(digits);
}

bool IsStruct(const Field& field) {
  return !field.is_repeated() && field.message_type() != nullptr &&
         field.message_type()->well_known_type() == pb::Descriptor::WELLKNOWNTYPE_STRUCT;
}

absl::Status UnknownField(const pb::Descriptor& type, const Node& key) {
  std::vector<std::string_view> names(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) names[i] = type.field(i)->json_name();
  return ErrorAt(key,
                 Cat(type.name(), " has no field ", Cite(key.text), DidYouMean(key.text, names)));
}

// `structs` is null for a message inside the request.
absl::Status ReadFields(Node& map, pb::Message& out, Node* structs) {
  const pb::Descriptor& type = *out.GetDescriptor();
  std::vector<bool> given(type.field_count());
  for (std::size_t i = 0; i < map.items.size(); i += 2) {
    const Node& key = map.items[i];
    const Field* field = type.FindFieldByName(key.text);
    if (field == nullptr) field = type.FindFieldByCamelcaseName(key.text);
    if (field == nullptr) return UnknownField(type, key);
    if (given[field->index()]) return ErrorAt(key, Cite(key.text) + " is given in both spellings");
    given[field->index()] = true;
    Node& value = map.items[i + 1];
    if (structs != nullptr && IsStruct(*field) && value.is_map()) {
      Normalize(value);
      if (value.items.empty()) continue;
      wire::AddEntry(*structs, std::string(field->name()), std::move(value));
    } else if (absl::Status status = ReadField(*field, value, out); !status.ok()) {
      return status;
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::int64_t WeighJson(std::string_view json) {
  // One of these comes before every key and value.
  const std::int64_t values = std::count_if(json.begin(), json.end(), [](char c) {
    return c == ',' || c == ':' || c == '[' || c == '{';
  });
  return kBytesPerJsonByte * std::ssize(json) + kBytesPerJsonValue * values;
}

absl::StatusOr<Node> ReadJsonRequest(std::string_view json, pb::Message& request) {
  Node structs{.shape = Node::Shape::kMap};
  if (Trim(json).empty()) return structs;
  absl::StatusOr<Node> root = ParseDocument(kFileName, json);
  if (!root.ok()) return root.status();
  if (!root->is_map()) {
    return ErrorAt(*root, Cat("expected a ", request.GetDescriptor()->name(), ", as an object"));
  }
  if (absl::Status status = ReadFields(*root, request, &structs); !status.ok()) return status;
  return structs;
}

}  // namespace htn::server
