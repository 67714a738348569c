// Reads the bodies of actions, tasks and trees. `context.locals` must have begun on the definition.
#pragma once

#include "planner/check/checker.h"

namespace htn {

void ReadAction(Context& context, const Node& body, Action& action);
void ReadMethods(Context& context, const Node& body, Task& task);
TreeNode ReadTreeNode(Context& context, const Node& node);

}  // namespace htn
