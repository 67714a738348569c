// A target as an ordinary test: it runs the seeds, and the files that its arguments name.
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "tests/fuzz/target.h"
#include "wire/domain_files.h"

int main(int argc, char** argv) {
  const std::vector<htn::fuzz::Seed> seeds = htn::fuzz::Seeds();
  int refused = 0;
  for (const htn::fuzz::Seed& seed : seeds) {
    if (htn::fuzz::Run(seed.input) || !seed.valid) continue;
    ++refused;
    std::cout << "this seed was refused:\n" << seed.input << "\n";
  }
  for (const char* path : std::span(argv + 1, argv + argc)) {
    std::cout << path << std::endl;
    htn::fuzz::Run(htn::wire::ReadFile(path).value());
  }
  std::cout << seeds.size() << " seeds, " << refused << " wrongly refused\n";
  return seeds.empty() || refused > 0 ? 1 : 0;
}
