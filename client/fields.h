// Typed names for a domain's variables, as a `Batch` or a `Runner` gives them. The two number
// things differently, so neither can use the other's fields or symbols.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <vector>

#include "client/values.h"

namespace htn::client {

// A variable without keys, or one entry of a table.
template <Value T, std::size_t KeyCount = 0>
struct Field {
  int variable = -1;
  int offset = -1;  // In an agent's values; -1 if it travels as a fact.
  std::array<Word, KeyCount> keys{};

  void AppendFact(const T& value, std::vector<Word>& facts) const {
    facts.push_back(variable);
    for (const Word key : keys) facts.push_back(key);
    for (const Word word : ToWords(value)) facts.push_back(word);
  }
};

template <Value T, std::size_t KeyCount>
struct Table {
  int variable = -1;

  template <std::same_as<Symbol>... Keys>
  Field<T, KeyCount> operator()(Keys... keys) const {
    static_assert(sizeof...(Keys) == KeyCount, "give one symbol for each of the table's keys");
    return {variable, -1, {keys.word...}};
  }
};

}  // namespace htn::client
