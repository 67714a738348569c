// The game's words, which stay the same as objects come and go and domains get new versions.
//
// Facts and calls in the game's words have the form that htn/domain.h describes, but with a handle
// for each variable or callee, and a symbol for each enum member or object. A handle stands for a
// name together with the C++ types that a game uses for it. So domains that agree on those share a
// handle, and a declaration that changes them gets another.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "htn/agents.h"

namespace htn::match {

using client::ActiveStep;
using client::Activity;
using client::AgentId;
using client::Symbol;

using ShortList = absl::InlinedVector<Word, 6>;  // One entry, fact or call.

// An object's symbol holds its place in the `ObjectTable`, and a member's a hash of its names.
inline constexpr Word kMemberBit = client::kFirstRunnerWord >> 1;
inline bool IsObjectSymbol(Word word) { return word / kMemberBit == 2; }

class Vocabulary {
 public:
  struct VariableName {
    std::size_t entry_size() const { return 1 + key_count; }
    std::size_t fact_size() const { return entry_size() + Type{kind}.width(); }

    std::string name;
    int key_count = 0;
    Kind kind = Kind::kBool;  // As `KindOf` gives it.
    Word field = 0;           // What a `Field` or a `Table` holds.
  };
  struct CalleeName {
    std::string name;
    bool is_action = false;
    std::vector<Kind> parameters;
    std::size_t size = 1;                  // Of a call.
    std::shared_ptr<const Action> latest;  // Its declaration in the last domain that had it.
  };

  // Each gives the handle or symbol that the name has, or a new one.
  Word AddVariable(std::string_view name, int key_count, Kind kind);
  Word AddCallee(std::string_view name, bool is_action, const std::vector<Kind>& parameters);
  Word AddCallee(const std::shared_ptr<const Domain>& domain, int number);
  Symbol AddMember(std::string_view enum_name, std::string_view member);

  const std::vector<VariableName>& variables() const { return variables_; }
  const std::vector<CalleeName>& callees() const { return callees_; }
  std::size_t CallSize(Word handle) const { return handle == kPause ? 1 : callees_[handle].size; }
  static std::size_t HandleIn(Word field) { return static_cast<std::size_t>(field & kHandleMask); }
  std::optional<Word> HandleOfField(Word field) const {
    const std::size_t handle = HandleIn(field);
    if (handle >= variables_.size() || variables_[handle].field != field) return std::nullopt;
    return handle;
  }
  const std::string* FindMemberName(Symbol symbol) const;

 private:
  static constexpr Word kHandleMask = (Word{1} << 28) - 1;

  std::vector<VariableName> variables_;
  std::vector<CalleeName> callees_;
  absl::flat_hash_map<std::string, Word> handles_;  // Of both, by signature.
  absl::flat_hash_map<Word, std::string> member_names_;
};

}  // namespace htn::match
