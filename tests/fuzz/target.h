// What each fuzz target defines. libfuzzer.cc and replay.cc are the two programs around it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace htn::fuzz {

struct Seed {
  std::string input;
  bool valid = true;  // `Run` must accept it.
};

// Made from the repository's examples, so the working folder must be its root.
std::vector<Seed> Seeds();

// Returns whether the input got past its reader. A broken promise aborts.
bool Run(std::string_view input);

}  // namespace htn::fuzz
