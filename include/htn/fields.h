// The C++ types that stand for a domain's values, and typed handles to its variables. A `Runner` or
// a `Batch` looks each name up once and gives a `Field`, a `Table` or a `Symbol` for it:
//
//   const Table<std::int64_t, 1> hp = runner.FindTable<std::int64_t, 1>("hp");
//   const Symbol orc = runner.FindObject("orc");
//   runner.SetWorld(hp(orc), 40);
//
// All of these are small values that own nothing. A runner and a batch number things differently,
// so giving one the other's is a mistake, which it reports.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "htn/domain.h"
#include "htn/value.h"

namespace htn::client {

using Seconds = std::chrono::duration<double>;
using Vec3 = std::array<double, 3>;

// A runner numbers its symbols and variables from here up, and a batch below it. So each can tell
// when it is given the other's.
inline constexpr Word kFirstRunnerWord = Word{1} << 61;

// An enum member or an object, from a batch or a runner. The default is the null object.
struct Symbol {
  Word word = 0;

  friend bool operator==(Symbol, Symbol) = default;
  friend bool operator<(Symbol a, Symbol b) { return a.word < b.word; }
};

template <typename T>
concept Value = std::same_as<T, bool> || std::same_as<T, std::int64_t> || std::same_as<T, double> ||
    std::same_as<T, Vec3> || std::same_as<T, Symbol>;

// A probability counts as a float, and an enum as an object.
template <Value T>
constexpr Kind KindOf() {
  if (std::same_as<T, bool>) return Kind::kBool;
  if (std::same_as<T, std::int64_t>) return Kind::kInt;
  if (std::same_as<T, double>) return Kind::kFloat;
  return std::same_as<T, Vec3> ? Kind::kVec3 : Kind::kObject;
}

template <Value T>
constexpr auto ToWords(const T& value) {
  if constexpr (std::same_as<T, Vec3>) {
    return std::array{FromFloat(value[0]), FromFloat(value[1]), FromFloat(value[2])};
  } else if constexpr (std::same_as<T, double>) {
    return std::array{FromFloat(value)};
  } else if constexpr (std::same_as<T, Symbol>) {
    return std::array{value.word};
  } else {
    return std::array{Word{value}};
  }
}

template <Value T>
constexpr T FromWords(const Word* words) {
  if constexpr (std::same_as<T, Vec3>) {
    return {ToFloat(words[0]), ToFloat(words[1]), ToFloat(words[2])};
  } else if constexpr (std::same_as<T, double>) {
    return ToFloat(*words);
  } else if constexpr (std::same_as<T, Symbol>) {
    return {*words};
  } else {
    return static_cast<T>(*words);
  }
}

template <Value T>
constexpr Datum ToDatum(const T& value) {
  Datum datum{};
  std::ranges::copy(ToWords(value), datum.begin());
  return datum;
}

// One of a call's arguments, counted from 0.
template <Value T>
T ArgumentOf(const Definition& callee, const Word* arguments, int parameter) {
  for (int i = 0; i < parameter; ++i) arguments += callee.locals[i].type.width();
  return FromWords<T>(arguments);
}

// A variable without keys, or one entry of a table.
template <Value T, std::size_t KeyCount = 0>
struct Field {
  Word variable = -1;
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
  Word variable = -1;

  template <std::same_as<Symbol>... Keys>
  Field<T, KeyCount> operator()(Keys... keys) const {
    static_assert(sizeof...(Keys) == KeyCount, "give one symbol for each of the table's keys");
    return {variable, -1, {keys.word...}};
  }
};

}  // namespace htn::client
