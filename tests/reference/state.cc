#include "tests/reference/state.h"

#include <algorithm>
#include <numeric>

namespace htn::reference {

std::vector<Fact> SplitFacts(const Domain& domain, Words facts) {
  std::vector<Fact> split;
  for (auto word = facts.begin(); word != facts.end();) {
    const Variable& variable = domain.variables[*word];
    const auto value = word + 1 + std::ssize(variable.keys);
    split.push_back({Entry(word, value)});
    word = value + variable.type.width();
    std::copy(value, word, split.back().value.begin());
  }
  return split;
}

std::vector<Word> MembersOf(const Domain& domain, const Objects& objects, Type type) {
  Word first = 0;
  Word count = 0;
  if (type.kind == Kind::kEnum) {
    count = std::ssize(domain.enums[type.index].members);
  } else {
    const auto counts = objects.counts.begin();
    first = std::accumulate(counts, counts + type.index, Word{1});
    count =
        std::accumulate(counts + type.index, counts + domain.object_types[type.index].end, Word{0});
  }
  std::vector<Word> members(count);
  std::iota(members.begin(), members.end(), first);
  return members;
}

State::State(const Domain& domain, const Problem& problem) : domain_(&domain) {
  for (const auto* facts : {&domain.default_facts, &problem.world.facts, &problem.facts}) {
    for (const Fact& fact : SplitFacts(domain, *facts)) Set(fact.entry, fact.value);
  }
  auto word = problem.values.begin();
  for (Word position = 0; position < std::ssize(domain.variables); ++position) {
    const Variable& variable = domain.variables[position];
    if (!variable.is_value()) continue;
    Value value{};
    for (int i = 0; i < variable.type.width(); ++i) value[i] = *word++;
    Set({position}, value);
  }
}

std::optional<Value> State::Get(const Entry& entry) const {
  if (const auto found = entries_.find(entry); found != entries_.end()) return found->second;
  const Variable& variable = domain_->variables[entry[0]];
  if (variable.scope == Scope::kSensed) return std::nullopt;
  return variable.initial;
}

void State::Set(const Entry& entry, const Value& value) {
  const Variable& variable = domain_->variables[entry[0]];
  if (variable.scope != Scope::kSensed && value == variable.initial) {
    entries_.erase(entry);
  } else {
    entries_[entry] = value;
  }
}

}  // namespace htn::reference
