// Puts a request's words into a machine's memory. The words may come straight from a client, so
// each is checked against its declaration first: the instructions trust them from then on.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "planner/language/domain.h"
#include "planner/language/problem.h"
#include "planner/program/layout.h"
#include "planner/program/machine.h"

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
  };

  // Sets up the defaults and the world. The domain and layout must outlive later calls.
  absl::Status LoadWorld(const Domain& domain, const Layout& layout, const World& world,
                         Machine& machine);

  // Replaces the previous agent, and undoes all that its search wrote. After an error the machine
  // still holds the world.
  bool LoadAgent(Words values, Words facts, Machine& machine) {
    if (has_shared_state_) {
      machine.Unwind(0);
    } else {
      machine.trail.top = machine.trail.begin();
    }
    if (values.size() != value_count_) [[unlikely]] {
      return RefuseValueCount(values);
    }
    if (!values.empty()) std::memcpy(machine.memory, values.data(), values.size_bytes());
    return (value_checks_.empty() || CheckValues(machine.memory)) &&
           (facts.empty() || LoadFacts(facts, machine));
  }

  bool CheckCalls(Words calls);
  bool ReadGoal(Words facts, std::vector<Cell>& cells);

  // Why the last of the three calls above returned false.
  const std::string& error() const { return error_; }

 private:
  // The members of an enum or object type.
  struct Range {
    std::uint64_t low = 0;
    std::uint64_t count = 0;

    bool Has(Word word) const { return static_cast<std::uint64_t>(word) - low < count; }
  };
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
  absl::StatusOr<std::int64_t> MeasureTables();
  void FillTables(Machine& machine);
  Range RangeOf(Type type) const;
  // Also turns a float's negative zero into zero.
  bool Allows(Type type, Word& word) const;
  // Calls `use` with each `Cell` that the facts set. `scopes` is a bit set.
  template <class Use>
  bool ForEachCell(const char* what, Words facts, unsigned scopes, Use use);
  bool LoadFacts(Words facts, Machine& machine);
  bool CheckValues(Word* values);
  bool RefuseValueCount(Words values);
  bool Refuse(std::string error);
  bool RefuseWord(std::string_view what, std::string_view name, Type type, Word word);

  const Domain* domain_ = nullptr;
  const Layout* layout_ = nullptr;
  std::size_t value_count_ = 0;
  bool has_shared_state_ = false;  // Anything that the next agent's values do not overwrite.
  std::vector<ValueCheck> value_checks_;
  std::vector<Word> objects_before_;  // For each object type, and one more for the total.
  std::vector<Key> keys_;
  std::vector<Shape> shapes_;
  std::string error_;
};

}  // namespace htn
