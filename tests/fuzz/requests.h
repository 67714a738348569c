// What the two halves of the `requests` target share. An input is a byte that chooses the decoder,
// a byte that chooses the example, and then what that decoder reads.
#pragma once

#include <cstdint>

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

}  // namespace htn::fuzz
