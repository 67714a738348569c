// Refuses text that libfyaml would misread, or would spend far too much time or memory on.
#pragma once

#include "planner/document/reporter.h"

namespace htn {

// Checks `reporter.source()`, and reports its first fault.
bool IsSafeForYamlParser(Reporter& reporter, int first_line);

}  // namespace htn
