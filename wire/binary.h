// The binary format of Protocol Buffers, field by field, for where building message objects would
// cost more than the work that the message asks for.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace htn::wire {

enum class Form : std::uint8_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

constexpr std::uint64_t Tag(int number, Form form) {
  return std::uint64_t{8} * number + static_cast<int>(form);
}

// Items of a list are not packed, which parsers accept.
class BinaryWriter {
 public:
  void AddInteger(int number, std::uint64_t value) {
    AppendVarint(Tag(number, Form::kVarint), bytes_);
    AppendVarint(value, bytes_);
  }

  void AddDouble(int number, double value) {
    AppendVarint(Tag(number, Form::kFixed64), bytes_);
    for (int shift = 0; shift < 64; shift += 8) {
      bytes_ += static_cast<char>(std::bit_cast<std::uint64_t>(value) >> shift);
    }
  }

  void AddBytes(int number, std::string_view value) {
    AppendVarint(Tag(number, Form::kBytes), bytes_);
    AppendVarint(value.size(), bytes_);
    bytes_ += value;
  }

  // What is added until `Close` is given the result makes up a message in that field.
  std::size_t Open(int number) {
    AddBytes(number, {});
    return bytes_.size();
  }

  void Close(std::size_t opened) {
    const std::size_t size = bytes_.size() - opened;
    if (size < 0x80) {
      bytes_[opened - 1] = static_cast<char>(size);
    } else {
      std::string varint;
      AppendVarint(size, varint);
      bytes_.replace(opened - 1, 1, varint);
    }
  }

  std::string Take() { return std::move(bytes_); }

 private:
  static void AppendVarint(std::uint64_t value, std::string& bytes) {
    for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
    bytes += static_cast<char>(value);
  }

  std::string bytes_;
};

//   BinaryReader field(message);
//   while (field.Next()) ...field.tag()...
//   if (field.damaged()) ...
class BinaryReader {
 public:
  explicit BinaryReader(std::string_view message) : rest_(message) {}

  // Returns false at the end, and at damage. A group counts as damage, since proto3 has none.
  bool Next() {
    if (rest_.empty()) return false;
    // The usual field: a tag and a length of one byte each.
    if (rest_.size() >= 2 && IsShortTag(rest_[0]) && (rest_[1] & 0x80) == 0) {
      tag_ = static_cast<std::uint8_t>(rest_[0]);
      const auto size = static_cast<std::uint8_t>(rest_[1]);
      rest_.remove_prefix(2);
      damaged_ = !TakeBytes(size);
    } else {
      damaged_ = !TakeField();
    }
    return !damaged_;
  }

  bool damaged() const { return damaged_; }
  std::uint64_t tag() const { return tag_; }
  std::uint64_t number() const { return tag_ / 8; }

  // One of these, by the tag's form.
  std::uint64_t integer() const { return integer_; }
  std::string_view bytes() const { return bytes_; }
  double real() const {
    double value = 0;
    std::memcpy(&value, bytes_.data(), sizeof value);
    return value;
  }

 private:
  static bool IsShortTag(char byte) { return (byte & 0x87) == 2 && byte != 2; }

  bool TakeField() {
    if (!TakeVarint(tag_) || tag_ < Tag(1, Form::kVarint)) return false;
    switch (static_cast<Form>(tag_ % 8)) {
      case Form::kVarint:
        return TakeVarint(integer_);
      case Form::kFixed64:
        return TakeBytes(8);
      case Form::kBytes:
        return TakeVarint(integer_) && TakeBytes(integer_);
      case Form::kFixed32:
        return TakeBytes(4);
    }
    return false;
  }

  bool TakeVarint(std::uint64_t& value) {
    value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return true;
    }
    return false;
  }

  bool TakeBytes(std::uint64_t size) {
    if (size > rest_.size()) return false;
    bytes_ = {rest_.data(), size};
    rest_.remove_prefix(size);
    return true;
  }

  std::string_view rest_;
  std::uint64_t tag_ = 0;
  std::uint64_t integer_ = 0;
  std::string_view bytes_;
  bool damaged_ = false;
};

}  // namespace htn::wire
