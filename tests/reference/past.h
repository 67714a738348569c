// What a live agent remembers of its earlier plans.
#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "tests/reference/evaluator.h"

namespace htn::reference {

// A method with its binding, for one call of its task.
struct Chosen {
  Call call;
  std::string method;
  std::vector<Value> with;

  bool operator==(const Chosen&) const = default;
};

// One call of a `do`: its position there, and then the values of its loop variables.
using Item = std::vector<Word>;

struct Cooldown {
  Word task = 0;
  std::string method;
  std::chrono::nanoseconds time{0};  // In a plan, how long it lasts. In a past, when it ends.

  bool operator==(const Cooldown&) const = default;
};

struct Dropped {
  Chosen chosen;
  std::vector<Item> finished;
};

struct Past {
  std::vector<Chosen> stays;
  std::vector<Cooldown> cooldowns;  // Only those that have not ended.
  std::vector<Dropped> dropped;

  bool IsCooling(Word task, const Method& method) const {
    return method.cooldown && std::ranges::any_of(cooldowns, [&](const Cooldown& cooldown) {
             return cooldown.task == task && cooldown.method == method.name;
           });
  }
};

}  // namespace htn::reference
