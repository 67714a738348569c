// Compiles expressions: to values, to branches, and to the loops that bind their variables. Derived
// values are expanded in place.
//
// Code that reads a sensed value is compiled twice. The first entry found missing sends the search
// to the second copy, its probe, which goes through the whole choice again only to record what else
// is missing. A probe ignores errors, and follows a condition that met a missing entry both ways.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/compiler/nearness.h"
#include "planner/compiler/unit.h"
#include "planner/machine/ops_state.h"

namespace htn {

using Conditions = std::vector<const Expression*>;  // All must hold, tested in order.

Conditions ConditionsOf(std::span<const Expression> items);
Conditions ConditionsOf(const Loop& loop);  // Its filter's.

class ExpressionCompiler {
 public:
  // A variable's entry, with its keys evaluated.
  struct Entry {
    const Expression* source;
    std::vector<Operand> keys;
  };

  // Where a loop keeps its variable and its position: two words, if it needs a list.
  struct LoopStorage {
    Operand variable;
    absl::FunctionRef<Operand()> list;
  };

  // A condition that the caller tests after a loop's own, without which a binding does not matter.
  struct Needed {
    const Expression* condition;
    std::span<const Let> lets;  // That it may use.
  };

  explicit ExpressionCompiler(Unit& unit);

  // Values (expression_values.cc).

  // The result may be a variable's own slot, or a temporary of the current `TempScope`.
  Operand Evaluate(const Expression& expression, Environment& environment);
  void EvaluateInto(Operand to, const Expression& expression, Environment& environment);
  // The same as `Evaluate`, but null is an error.
  Operand EvaluateArgument(const Expression& expression, Environment& environment);
  void BindLet(const Let& let, Operand to, Environment& environment);
  // `to = a op b` for values of these types. `to` may be `a`.
  void Calculate(Op op, Operand to, Operand a, Type a_type, Operand b, Type b_type,
                 const Expression& source);
  void RequireFloat(Operand value, double low, double high, Halt error, const Expression& source);

  // Conditions (expression_conditions.cc).

  void Branch(const Expression& condition, Environment& environment, Label yes, Label no);
  void Compare(Op op, Type type, Operand a, Operand b, Label yes, Label no);
  void IfEqual(Operand a, Operand b, Label yes, Label no);
  // Goes on if the condition is `wanted`, or in a probe might be.
  void Require(const Expression& condition, Environment& environment, Label otherwise,
               bool wanted = true);
  // An item of a `when`. Traced code reports its failure as `subject`'s.
  void RequireItem(const Expression& condition, Environment& environment, Label otherwise,
                   const Event::Subject& subject, const std::vector<Operand>& bound = {});

  // Loops (expression_loops.cc). The code that follows runs for each binding, and ends by jumping
  // to the label returned. After the last binding the loop goes to `done`.

  // One of `conditions` may narrow the members through an index, and is removed if it then always
  // holds. `unbound` are the locals that the conditions use and that later loops bind.
  Label OpenLoop(int local, LoopStorage storage, Conditions& conditions,
                 std::span<const int> unbound, Environment& environment, Label done,
                 const Expression** narrowed_by = nullptr, Needed needed = {});
  // `needed`, if given, is a condition without which the innermost binding does not matter.
  Label OpenLoops(std::span<const Loop> loops, Environment& environment, Label done,
                  const Expression* needed = nullptr);
  // In a probe: goes through the `with` variables, and may leave out bindings that fail `when`.
  Label OpenProbeLoops(const Choice& choice, Environment& environment, Label done);
  // Compiles a whole loop around the code that `emit` compiles.
  void ForEachBinding(std::span<const Loop> loops, Environment& environment,
                      absl::FunctionRef<void()> emit);
  void AddToRow(std::span<const Operand> words);
  void RankRow(Operand score, Type type);
  // Ends a collection of ranked rows. Each is copied in turn to `row`.
  Label OpenRanked(Operand list, Operand row, int width, Label done);
  // The same for a choice's scores, which are sorted only if a second row is needed. `list` has
  // three words.
  Label OpenScored(Operand list, Operand row, int width, std::optional<std::int64_t> limit,
                   Label done);

