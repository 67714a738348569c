#include "server/handlers/request_memory.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "planner/base/text.h"

namespace htn::server {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

constexpr std::int64_t kBytesPerByte = 3;    // As it arrived, as parsed, and as decoded.
constexpr std::int64_t kBytesPerItem = 192;  // A message or a string, and its decoded form.
constexpr std::int64_t kBytesPerNumber = 16;
// So small a request is taken to be all items, which spares reading it twice.
constexpr std::size_t kSmallBytes = 1024;
// Likewise a request's `Struct` up to this size. The densest is a list of empty values.
constexpr int kSmallSectionBytes = 64 << 10;
constexpr std::int64_t kBytesPerSectionByte = 72;

bool IsSmallSection(const Descriptor* outer, const Descriptor* type, int length) {
  return type != nullptr && type->well_known_type() == Descriptor::WELLKNOWNTYPE_STRUCT &&
         outer->file() != type->file() && length <= kSmallSectionBytes;
}

// Adds to `weight` what the fields that are left cost beyond their own bytes. Returns false once
// the rest need not be read: it is malformed, or `weight` has passed `most`. It also stops at a tag
// that ends a group or is zero, so ask `input` whether that was the end of the message.
bool Weigh(const Descriptor* type, CodedInputStream& input, std::int64_t most,
           std::int64_t& weight) {
  while (const std::uint32_t tag = input.ReadTag()) {
    const FieldDescriptor* const field =
        type == nullptr ? nullptr : type->FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
    const WireFormatLite::WireType form = WireFormatLite::GetTagWireType(tag);
    if (form == WireFormatLite::WIRETYPE_LENGTH_DELIMITED) {
      int length = 0;
      if (!input.ReadVarintSizeAsInt(&length)) return false;
      weight += kBytesPerItem;
      const Descriptor* const inner = field == nullptr ? nullptr : field->message_type();
      if (IsSmallSection(type, inner, length)) {
        if (!input.Skip(length)) return false;
        weight += length * kBytesPerSectionByte;
      } else if (inner != nullptr) {
        const auto [limit, depth_left] = input.IncrementRecursionDepthAndPushLimit(length);
        if (depth_left < 0 || !Weigh(inner, input, most, weight)) return false;
        if (!input.DecrementRecursionDepthAndPopLimit(limit)) return false;
      } else {
        if (!input.Skip(length)) return false;
        if (field != nullptr && field->is_packable()) weight += length * kBytesPerNumber;
      }
    } else if (form == WireFormatLite::WIRETYPE_START_GROUP) {
      weight += kBytesPerItem;  // The parser keeps unknown groups, and all that is in them.
      if (!input.IncrementRecursionDepth() || !Weigh(nullptr, input, most, weight)) return false;
      input.DecrementRecursionDepth();
    } else if (form == WireFormatLite::WIRETYPE_END_GROUP) {
      return true;
    } else {
      if (!WireFormatLite::SkipField(&input, tag)) return false;
      weight += 2 * kBytesPerNumber;
    }
    if (weight > most) return false;
  }
  return true;
}

}  // namespace

absl::Status Malformed(const Descriptor& type) {
  return absl::InvalidArgumentError(
      Cat("the request is not a valid ", type.name(),
          ": it is damaged, nested too deeply, or has a string that is not UTF-8"));
}

absl::StatusOr<MemoryCharge> ChargeRequest(MemoryAccount& account, const Descriptor& type,
                                           std::size_t size,
                                           google::protobuf::io::ZeroCopyInputStream& bytes) {
  std::int64_t weight = static_cast<std::int64_t>(size) * kBytesPerByte;
  if (size <= kSmallBytes) {
    weight += static_cast<std::int64_t>(size) / 2 * kBytesPerItem;
  } else {
    CodedInputStream input(&bytes);
    const bool whole =
        Weigh(&type, input, account.capacity(), weight) && input.ConsumedEntireMessage();
    if (!whole && weight <= account.capacity()) return Malformed(type);
  }
  MemoryCharge charge(account, MemoryUse::kRequests);
  if (absl::Status status = charge.Resize(weight); !status.ok()) return status;
  return charge;
}

}  // namespace htn::server
