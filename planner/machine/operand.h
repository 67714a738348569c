// Where an instruction finds a value.
#pragma once

#include <cstdint>

#include "planner/machine/layout.h"

namespace htn {

// A fixed slot, or a local of the current frame. Reading either takes the same few instructions and
// no branch. A vec3 is three words from there.
struct Operand {
  Slot offset = 0;
  std::int32_t frame_mask = 0;

  static constexpr Operand Fixed(Slot slot) { return {slot, 0}; }
  static constexpr Operand InFrame(int index) { return {index, -1}; }

  constexpr bool in_frame() const { return frame_mask != 0; }
  constexpr std::int64_t SlotIn(std::int64_t frame) const { return offset + (frame & frame_mask); }
  constexpr Operand operator+(int words) const { return {offset + words, frame_mask}; }
  friend constexpr bool operator==(const Operand&, const Operand&) = default;
};

}  // namespace htn
