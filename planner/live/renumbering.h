// Takes words from one list of a domain's objects to another. An object is the same in both if its
// id and its type are.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "htn/domain.h"
#include "htn/problem.h"

namespace htn {

// Each object's number by its id, which it points to.
using ObjectNumbers = absl::flat_hash_map<std::string_view, Word>;

// INVALID_ARGUMENT unless every object has an id of its own. No count may be negative.
absl::StatusOr<ObjectNumbers> NumberObjects(const Objects& objects, bool allows_vacancies = false);

class Renumbering {
 public:
  // `numbers` are those of `after`. Both lists have a count for each type.
  Renumbering(const Domain& domain, const Objects& before, const Objects& after,
              const ObjectNumbers& numbers);

  // These take well-formed lists. An object that is gone becomes null. A number that was no
  // object's becomes one that never is.
  bool Values(std::span<Word> values) const;  // Returns whether all are still valid.
  // The facts that have such an object as a key are left out.
  std::vector<Word> Facts(Words facts) const;
  void Calls(std::span<Word> calls) const;
  Word Object(Word word) const {
    return static_cast<std::size_t>(word) < numbers_.size() ? numbers_[word] : -1;
  }
  bool keeps_order() const { return keeps_order_; }  // Of the objects that are in both lists.

 private:
  Word Map(Type type, Word word) const { return type.kind == Kind::kObject ? Object(word) : word; }

  const Domain& domain_;
  std::vector<Word> numbers_;  // By the earlier number.
  bool keeps_order_ = true;
};

}  // namespace htn
