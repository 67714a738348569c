// Evaluates expressions and performs actions by walking the checked domain, left to right.
//
// The first trouble is remembered. From then on values mean nothing, conditions are false and loops
// end, so a caller need only look at `trouble()` before it uses a result.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "tests/reference/arithmetic.h"
#include "tests/reference/coverage.h"
#include "tests/reference/state.h"

namespace htn::reference {

struct Call {
  Word callee = kPause;
  std::vector<Value> arguments;
  std::uint64_t place = 0;  // What it draws from; see weight_draw.h.

  bool operator==(const Call& other) const {
    return callee == other.callee && arguments == other.arguments;
  }
};

std::vector<Call> SplitCalls(const Domain& domain, Words calls);
void AppendCall(const Domain& domain, const Call& call, std::vector<Word>& words);

// One use of a definition.
struct Frame {
  Frame(const Definition& of, std::vector<Value> arguments, const State& in, std::uint64_t at = 0);

  const Definition* definition;
  std::vector<Value> locals;
  const State* state;
  std::uint64_t place;
};

// The entries that one step touches.
struct Footprint {
  std::set<Entry> reads;
  std::set<Entry> writes;
  std::set<Entry> additions;  // `+=` and `-=` on an int, which count as neither of the above.
  bool overflowed = false;    // One of those additions did.
};

struct Write {
  Entry entry;
  Value before{};
  Value after{};
  bool adds = false;      // It is `+=` or `-=`.
  bool expected = false;  // It is an `expect`.

  bool operator==(const Write&) const = default;
};

// How much of an action to perform.
enum class Part : std::uint8_t {
  kAll,
  kFirstStep,  // Its `until` or its `while` must hold too.
  kRest,       // All but its conditions, as for a step that is under way.
  kReplay,     // Its `when` is read, but need not hold unless the action is optional.
  kEffects,    // Only its `effect`.
};

struct Performance {
  State after;
  std::vector<Write> writes;
  double cost = 1;
  double chance = 1;
  double reward = 0;
};

enum class Trouble : std::uint8_t { kNone, kError, kMissingFact, kTooMuchWork };

class Evaluator {
 public:
  // Gives up after evaluating `work` expressions. The domain must outlive it.
  Evaluator(const Domain& domain, std::shared_ptr<const Roster> roster, std::int64_t work)
      : domain_(domain), roster_(std::move(roster)), work_left_(work) {}
  Evaluator(const Domain& domain, const Objects& objects, std::int64_t work)
      : Evaluator(domain, RosterOf(domain, objects), work) {}

  Value Evaluate(const Expression& expression, Frame& frame);
  // Tests `when`, and if it holds evaluates the `lets` into the frame.
  bool Admit(std::span<const Expression> when, std::span<const Let> lets, Frame& frame);
  // Calls `visit` with each binding in the frame. Returns true as soon as `visit` does.
  bool AnyBinding(std::span<const Loop> loops, Frame& frame, absl::FunctionRef<bool()> visit);
  std::vector<Call> Unroll(std::span<const Subtask> subtasks, Frame& frame);
  std::vector<Value> Arguments(std::span<const Expression> arguments, Frame& frame);
  Entry EntryOf(const Expression& variable, Frame& frame);
  // The calls that a problem asks for in its first state. Its script, if any, has no choice.
  std::vector<Call> Requested(const Problem& problem, const State& state);
  // Empty if the action's `when` fails. Fills `footprint` if given one.
  std::optional<Performance> Perform(const Call& call, const State& before,
                                     Footprint* footprint = nullptr, Part part = Part::kAll);

  void Spend(std::int64_t work);
  void Raise(Trouble trouble);
  void ForgetTrouble() { trouble_ = Trouble::kNone; }
  Trouble trouble() const { return trouble_; }
  const Entry& missing() const { return missing_; }  // After `Trouble::kMissingFact`.
  Coverage& coverage() { return coverage_; }

 private:
  bool troubled() const { return trouble_ != Trouble::kNone; }
  bool IsTrue(const Expression& condition, Frame& frame);
  Operand OperandOf(const Expression& expression, Frame& frame);
  Value Checked(const std::optional<Value>& value);
  Value Draw(const Expression& random, Frame& frame);
  bool MayRun(const Action& action, Frame& frame);
  Value Read(const Entry& entry, const State& state);
  Value Fold(Op op, const Expression& generator, Frame& frame, std::optional<Value> total);
  double Amount(const std::optional<Expression>& amount, Frame& frame, double otherwise);
  void Account(const Action& action, Frame& frame, Performance& performance);
  void Expect(const Action& action, Frame& frame, Performance& performance);
  void Assign(std::span<const Assignment> assignments, Frame& frame, Performance& performance);
  void Store(const Assignment& assignment, Frame& frame, Performance& performance);

  const Domain& domain_;
  std::shared_ptr<const Roster> roster_;
  std::int64_t work_left_;
  Trouble trouble_ = Trouble::kNone;
  Entry missing_;
  Footprint* footprint_ = nullptr;
  Coverage coverage_;
};

}  // namespace htn::reference
