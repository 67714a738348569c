#include "planner/live/renumbering.h"

#include <numeric>

#include "planner/base/text.h"
#include "planner/live/fact_store.h"

namespace htn {

absl::StatusOr<ObjectNumbers> NumberObjects(const Objects& objects) {
  const Word total = std::accumulate(objects.counts.begin(), objects.counts.end(), Word{0});
  if (total != std::ssize(objects.ids)) {
    return absl::InvalidArgumentError(
        Cat("every object needs an id, but there are ", objects.ids.size(), " for ", total));
  }
  ObjectNumbers numbers(total);
  for (const std::string& id : objects.ids) {
    if (!numbers.emplace(id, numbers.size() + 1).second) {
      return absl::InvalidArgumentError(Cat("two objects have the id ", Cite(id)));
    }
  }
  return numbers;
}

Renumbering::Renumbering(const Domain& domain, const Objects& before, const Objects& after,
                         const ObjectNumbers& numbers)
    : domain_(domain), numbers_{kNull} {
  Word first = 1;  // Of the type, in `after`.
  for (std::size_t type = 0; type < before.counts.size(); first += after.counts[type++]) {
    for (Word i = 0; i < before.counts[type]; ++i) {
      const auto found = numbers.find(before.ids[numbers_.size() - 1]);
      const Word number = found == numbers.end() ? kNull : found->second;
      numbers_.push_back(number >= first && number < first + after.counts[type] ? number : kNull);
    }
  }
}

Word Renumbering::Map(Type type, Word word) const {
  if (type.kind != Kind::kObject) return word;
  return static_cast<std::size_t>(word) < numbers_.size() ? numbers_[word] : -1;
}

void Renumbering::Values(std::span<Word> values) const {
  std::size_t at = 0;
  for (const Variable& variable : domain_.variables) {
    if (!variable.is_value()) continue;
    values[at] = Map(variable.type, values[at]);
    at += variable.type.width();
  }
}

std::vector<Word> Renumbering::Facts(Words facts) const {
  std::vector<Word> kept;
  ForEachFact(domain_, facts, [&](const Variable& variable, Words fact) {
    const std::size_t start = kept.size();
    kept.insert(kept.end(), fact.begin(), fact.end());
    Word* word = &kept[start + 1];
    for (const Type key : variable.keys) {
      *word = Map(key, *word);
      if (*word++ == kNull && key.kind == Kind::kObject) return kept.resize(start);
    }
    *word = Map(variable.type, *word);
  });
  return kept;
}

void Renumbering::Calls(std::span<Word> calls) const {
  for (auto word = calls.begin(); word != calls.end();) {
    const Word number = *word++;
    if (number == kPause) continue;
    const Definition& callee = domain_.callee(number);
    for (int i = 0; i < callee.parameter_count; ++i) {
      const Type type = callee.locals[i].type;
      *word = Map(type, *word);
      word += type.width();
    }
  }
}

}  // namespace htn
