// The enum members and objects that a runner's game holds as symbols. The planner's numbers for
// them change with the domain's version, and as objects come and go; their symbols never do.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "htn/domain.h"
#include "htn/fields.h"
#include "htn/problem.h"

namespace htn::client {

// The objects as the planner sees them at one time.
struct Numbering {
  Objects objects;
  std::vector<Symbol> symbols;  // Object n is `symbols[n - 1]`.
};

class Symbols {
 public:
  // The domain must last until the next call. What it does not declare lies unused until one does.
  // Its constants become objects, which cannot be removed.
  void Bind(const Domain& domain);

  absl::StatusOr<Symbol> AddObject(std::string_view type, std::string_view id);
  // Frees the id at once. The object itself lasts until `Collect`, which says whether any went.
  absl::Status RemoveObject(Symbol object);
  bool Collect();
  absl::StatusOr<Symbol> FindObject(std::string_view id) const;
  bool HasObject(const std::string& id) const { return objects_.contains(id); }
  Symbol Member(int enum_index, Word position) const { return members_[enum_index][position]; }

  bool Exists(Symbol symbol) const { return Find(symbol) != nullptr; }
  bool IsOf(Symbol symbol, Type type) const;
  std::string NameOf(Symbol symbol) const;
  std::string Spell(Symbol symbol) const;  // As an argument of a call.
  const std::string& TypeNameOf(Symbol existing) const { return Find(existing)->type_name; }

  // Another object whenever the objects or the domain have changed.
  const std::shared_ptr<const Numbering>& numbering();
  bool IsCurrent(const std::shared_ptr<const Numbering>& other) const {
    return other != nullptr && other == numbering_;
  }
  // In the present numbering, for a symbol of one of the domain's types.
  Word NumberOf(Symbol symbol);
  // The planner has been told of every removal so far, so those ids are free for it again.
  void ForgetRemoved() { removed_.clear(); }

 private:
  struct Slot {
    std::uint32_t generation = 0;
    std::string name;
    std::string type_name;
    bool is_object = false;
    bool reuses_id = false;  // The planner may still know another object by this name.
    bool is_constant = false;
    Type type;  // A bool while the domain lacks it.
    Word number = 0;
  };

  static std::size_t IndexOf(Symbol symbol) { return static_cast<std::uint32_t>(symbol.word - 1); }
  const Slot* Find(Symbol symbol) const;
  Symbol Add(Slot slot);
  void BindConstants();
  Type ObjectType(std::string_view name) const;

  const Domain* domain_ = nullptr;
  std::vector<Slot> slots_;
  std::vector<std::size_t> free_;
  absl::flat_hash_map<std::string, Symbol> objects_;
  absl::flat_hash_set<std::string> removed_;
  std::vector<Symbol> doomed_;
  std::vector<Symbol> order_;  // The objects, oldest first, with those removed of late.
  absl::flat_hash_map<std::pair<std::string, std::string>, Symbol> members_by_name_;
  std::vector<std::vector<Symbol>> members_;  // By enum and position.
  std::shared_ptr<const Numbering> numbering_;
};

}  // namespace htn::client