  // Entries (expression_entries.cc).

  Entry Locate(const Expression& variable, Environment& environment);
  Operand Load(const Entry& entry, Operand to);
  void Store(const Entry& entry, Operand from);
  void ObserveRead(const Entry& entry);
  // `adds` if the assignment is a `+=` or a `-=`.
  void ObserveWrite(const Entry& entry, Operand value, bool adds);

  // Probes. Until the next call, a missing entry leads to the probe that `emit` compiles, given
  // whether the code that follows can read one at all.
  void SetProbe(bool reads_sensed, absl::FunctionRef<void()> emit);
  // Runs a probe here and now, and goes on only if it missed nothing. It ends at the label that
  // `emit` is given.
  void ProbeNow(absl::FunctionRef<void(Label)> emit);

  // For bindings of one object whose score is higher the nearer it is: starts a loop over ever
  // wider rings. `ring` has the words of `op::SetRing`, and the code goes to `exhausted` after the
  // last. Nothing is emitted for any other choice.
  struct Rings {
    Expression needed;  // What a binding must meet to be in this ring or an earlier one.
    Label next;
  };
  std::optional<Rings> OpenRings(const Choice& choice, const Conditions& conditions, Operand ring,
                                 Environment& environment, Label exhausted);

 private:
  Operand Compute(const Expression& expression, Environment& environment, Operand to);
  void ComputeOperation(const Expression& expression, Environment& environment, Operand to);
  void ComputeIf(const Expression& expression, Environment& environment, Operand to);
  void ComputeTotal(const Expression& expression, Environment& environment, Operand to);
  Operand GatherTotal(const Expression& expression, Environment& environment, Operand to,
                      const Expression* needed);
  bool ComputeShared(const Expression& expression, Environment& environment, Operand to);
  bool ComputeNearest(const Expression& total, Environment& environment, Operand to);
  void GrowRadius(Operand radius, Label was_last);
  Label OpenNear(const Nearness& near, Type type, LoopStorage storage, Environment& environment,
                 Label done);
  void ComputeRandom(const Expression& expression, Environment& environment, Operand to);
  void AddMathSite(Target math, Operand to, const Expression& source);
  void CalculateWord(Op op, bool is_float, Operand to, Operand a, Operand b,
                     const Expression& source);
  Environment BindDerived(const Expression& call, Environment& environment);
  void RequireSome(Operand value, Halt error, const Expression& source);
  bool MayBeNull(const Expression& expression, const Environment& environment) const;
  void Note(const Expression& expression, Operand value);

  void BranchOnComparison(const Expression& condition, Environment& environment, Label yes,
                          Label no);
  void BranchOnLevel(const Expression& value, Environment& environment, Op op, Word bound,
                     Label yes, Label no);
  void BranchOnGenerator(const Expression& condition, Environment& environment, Label yes,
                         Label no);

  bool ListMatches(const Expression& condition, int local, std::span<const int> unbound,
                   Environment& environment, LoopStorage storage, Operand& list, bool& exact);
  Label OpenRows(Operand list, Operand row, int width, Label done);

  void MarkVariable(Word variable);
  void MarkEntry(const Entry& entry);
  op::KeyPair Keys(const Entry& entry);
  op::DenseEntry Dense(const Entry& entry);

  Unit& unit_;
  Assembler& assembler_;
  Label on_missing_;
  bool probing_ = false;
  bool is_sharing_ = false;  // The code being compiled works a shared value out.
  int shared_count_ = 0;
  const Operand misses_;  // Counts a probe's reads of missing entries.
  bool noting_ = false;   // Traced code is inside a condition, at the level that its author sees.
  const Expression* generator_ = nullptr;
};

}  // namespace htn
