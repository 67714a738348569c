#include "planner/any/first_state.h"

#include <algorithm>
#include <vector>

#include "planner/any/formula_lowering.h"
#include "planner/model/lists.h"
#include "planner/model/name_table.h"

namespace htn::any {
namespace {

// The bools without keys, as facts.
std::vector<Word> PlainFacts(const Domain& domain, Words values) {
  std::vector<Word> facts;
  for (int i = 0; i < std::ssize(domain.variables); ++i) {
    const Variable& variable = domain.variables[i];
    if (!variable.keys.empty() || !FormulaLowering::IsPredicate(variable)) continue;
    const bool is_state = variable.scope == Scope::kState;
    facts.insert(facts.end(),
                 {i, is_state ? values[domain.names->value_offsets[i]] : variable.initial[0]});
  }
  return facts;
}

}  // namespace

void LoadFirstState(const Domain& domain, Words values, std::initializer_list<Words> facts,
                    const Sorts& sorts, Atoms& atoms) {
  std::vector<std::vector<const Word*>> rows(domain.variables.size());  // Keys, and then a value.
  const auto list = [&](Words words) {
    for (const FactView fact : FactList(domain, words)) {
      if (FormulaLowering::IsPredicate(fact.variable()))
        rows[fact.number()].push_back(fact.keys().data());
    }
  };
  const std::vector<Word> plain = PlainFacts(domain, values);
  list(plain);
  for (const Words words : facts) list(words);

  std::vector<Sort> tuple;
  for (int predicate = 0; predicate < std::ssize(rows); ++predicate) {
    const std::vector<Type>& keys = domain.variables[predicate].keys;
    const auto is_less = [&](const Word* a, const Word* b) {
      return std::lexicographical_compare(a, a + keys.size(), b, b + keys.size());
    };
    std::vector<const Word*>& own = rows[predicate];
    std::stable_sort(own.begin(), own.end(), is_less);
    for (std::size_t i = 0; i < own.size(); ++i) {
      const bool is_last = i + 1 == own.size() || is_less(own[i], own[i + 1]);
      if (!is_last || own[i][keys.size()] == 0) continue;
      tuple.assign(1, predicate);
      for (std::size_t k = 0; k < keys.size(); ++k)
        tuple.push_back(sorts.ValueOf(keys[k], own[i][k]));
      atoms.Flip(atoms.Add(tuple));
    }
  }
}

}  // namespace htn::any
