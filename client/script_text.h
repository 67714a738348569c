// The text that carries a script to the server.
#pragma once

#include <string>

#include "htn/document.h"
#include "htn/problem.h"

namespace htn::client {

// The `plan` of the node that `problem` was read from, if it has a script, and otherwise nothing.
std::string ScriptText(const Node& node, const Problem& problem);

}  // namespace htn::client
