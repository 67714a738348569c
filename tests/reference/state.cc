#include "tests/reference/state.h"

#include <algorithm>
#include <functional>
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

std::shared_ptr<const Roster> RosterOf(const Domain& domain, const Objects& objects) {
  auto roster = std::make_shared<Roster>();
  for (int type = 0; type < std::ssize(domain.object_types); ++type) {
    roster->push_back(MembersOf(domain, objects, {Kind::kObject, type}));
  }
  return roster;
}

std::vector<Word> MembersOf(const Domain& domain, const Roster& roster, Type type) {
  return type.kind == Kind::kEnum ? MembersOf(domain, Objects{}, type) : roster[type.index];
}

State::State(const Domain& domain) : domain_(&domain) {
  SetFacts(domain.default_facts);
  SetValues(domain.default_values);
}

State::State(const Domain& domain, const Problem& problem) : domain_(&domain), lacks_sensed_(true) {
  for (const auto* facts : {&domain.default_facts, &problem.world.facts, &problem.facts}) {
    SetFacts(*facts);
  }
  SetValues(problem.values);
}

std::optional<Value> State::Get(const Entry& entry) const {
  const auto found = std::ranges::lower_bound(facts_, entry, std::less(), &Fact::entry);
  if (found != facts_.end() && found->entry == entry) return found->value;
  const Variable& variable = domain_->variables[entry[0]];
  if (variable.scope != Scope::kSensed) return variable.initial;
  return lacks_sensed_ ? std::nullopt : std::optional(Value{});
}

void State::Set(const Entry& entry, const Value& value) {
  const Variable& variable = domain_->variables[entry[0]];
  auto place = std::ranges::lower_bound(facts_, entry, std::less(), &Fact::entry);
  if (place != facts_.end() && place->entry == entry) place = facts_.erase(place);
  if (variable.scope == Scope::kSensed || value != variable.initial) {
    facts_.insert(place, {entry, value});
  }
}

void State::SetFacts(Words facts) {
  for (const Fact& fact : SplitFacts(*domain_, facts)) Set(fact.entry, fact.value);
}

void State::SetValues(Words values) {
  auto word = values.begin();
  for (Word position = 0; position < std::ssize(domain_->variables); ++position) {
    const Variable& variable = domain_->variables[position];
    if (!variable.is_value()) continue;
    Value value{};
    for (int i = 0; i < variable.type.width(); ++i) value[i] = *word++;
    Set({position}, value);
  }
}

}  // namespace htn::reference
