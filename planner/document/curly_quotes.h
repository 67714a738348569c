// A word processor turns "orc" into “orc”. YAML knows no such quotes, so they become part of the
// id.
#pragma once

#include <string>

#include "absl/container/flat_hash_set.h"
#include "htn/document.h"
#include "planner/document/reporter.h"

namespace htn {

// Warns of each such id once, where it first stands in any of the documents that it is given.
class CurlyQuotes {
 public:
  void Warn(const Node& node, Reporter& reporter) { Visit(node, /*may_be_prose=*/false, reporter); }

 private:
  void Visit(const Node& node, bool may_be_prose, Reporter& reporter);

  absl::flat_hash_set<std::string> seen_;
};

}  // namespace htn
