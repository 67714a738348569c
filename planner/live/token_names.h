// The values, calls and writes in a token, which go by name.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "planner/live/plan_token.h"
#include "planner/live/token_bytes.h"
#include "planner/search/plan_parts.h"

namespace htn {

using Types = absl::InlinedVector<Type, 8>;

// Those of a decision's `with` variables and, unless `only_with`, of its lets.
Types VariableTypes(const Task& task, const Choice& choice, bool only_with);

class NameWriter : public TokenWriter {
 public:
  NameWriter(const Domain& domain, const Objects& objects, std::string& out)
      : TokenWriter(out), domain_(domain), objects_(objects) {}

  void Values(const Types& types, const Word* word);
  void Call(Words call);
  void Calls(Words calls);
  void Writes(Words writes);

 private:
  void Value(Type type, const Word* word);

  const Domain& domain_;
  const Objects& objects_;
};

class NameReader : public TokenReader {
 public:
  enum class Callees : std::uint8_t { kAny, kActions };
  enum class Lost : std::uint8_t { kBecomesPause, kIsLeftOut };

  NameReader(PlanTokens& tokens, PlanTokens::Find find, std::string_view token);

  // Reads a list of values, and appends them if they are of these types; null `types` fit nothing.
  // Only objects from position `nullable` on may be null.
  bool Values(const Types* types, std::size_t nullable, std::vector<Word>& words);
  // Appends the call whose name has been read. If that is lost, it appends a `pause` and is false.
  bool Call(std::string_view name, Callees callees, std::vector<Word>& words);
  // Returns, for each call, whether it is lost.
  absl::InlinedVector<bool, 32> Calls(Callees callees, Lost lost, std::vector<Word>& words);
  // None may belong to a step before `first_step`. Those to entries that are gone are dropped.
  void Writes(int first_step, RunningPlan& plan);

  // Whether an object has another number than it had for the writer.
  bool is_renumbered() const { return is_renumbered_; }

 private:
  bool Value(Type type, std::vector<Word>& words);
  Word FindObject(Type type, std::string_view id, Word hint);

  PlanTokens& tokens_;
  const Domain& domain_;
  const TypeRanges& ranges_;
  const PlanTokens::Find find_;
  bool is_renumbered_ = false;
};

}  // namespace htn
