// One domain of a match: its side of the world, and the way between the game's words and its own.
#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "htn/stream.h"
#include "planner/live/domain_world.h"
#include "planner/match/object_table.h"
#include "planner/match/unsent_facts.h"
#include "planner/match/vocabulary.h"

namespace htn::match {

using Programs = std::vector<std::shared_ptr<const Program>>;

class MatchDomain {
 public:
  // A `state` variable without keys.
  struct Value {
    Word field = -1;  // -1 for any other variable.
    int variable = 0;
    std::size_t at = 0;  // Among an agent's values.
    Type type;
  };

  // This is `programs[index]`. It has no world until `LayOut`.
  MatchDomain(const Programs& programs, std::size_t index, Vocabulary& vocabulary,
              ObjectTable& objects);

  std::size_t index() const { return index_; }
  const std::shared_ptr<const Program>& program() const { return program_; }
  const Domain& domain() const { return domain_; }
  DomainWorld& world() const { return *world_; }

  // Numbers the objects afresh, in a world that has only its defaults. Each type that has had
  // objects gets room for half as many again, or for more if they come and go quickly. Returns the
  // world that it had. After an error nothing has changed.
  absl::StatusOr<std::unique_ptr<DomainWorld>> LayOut();
  // Before a `LayOut` for an object that had no room: sizes its type's room by how long the last
  // lasted. `tick` is `Cast::planned_ticks`.
  void AdaptRoom(Symbol object, std::uint64_t tick);
  // Gives a new object its number. Returns false if its type has no room left.
  bool Place(Symbol object);
  Word NumberOf(const ObjectTable::Slot& slot) const {
    return index_ < slot.numbers.size() ? slot.numbers[index_] : kNull;
  }

  // Null if this domain lacks the variable or callee.
  const Variable* FindVariable(Word handle) const {
    const int number = NumberAt(variable_numbers_, handle);
    return number < 0 ? nullptr : &domain_.variables[number];
  }
  const Action* FindAction(Word handle) const {
    return static_cast<std::size_t>(handle) < actions_.size() ? actions_[handle] : nullptr;
  }
  // Null unless it is a value. The first takes what a `Field` holds, and the second a variable.
  const Value* FindValue(Word field) const {
    const std::size_t handle = Vocabulary::HandleIn(field);
    return handle < values_.size() && values_[handle].field == field ? &values_[handle] : nullptr;
  }
  const Value* ValueOf(Word variable) const {
    const Value& value = values_[variable_handles_[variable]];
    return value.field != -1 ? &value : nullptr;
  }
  Word HandleOfVariable(Word number) const { return variable_handles_[number]; }
  Word HandleOfCallee(Word number) const { return callee_handles_[number]; }

  // From the game's words, in place. Each returns false, and leaves anything there, if something in
  // them is not of its type in this domain, or no longer exists.
  bool EncodeValue(Type type, Word* value) const {
    if (type.kind != Kind::kVec3) return EncodeWord(type, *value);
    return IsUsualFloat(value[0]) && IsUsualFloat(value[1]) && IsUsualFloat(value[2]);
  }
  bool EncodeEntry(Word* entry) const;
  bool EncodeFact(Word* fact) const;
  bool EncodeCall(Word* call) const;

  // To the game's words, in place. An object that is gone becomes null.
  void DecodeValue(Type type, Word* value) const;
  void DecodeCalls(std::span<Word> calls) const;
  void DecodeEntries(std::span<Word> entries) const;
  void DecodeFacts(std::span<Word> facts) const;

  // Calls with literal arguments, as in a problem's `plan`, in the game's words.
  absl::StatusOr<std::vector<Word>> ReadCalls(std::string_view text) const;

  // Its objects and world facts that have changed since a remote planner was last told.
  std::vector<Changes::ObjectEdit> unsent_edits;
  UnsentFacts unsent_facts;

 private:
  struct Room {
    Word next = 0;
    Word end = 0;
  };
  struct Turnover {
    Word least_room = 0;        // None until the type has had an object.
    std::uint64_t full_at = 0;  // The tick in which it last ran out of room.
  };

  static int NumberAt(const std::vector<int>& numbers, Word handle) {
    return static_cast<std::size_t>(handle) < numbers.size() ? numbers[handle] : -1;
  }
  static bool IsUsualFloat(Word word) {
    return std::isfinite(ToFloat(word)) && FromFloat(ToFloat(word)) == word;
  }
  bool EncodeWord(Type type, Word& word) const;
  void LearnTypesOf(const Domain& other);
  std::vector<std::vector<Symbol>> ObjectsByType() const;
  Word* DecodeEntry(Word* entry) const;

  const std::size_t index_;
  const std::shared_ptr<const Program> program_;
  const Domain& domain_;
  ObjectTable& objects_;
  std::unique_ptr<DomainWorld> world_;

  std::vector<int> variable_numbers_;  // By handle; -1 where it has none.
  std::vector<int> callee_numbers_;
  std::vector<Value> values_;
  std::vector<const Action*> actions_;
  std::vector<Word> variable_handles_;
  std::vector<Word> callee_handles_;
  std::vector<std::vector<Word>> member_symbols_;  // By enum and position.
  absl::flat_hash_map<Word, std::pair<int, Word>> members_;
  // For each object type of the match: that type here, or else its nearest ancestor that is.
  NameMap<int> types_;
  std::vector<Word> object_symbols_;  // By number.
  std::vector<Turnover> turnovers_;   // By type.
  std::vector<Room> rooms_;           // By type.
};

// The id under which a doomed object lasts, so that another may take its own. No game can give it.
std::string DoomedId(Symbol object);

}  // namespace htn::match
