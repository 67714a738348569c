// A checked domain: what the readers produce and the compiler consumes. It is plain data, immutable
// once loaded and safe to share between threads.
//
// Three things travel as flat lists of words, in the planner and on the wire:
//   values  every `state` variable without keys, in the order of `variables`
//   facts   for each entry: its variable's position, its keys, its value; later entries win
//   calls   for each call: its callee number (see `Domain`), its arguments
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "planner/language/diagnostic.h"
#include "planner/language/expression.h"
#include "planner/language/value.h"

namespace htn {

struct EnumType {
  std::string name;
  std::vector<std::string> members;  // At least one.
};

// `Domain::object_types` lists each type before its subtypes, and siblings by name, so a type and
// all its descendants are the positions from its own up to `end`.
struct ObjectType {
  std::string name;
  std::optional<int> parent;
  int end = 0;
  // The ids of objects that the domain itself names. In every request they are the first of the
  // type's own objects.
  std::vector<std::string> constants;
};

enum class Scope : std::uint8_t { kState, kWorld, kSensed };

struct Variable {
  std::string name;
  Scope scope = Scope::kState;
  std::vector<Type> keys;  // Enums and object types; none for a plain variable.
  Type type;
  std::array<Word, 3> initial{};  // Of every entry that no fact sets. Unused when sensed.
  Location location;

  // Whether it travels among a request's values, and not as facts.
  bool is_value() const { return scope == Scope::kState && keys.empty(); }
};

struct Local {
  std::string name;
  Type type;
};

// What derived values, actions, tasks and trees have in common.
struct Definition {
  std::string name;
  // The parameters, then every `with`, `let` and loop variable anywhere in the definition. Each
  // binding has a local of its own, even where names repeat.
  std::vector<Local> locals;
  int parameter_count = 0;
  Location location;
};

// Never recursive. Loading bounds the size and depth that expanding all uses in place would give.
struct Derived : Definition {
  Expression value;
};

struct Let {
  int local = 0;
  Expression value;
};

// The bindings of `loops` are all found first. Then, for each, the target's keys and the value are
// evaluated and stored. A probability is clamped to 0..1.
struct Assignment {
  enum class Mode : std::uint8_t { kSet, kAdd, kSubtract, kMultiply };

  Expression target;  // An `Op::kVariable` that is not sensed.
  Mode mode = Mode::kSet;
  Expression value;  // Of the target's type, except that a vec3 is multiplied by a float.
  std::vector<Loop> loops;
  Location location;
};

// Planning evaluates when, lets, cost, chance, reward, effects and expects, in that order.
struct Action : Definition {
  std::vector<Expression> when;  // In every condition a top-level `and` is split into items.
  std::vector<Let> lets;
  std::optional<Expression> cost;  // These three are floats.
  std::optional<Expression> chance;
  std::optional<Expression> reward;
  std::vector<Assignment> effects;
  // The bindings of all `effects`, filters included, are found before the first is applied.
  bool simultaneous = false;
  std::vector<Assignment> expects;
  std::vector<Expression> holds_while;
  std::optional<Expression> timeout;  // A float, in seconds.
  std::optional<int> by;              // A parameter.
  std::map<std::string, std::string> meta;
};

inline constexpr int kPause = -1;  // The callee number of `pause`.

// One item of a `do`: a call for each binding of `loops`. A null argument is an error.
struct Subtask {
  int callee = kPause;
  std::vector<Expression> arguments;
  std::vector<Loop> loops;
  Location location;
};

// The bindings that a method or a `pick` tries. Without a score each is evaluated (when, then lets)
// only once those before it have failed. With one, all are evaluated before the first is tried.
struct Choice {
  std::vector<int> with;  // Locals of enum or object type; the first is the outermost loop.
  std::vector<Expression> when;
  std::vector<Let> lets;
  std::optional<Expression> score;    // An int or a float. Only beside `with`.
  std::optional<std::int64_t> limit;  // At least 1; counts bindings for which `when` holds.
};

struct Method {
  std::string name;
  Choice choice;
  std::optional<Expression> rank;  // Its `utility` or `weight`, a float; see `Task::order`.
  std::vector<Subtask> subtasks;
  bool any_order = false;  // Then no subtask is `pause`.
  std::vector<Expression> holds_while;
  double margin = 0;
  std::vector<Subtask> on_abort;  // Actions only.
  Location location;
};

struct TreeNode {
  enum class Form : std::uint8_t { kSelector, kSequence, kCondition, kDo, kPick };

  Form form = Form::kSequence;
  std::vector<TreeNode> children;  // Of a selector or sequence; a pick's one child is its `then`.
  Choice choice;                   // Of a pick; a condition uses `when` alone.
  std::vector<Subtask> subtasks;   // Of a `do`. Never `pause`.
  Location location;
};

// A compound task or a behaviour tree.
struct Task : Definition {
  enum class Order : std::uint8_t { kListed, kUtility, kWeight };

  Order order = Order::kListed;
  std::vector<Method> methods;
  std::optional<TreeNode> tree;  // Then there are no methods.
};

struct SourceFile {
  std::string path;
  std::string text;
};

// Owns the text that expressions point to.
using TextStore = std::shared_ptr<std::deque<std::string>>;

struct Names;  // Finds a declaration by its name; see names.h.

struct Domain {
  std::string name;
  bool hddl = false;              // Read from HDDL, so its names match in any letter case.
  std::vector<SourceFile> files;  // The root file, then its imports in the order first reached.
  std::vector<EnumType> enums;
  std::vector<ObjectType> object_types;
  std::vector<Variable> variables;
  std::vector<Derived> derived;
  std::vector<Action> actions;  // Callee numbers count the actions from 0, and then the tasks.
  std::vector<Task> tasks;
  std::vector<Word> default_values;  // The values of a request that gives none.
  std::vector<Word> default_facts;   // From `defaults:`, for tables.
  std::shared_ptr<const Names> names;
  TextStore text;

  int callee_count() const { return static_cast<int>(actions.size() + tasks.size()); }
  bool is_action(Word callee) const { return static_cast<std::size_t>(callee) < actions.size(); }
  const Task& task(Word callee) const { return tasks[callee - actions.size()]; }
  const Definition& callee(Word number) const {
    return is_action(number) ? static_cast<const Definition&>(actions[number]) : task(number);
  }
};

}  // namespace htn
