// What the agents of one domain share in a match: the objects, and the world. The world's only copy
// is the one in the search's memory.
//
// An object keeps its number for as long as this lasts, and no later object gets that number. When
// a type has no room left, another `DomainWorld` takes this one's place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "planner/live/change_set.h"
#include "planner/live/plan_token.h"
#include "planner/live/promises.h"
#include "planner/live/renumbering.h"
#include "planner/search/search.h"

namespace htn {

class DomainWorld {
 public:
  // Each reader clears its own.
  struct Changes {
    ChangeSet for_plans;
    ReadSet for_steps;
  };

  // The world starts with its defaults. An empty id is a vacancy.
  static absl::StatusOr<std::unique_ptr<DomainWorld>> Make(std::shared_ptr<const Program> program,
                                                           std::string version, Objects objects);
  // Takes the facts of a world that has the same program, and says what became of its objects.
  Renumbering TakeOver(DomainWorld& earlier);

  const std::shared_ptr<const Program>& program() const { return program_; }
  const Domain& domain() const { return domain_; }
  const std::string& version() const { return version_; }
  Search& search() { return search_; }
  Promises& promises() { return promises_; }
  PlanTokens& tokens() { return tokens_; }
  std::int64_t bytes() const;

  const Objects& objects() const { return loaded_.objects; }
  std::shared_ptr<const Objects> CopyObjects();  // For other threads.
  const TypeRanges& ranges() const { return search_.loader().ranges(); }
  Word NumberOf(std::string_view id) const;  // Null if there is no such object.
  int TypeOf(Word number) const;             // Its most specific one.
  // Whether the word is of an object that is gone, or has yet to come. It need not be valid.
  bool IsVacant(Type type, Word word) const {
    return type.kind == Kind::kObject && word > 0 && word <= ranges().last_object() &&
           search_.vacancies().Has(word);
  }
  bool HasBeenUsed(Word number) const { return used_[number]; }
  void Add(Word number, std::string id);
  void Rename(Word number, std::string id);
  // The world's values that hold it become null. Agents' do when they are swept.
  void Remove(Word number);
  std::uint64_t removals() const { return removals_; }

  // These take valid words of `world` variables. The first says whether anything changed. It passes
  // over an entry of a vacancy, and takes a vacancy as a value for null.
  bool Set(Words fact);
  // For a `state` table this gives the default.
  void Get(Words entry, Word* value);
  // All that have been set. It stops at about `most` words, and then returns false.
  bool AppendFacts(std::vector<Word>& facts,
                   std::size_t most = std::numeric_limits<std::size_t>::max());

  // A held entry reads as true. `Set` and `AppendFacts` have the value that it will go back to.
  // The first returns false if the entry is held already.
  bool Hold(const ShortWords& entry, Word agent);
  void Release(const ShortWords& entry);
  std::optional<Word> HolderOf(const ShortWords& entry) const;

  // Whether a key of the entry, or an argument of the call, is a vacancy. For a call null counts
  // too.
  bool IsLostEntry(const Word* entry) const;
  bool IsLostCall(const Word* call) const;
  // The variable that a word of an agent's values belongs to.
  int variable_at(std::size_t value) const { return value_variables_[value]; }
  std::size_t value_count() const { return value_variables_.size(); }
  bool is_object(int variable) const { return is_object_[variable] != 0; }
  // Checks facts of the world, or else those of an agent, whose values it leaves to the planner.
  absl::Status CheckFacts(Words facts, bool of_world);
  // Leaves the arguments to the planner.
  absl::Status CheckCalls(Words calls);

  Changes changes;

 private:
  struct Held {
    Word agent;
    Word value;
  };

  DomainWorld(std::shared_ptr<const Program> program, std::string version, Objects objects);

  Held* FindHeld(Words entry);
  void NoteChange(Word variable, Words keys);
  void NoteObjects(Word number);
  void NoteSet(Words entry);
  void NoteHolder(Words entry, Word old, Word object);

  const std::shared_ptr<const Program> program_;
  const Domain& domain_;
  const std::string version_;
  World loaded_;  // It has no facts.
  ObjectNumbers numbers_;
  std::vector<bool> used_;  // By number.
  std::shared_ptr<const Objects> copied_objects_;
  std::uint64_t removals_ = 0;
  // For each object, the entries whose value it is.
  absl::flat_hash_map<Word, absl::flat_hash_set<PlannedWrite::Key>> holders_;
  std::size_t holder_count_ = 0;
  absl::flat_hash_map<ShortWords, Held> held_;

  std::vector<Word> entries_;    // Those that have been set.
  std::vector<bool> set_slots_;  // These two say which they are, by their cells.
  absl::flat_hash_set<std::pair<int, Word>> set_cells_;

  std::int64_t fixed_bytes_ = 0;
  std::vector<int> value_variables_;
  std::vector<char> is_object_;  // By variable.
  StateLoader checker_;          // It loads nothing.
  Search search_;
  Promises promises_{search_};
  PlanTokens tokens_;
};

}  // namespace htn
