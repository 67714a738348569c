// What the parts of the compiler share while they build one `Code`.
#pragma once

#include <algorithm>
#include <vector>

#include "htn/domain.h"
#include "planner/compiler/analysis.h"
#include "planner/compiler/assembler.h"
#include "planner/machine/frame.h"
#include "planner/machine/layout.h"

namespace htn {

// Where one use of a definition keeps its locals.
struct Environment {
  struct Binding {
    Operand operand;
    bool nullable = false;
  };

  explicit Environment(const Definition& owner) : definition(&owner), locals(owner.locals.size()) {}
  Type TypeOf(int local) const { return definition->locals[local].type; }

  // Then an expression may fail although its `Traits` say not.
  bool HasNullable() const {
    return std::any_of(locals.begin(), locals.end(),
                       [](const Binding& local) { return local.nullable; });
  }

  // The operands of each word of these locals.
  void AppendWords(int local, std::vector<Operand>& words) const {
    for (int i = 0; i < TypeOf(local).width(); ++i) words.push_back(locals[local].operand + i);
  }
  void AppendArguments(std::vector<Operand>& words) const {
    for (int i = 0; i < definition->parameter_count; ++i) AppendWords(i, words);
  }

  const Definition* definition;
  std::vector<Binding> locals;
  Operand place = Operand::InFrame(frame::kPlace);  // For `random`.
};

// Hands out the locals of the frame being compiled, which inlined callees share.
struct FrameLocals {
  Operand Take(int words = 1) {
    const Operand first = Operand::InFrame(used);
    used += words;
    size = std::max(size, used);
    return first;
  }

  int used = 0;
  int size = 0;
};

struct Unit {
  // Emits the instructions that all code has.
  Unit(const Domain& source, const Layout& state_layout, const Analysis& facts, Features wanted);

  // Whether calls may bypass the agenda, and be inlined.
  bool calls_directly() const { return !features.valued && !features.traced && !features.observed; }
  // Whether tests and writes may be merged, moved and skipped, since nothing watches them.
  bool merges() const { return !features.traced && !features.observed && !features.recorded; }
  // Whether the search may be for an agent that has a past.
  bool has_past() const { return features.recorded || features.traced; }
  bool MayStay(const Method& method) const { return has_past() && !method.stay.empty(); }

  const Domain& domain;
  const Layout& layout;
  const Analysis& analysis;
  const Features features;
  Assembler assembler;
  FrameLocals frame;
  const Label backtrack = assembler.NewLabel();
  const Label leave = assembler.NewLabel();  // Returns from the current frame.
  const Label found = assembler.NewLabel();
  const Label needs_facts = assembler.NewLabel();
};

}  // namespace htn
