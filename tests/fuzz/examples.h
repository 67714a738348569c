// The repository's example domains and their test cases, and the cases of the frozen tokens, loaded
// once.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "htn/document.h"
#include "htn/planner.h"
#include "htn/problem.h"

namespace htn::fuzz {

struct Example {
  std::shared_ptr<const Program> program;
  Node document;
  Problem problem;
  std::string version = "1";
  std::string old_token;  // If not empty: a running plan, in format 1.

  const Domain& domain() const { return DomainOf(*program); }
};

// The files under `folder` whose names end so, sorted.
std::vector<std::string> FindFiles(const std::string& folder, const std::string& ending);

const std::vector<Example>& Examples();  // Fewer than 256, so that a byte can choose one.

std::string ToJson(const Node& node);

}  // namespace htn::fuzz
