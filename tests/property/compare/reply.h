// The real planner's result, copied out of it so that it can be compared with later ones.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "htn/planner.h"
#include "tests/reference/search.h"

namespace htn::property {

struct Reply {
  Reply(const Domain& domain, const Result& result);

  Outcome outcome;
  bool proven_best;
  std::vector<Word> steps;
  std::vector<Word> tasks_left;
  std::vector<Word> waits;
  std::vector<Word> alongside;
  std::vector<Word> holds;
  std::vector<reference::Entry> missing;
  double value;
  std::string message;
  std::int64_t search_steps;

  bool operator==(const Reply&) const = default;
};

std::vector<std::string> SpellCalls(const Domain& domain, const Objects& objects, Words calls);
std::string Describe(const Domain& domain, const Objects& objects, const Reply& reply);
std::string Describe(const Domain& domain, const Objects& objects,
                     const reference::Solution& solution);

}  // namespace htn::property
