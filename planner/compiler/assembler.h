// Lays instructions out in memory, and hands out the labels, constants and temporaries they use.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/machine/code.h"
#include "planner/machine/instruction.h"
#include "planner/machine/ops_arithmetic.h"

namespace htn {

enum class Label : int {};

class Assembler {
 public:
  // Temporaries taken while one of these lives are free again when it ends.
  class TempScope {
   public:
    explicit TempScope(Assembler& assembler) : used_(assembler.temps_used_), before_(used_) {}
    TempScope(const TempScope&) = delete;
    ~TempScope() { used_ = before_; }

   private:
    std::size_t& used_;
    std::size_t before_;
  };

  Label NewLabel();
  void Bind(Label label);  // To whatever is emitted next.
  Label Here();
  // `field`, in an emitted instruction or table, will point at the label.
  void Link(Target& field, Label label) { links_.emplace_back(&field, label); }
  void LinkNext(Target& field) { Link(field, Here()); }
  // Costs nothing unless the last instruction falls through.
  void Jump(Label to);

  // Calls `emit` once, before anything else is emitted or bound.
  void Defer(std::function<void()> emit) { deferred_ = std::move(emit); }
  void RunDeferred();

  // Returns the instruction, zeroed, for the caller to fill in. It never moves.
  template <class Op>
  Op& Emit() {
    static_assert(std::is_trivially_destructible_v<Op>);
    Op* const op = new (Place(sizeof(Op), Op::kFallsThrough)) Op();
    op->handler = &Handle<Op>;
    return *op;
  }

  template <class Op>
  Op& EmitBranch(Label yes, Label no) {
    Op& op = Emit<Op>();
    Link(op.yes, yes);
    Link(op.no, no);
    return op;
  }

  // Memory that lives as long as the code.
  template <class T>
  std::span<T> NewTable(std::size_t size) {
    const std::size_t words = size * sizeof(T) / sizeof(Word) + 1;
    T* const table =
        reinterpret_cast<T*>(code_->blocks.emplace_back(std::make_unique<Word[]>(words)).get());
    std::uninitialized_value_construct_n(table, size);
    return {table, size};
  }

  Operand Constant(Word value);
  std::optional<Word> ValueOf(Operand operand) const;  // If it is a constant.
  // Three words, which no call or choice point preserves.
  Operand Temp();

  void Copy(Operand to, Operand from, int words = 1);
  void Notify(Audience audience, Event event);
  // Goes on if the answer is yes.
  void Ask(Audience audience, Event event, Label no);

  // `at` can raise an error. With `recover` the error is ignored, and that runs next.
  void AddSite(Target at, Location location, std::string_view text,
               std::optional<Label> recover = std::nullopt);
  // Gives later sites that `recover`, unless they have their own. Returns the one before.
  std::optional<Label> SetRecovery(std::optional<Label> recover) {
    return std::exchange(usual_recovery_, recover);
  }

  Code& code() { return *code_; }
  std::unique_ptr<Code> Finish();

 private:
  struct LabelState {
    Target target = nullptr;
    std::optional<Label> same_as;
  };

  void* Place(std::size_t bytes, bool falls_through);
  Operand NewRegisters(int count, Word value);
  Target Resolve(Label label);

  std::unique_ptr<Code> code_ = std::make_unique<Code>();
  std::byte* cursor_ = nullptr;
  std::byte* block_end_ = nullptr;
  bool falls_through_ = false;
  std::function<void()> deferred_;
  std::vector<LabelState> labels_;
  std::vector<Label> unplaced_;
  std::vector<std::pair<Target*, Label>> links_;
  std::vector<std::pair<Target, Label>> recoveries_;
  std::optional<Label> usual_recovery_;
  std::vector<bool> is_constant_;  // For each register, from slot -1 down.
  absl::flat_hash_map<Word, Operand> constants_;
  std::vector<Operand> temps_;
  std::size_t temps_used_ = 0;
};

// Calls `use` with `value`, which is at most `kMax`, as a compile-time constant.
template <int kMax, class Use>
void WithConstant(std::size_t value, Use use) {
  if constexpr (kMax > 0) {
    if (value < kMax) return WithConstant<kMax - 1>(value, use);
  }
  use(std::integral_constant<int, kMax>());
}

}  // namespace htn
