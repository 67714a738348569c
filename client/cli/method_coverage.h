// Which of a domain's methods were part of some plan.
#pragma once

#include <set>
#include <string>

#include "htn/answer.h"
#include "htn/domain.h"

namespace htn::cli {

class MethodCoverage {
 public:
  // `domain` must outlive this object.
  explicit MethodCoverage(const Domain& domain) : domain_(domain) {}

  void Add(const Explanation& explanation);

  // How many methods were chosen, and then a line for each of the others. The methods that
  // stories choose are not known, so with `has_stories` it does not call the others unchosen.
  std::string Report(bool has_stories) const;

 private:
  const Domain& domain_;
  std::set<std::string> chosen_;  // As `task.method`.
};

}  // namespace htn::cli
