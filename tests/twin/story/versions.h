// Random domains for a match: one or two, each in a few versions.
//
// The twin's domains all number their types, variables and callees alike, so it never translates a
// word. The runner gets the same declarations in another order for each domain and version.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "htn/document.h"
#include "htn/domain.h"

namespace htn::twin {

struct Version {
  Node document;
  std::shared_ptr<const Domain> domain;  // Loaded from that.
  std::vector<SourceFile> files;         // For the runner.
};

using Release = std::vector<Version>;  // A version of each of the match's domains.

// The first release is the original, and each other one has some edits to it.
std::vector<Release> RandomReleases(std::uint64_t seed);

// What a new version did to one method of a task, or to a tree.
enum class Edit : std::uint8_t { kNone, kWhen, kBody };

struct Counterpart {
  Edit edit = Edit::kBody;  // That includes being removed.
  int option = 0;
};

// `option` is a method's position in the old version, or a tree node's.
Counterpart CounterpartOf(const Version& old, const Version& now, Word callee, int option);

}  // namespace htn::twin
