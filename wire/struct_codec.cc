#include "wire/struct_codec.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>

#include "absl/container/inlined_vector.h"
#include "absl/strings/numbers.h"
#include "planner/base/text.h"
#include "wire/binary.h"

namespace htn::wire {
namespace {

// The numbers of the fields in struct.proto.
constexpr int kItem = 1;  // Of a Struct, and of a ListValue.
constexpr int kKey = 1;   // These two are of a Struct's entry.
constexpr int kValue = 2;
constexpr int kNullValue = 1;  // The rest are of a Value.
constexpr int kNumberValue = 2;
constexpr int kStringValue = 3;
constexpr int kBoolValue = 4;
constexpr int kStructValue = 5;
constexpr int kListValue = 6;

// Of maps and lists. Protocol Buffers' own parsers stop at 100 messages, and a map takes three.
constexpr int kMaxDepth = 32;

template <typename Value>
struct Entry {
  std::string_view key;
  Value value;
};

template <typename Value>
using Entries = absl::InlinedVector<Entry<Value>, 32>;

// Names are short, and most differ too early for a call of `memcmp` to pay.
bool Precedes(std::string_view a, std::string_view b) {
  const auto [in_a, in_b] = std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  return in_b != b.end() &&
         (in_a == a.end() || static_cast<std::uint8_t>(*in_a) < static_cast<std::uint8_t>(*in_b));
}

// Keeps the order of equal keys. The SDK sends them sorted.
template <typename Value>
void Sort(Entries<Value>& entries) {
  const auto ascends = [](const auto& a, const auto& b) { return Precedes(a.key, b.key); };
  if (!std::is_sorted(entries.begin(), entries.end(), ascends)) {
    std::stable_sort(entries.begin(), entries.end(), ascends);
  }
}

class Encoder {
 public:
  explicit Encoder(Scalars scalars) : scalars_(scalars) {}

  // Sorted, which spares the server that work.
  absl::Status AddMap(const Node& map) {
    Entries<const Node*> entries;
    for (std::size_t i = 0; i + 1 < map.items.size(); i += 2) {
      entries.push_back({map.items[i].text, &map.items[i + 1]});
    }
    Sort(entries);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const auto& [key, value] = entries[i];
      const std::size_t entry = out_.Open(kItem);
      out_.AddBytes(kKey, key);
      const absl::Status status = i > 0 && key == entries[i - 1].key
                                      ? absl::InvalidArgumentError(": given twice")
                                      : AddValue(kValue, *value);
      if (!status.ok()) return Within(Cat(".", key), status);
      out_.Close(entry);
    }
    return absl::OkStatus();
  }

  std::string Take() { return out_.Take(); }

 private:
  absl::Status AddValue(int number, const Node& node) {
    absl::Status status;
    const std::size_t value = out_.Open(number);
    if (node.is_scalar()) {
      AddScalar(node);
    } else if (node.is_null()) {
      out_.AddInteger(kNullValue, 0);
    } else if (node.is_map()) {
      const std::size_t map = out_.Open(kStructValue);
      status = AddMap(node);
      out_.Close(map);
    } else {
      const std::size_t list = out_.Open(kListValue);
      for (const Node& item : node.items) status.Update(AddValue(kItem, item));
      out_.Close(list);
    }
    out_.Close(value);
    return status;
  }

  void AddScalar(const Node& node) {
    if (scalars_ == Scalars::kAsJson && node.style == Node::Style::kPlain) {
      if (node.text == "true" || node.text == "false") {
        return out_.AddInteger(kBoolValue, node.text == "true" ? 1 : 0);
      }
      if (double number = 0; absl::SimpleAtod(node.text, &number)) {
        return out_.AddDouble(kNumberValue, number);
      }
    }
    out_.AddBytes(kStringValue, node.text);
  }

