// What the two halves of the `requests` target share. An input is a byte that chooses the decoder,
// a byte that chooses the example, and then what that decoder reads.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "planner/live/token_bytes.h"

namespace htn::fuzz {

enum class Decoder : std::uint8_t {
  kPlan,
  kPlanBatch,
  kTicks,  // Messages of a stream, each after two bytes with its size.
  kToken,  // Two bytes of progress, and a token without its checksum.
  kRegistration,
  kJsonPlan,
  kJsonBatch,
  kCount,
};

inline constexpr char kVersion[] = "1";

// A forger can add the checksum, so the fuzzer is given it.
inline std::string Sealed(std::string_view body) {
  std::string checksum;
  TokenWriter(checksum).Number(Checksum(body));
  std::string token(body);
  for (const char byte : checksum) {
    token += byte;
    if ((byte & 0x80) == 0) break;  // The number's last byte; the rest is spare room.
  }
  return token;
}

}  // namespace htn::fuzz
