// What the YAML and JSON readers both ask of a text and of its nodes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "htn/document.h"
#include "planner/document/reporter.h"

namespace htn {

// Reports a mistake at a byte of `reporter.source()`, and returns false.
bool RefuseAt(Reporter& reporter, int first_line, std::size_t offset, std::string message);

// Whether `reporter.source()` is UTF-8 without control characters. Reports the first other byte.
bool CheckEncoding(Reporter& reporter, int first_line);

std::string TooDeep();  // The message for nesting past `kMaxDocumentDepth`.

// Reuses its memory from map to map.
class RepeatedKeys {
 public:
  // Keeps the first of equal keys. Repeating one is an error within the first `written` items.
  void Drop(Node& map, std::size_t written, Reporter& reporter);

 private:
  absl::flat_hash_map<std::string_view, int> first_lines_;
  std::vector<bool> dropped_;
};

}  // namespace htn
