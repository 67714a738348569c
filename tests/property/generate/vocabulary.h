// What a random domain declares. Types are known by their names.
//
// The object types are always Place and Unit, Unit's subtypes Hero and Beast, and Beast's subtype
// Ghost. A domain with objects has the variables `here`, `who`, `road` and `toll`, and
// one in a live style or with `holds` has `taken`. The latter also has `claimed`, which is never
// written.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tests/property/generate/random.h"
#include "tests/property/generate/yaml.h"

namespace htn::property {

// The numbers are percentages.
struct Style {
  std::string_view name;
  bool objects = false;
  bool floats = false;
  bool finite = false;  // Effects keep numbers in a small range, so that states come round again.
  int tables = 0;       // Variables that have keys.
  int sensed = 0;       // Variables that are sensed.
  int intricate = 0;    // Expressions that go beyond one test or one constant.
  int hazards = 0;      // Operations and values that invite an evaluation error.
  int recursion = 0;    // Calls that may lead back to their caller.
  int extras = 0;       // Each of utility, weight, any_order, pause, trees, goals and scripts.
  int walks = 0;        // Tasks that search a graph.
  int optimising = 0;   // Problems with an optimising objective.
  int teams = 0;        // Actions with `by`.
  int nearness = 0;     // Tasks that choose by distance. The domain then has `spot` and `me`.
  int live = 0;         // Each of the keys and idioms that matter only to a running plan.
};

// A parameter or a local, or an expression with its type.
struct Term {
  std::string type;
  std::string text;
};

// A variable or a derived value.
struct Symbol {
  std::string section;  // state, world, sensed or derived.
  std::string name;
  Texts keys;  // The types of its keys or parameters.
  std::string type;

  bool writable() const { return (section == "state" || section == "world") && name != "claimed"; }
};

struct Callee {
  std::string name;
  std::vector<Term> parameters;
  Texts when;  // Of an action.
};

// Those of docs/behavior.md.
inline constexpr std::string_view kBehaviorKeys[] = {
    "interrupts", "interruptible", "stay",    "cooldown",    "resume", "alongside", "holds",
    "until",      "optional",      "instant", "retry_after", "every",  "random"};

struct Vocabulary {
  Style style;
  std::set<std::string_view> keys;  // The behaviour keys that the domain may use.
  std::map<std::string, Texts> enums;
  std::vector<Symbol> symbols;
  std::vector<Callee> actions;
  std::vector<Callee> tasks;  // And trees.
  // Multiplies how much is declared, to pass the sizes at which a compiler works differently.
  int bulk = 1;
  int names_made = 0;

  std::string NewName(std::string_view prefix);
  // Whether to write a behaviour key here. A key that is alone is written twice as often.
  bool Uses(Random& random, std::string_view key, int percent) const;
};

struct ObjectKind {
  std::string_view name;
  std::string_view parent;
};

inline constexpr ObjectKind kObjectKinds[] = {{"Place", "object"},
                                              {"Unit", "object"},
                                              {"Hero", "Unit"},
                                              {"Beast", "Unit"},
                                              {"Ghost", "Beast"}};

bool IsObject(std::string_view type);
// Whether a value of `type` can stand where `wanted` is needed, without a conversion.
bool Fits(std::string_view type, std::string_view wanted);

// A style, enums and variables; no derived values or callees yet.
Vocabulary RandomVocabulary(Random& random);
Vocabulary RandomVocabulary(Random& random, const Style& style);
std::string RandomKeyType(Random& random, const Style& style);
std::string RandomValueType(Random& random, const Style& style);

// `Unit a, int b`.
std::string Declaration(const std::vector<Term>& terms);
// `name(inside)`, or just the name if `inside` is empty.
std::string Applied(std::string_view name, std::string_view inside);
// `name(a, b)`, with the parameters' own names.
std::string CallOf(const Callee& callee);

}  // namespace htn::property
