// Instructions that compute and compare values.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "htn/domain.h"
#include "planner/machine/instruction.h"

namespace htn::op {

template <int kWords>
struct Copy : Instruction {
  Operand to;
  Operand from;

  HTN_INLINE void Run(Cpu cpu) const {
    for (int i = 0; i < kWords; ++i) (&cpu[to])[i] = (&cpu[from])[i];
    return cpu.GoPast(this);
  }
};

// `b` is ignored where the operation has one operand.
template <Op kOp>
struct IntMath : Instruction {
  Operand to;
  Operand a;
  Operand b;

  HTN_INLINE void Run(Cpu cpu) const {
    const Word x = cpu[a];
    const Word y = cpu[b];
    Word result = 0;
    bool overflow = false;
    if constexpr (kOp == Op::kAdd) {
      overflow = __builtin_add_overflow(x, y, &result);
    } else if constexpr (kOp == Op::kSubtract) {
      overflow = __builtin_sub_overflow(x, y, &result);
    } else if constexpr (kOp == Op::kMultiply) {
      overflow = __builtin_mul_overflow(x, y, &result);
    } else if constexpr (kOp == Op::kNegate || kOp == Op::kAbs) {
      overflow = __builtin_sub_overflow(0, x, &result);
      if (kOp == Op::kAbs) result = std::max(x, result);
    } else if constexpr (kOp == Op::kMin) {
      result = std::min(x, y);
    } else if constexpr (kOp == Op::kMax) {
      result = std::max(x, y);
    } else if constexpr (kOp == Op::kToFloat) {
      result = FromFloat(static_cast<double>(x));
    } else {
      static_assert(kOp == Op::kFloorDivide || kOp == Op::kModulo);
      if (y == 0) return cpu.Raise(this, Halt::kDivisionByZero);
      if (y == -1) {  // The processor traps on the least int divided by -1.
        if (kOp == Op::kFloorDivide) overflow = __builtin_sub_overflow(0, x, &result);
      } else {
        const Word remainder = x % y;
        const bool rounded_up = remainder != 0 && (remainder ^ y) < 0;
        result = kOp == Op::kModulo ? remainder + (rounded_up ? y : 0) : x / y - rounded_up;
      }
    }
    if (overflow) [[unlikely]] {
      return cpu.Raise(this, Halt::kOverflow);
    }
    cpu[to] = result;
    return cpu.GoPast(this);
  }
};

inline double FloatModulo(double x, double y) {
  const double remainder = std::fmod(x, y);
  return remainder != 0 && (remainder < 0) != (y < 0) ? remainder + y : remainder;
}

template <Op kOp>
HTN_INLINE double Calculate(double x, double y) {
  if constexpr (kOp == Op::kAdd) return x + y;
  if constexpr (kOp == Op::kSubtract) return x - y;
  if constexpr (kOp == Op::kMultiply) return x * y;
  if constexpr (kOp == Op::kDivide) return x / y;
  if constexpr (kOp == Op::kFloorDivide) return std::round((x - FloatModulo(x, y)) / y);
  if constexpr (kOp == Op::kModulo) return FloatModulo(x, y);
  if constexpr (kOp == Op::kPower) return std::pow(x, y);
  if constexpr (kOp == Op::kNegate) return -x;
  if constexpr (kOp == Op::kAbs) return std::abs(x);
  if constexpr (kOp == Op::kMin) return std::min(x, y);
  if constexpr (kOp == Op::kMax) return std::max(x, y);
  if constexpr (kOp == Op::kFloor) return std::floor(x);
  if constexpr (kOp == Op::kCeil) return std::ceil(x);
  if constexpr (kOp == Op::kSqrt) return std::sqrt(x);
  if constexpr (kOp == Op::kExp) return std::exp(x);
  if constexpr (kOp == Op::kLog) return std::log(x);
}

template <Op kOp>
struct FloatMath : Instruction {
  Operand to;
  Operand a;
  Operand b;

  HTN_INLINE void Run(Cpu cpu) const {
    const double result = Result(cpu);
    if constexpr (kOp == Op::kFloor || kOp == Op::kCeil) {
      if (!(result >= -0x1p63 && result < 0x1p63)) return cpu.Raise(this, Halt::kOverflow);
      cpu[to] = static_cast<Word>(result);
    } else {
      if (!std::isfinite(result)) [[unlikely]] {
        constexpr bool kDivides =
            kOp == Op::kDivide || kOp == Op::kFloorDivide || kOp == Op::kModulo;
        return cpu.Raise(this, kDivides && cpu[b] == 0 ? Halt::kDivisionByZero : Halt::kNotFinite);
      }
      cpu[to] = FromFloat(result);
    }
    return cpu.GoPast(this);
  }

  HTN_INLINE double Result(const Cpu& cpu) const {
    if constexpr (kOp == Op::kDistance) {
      const auto square = [x = &cpu[a], y = &cpu[b]](int i) {
        const double difference = ToFloat(x[i]) - ToFloat(y[i]);
        return difference * difference;
      };
      return std::sqrt(square(0) + square(1) + square(2));
    } else {
      return Calculate<kOp>(cpu.Float(a), cpu.Float(b));
    }
  }
};

// Raises `error` unless the float is in `low..high`.
struct RequireFloat : Instruction {
  Operand value;
  double low;
  double high;
  Halt error;

  HTN_INLINE void Run(Cpu cpu) const {
    if (cpu.Float(value) < low || cpu.Float(value) > high) return cpu.Raise(this, error);
    return cpu.GoPast(this);
  }
};

// Raises `error` if the word is zero: a null object, or a count of nothing.
struct RequireSome : Instruction {
  Operand value;
  Halt error;

  HTN_INLINE void Run(Cpu cpu) const {
    if (cpu[value] == 0) [[unlikely]] {
      return cpu.Raise(this, error);
    }
    return cpu.GoPast(this);
  }
};

struct Branch : Transfer {
  Target yes;
  Target no;

  HTN_INLINE void Take(Cpu cpu, bool holds) const {
    if (holds) return cpu.Go(yes);
    return cpu.Go(no);
  }
};

struct IfEqual : Branch {
  Operand a;
  Operand b;

  HTN_INLINE void Run(Cpu cpu) const { return Take(cpu, cpu[a] == cpu[b]); }
};

template <class Number>
struct IfLess : Branch {
  Operand a;
  Operand b;

  HTN_INLINE void Run(Cpu cpu) const {
    return Take(cpu, std::bit_cast<Number>(cpu[a]) < std::bit_cast<Number>(cpu[b]));
  }
};

// Holds for `span + 1` consecutive words from `low`, wrapping around, so it can also say "not".
struct RangeTest {
  std::int64_t slot;
  std::uint64_t low;
  std::uint64_t span;

  HTN_INLINE bool Holds(const Word* memory) const {
    return static_cast<std::uint64_t>(memory[slot]) - low <= span;
  }
};

struct IfInRange : Branch {
  RangeTest test;

  HTN_INLINE void Run(Cpu cpu) const { return Take(cpu, test.Holds(cpu.memory)); }
};

}  // namespace htn::op
