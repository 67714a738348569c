// A target under libFuzzer. If HTN_CORPUS names a folder, the seeds are written there first.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>

#include "tests/fuzz/target.h"

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* const folder = std::getenv("HTN_CORPUS");
  int count = 0;
  for (const htn::fuzz::Seed& seed : htn::fuzz::Seeds()) {
    if (folder != nullptr)
      std::ofstream(folder + ("/seed-" + std::to_string(++count))) << seed.input;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  htn::fuzz::Run({reinterpret_cast<const char*>(data), size});
  return 0;
}
