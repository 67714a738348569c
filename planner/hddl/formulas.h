// HDDL's variables, terms and conditions, lowered to a definition's locals and expressions.
//
// Every local has a type of the tree, and a `kIsA` test makes up the rest where HDDL says more. In
// a domain, a predicate's keys are widened to the types of the terms that it is used with, so an
// atom needs no test and never lies outside its table. A problem cannot widen them, and tests.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "planner/hddl/glossary.h"

namespace htn::hddl {

// Variables in scope at one time. docs/hddl.md lists these for users.
inline constexpr std::size_t kMaxVariables = 256;
inline constexpr std::size_t kMaxProblemVariables = 4096;

inline constexpr std::string_view kNoNumbers = "numeric conditions and effects are not read";

using Conditions = std::vector<Expression>;

struct Parameter {
  const Item* name = nullptr;
  Sort sort;
};

// After a mistake, which they report, the functions return something of no meaning.
class Formulas {
 public:
  // `variables` is the domain's own list, or null when a problem is being read.
  Formulas(Glossary& glossary, std::vector<Variable>* variables)
      : glossary_(glossary), source_(glossary.source()), variables_(variables) {}

  Glossary& glossary() const { return glossary_; }

  // Variables bound during a block's life end with it.
  class Block {
   public:
    explicit Block(Formulas& formulas) : formulas_(formulas), size_(formulas.hidden_.size()) {}
    Block(const Block&) = delete;
    ~Block();

   private:
    Formulas& formulas_;
    std::size_t size_;
  };

  // Goes on in `definition`. Expressions will point into `copy`, which is the text of `section`.
  void Enter(Definition& definition, const Item& section, std::string_view copy);

  std::vector<Parameter> ReadParameters(Items list);
  // These two bring a variable into scope, and add to `tests` what its sort needs.
  void Bind(const Parameter& parameter, int local, Conditions& tests);
  int Add(const Parameter& parameter, Conditions& tests);
  void AddLoops(const Item& list, std::vector<Loop>& loops);

  Expression Make(Op op, Type type, const Item& item);
  Expression Truth(bool value, const Item& item);
  Expression Compare(Op op, Expression left, Expression right, const Item& item);
  Expression LocalTerm(int local, const Item& item);
  Expression Term(const Item& item);
  // Adds a test that the term is of the sort, unless its type or an earlier such test proves it.
  void Require(const Expression& term, const Sort& sort, const Item& item, Conditions& tests);

  Expression Atom(const Item& item, Kind kind = Kind::kBool);
  // The item's head, unless that is a predicate that is spelled as a keyword.
  Symbol Connective(const Item& item);
  // Whether the item compares, changes or computes numbers, which is a mistake.
  bool RefuseNumeric(const Item& item);
  bool HasOperands(const Item& item, std::size_t count);
  Expression Condition(const Item& item);
  void AddConjuncts(const Item* item, Conditions& conditions);
  Expression Join(Op op, Conditions operands, const Item& item);  // With `kAnd` or `kOr`.
  Location Locate(const Item& item);

 private:
  std::optional<Expression> Test(const Expression& term, int known, const Sort& sort,
                                 const Item& item);
  void WarnOfType(const Expression& term, int known, int wanted, const Item& item,
                  std::string_view consequence);
  Expression Negate(Expression operand, const Item& item);
  Expression Quantify(Op op, const Item& item);
  Expression SortOf(const Item& item);

  Glossary& glossary_;
  Source& source_;
  std::vector<Variable>* variables_;
  std::vector<std::vector<Type>> declared_keys_;  // Of each of those, before any is widened.
  Definition* definition_ = nullptr;
  const Item* section_ = nullptr;
  std::string_view copy_;
  std::vector<std::pair<Symbol, int>> hidden_;  // For each binding, the local that it replaced.
  std::vector<int> proven_;                     // The narrowest type of each local so far.
};

}  // namespace htn::hddl
