// Which words are values of a type, given a request's objects.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "htn/domain.h"
#include "htn/problem.h"

namespace htn {

class TypeRanges {
 public:
  // The members of an enum or object type.
  struct Range {
    std::uint64_t low = 0;
    std::uint64_t count = 0;

    bool Has(Word word) const { return static_cast<std::uint64_t>(word) - low < count; }
  };

  TypeRanges() = default;
  TypeRanges(const Domain& domain, const Objects& objects) { Reset(domain, objects); }

  // The domain must outlive later calls. Types past the last count have no objects.
  void Reset(const Domain& domain, const Objects& objects) {
    domain_ = &domain;
    before_.assign(domain.object_types.size() + 1, 0);
    for (std::size_t i = 0; i + 1 < before_.size(); ++i) {
      const Word count = i < objects.counts.size() ? objects.counts[i] : 0;
      before_[i + 1] = before_[i] + static_cast<std::uint64_t>(count);
    }
  }

  Range Of(Type type) const {
    if (type.kind == Kind::kEnum) return {0, domain_->enums[type.index].members.size()};
    const std::uint64_t before = before_[type.index];
    return {before + 1, before_[domain_->object_types[type.index].end] - before};
  }

  Word last_object() const { return static_cast<Word>(before_.back()); }

  // For one word of a value. Null is a value of every object type.
  bool Allows(Type type, Word word) const {
    switch (type.kind) {
      case Kind::kBool:
        return word == 0 || word == 1;
      case Kind::kInt:
        return true;
      case Kind::kEnum:
        return Of(type).Has(word);
      case Kind::kObject:
        return word == kNull || Of(type).Has(word);
      case Kind::kProbability:
        return ToFloat(word) >= 0 && ToFloat(word) <= 1;
      default:
        return std::isfinite(ToFloat(word));
    }
  }

  // The word in the form that the machine needs: a float's negative zero becomes zero.
  static Word Normalize(Type type, Word word) {
    return type.is_float() || type.kind == Kind::kVec3 ? FromFloat(ToFloat(word)) : word;
  }

 private:
  const Domain* domain_ = nullptr;
  std::vector<std::uint64_t> before_;  // For each object type, and one more for the total.
};

}  // namespace htn
