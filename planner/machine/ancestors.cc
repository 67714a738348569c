#include "planner/machine/ancestors.h"

#include "planner/machine/machine.h"

namespace htn {
namespace {

// The words of a record.
constexpr int kParent = 0;
constexpr int kLength = 1;  // Of the chain that ends here.
constexpr int kSerial = 2;  // Tells it from an earlier record in the same slots.
constexpr int kTrailSize = 3;
constexpr int kKey = 4;
constexpr int kLineage = 6;

}  // namespace

std::int64_t Ancestors::Enter(Machine& machine, std::int64_t parent, Hash128 call, bool in_lineage,
                              bool in_tree) {
  Follow(machine.memory, parent);
  Hash128 key = call;
  if (const Entry* outermost = Find(call)) {
    const Hash128 state = machine.state_hash.Current(machine);
    key = call.Then(state);
    Word repeats = state == machine.state_hash.Earlier(machine, outermost->trail_size) ? 1 : 0;
    for (; Find(key) != nullptr; key = key.Then(repeats)) ++repeats;
    if (in_tree ? repeats > 0 : repeats > tolerance && (in_lineage || !allows_loops)) {
      has_stopped |= !in_tree;
      return 0;
    }
  }
  Hash128 lineage = Lineage(machine.memory, parent);
  if (in_lineage) lineage = lineage + call.Then(machine.state_hash.Current(machine));

  const std::int64_t slot = machine.heap;
  machine.heap += kRecordWords;
  Word* const record = machine.memory + slot;
  record[kParent] = parent;
  record[kLength] = static_cast<Word>(path_.size()) + 1;
  record[kSerial] = ++serial_;
  record[kTrailSize] = machine.trail.size();
  key.WriteTo(record + kKey);
  lineage.WriteTo(record + kLineage);
  return slot;
}

Hash128 Ancestors::Lineage(const Word* memory, std::int64_t record) {
  return record == 0 ? Hash128{} : Hash128::ReadFrom(memory + record + kLineage);
}

inline void Ancestors::Follow(const Word* memory, std::int64_t record) {
  std::size_t shared = 0;
  for (; record != 0; record = memory[record + kParent]) {
    const auto length = static_cast<std::size_t>(memory[record + kLength]);
    if (length <= path_.size() && path_[length - 1].serial == memory[record + kSerial]) {
      shared = length;
      break;
    }
    unmirrored_.push_back(memory + record);
  }
  for (; path_.size() > shared; path_.pop_back()) Bucket(path_.back().key) = path_.back().chain;
  for (; !unmirrored_.empty(); unmirrored_.pop_back()) Push(unmirrored_.back());
}

inline void Ancestors::Push(const Word* record) {
  path_.push_back({Hash128::ReadFrom(record + kKey), record[kSerial], record[kTrailSize], -1});
  std::size_t unfiled = path_.size() - 1;
  if (path_.size() * 4 > buckets_.size()) [[unlikely]] {
    buckets_.assign(buckets_.size() * 4, -1);
    unfiled = 0;
  }
  for (; unfiled < path_.size(); ++unfiled) {
    int& head = Bucket(path_[unfiled].key);
    path_[unfiled].chain = head;
    head = static_cast<int>(unfiled);
  }
}

inline const Ancestors::Entry* Ancestors::Find(Hash128 key) const {
  for (int i = buckets_[key.low & (buckets_.size() - 1)]; i >= 0; i = path_[i].chain) {
    if (path_[i].key == key) return &path_[i];
  }
  return nullptr;
}

}  // namespace htn
