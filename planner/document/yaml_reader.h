// YAML text to nodes, through libfyaml's events, in linear time and without recursion.
#pragma once

#include <cstddef>
#include <optional>

#include "htn/document.h"
#include "planner/document/reporter.h"

namespace htn {

// Reads `reporter.source()`. A tag or a duplicate key is reported and left out; after any other
// mistake there is no result. What aliases copy is taken from `alias_bytes_left`.
std::optional<Node> ReadYaml(Reporter& reporter, std::size_t& alias_bytes_left, int first_line = 1);

}  // namespace htn
