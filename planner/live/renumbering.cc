#include "planner/live/renumbering.h"

#include <numeric>
#include <utility>

#include "planner/base/text.h"
#include "planner/model/lists.h"

namespace htn {

absl::StatusOr<ObjectNumbers> NumberObjects(const Objects& objects, bool allows_vacancies) {
  const Word total = std::accumulate(objects.counts.begin(), objects.counts.end(), Word{0});
  if (total != std::ssize(objects.ids)) {
    return absl::InvalidArgumentError(
        Cat("every object needs an id, but there are ", objects.ids.size(), " for ", total));
  }
  ObjectNumbers numbers(total);
  for (Word number = 1; number <= total; ++number) {
    const std::string& id = objects.ids[number - 1];
    if (id.empty() && allows_vacancies) continue;
    if (id.empty()) return absl::InvalidArgumentError(Cat("object ", number, " has an empty id"));
    if (!numbers.emplace(id, number).second) {
      return absl::InvalidArgumentError(Cat("two objects have the id ", Cite(id)));
    }
  }
  return numbers;
}

Renumbering::Renumbering(const Domain& domain, const Objects& before, const Objects& after,
                         const ObjectNumbers& numbers)
    : domain_(domain), numbers_{kNull} {
  Word latest = kNull;
  Word first = 1;  // Of the type, in `after`.
  for (std::size_t type = 0; type < before.counts.size(); first += after.counts[type++]) {
    for (Word i = 0; i < before.counts[type]; ++i) {
      const auto found = numbers.find(before.ids[numbers_.size() - 1]);
      const Word number = found == numbers.end() ? kNull : found->second;
      numbers_.push_back(number >= first && number < first + after.counts[type] ? number : kNull);
      if (numbers_.back() != kNull) keeps_order_ &= std::exchange(latest, number) < number;
    }
  }
}

bool Renumbering::Values(std::span<Word> values) const {
  bool is_valid = true;
  std::size_t at = 0;
  for (const Variable& variable : domain_.variables) {
    if (!variable.is_value()) continue;
    values[at] = Map(variable.type, values[at]);
    is_valid &= variable.type.kind != Kind::kObject || values[at] >= kNull;
    at += variable.type.width();
  }
  return is_valid;
}

std::vector<Word> Renumbering::Facts(Words facts) const {
  std::vector<Word> kept;
  for (const FactView fact : FactList(domain_, facts)) {
    const std::size_t start = kept.size();
    Append(kept, fact.words);
    bool is_gone = false;
    Word* const value = ForEachKey(domain_, &kept[start], [&](Type type, Word* key) {
      *key = Map(type, *key);
      is_gone |= type.kind == Kind::kObject && *key == kNull;
    });
    *value = Map(fact.variable().type, *value);
    if (is_gone) kept.resize(start);
  }
  return kept;
}

void Renumbering::Calls(std::span<Word> calls) const {
  for (Word* call = calls.data(); call != calls.data() + calls.size();) {
    call = ForEachArgument(domain_, call, [&](Type type, Word* word) { *word = Map(type, *word); });
  }
}

}  // namespace htn
