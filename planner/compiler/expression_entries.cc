#include <utility>

#include "planner/compiler/expression_compiler.h"
#include "planner/machine/ops_state.h"

namespace htn {

ExpressionCompiler::Entry ExpressionCompiler::Locate(const Expression& variable,
                                                     Environment& environment) {
  Entry entry{&variable};
  for (const Expression& key : variable.operands) {
    entry.keys.push_back(Evaluate(key, environment));
    if (MayBeNull(key, environment)) RequireSome(entry.keys.back(), Halt::kNullKey, key);
  }
  return entry;
}

// Returns where the value is: `to`, or a plain variable's own slot.
Operand ExpressionCompiler::Load(const Entry& entry, Operand to) {
  const int index = entry.source->index;
  const Variable& variable = unit_.domain.variables[index];
  const Storage& storage = unit_.layout.variables[index];
  const int width = variable.type.width();
  if (storage.form == Storage::Form::kScalar) return Operand::Fixed(storage.slot);

  const Label done = assembler_.NewLabel();
  if (probing_) {  // What a probe cannot read is zero.
    for (int i = 0; i < width; ++i) assembler_.Copy(to + i, assembler_.Constant(0));
    for (std::size_t i = 0; i < entry.keys.size(); ++i) {
      if (variable.keys[i].kind != Kind::kObject) continue;
      const Label present = assembler_.NewLabel();
      IfEqual(entry.keys[i], assembler_.Constant(kNull), done, present);
      assembler_.Bind(present);
    }
  }

  if (variable.scope == Scope::kSensed) {
    const op::KeyPair keys = Keys(entry);
    const Label missing = probing_ ? assembler_.NewLabel() : on_missing_;
    auto& load = assembler_.EmitBranch<op::LoadSensed>(done, missing);
    load.to = to;
    load.keys = keys;
    load.table = storage.slot;
    load.words = width;
    load.variable = index;
    load.key_count = static_cast<int>(entry.keys.size());
    if (probing_) {
      assembler_.Bind(missing);
      CalculateWord(Op::kAdd, false, misses_, misses_, assembler_.Constant(1), *entry.source);
    }
  } else if (storage.form == Storage::Form::kDense) {
    const auto fill = [dense = Dense(entry), to](auto& load) {
      load.to = to;
      load.entry = dense;
    };
    width == 1 ? fill(assembler_.Emit<op::LoadDense<1>>())
               : fill(assembler_.Emit<op::LoadDense<3>>());
  } else {
    const op::KeyPair keys = Keys(entry);
    for (int i = 0; i < width; ++i) {
      auto& load = assembler_.Emit<op::LoadSparse>();
      load.to = to + i;
      load.keys = keys;
      load.table = storage.slot + i;
    }
  }
  assembler_.Bind(done);
  return to;
}

void ExpressionCompiler::Store(const Entry& entry, Operand from) {
  const Storage& storage = unit_.layout.variables[entry.source->index];
  const int width = entry.source->type.width();
  if (storage.form == Storage::Form::kScalar) {
    for (int i = 0; i < width; ++i) {
      auto& store = assembler_.Emit<op::Store>();
      store.from = from + i;
      store.slot = storage.slot + i;
    }
  } else if (storage.form == Storage::Form::kDense) {
    const auto fill = [dense = Dense(entry), from](auto& store) {
      store.from = from;
      store.entry = dense;
    };
    width == 1 ? fill(assembler_.Emit<op::StoreDense<1>>())
               : fill(assembler_.Emit<op::StoreDense<3>>());
  } else {
    const op::KeyPair keys = Keys(entry);
    for (int i = 0; i < width; ++i) {
      auto& store = assembler_.Emit<op::StoreSparse>();
      store.from = from + i;
      store.keys = keys;
      store.table = storage.slot + i;
    }
  }
}

void ExpressionCompiler::ObserveRead(const Entry& entry) {
  if (probing_) return;
  if (unit_.features.observed) {
    assembler_.Notify(Audience::kTeam, {Event::What::kRead, entry.source, entry.keys});
  }
  MarkEntry(entry);
}

void ExpressionCompiler::ObserveWrite(const Entry& entry, Operand value, bool adds) {
  Event event{adds ? Event::What::kAdd : Event::What::kWrite, entry.source, entry.keys};
  if (unit_.features.observed) {
    // Adding floats in another order can give another sum.
    if (entry.source->type.kind != Kind::kInt) event.what = Event::What::kWrite;
    assembler_.Notify(Audience::kTeam, std::move(event));
  } else if (unit_.features.recorded) {
    event.operands.push_back(value);
    assembler_.Notify(Audience::kSteps, std::move(event));
    // The ancestor rule asks whether a write changed anything.
    if (unit_.analysis.has_ancestor_rule) MarkEntry(entry);
  }
}

void ExpressionCompiler::MarkVariable(Word variable) {
  if (unit_.features.recorded) assembler_.Emit<op::MarkVariable>().variable = variable;
}

void ExpressionCompiler::MarkEntry(const Entry& entry) {
  if (entry.keys.empty() || !unit_.features.recorded) return MarkVariable(entry.source->index);
  auto& mark = assembler_.Emit<op::MarkEntry>();
  mark.variable = entry.source->index;
  mark.first_key = entry.keys[0];
  mark.second_key = entry.keys.size() > 1 ? entry.keys[1] : assembler_.Constant(0);
}

op::KeyPair ExpressionCompiler::Keys(const Entry& entry) {
  const Slot strides = unit_.layout.variables[entry.source->index].strides;
  const Operand zero = assembler_.Constant(0);
  op::KeyPair pair{zero, zero, zero.offset, zero.offset};
  for (int i = 0; i < static_cast<int>(entry.keys.size()); ++i) {
    if (i >= 2) {
      auto& combine = assembler_.Emit<op::CombineKeys>();
      combine.keys = pair;
      combine.to = pair.a = assembler_.Temp();
      pair.a_stride = assembler_.Constant(1).offset;
    }
    (i == 0 ? pair.a : pair.b) = entry.keys[i];
    (i == 0 ? pair.a_stride : pair.b_stride) = strides + i;
  }
  return pair;
}

op::DenseEntry ExpressionCompiler::Dense(const Entry& entry) {
  const Storage& storage = unit_.layout.variables[entry.source->index];
  if (entry.keys.size() == 1) return {entry.keys[0], storage.slot, storage.dense_strides[0]};
  const op::KeyPair keys = Keys(entry);
  auto& combine = assembler_.Emit<op::CombineKeys>();
  combine.keys = keys;
  combine.to = assembler_.Temp();
  return {combine.to, storage.slot, 1};
}

}  // namespace htn
