// A match's objects, by the symbols that the game holds for them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/inlined_vector.h"
#include "planner/base/name_map.h"
#include "planner/match/vocabulary.h"

namespace htn::match {

class ObjectTable {
 public:
  static constexpr std::uint32_t kGenerations = 1 << 28;

  struct Slot {
    bool is_free() const { return age == 0; }

    std::uint32_t generation = 0;
    std::int64_t age = 0;  // Counts up from 1 in the order in which objects were added.
    std::string id;
    std::string type;
    bool is_constant = false;
    bool is_doomed = false;  // It has been removed, and lasts until the action's effects are in.
    absl::InlinedVector<Word, 2> numbers;  // In each domain; null in one that lacks its type.
  };

  ObjectTable() = default;
  // The ids and ages of those that are not free must differ.
  explicit ObjectTable(std::vector<Slot> slots);

  Symbol Add(std::string_view type, std::string_view id);
  void Doom(Symbol object);  // Frees its id.
  void Remove(Symbol object);

  const Slot* Find(Word symbol) const {
    const std::size_t index = IndexOf(symbol);
    const bool exists = index < slots_.size() && SymbolAt(index).word == symbol;
    return exists && !slots_[index].is_free() ? &slots_[index] : nullptr;
  }
  Slot& at(Symbol existing) { return slots_[IndexOf(existing.word)]; }
  Symbol FindId(std::string_view id) const;  // Null if there is none.
  std::vector<Symbol> OldestFirst() const;
  const std::vector<Slot>& slots() const { return slots_; }

 private:
  static std::size_t IndexOf(Word symbol) { return static_cast<std::uint32_t>(symbol); }
  Symbol SymbolAt(std::size_t index) const {
    return {client::kFirstRunnerWord | Word{slots_[index].generation} << 32 |
            static_cast<Word>(index)};
  }

  std::vector<Slot> slots_;
  absl::btree_set<std::size_t> free_;
  NameMap<Symbol> by_id_;
  std::int64_t last_age_ = 0;
};

}  // namespace htn::match
