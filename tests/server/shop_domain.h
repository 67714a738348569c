// A domain with a task for each way that a request can go.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "htn/load.h"
#include "htn/problem.h"
#include "planner/model/names.h"

namespace htn::shop {

// Each `edition` is another version. From 100 up, the values have another layout too.
inline SourceFile ShopSource(int edition = 0) {
  return {"shop.htn.yaml", std::string(R"(domain: shop
types:
  Guest: object
  Size: [small, large]
state:
)") + (edition >= 100 ? "  age: int\n" : "") +
                               R"(  gold: int
  count: int
world:
  price: int = 2
sensed:
  mood[Guest]: float
actions:
  pay(int amount):
    when: gold >= amount
    effect: gold -= amount
    cost: amount
    meta: {animation: purse}
  stamp(int edition): {}
  mark(int digit):
    effect: count = count * 2 + digit
  tally:
    effect: count += 1
  bow(Guest g):
    by: g
    effect: count = 1
  show(bool b, int i, float f, vec3 v, Size s, Guest g): {}
tasks:
  buy:
    - {method: feast, do: pay(8)}
    - {method: snack, do: pay(price)}
  sign:
    - method: only
      do: stamp()" + std::to_string(edition) +
                               R"(), stamp(gold)
  share:
    - method: only
      do: stamp(12 // gold)
  count_to(int n):
    - {method: done, when: count >= n}
    - method: more
      do: tally, count_to(n)
  welcome:
    - method: happiest
      with: Guest g
      score: mood[g]
      do: bow(g)
  patrol:
    - method: leg
      do: tally, pause, patrol
  toss:
    - {method: heads, weight: 1, do: stamp(0)}
    - {method: tails, weight: 1, do: stamp(1)}
  grind(int n):  # Fails after 2^n tries, no two of them in the same state.
    - method: zero
      when: n > 0
      do: mark(0), grind(n - 1)
    - method: one
      when: n > 0
      do: mark(1), grind(n - 1)
    - {method: never, when: count == -1 - n}
)"};
}

inline std::shared_ptr<const Domain> LoadShop(int edition = 0) {
  const SourceFile source = ShopSource(edition);
  const LoadedDomain loaded = LoadDomain({&source, 1});
  EXPECT_NE(loaded.domain, nullptr) << FormatDiagnostics(loaded.diagnostics);
  return loaded.domain;
}

inline Word Callee(const Domain& domain, const char* name) {
  return FindCallee(domain, name).value();
}

// The values of an agent with that much gold.
inline std::vector<Word> WithGold(const Domain& domain, int gold) {
  const std::string text = "{plan: buy, state: {gold: " + std::to_string(gold) + "}}";
  return ReadProblem(domain, ParseDocument("", text).value()).value().values;
}

inline std::vector<Word> Copy(Words words) { return {words.begin(), words.end()}; }

}  // namespace htn::shop
