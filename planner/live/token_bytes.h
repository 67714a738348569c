// The bytes of a plan token or a save: variable-length numbers and sized text, sealed with a
// checksum.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <string_view>

#include "htn/value.h"

namespace htn {

// Catches damage, not forgery: a reader still validates all that it reads.
inline Word Checksum(std::string_view bytes) {
  const auto word_at = [&](std::size_t start, std::size_t size) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + start, size);
    return word;
  };
  std::uint64_t sum = bytes.size();
  std::size_t at = 0;
  for (; at + sizeof(sum) <= bytes.size(); at += sizeof(sum)) {
    sum = std::rotl((sum ^ word_at(at, sizeof(sum))) * 0x9e3779b97f4a7c15, 29);
  }
  return static_cast<Word>(at == bytes.size() ? sum : sum ^ word_at(at, bytes.size() - at));
}

class TokenWriter {
 public:
  explicit TokenWriter(std::string& out) : out_(out), start_(out.size()), size_(start_) {}

  // Small numbers of either sign take one byte.
  void Number(Word number) {
    if (number < 0 || number >= 0x40 || size_ == out_.size()) return LongNumber(number);
    out_[size_++] = static_cast<char>(number << 1);
  }
  void Text(std::string_view text) {
    Number(static_cast<Word>(text.size()));
    size_ += text.copy(Room(text.size()), text.size());
  }
  // Ends the token.
  void Seal() {
    Number(Checksum(std::string_view{out_}.substr(start_, size_ - start_)));
    out_.resize(size_);
  }

 private:
  static constexpr std::size_t kMaxNumberBytes = 10;
  static constexpr std::size_t kSpareBytes = 256;

  [[gnu::noinline]] void LongNumber(Word number) {
    char* const first = Room(kMaxNumberBytes);
    char* next = first;
    auto rest = static_cast<std::uint64_t>(number) << 1 ^ static_cast<std::uint64_t>(number >> 63);
    for (; rest >= 0x80; rest >>= 7) *next++ = static_cast<char>(rest | 0x80);
    *next++ = static_cast<char>(rest);
    size_ += next - first;
  }

  char* Room(std::size_t bytes) {
    if (out_.size() - size_ < bytes) [[unlikely]] {
      out_.resize(size_ + bytes + kSpareBytes);
    }
    return out_.data() + size_;
  }

  std::string& out_;
  std::size_t start_;
  std::size_t size_;
};

// After a mistake it reads zeros, and `IsSealed` is false.
class TokenReader {
 public:
  explicit TokenReader(std::string_view bytes) : bytes_(bytes) {}

  Word Number() {
    if (ok_ && at_ < bytes_.size() && (bytes_[at_] & 0x81) == 0) return bytes_[at_++] >> 1;
    std::uint64_t bits = 0;
    for (int shift = 0; ok_ && at_ < bytes_.size() && shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(bytes_[at_++]);
      bits |= static_cast<std::uint64_t>(byte & 0x7f) << shift;
      if (shift == 63 && byte > 1) break;
      if (byte < 0x80) return static_cast<Word>(bits >> 1 ^ -(bits & 1));
    }
    return Fail();
  }
  int Within(int low, int high = std::numeric_limits<int>::max()) {
    const Word number = Number();
    return number >= low && number <= high ? static_cast<int>(number) : Fail();
  }
  // Of things that take at least a byte each.
  int Count() {
    const int count = Within(0);
    return static_cast<std::size_t>(count) <= bytes_.size() - at_ ? count : Fail();
  }
  std::string_view Text() {
    const int size = Count();
    at_ += size;
    return bytes_.substr(at_ - size, size);
  }
  int Fail() {
    ok_ = false;
    return 0;
  }
  bool ok() const { return ok_; }

  // Whether the bytes are whole, before they are read. They must end in a number before the seal.
  bool HasWholeSeal() const {
    std::size_t start = bytes_.empty() ? 0 : bytes_.size() - 1;
    while (start > 0 && (bytes_[start - 1] & 0x80) != 0) --start;
    TokenReader seal(bytes_);
    seal.at_ = start;
    return seal.IsSealed();
  }

  bool IsSealed() {
    const Word checksum = Checksum(bytes_.substr(0, at_));
    return Number() == checksum && ok_ && at_ == bytes_.size();
  }

 private:
  std::string_view bytes_;
  std::size_t at_ = 0;
  bool ok_ = true;
};

}  // namespace htn
