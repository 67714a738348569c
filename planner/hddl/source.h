// An HDDL file as one flat array of words and lists. Words that differ only in letter case share a
// symbol, a small number, so that the readers look a name up by indexing an array.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "planner/document/reporter.h"

namespace htn::hddl {

using Symbol = std::uint32_t;

// The symbols that every file has. source.cc spells them.
enum Keyword : Symbol {
  kList,  // No word's: it marks a list.
  kDefine,
  kDomain,
  kProblem,
  kDash,
  kEither,
  kObject,
  kAnd,
  kOr,
  kNot,
  kImply,
  kExists,
  kForall,
  kWhen,
  kEquals,
  kBefore,
  kSortOf,
  kTypeOf,
  kIncrease,
  kTotalCost,
  kRequirements,
  kTypes,
  kConstants,
  kPredicates,
  kFunctions,
  kTask,
  kMethod,
  kAction,
  kParameters,
  kPrecondition,
  kEffect,
  kSubtasks,
  kTasks,
  kOrderedSubtasks,
  kOrderedTasks,
  kOrdering,
  kOrder,
  kConstraints,
  kDomainName,
  kObjects,
  kHtn,
  kInit,
  kGoal,
  kMetric,
};

class Items;

// A word, or a list, which its items follow in the array.
struct Item {
  std::uint32_t offset = 0;  // In bytes.
  std::uint32_t size = 0;
  std::uint32_t span = 1;  // How far on its next sibling is.
  Symbol symbol = kList;

  bool is_list() const { return symbol == kList; }
  Items items() const;  // None for a word.
  // For `(head rest...)`. Anything else has the head `kList`.
  Symbol head() const { return span > 1 ? this[1].symbol : kList; }
  Items rest() const;
};

// Siblings. It is its own iterator.
class Items {
 public:
  Items() = default;
  Items(const Item* first, const Item* last) : first_(first), last_(last) {}

  bool empty() const { return first_ == last_; }
  const Item& front() const { return *first_; }
  const Item& Pop() { return *std::exchange(first_, first_ + first_->span); }
  std::size_t Count() const {
    std::size_t count = 0;
    for (Items left = *this; !left.empty(); left.Pop()) ++count;
    return count;
  }

  Items begin() const { return *this; }
  Items end() const { return {last_, last_}; }
  const Item& operator*() const { return *first_; }
  void operator++() { Pop(); }
  bool operator==(const Items&) const = default;

 private:
  const Item* first_ = nullptr;
  const Item* last_ = nullptr;
};

inline Items Item::items() const { return {this + 1, this + span}; }
inline Items Item::rest() const {
  return {span > 1 ? this + 1 + this[1].span : this + 1, this + span};
}

// Calls `visit` for each part of a conjunction, however it is nested. `()` has none.
template <typename Visit>
void ForEachConjunct(const Item* item, const Visit& visit) {
  if (item == nullptr || (item->is_list() && item->span == 1)) return;
  if (item->head() != kAnd) return visit(*item);
  for (const Item& part : item->rest()) ForEachConjunct(&part, visit);
}

class Source {
 public:
  // Both must outlive it. The text is at most `kMaxDocumentBytes` long.
  Source(std::string_view text, Reporter& reporter) : text_(text), reporter_(reporter) {}

  struct Definition {
    const Item* whole;
    const Item* name;
    Items sections;  // Each is a list with a head.
  };
  // Reads `(define (kind name) sections...)`, or reports why not.
  std::optional<Definition> Read(Keyword kind);

  std::size_t size() const { return text_.size(); }
  std::string_view TextOf(const Item& item) const { return text_.substr(item.offset, item.size); }
  std::string Cite(const Item& item) const;
  Location Locate(const Item& item);

  std::size_t symbol_count() const { return spellings_.size(); }
  Symbol Find(std::string_view word) const;  // `kList` if the file does not have it.

  // These return false.
  bool Error(const Item& item, std::string message);
  bool Mismatch(const Item& item, std::string_view expected);

  void Warn(const Item& item, std::string message) {
    reporter_.Warn(Locate(item), std::move(message));
  }
  const Reporter& reporter() const { return reporter_; }

 private:
  struct Spelling {
    std::string_view word;
    std::uint64_t hash = 0;
  };

  bool Split();
  bool AddWord(std::size_t& at);
  bool ErrorAt(std::size_t offset, std::string message);
  std::size_t SlotOf(std::string_view word, std::uint64_t hash) const;
  Symbol Intern(std::string_view word, std::uint64_t hash);

  std::string_view text_;
  Reporter& reporter_;
  std::vector<Item> items_;
  std::vector<Location> locations_;  // Of each item, once one is asked for.
  std::vector<Spelling> spellings_;  // Of each symbol.
  int slot_bits_ = 9;
  std::vector<Symbol> slots_;  // A hash table with linear probing, at most half full.
};

}  // namespace htn::hddl
