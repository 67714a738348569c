#include "client/runner/store.h"

#include <algorithm>

#include "planner/model/name_table.h"

namespace htn::client {

Datum Store::Get(const Vocabulary& vocabulary, int variable, Words keys) const {
  const Cell* cell = Find(vocabulary, variable, keys);
  if (cell != nullptr && Holds(vocabulary, variable, *cell)) return cell->value;
  return vocabulary.DefaultOf(variable, keys);
}

bool Store::Set(const Vocabulary& vocabulary, int variable, Words keys, const Datum& value) {
  Cell& cell = Insert(vocabulary, variable, keys);
  const bool differs = value != (cell.set ? cell.value : vocabulary.DefaultOf(variable, keys));
  cell.value = value;
  cell.set = true;
  if (differs && !cell.changed) {
    cell.changed = true;
    changed_.push_back(EntryOf(variable, keys));
  }
  return differs;
}

void Store::TakeChanges(Vocabulary& vocabulary, std::vector<Word>& facts) {
  for (const Entry& entry : changed_) {
    const int variable = static_cast<int>(entry[0]);
    Cell& cell = Insert(vocabulary, variable, KeysOf(entry));
    cell.changed = false;
    if (vocabulary.IsEntry(variable, KeysOf(entry))) {
      vocabulary.EncodeFact(variable, KeysOf(entry), cell.value, facts);
    }
  }
  changed_.clear();
}

void Store::TakeAll(Vocabulary& vocabulary, std::vector<Word>& facts) {
  for (Cell& cell : plain_) cell.changed = false;
  for (auto& [entry, cell] : tables_) cell.changed = false;
  changed_ = std::vector<Entry>();
  AppendAll(vocabulary, facts);
}

void Store::AppendAll(Vocabulary& vocabulary, std::vector<Word>& facts) const {
  for (int slot = 0; slot < std::ssize(plain_); ++slot) {
    const int variable = vocabulary.VariableIn(scope_, slot);
    if (Holds(vocabulary, variable, plain_[slot])) {
      vocabulary.EncodeFact(variable, {}, plain_[slot].value, facts);
    }
  }
  AppendTables(vocabulary, facts);
}

void Store::Describe(Vocabulary& vocabulary, std::vector<Word>& values,
                     std::vector<Word>& facts) const {
  const Domain& domain = vocabulary.domain();
  values = domain.default_values;
  for (int slot = 0; slot < std::ssize(plain_); ++slot) {
    const int variable = vocabulary.VariableIn(scope_, slot);
    if (!Holds(vocabulary, variable, plain_[slot])) continue;
    const Vocabulary::VariableInfo& info = vocabulary.variable(variable);
    vocabulary.Encode(info.declaration->type, plain_[slot].value.data(),
                      &values[domain.names->value_offsets[info.position]]);
  }
  facts.clear();
  AppendTables(vocabulary, facts);
}

bool Store::Holds(const Vocabulary& vocabulary, int variable, const Cell& cell) {
  const Vocabulary::VariableInfo& info = vocabulary.variable(variable);
  return cell.set && info.position >= 0 &&
         vocabulary.IsValue(info.declaration->type, cell.value.data());
}

const Store::Cell* Store::Find(const Vocabulary& vocabulary, int variable, Words keys) const {
  if (keys.empty()) {
    const int slot = vocabulary.variable(variable).slot;
    return slot < std::ssize(plain_) ? &plain_[slot] : nullptr;
  }
  const auto found = tables_.find(EntryOf(variable, keys));
  return found == tables_.end() ? nullptr : &found->second;
}

Store::Cell& Store::Insert(const Vocabulary& vocabulary, int variable, Words keys) {
  if (keys.empty()) {
    const int slot = vocabulary.variable(variable).slot;
    if (slot >= std::ssize(plain_)) plain_.resize(slot + 1);
    return plain_[slot];
  }
  if (tables_.size() >= sweep_at_) {
    const auto is_gone = [&](Word key) { return !vocabulary.symbols().Exists({key}); };
    absl::erase_if(tables_, [&](const auto& item) {
      return std::ranges::any_of(KeysOf(item.first), is_gone);
    });
    sweep_at_ = std::max(sweep_at_, 2 * tables_.size());
  }
  return tables_[EntryOf(variable, keys)];
}

void Store::AppendTables(Vocabulary& vocabulary, std::vector<Word>& facts) const {
  for (const auto& [entry, cell] : tables_) {
    const int variable = static_cast<int>(entry[0]);
    if (Holds(vocabulary, variable, cell) && vocabulary.IsEntry(variable, KeysOf(entry))) {
      vocabulary.EncodeFact(variable, KeysOf(entry), cell.value, facts);
    }
  }
}

}  // namespace htn::client
