// The objects of one request.
#pragma once

#include <string>
#include <vector>

#include "planner/language/value.h"

namespace htn {

// Objects are numbered from 1: type by type in the order of `Domain::object_types`, and within a
// type in request order. So a type and its subtypes range over consecutive numbers.
struct Objects {
  std::vector<Word> counts;      // For each object type, its own objects, without its subtypes'.
  std::vector<std::string> ids;  // Object n is `ids[n - 1]`. The search never reads these.
};

}  // namespace htn