  const Scalars scalars_;
  BinaryWriter out_;
};

absl::Status Damaged() { return absl::InvalidArgumentError(": the message is damaged"); }

// The format allows that, but no encoder does it.
absl::Status InPieces() { return absl::InvalidArgumentError(": a value was sent in pieces"); }

[[gnu::always_inline]] inline absl::Status DecodeText(std::string_view text, Node& node) {
  if (!IsUtf8(text)) return absl::InvalidArgumentError(": a string is not UTF-8");
  node.shape = Node::Shape::kScalar;
  node.text.append(text);
  return absl::OkStatus();
}

absl::Status DecodeNumber(double number, Node& node) {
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
  return DecodeText({digits.data(), last}, node);
}

absl::Status DecodeValue(std::string_view value, int depth, Node& node);

[[gnu::flatten]] absl::Status ReadEntries(std::string_view map,
                                          Entries<std::string_view>& entries) {
  BinaryReader item(map);
  while (item.Next()) {
    if (item.tag() != Tag(kItem, Form::kBytes)) continue;
    Entry<std::string_view>& entry = entries.emplace_back();
    BinaryReader field(item.bytes());
    while (field.Next()) {
      if (field.tag() == Tag(kKey, Form::kBytes)) entry.key = field.bytes();
      if (field.tag() != Tag(kValue, Form::kBytes)) continue;
      if (!entry.value.empty()) return InPieces();
      entry.value = field.bytes();
    }
    if (field.damaged()) return Damaged();
  }
  return item.damaged() ? Damaged() : absl::OkStatus();
}

absl::Status DecodeMap(std::span<const std::string_view> parts, int depth, Node& node) {
  Entries<std::string_view> entries;
  for (const std::string_view part : parts) {
    if (absl::Status status = ReadEntries(part, entries); !status.ok()) return status;
  }
  Sort(entries);
  node.shape = Node::Shape::kMap;
  node.items.reserve(2 * entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const auto& [key, value] = entries[i];
    if (i + 1 < entries.size() && key == entries[i + 1].key) continue;
    if (absl::Status status = DecodeText(key, node.items.emplace_back()); !status.ok()) {
      return status;
    }
    const absl::Status status = DecodeValue(value, depth + 1, node.items.emplace_back());
    if (!status.ok()) return Within(Cat(".", key), status);
  }
  return absl::OkStatus();
}

absl::Status DecodeList(std::string_view list, int depth, Node& node) {
  std::size_t count = 0;
  for (BinaryReader item(list); item.Next();) count += item.tag() == Tag(kItem, Form::kBytes);
  node.shape = Node::Shape::kList;
  node.items.reserve(count);
  BinaryReader item(list);
  while (item.Next()) {
    if (item.tag() != Tag(kItem, Form::kBytes)) continue;
    const absl::Status status = DecodeValue(item.bytes(), depth + 1, node.items.emplace_back());
    if (!status.ok()) return Within(Cat("[", node.items.size() - 1, "]"), status);
  }
  return item.damaged() ? Damaged() : absl::OkStatus();
}

bool IsKind(std::uint64_t tag) {
  return tag == Tag(kStringValue, Form::kBytes) || tag == Tag(kNumberValue, Form::kFixed64) ||
         tag == Tag(kBoolValue, Form::kVarint) || tag == Tag(kStructValue, Form::kBytes) ||
         tag == Tag(kListValue, Form::kBytes) || tag == Tag(kNullValue, Form::kVarint);
}

absl::Status DecodeValue(std::string_view value, int depth, Node& node) {
  if (depth > kMaxDepth) {
    return absl::InvalidArgumentError(Cat(": nested more deeply than the limit of ", kMaxDepth));
  }
  BinaryReader field(value);
  BinaryReader kind({});  // The last counts.
  while (field.Next()) {
    if (!IsKind(field.tag())) continue;
    if (field.tag() == kind.tag() && field.number() >= kStructValue) return InPieces();
    kind = field;
  }
  if (field.damaged()) return Damaged();
  switch (const std::string_view bytes = kind.bytes(); kind.number()) {
    case kStringValue:
      return DecodeText(bytes, node);
    case kNumberValue:
      return DecodeNumber(kind.real(), node);
    case kBoolValue:
      return DecodeText(kind.integer() != 0 ? "true" : "false", node);
    case kStructValue:
      return DecodeMap({&bytes, 1}, depth, node);
    case kListValue:
      return DecodeList(bytes, depth, node);
    case kNullValue:
      node.text = "null";
      return absl::OkStatus();
    default:
      return absl::InvalidArgumentError(": the value is not set");
  }
}

}  // namespace

absl::StatusOr<std::string> EncodeStruct(const Node& map, Scalars scalars) {
  if (!map.is_map() && !map.is_null()) return absl::InvalidArgumentError(": expected a mapping");
  Encoder encoder(scalars);
  if (absl::Status status = encoder.AddMap(map); !status.ok()) return status;
  return encoder.Take();
}

absl::Status DecodeStruct(std::span<const std::string_view> parts, Node& map) {
  return DecodeMap(parts, 0, map);
}

absl::Status Within(std::string_view place, const absl::Status& status) {
  return absl::InvalidArgumentError(
      Cat(place, std::string_view(status.message().data(), status.message().size())));
}

}  // namespace htn::wire
