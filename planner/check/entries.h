// Merges the sections of a domain's files into one list of entries, applying `override`.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "planner/check/imports.h"
#include "planner/document/reporter.h"
#include "planner/model/name_table.h"

namespace htn {

enum class Section : std::uint8_t {
  kTypes,
  kState,
  kWorld,
  kSensed,
  kDerived,
  kActions,
  kTasks,
  kTrees
};

struct Entry {
  Section section = Section::kTypes;
  int file = 0;
  std::string_view name;  // A valid one, and the only one in its namespace.
  const Node* key = nullptr;
  const Node* value = nullptr;
};

// Imported files come first. Names that cannot be used are excused in `names`.
std::vector<Entry> MergeEntries(const ParsedFiles& parsed, std::span<const SourceFile> sources,
                                Names& names, Reporter& reporter);

// Reports why `name`, which `node` declares, is not a name.
bool CheckName(std::string_view name, const Node& node, Reporter& reporter);

}  // namespace htn
