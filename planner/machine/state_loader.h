// Puts a request's words into a machine's memory. The words may come straight from a client, so
// each is checked against its declaration first: the instructions trust them from then on.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/numeric/int128.h"
#include "absl/status/status.h"
#include "htn/domain.h"
#include "htn/problem.h"
#include "planner/machine/layout.h"
#include "planner/machine/machine.h"
#include "planner/machine/type_ranges.h"

namespace htn {

class StateLoader {
 public:
  // One word of the state, and a value for it.
  struct Cell {
    static constexpr int kInMemory = -1;

    int table = kInMemory;  // Or a sparse table.
    Word key = 0;           // Or a slot.
    Word value = 0;
    const Word* fact = nullptr;  // That it came from.

    Word ReadFrom(Machine& machine) const {
      return table == kInMemory ? machine.memory[key]
                                : machine.CurrentSparse().table(table).Get(key);
    }
    // Both return the old value. The first is undone by backtracking, and needs room on the trail.
    Word WriteTo(Machine& machine) const {
      if (table != kInMemory) return machine.WriteSparse(table, key, value);
      const Word old = machine.memory[key];
      machine.Write(key, value);
      return old;
    }
    Word SetForGood(Machine& machine) const {
      return table == kInMemory ? std::exchange(machine.memory[key], value)
                                : machine.CurrentSparse().Initialize(table, key, value);
    }

    // What changing the word from `old` adds to a state's fingerprint.
    std::uint64_t ChangeFrom(Word old) const { return Mix(value) - Mix(old); }
    std::uint64_t Mix(Word word) const {
      const auto place = static_cast<std::uint64_t>(key) * 0xd1342543de82ef95 + table;
      const absl::uint128 product =
          absl::uint128{word ^ (place * 0x9e3779b97f4a7c15)} * 0xbf58476d1ce4e5b9;
      return absl::Uint128Low64(product) ^ absl::Uint128High64(product);
    }
  };

  // Takes in the objects, which is enough for checking words. The domain and layout must outlive
  // later calls.
  absl::Status Measure(const Domain& domain, const Layout& layout, const Objects& objects);
  // Does that, and sets up the defaults and the world.
  absl::Status LoadWorld(const Domain& domain, const Layout& layout, const World& world,
                         Machine& machine);

  // These change the loaded world, or take another machine's. The trails must be empty.
  // The first returns the word's old value. Its cell has its fact.
  Word SetInWorld(const Cell& cell, Machine& machine) {
    const Word old = cell.SetForGood(machine);
    if (old == cell.value) return old;
    world_fingerprint_ += cell.ChangeFrom(old);
    machine.shared.NoteChange(*cell.fact);
    machine.spatial.ForgetIf(
        [&](const SpatialIndex& index) { return index.variable == *cell.fact; });
    return old;
  }
  void SetVacant(Word object, bool vacant, Machine& machine);
  absl::Status CopyWorld(const StateLoader& other, Machine& from, const Objects& objects,
                         Machine& to);

  // Replaces the previous agent, and undoes all that its search wrote. After an error the machine
  // still holds the world.
  bool LoadAgent(Words values, Words facts, Machine& machine) {
    if (has_shared_state_) {
      machine.Unwind(0);
    } else {
      machine.trail.top = machine.trail.begin();
    }
    agent_fingerprint_ = 0;
    machine.agent_trail = 0;
    machine.has_stray_writes = false;
    if (values.size() != value_count_) [[unlikely]] {
      return RefuseValueCount(values);
    }
    if (!values.empty()) std::memcpy(machine.memory, values.data(), values.size_bytes());
    return (value_checks_.empty() || CheckValues(machine.memory)) &&
           (facts.empty() || LoadFacts(facts, machine));
  }

  // The same for values that are known to be valid, and facts that come in parts.
  void LoadValidValues(const Word* values, Machine& machine) const {
    if (machine.trail.top != machine.trail.begin()) machine.Unwind(0);
    machine.agent_trail = 0;
    machine.has_stray_writes = false;
    std::copy_n(values, value_count_, machine.memory);
  }
  bool LoadFacts(Words facts, Machine& machine);

  // Changes a word for the loaded agent alone.
  void SetForAgent(const Cell& cell, Machine& machine) {
    machine.ReserveTrail(1);
    agent_fingerprint_ += cell.ChangeFrom(cell.WriteTo(machine));
  }

  bool CheckCalls(Words calls);
  // For words that are kept, and loaded later. The last two leave the values and the arguments
  // until then. Their errors do not say which list is meant.
  bool CheckWorldFacts(Words facts);
  bool CheckFormOfFacts(Words facts);
  bool CheckFormOfCalls(Words calls);
  bool ReadGoal(Words facts, std::vector<Cell>& cells);

  // Word `position` of the valid entry whose variable and keys start at `entry`.
  Cell CellOf(const Word* entry, int position) const;
  // A hash of the loaded world and agent, while nothing has been written.
  std::uint64_t Fingerprint(const Machine& machine) const;

  const TypeRanges& ranges() const { return ranges_; }
  // Why the last of the calls above returned false.
  const std::string& error() const { return error_; }

 private:
  using Range = TypeRanges::Range;

  struct Key {
    Range range;
    Word stride;
  };
  struct Shape {
    const Key* keys;
    int key_count;
    Type type;
    Scope scope;
    int table;
    Word origin;
  };
  struct ValueCheck {
    Slot slot;
    int variable;
    Type type;
  };

  absl::Status MeasureObjects(const Objects& objects);
  absl::Status MeasureTables();
  void FillTables(Machine& machine);
  // Calls `use` with each `Cell` that the facts set. `scopes` is a bit set.
  template <bool kChecksValues = true, class Use>
  bool ForEachCell(const char* what, Words facts, unsigned scopes, Use use);
  bool WalkCalls(const char* what, Words calls, bool checks_arguments);
  bool SetForGood(const char* what, Words facts, unsigned scopes, Machine& machine);
  bool CheckValues(Word* values);
  bool RefuseValueCount(Words values);
  bool Refuse(const char* what, const std::string& error);
  bool RefuseWord(const char* what, std::string_view name, Type type, Word word);

  const Domain* domain_ = nullptr;
  const Layout* layout_ = nullptr;
  std::size_t value_count_ = 0;
  std::int64_t slot_count_ = 0;    // That the state needs.
  bool has_shared_state_ = false;  // Anything that the next agent's values do not overwrite.
  std::vector<ValueCheck> value_checks_;
  TypeRanges ranges_;
  std::vector<Key> keys_;
  std::vector<Shape> shapes_;
  std::uint64_t world_fingerprint_ = 0;  // Both count changes from the declared values.
  std::uint64_t agent_fingerprint_ = 0;
  std::string error_;
};

}  // namespace htn
