#include "planner/machine/layout.h"

#include <cstdint>

namespace htn {
namespace {

constexpr std::int64_t kMaxDenseWords = 4096;    // In a table keyed by enums alone.
constexpr std::int64_t kMaxWordsPerObject = 64;  // In a table with an object key.

// Makes `storage` dense, unless the table could be mostly empty and large.
bool MakeDense(const Domain& domain, const Variable& variable, Storage& storage) {
  std::vector<int> strides(variable.keys.size());
  std::optional<int> object_key;
  std::int64_t size = variable.type.width();
  for (int i = static_cast<int>(variable.keys.size()) - 1; i >= 0; --i) {
    const Type key = variable.keys[i];
    if (key.kind == Kind::kObject) {
      if (object_key) return false;
      object_key = i;
    } else {
      strides[i] = static_cast<int>(size);
      size *= static_cast<std::int64_t>(domain.enums[key.index].members.size());
      if (size > kMaxDenseWords) return false;
    }
  }
  if (object_key) {
    if (size > kMaxWordsPerObject) return false;
    strides[*object_key] = static_cast<int>(size);
  }
  storage.form = Storage::Form::kDense;
  storage.dense_strides = std::move(strides);
  storage.object_key = object_key;
  storage.row_size = static_cast<int>(size);
  return true;
}

}  // namespace

Layout::Layout(const Domain& domain) : variables(domain.variables.size()) {
  Slot next = 0;
  const auto place_scalars = [&](Scope scope) {
    for (std::size_t i = 0; i < variables.size(); ++i) {
      const Variable& variable = domain.variables[i];
      if (variable.scope != scope || !variable.keys.empty()) continue;
      variables[i].slot = next;
      next += variable.type.width();
    }
    return next;
  };
  value_count = place_scalars(Scope::kState);
  scalar_count = place_scalars(Scope::kWorld);
  type_ranges = control(Control::kCount);
  next = before_first(static_cast<int>(domain.object_types.size()));

  for (std::size_t i = 0; i < variables.size(); ++i) {
    const Variable& variable = domain.variables[i];
    const bool sensed = variable.scope == Scope::kSensed;  // Sparse, so that it can lack an entry.
    if (variable.keys.empty() && !sensed) continue;
    Storage& storage = variables[i];
    storage.strides = next;
    next += static_cast<Slot>(variable.keys.size());
    if (!sensed && MakeDense(domain, variable, storage)) {
      storage.slot = next++;
    } else {
      storage.form = Storage::Form::kSparse;
      storage.slot = sparse_table_count;
      sparse_table_count += variable.type.width();
    }
  }
  tables = next;
}

}  // namespace htn
