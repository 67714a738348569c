// Expressions as written, before names and types are known. All text is a view into a `Phrase`.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "planner/document/phrase.h"

namespace htn {

struct Clause;

struct Syntax {
  enum class Form : std::uint8_t {
    kName,  // Also `true`, `false`, `null` and `pause`.
    kNumber,
    kQuoted,
    kCall,        // word(operands)
    kEntry,       // word[operands]
    kComponent,   // operand.word
    kUnary,       // word operand
    kBinary,      // operand word operand
    kLogical,     // Two or more operands, joined by `and` or by `or`.
    kComparison,  // Two or more operands, each after the first with its `relation`.
    kIf,          // Condition, value when true, value when false.
    kList,        // [operands]
    kGenerator,   // One operand, and `clauses`.
  };

  Form form = Form::kName;
  std::string_view text;    // All of it, without enclosing parentheses.
  std::string_view extent;  // With them.
  std::string_view word;
  std::string_view relation;  // Such as `<`, `in` or `is not`; `not` stands for `not in`.
  std::vector<Syntax> operands;
  std::vector<Clause> clauses;
  int depth = 1;
};

// `for variable in type if filter`. A bare `if filter` has no variable.
struct Clause {
  std::string_view variable;
  std::string_view type;
  std::vector<Syntax> filters;
};

// One of the comma-separated items of a phrase.
struct Item {
  std::string_view text;
  std::optional<Syntax> value;  // Absent after a syntax error.
  Syntax target;                // These two are of an assignment.
  std::string_view assign;
  std::vector<Clause> clauses;
};

enum class Grammar : std::uint8_t {
  kExpression,
  kAssignment,  // target = value, then any clauses.
  kCall,        // An expression, then any clauses.
};

// `text` is a part of the phrase. Reports its first syntax error.
Item ParseItem(const Phrase& phrase, std::string_view text, Grammar grammar);

// The phrase's only expression.
std::optional<Syntax> ParseExpression(const Phrase& phrase);

}  // namespace htn
