// Translates between a runner's words and the planner's.
//
// A runner keeps facts and calls in the form that domain.h describes, but with a handle for each
// variable or callee and a symbol for each member or object. So nothing that it holds has to be
// rewritten when the domain or the objects change. A handle stands for a name together with the C++
// types that a game uses for it, so a declaration that changes those gets another.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "client/runner/symbols.h"

namespace htn::client {

using Entry = absl::InlinedVector<Word, 4>;  // A variable's handle, and its keys.

inline Entry EntryOf(int variable, Words keys) {
  Entry entry{variable};
  entry.insert(entry.end(), keys.begin(), keys.end());
  return entry;
}
inline Words KeysOf(const Entry& entry) { return {entry.data() + 1, entry.size() - 1}; }

class Vocabulary {
 public:
  struct VariableInfo {
    std::shared_ptr<const Variable> declaration;  // From the last version that had it.
    int position = -1;                            // In the domain; -1 if that lacks it.
    int slot = -1;                                // Among its scope's variables without keys.
    Datum initial{};
  };
  struct CalleeInfo {
    std::shared_ptr<const Definition> declaration;
    int position = -1;
    int size = 1;              // Of a call, in words.
    std::vector<int> watched;  // The `world` variables that an action's `when` or `while` may read.

    const Action& action() const { return static_cast<const Action&>(*declaration); }
  };

  void Bind(std::shared_ptr<const Domain> domain);

  const Domain& domain() const { return *domain_; }
  Symbols& symbols() { return symbols_; }
  const Symbols& symbols() const { return symbols_; }

  bool IsVariable(int handle) const { return static_cast<std::size_t>(handle) < variables_.size(); }
  const VariableInfo& variable(Word handle) const { return variables_[handle]; }
  const CalleeInfo& callee(Word handle) const { return callees_[handle]; }
  int VariableAt(int position) const { return variable_handles_[position]; }
  int CalleeAt(int position) const { return callee_handles_[position]; }
  int VariableIn(Scope scope, int slot) const { return slots_[static_cast<int>(scope)][slot]; }
  Datum DefaultOf(int variable, Words keys) const;

  // Whether these still mean something in the domain, with the present objects.
  bool IsValue(Type type, const Word* value) const;
  bool IsEntry(int variable, Words keys) const;
  bool IsCall(const Word* call) const;

  // To the planner's words. A symbol that is not of its type becomes 0, which for objects is null.
  void Encode(Type type, const Word* value, Word* out);
  void EncodeFact(int variable, Words keys, const Datum& value, std::vector<Word>& out);
  void EncodeCall(const Word* call, std::vector<Word>& out);

  // From the planner's words. Each takes one item off the front of `in`, or fails if there is none.
  bool Decode(Type type, const Numbering& numbering, Words& in, Word* out) const;
  bool DecodeEntry(const Numbering& numbering, Words& in, Entry& out) const;
  bool DecodeFact(const Numbering& numbering, Words& in, Entry& entry, Datum& value) const;
  bool DecodeCall(const Numbering& numbering, Words& in, std::vector<Word>& out) const;

  // Calls with literal arguments, as in a problem's `plan`.
  absl::StatusOr<std::vector<Word>> ReadCalls(std::string_view text) const;
  std::string SpellValue(Kind kind, const Word* value) const;
  std::string SpellCall(const Definition& callee, const Word* arguments) const;
  std::string WhyNotEntry(int variable, Words keys) const;
  std::string WhyNotValue(int variable, Words keys, const Word* value) const;

 private:
  std::string SpellEntry(int variable, Words keys) const;
  void BindVariable(const Variable& variable);
  void BindCallee(int position);
  void AddWorldReads(const Expression& expression, std::vector<int>& handles) const;

  std::shared_ptr<const Domain> domain_;
  Symbols symbols_;
  std::vector<VariableInfo> variables_;
  std::vector<CalleeInfo> callees_;
  absl::flat_hash_map<std::string, int> handles_;  // Of both, by signature.
  std::vector<int> variable_handles_;              // By position.
  std::vector<int> callee_handles_;
  std::array<std::vector<int>, 3> slots_;  // Handles, by scope and slot.
  absl::flat_hash_map<Entry, Datum> defaults_;
};

// `move(a, b)` or `sees[orc]`; just the name if there are no items.
std::string Enclose(std::string_view name, char open, const std::vector<std::string>& items,
                    char close);

}  // namespace htn::client
