#include "tests/twin/match/promises.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/numeric/int128.h"

namespace htn::twin {
namespace {

// Moves the word by as much as it takes to get from `from` to `to`, within what its kind allows.
Word Moved(Kind kind, Word word, Word from, Word to) {
  using Limits = std::numeric_limits<Word>;
  if (word == from) return to;
  if (kind == Kind::kInt) {
    const absl::int128 sum = absl::int128{word} + to - from;
    return static_cast<Word>(std::clamp<absl::int128>(sum, Limits::min(), Limits::max()));
  }
  const double sum = ToFloat(word) + (ToFloat(to) - ToFloat(from));
  if (!std::isfinite(sum)) return word;
  return FromFloat(kind == Kind::kProbability ? std::clamp(sum, 0.0, 1.0) : sum);
}

}  // namespace

void Promises::Add(int agent, const Domain& domain, const Plan& plan) {
  std::set<Entry> claims = plan.claims;
  for (const PlanNode& node : plan.nodes) {
    for (const Write& write : node.writes) {
      const Variable& variable = domain.variables[write.entry[0]];
      if (variable.scope != Scope::kWorld) continue;
      if (variable.type.kind == Kind::kBool) {
        if (write.after[0] != 0) claims.insert(write.entry);
        if (write.after[0] == 0 && (node.tidies_up || claims.contains(write.entry))) continue;
      }
      if (!node.succeeded()) promises_.push_back({agent, write});
    }
  }
}

void Promises::Withdraw(int agent) {
  std::erase_if(promises_, [&](const Promise& promise) { return promise.agent == agent; });
}

void Promises::Keep(int agent, Situation& situation) const {
  for (const auto& [promiser, write] : promises_) {
    if (promiser == agent) continue;
    situation.marks->insert("another agent's promise");
    const Type type = situation.domain->variables[write.entry[0]].type;
    Value value = write.after;
    for (int i = 0; write.adds && i < type.width(); ++i) {
      const Word present = situation.state.Get(write.entry).value_or(Value{})[i];
      value[i] = Moved(type.kind, present, write.before[i], write.after[i]);
    }
    situation.state.Set(write.entry, value);
  }
}

}  // namespace htn::twin
