// How many random cases a test runs, and from which seed, can be set in the environment.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>

#include "absl/strings/numbers.h"

namespace htn::property {

inline std::uint64_t Setting(const char* name, std::uint64_t value) {
  const char* text = std::getenv(name);
  EXPECT_TRUE(text == nullptr || absl::SimpleAtoi(text, &value)) << name << " is not a number";
  return value;
}

}  // namespace htn::property
