// A checked domain: what `LoadDomain` produces and `Compile` consumes. It is plain data, immutable
// once loaded and safe to share between threads. A game mostly reads the names and parameters of
// `Domain::actions`, and the `Diagnostic`s that report an author's mistakes.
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
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "htn/value.h"

namespace htn {

// A place in a domain's files.
struct Location {
  int file = 0;    // Into `Domain::files`.
  int line = 0;    // From 1; 0 when the text came from no file.
  int column = 0;  // From 1, in characters.
};

// An author's mistake, and where it is.
struct Diagnostic {
  enum class Severity { kError, kWarning };

  Severity severity = Severity::kError;
  std::string file;
  int line = 0;
  int column = 0;
  std::string message;
  std::string source_line;  // The text of that line; may be empty.
};

// "file:line:column: error: message" for each, then its source line and a caret under the column.
std::string FormatDiagnostics(std::span<const Diagnostic> diagnostics);

// Operands are evaluated left to right. Unless an entry says otherwise they share one type: the
// checker wraps an int in `kToFloat` wherever a float is needed. Integer overflow, division by zero
// and a float result that is not finite are evaluation errors.
enum class Op : std::uint8_t {
  kConstant,  // `value`. Never a vec3. A minus sign before a number is part of the constant.
  kLocal,     // Local `index` of the enclosing definition.
  kVariable,  // `Domain::variables[index]`; operands are its keys. A null key is an error.
  kDerived,   // `Domain::derived[index]`; operands are its arguments. A null one is an error.
  kObject,    // Constant number `value`, from 0, of `Domain::object_types[index]`. Never null.
  kIsA,       // Whether its one operand is of `Domain::object_types[index]` or a subtype.

  kNot,
  kAnd,  // Two or more operands, stopping at the first that decides. `a < b < c` becomes kAnd.
  kOr,
  kIf,  // Condition, value when true, value when false. Only one value is evaluated.

  kEqual,  // Any type, vec3 included. `x in [a, b]` becomes `x == a or x == b`.
  kNotEqual,
  kLess,  // Ints or floats.
  kLessEqual,
  kGreater,
  kGreaterEqual,

  kToFloat,
  kNegate,       // Int, float or vec3.
  kAdd,          // Ints, floats or vec3s.
  kSubtract,     // Ints, floats or vec3s.
  kMultiply,     // Ints, floats, or a vec3 and a float in either order.
  kDivide,       // Floats, or a vec3 and then a float.
  kFloorDivide,  // Rounds toward minus infinity. For floats: round((a - a % b) / b), a float.
  kModulo,       // Has the divisor's sign. For floats: fmod(a, b), plus b if the signs differ.
  kPower,        // Floats.
  kAbs,          // Int or float.
  kMin,          // Two or more ints or floats.
  kMax,
  kFloor,  // Float to int.
  kCeil,
  kSqrt,
  kExp,
  kLog,
  kDistance,   // sqrt(dx * dx + dy * dy + dz * dz).
  kVec3,       // Three floats.
  kComponent,  // Component `index` of a vec3.

  // One operand, evaluated for each binding of `loops` in order.
  kAnyOf,  // Stops at the first true one.
  kAllOf,  // Stops at the first false one.
  kSumOf,  // Ints, floats or vec3s, added to zero one at a time.
  kMinOf,  // Ints or floats. No binding is an error.
  kMaxOf,

  // From the first operand to the second, both ints or both floats. The others are the enum and
  // object locals in scope, parameters apart: each binding of them has its own draw. `index` counts
  // the definition's uses of `random`.
  kRandom,
};

struct Loop;

// A type-checked expression, with every name resolved and every conversion explicit.
struct Expression {
  Op op = Op::kConstant;
  Type type;  // Never `Kind::kProbability`: a probability reads as a float.
  int index = 0;
  Word value = 0;
  std::vector<Expression> operands;
  std::vector<Loop> loops;
  Location location;
  // As the author wrote it, owned by the `Domain` or `Script`. Empty for a node that nobody wrote.
  std::string_view text;
};

// `for x in T if filter`. In a list of loops the first is the outermost. A bare `if filter` after
// an effect or a subtask is a loop without a local, which runs once or not at all.
struct Loop {
  std::optional<int> local;  // Ranges over the local's type, an enum or an object type.
  std::optional<Expression> filter;
};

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
  std::optional<double> every;    // Of a sensed value: seconds between polls. Infinity is `never`.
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
  std::vector<Expression> until;
  std::optional<Expression> timeout;  // These two are floats, in seconds.
  std::optional<Expression> retry_after;
  bool interruptible = true;
  bool optional = false;
  bool instant = false;
  std::optional<int> by;  // A parameter.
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

// One item of a `holds`: an entry for each binding of `loops`.
struct Hold {
  Expression entry;  // An `Op::kVariable` that is a bool of `world`.
  std::vector<Loop> loops;
};

// The order of an HDDL network whose subtasks may come in more than one: for each subtask, the
// positions of those that it must follow, ascending. They are all listed before it. It is empty for
// a network with one order.
using PartialOrder = std::vector<std::vector<int>>;

// Planning evaluates a binding's when or stay, lets, alongside, holds and score, in that order.
struct Method {
  std::string name;
  Choice choice;
  std::optional<Expression> rank;  // Its `utility` or `weight`, a float; see `Task::order`.
  std::vector<Subtask> subtasks;
  PartialOrder partial_order;
  bool any_order = false;               // Then no subtask is `pause`.
  std::vector<Expression> holds_while;  // Its `while`, or else a copy of `stay`.
  std::vector<Expression> stay;
  double margin = 0;
  std::vector<Subtask> on_abort;  // These two have actions only.
  std::vector<Subtask> alongside;
  std::vector<Hold> holds;
  std::optional<Expression> cooldown;  // A float, in seconds.
  std::optional<bool> interrupts;      // None if the author has not said.
  bool interruptible = true;
  bool resume = false;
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

struct Names;  // The planner's index of the declarations by name.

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
