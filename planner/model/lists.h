// Typed views of the lists of words that htn/domain.h describes. The lists must be well formed.
//
//   for (const FactView fact : FactList(domain, words)) Use(fact.keys(), fact.value());
//   for (const CallView call : CallList(domain, words)) Use(call.callee(), call.arguments());
#pragma once

#include <cstddef>
#include <iterator>
#include <vector>

#include "htn/domain.h"
#include "planner/model/spelling.h"

namespace htn {

// The words in a fact of `variable`.
inline std::size_t FactSize(const Variable& variable) {
  return 1 + variable.keys.size() + variable.type.width();
}

inline void Append(std::vector<Word>& to, Words words) {
  to.insert(to.end(), words.begin(), words.end());
}

// A variable and its keys.
struct EntryView {
  static std::size_t Size(const Domain& domain, Word variable) {
    return 1 + domain.variables[variable].keys.size();
  }

  Word number() const { return words.front(); }
  const Variable& variable() const { return domain->variables[number()]; }
  Words keys() const { return words.subspan(1, variable().keys.size()); }

  const Domain* domain;
  Words words;
};

// An entry and its value.
struct FactView : EntryView {
  static std::size_t Size(const Domain& domain, Word variable) {
    return FactSize(domain.variables[variable]);
  }

  Words entry() const { return words.first(1 + variable().keys.size()); }
  Words value() const { return words.last(variable().type.width()); }
};

struct CallView {
  static std::size_t Size(const Domain& domain, Word callee) { return CallSize(domain, callee); }

  Word callee() const { return words.front(); }
  Words arguments() const { return words.subspan(1); }

  const Domain* domain;
  Words words;
};

template <typename View>
class ListOfWords {
 public:
  class Iterator {
   public:
    Iterator(const Domain& domain, Words rest) : rest_(rest) {
      view_.domain = &domain;
      ++*this;
    }

    View operator*() const { return view_; }
    Iterator& operator++() {
      view_.words = rest_.first(rest_.empty() ? 0 : View::Size(*view_.domain, rest_.front()));
      rest_ = rest_.subspan(view_.words.size());
      return *this;
    }
    bool operator==(std::default_sentinel_t) const { return view_.words.empty(); }

   private:
    Words rest_;
    View view_{};
  };

  ListOfWords(const Domain& domain, Words words) : domain_(domain), words_(words) {}

  Iterator begin() const { return {domain_, words_}; }
  std::default_sentinel_t end() const { return {}; }

 private:
  const Domain& domain_;
  Words words_;
};

using EntryList = ListOfWords<EntryView>;
using FactList = ListOfWords<FactView>;
using CallList = ListOfWords<CallView>;

inline int CountCalls(const Domain& domain, Words calls) {
  int count = 0;
  for (std::size_t at = 0; at < calls.size(); at += CallSize(domain, calls[at])) ++count;
  return count;
}

// Removes the first call from `calls`, and returns it.
inline Words TakeCall(const Domain& domain, Words& calls) {
  const Words call = calls.first(CallSize(domain, calls.front()));
  calls = calls.subspan(call.size());
  return call;
}

// These call `visit` with the type of each value and a pointer to its first word. `W` is `Word` or
// `const Word`. They return the end of what they visited.
template <typename W, typename Visit>
W* ForEachArgument(const Domain& domain, W* call, Visit visit) {
  const Word number = *call++;
  if (number == kPause) return call;
  const Definition& callee = domain.callee(number);
  for (int i = 0; i < callee.parameter_count; ++i) {
    visit(callee.locals[i].type, call);
    call += callee.locals[i].type.width();
  }
  return call;
}

template <typename W, typename Visit>
W* ForEachKey(const Domain& domain, W* entry, Visit visit) {
  for (const Type key : domain.variables[*entry++].keys) visit(key, entry++);
  return entry;
}

}  // namespace htn
