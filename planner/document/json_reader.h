// JSON text to nodes, through RapidJSON's events. It reads files of one problem a line several
// times as fast as libfyaml does, and a long line costs it no extra memory.
#pragma once

#include <optional>

#include "htn/document.h"
#include "planner/document/reporter.h"

namespace htn {

// Reads `reporter.source()`, which may have comments and trailing commas. A duplicate key is
// reported and left out; after any other mistake there is no result.
std::optional<Node> ReadJson(Reporter& reporter, int first_line = 1);

}  // namespace htn
