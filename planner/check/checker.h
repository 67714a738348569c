// Syntax to typed expressions. A function that returns nothing has reported why, unless the cause
// is an earlier error. checker.cc resolves names, bindings.cc declares local ones, and operators.cc
// types operators and functions, but for those of type_tests.cc and composed_functions.cc.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "htn/domain.h"
#include "planner/base/input_limits.h"
#include "planner/check/data.h"
#include "planner/check/imports.h"
#include "planner/check/locals.h"
#include "planner/check/syntax.h"
#include "planner/document/phrase.h"
#include "planner/document/reporter.h"

namespace htn {

// What the checks of one domain, or of one request's script, share.
struct Context {
  const Domain& domain;
  Reporter& reporter;
  std::deque<std::string>& store;
  const DataReader* request = nullptr;  // Only a script can name objects.
  const ParsedFiles* files = nullptr;   // A script has none.
  Locals locals;
  std::int64_t expanded_size = 0;
  // The terms that may yet be built. Each byte of an expression adds one.
  std::int64_t spare_terms = kMaxCopiedTerms;
  bool has_totals = false;  // An action so far has a `cost`, a `chance` or a `reward`.

  Phrase Read(const Node& node) { return {node, reporter, store}; }
};

class Checker {
 public:
  using Result = std::optional<Expression>;
  using Hint = std::optional<Type>;  // Decides what `null`, or a member of several enums, is.

  Checker(Context& context, const Phrase& phrase)
      : context_(context), domain_(context.domain), phrase_(phrase) {}

  Result Check(const Syntax& syntax, Hint hint = std::nullopt);
  Result Expect(const Syntax& syntax, Type type);
  Result Number(const Syntax& syntax);  // An int or a float.

  // From here to the end of the current block, the condition is known to hold, or else not to.
  void Assume(const Expression& condition, bool holds = true);

  // From here on, an expression may use `random`.
  void AllowDraws() { allows_draws_ = true; }

  // Counts terms towards `kMaxExpandedSize`. False once that is passed.
  bool Grow(std::int64_t size, const Syntax& syntax);

  // The operands of `call` as the parameters of `callee`.
  std::optional<std::vector<Expression>> Arguments(const Syntax& call, const Definition& callee);

  // These add locals to the current block.
  std::optional<std::vector<Loop>> Loops(std::span<const Clause> clauses);
  std::optional<int> Declare(std::string_view name, std::optional<Type> type);
  std::optional<int> DeclareTyped(std::string_view text, bool must_be_finite);  // `Cover c`.
  void ExcuseNames(std::string_view text);  // Those that broken text may have meant to declare.

  // `must_be_finite` admits only enums and object types.
  std::optional<Type> ReadType(std::string_view name, bool must_be_finite);

  Location Locate(std::string_view part) const;
  std::nullopt_t Fail(std::string_view part, std::string message) const;

 private:
  using Operands = std::vector<Expression>;

  Result Dispatch(const Syntax& syntax, Hint hint);
  bool IsDeclaredOutOfSight(std::string_view name) const;
  bool TakeTerm(const Syntax& syntax);
  Expression Make(Op op, Type type, std::string_view text, Operands operands = {}) const;
  Expression Constant(Type type, Word value, std::string_view text) const;
  Expression AsFloat(Expression whole) const;
  Result Convert(Expression value, Type type) const;
  std::nullopt_t Mismatch(const Expression& value, std::string_view expected,
                          std::string_view hint = "") const;

  Result Name(const Syntax& syntax, Hint hint);
  Result Member(const Syntax& syntax, std::span<const int> enums, Hint hint) const;
  Result ObjectId(const Syntax& syntax, Hint hint) const;
  Result Literal(const Syntax& syntax, std::string_view sign, std::string_view digits) const;
  Result Entry(const Syntax& syntax, int variable);
  Result UseDerived(const Syntax& syntax, int derived);
  Result Unknown(const Syntax& syntax, Hint hint) const;
  std::optional<Operands> Match(const Syntax& use, std::span<const Type> types);

  Result Unary(const Syntax& syntax);
  Result Binary(const Syntax& syntax);
  Result Logical(const Syntax& syntax);
  Result Comparison(const Syntax& syntax);
  Result Relate(const Syntax& left, const Syntax& right, Op op, std::string_view text);
  Result Membership(const Syntax& left, const Syntax& list);
  Result TypeTest(const Syntax& left, const Syntax& right);
  std::optional<Expression> Narrow(const Expression& value, Type type) const;
  Result Conditional(const Syntax& syntax, Hint hint);
  Result Component(const Syntax& syntax);
  std::optional<Operands> Pair(const Syntax& left, const Syntax& right, Hint hint,
                               const Expression* condition = nullptr);
  bool NeedsHint(const Syntax& syntax, std::vector<const Syntax*>& names) const;
  Hint CommonType(std::span<const Syntax* const> names) const;
  Type Widen(Operands& numbers) const;

  static bool IsBuiltIn(std::string_view name);
  static std::vector<std::string_view> BuiltInNames();
  Result BuiltIn(const Syntax& call, Hint hint);
  Result Random(const Syntax& call, Operands ends, Hint hint);
  Result Aggregate(const Syntax& call, Op op);
  Result Lerp(const Syntax& call);
  Result Compose(const Syntax& call, Operands arguments);

  Context& context_;
  const Domain& domain_;
  const Phrase& phrase_;
  int nesting_ = 0;
  bool allows_draws_ = false;
};

inline bool IsNumber(Type type) { return type.kind == Kind::kInt || type.kind == Kind::kFloat; }

// Of `expression` with its derived values written out.
int ExpandedDepth(const Domain& domain, const Expression& expression);

}  // namespace htn
