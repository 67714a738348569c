// The domains and the replay page, copied into the programs so that they run from any folder.
#pragma once

#include <string>

#include "htn/domain.h"

namespace htn::examples {

// `path` is relative to examples/, and listed in its CMakeLists.txt. Any other has no text.
SourceFile Embedded(const std::string& path);

}  // namespace htn::examples
