// The values of the relational search, and the sets of them that an unbound variable may take.
#pragma once

#include <cstdint>
#include <vector>

#include "htn/domain.h"
#include "htn/problem.h"

namespace htn::any {

// Positive: one object or enum member. Negative: any member of a type. Types form a tree, so two
// sorts either nest or have nothing in common.
using Sort = std::int32_t;

inline constexpr Sort kNothing = 0;
inline constexpr Sort kAnything = -1;

constexpr bool IsValue(Sort sort) { return sort > 0; }

class Sorts {
 public:
  struct Range {
    Sort first = 0;
    Sort end = 0;

    int size() const { return end - first; }
  };

  Sorts(const Domain& domain, const Objects& objects);

  // Of an enum or an object type, with its subtypes. A type with one member is that member.
  Sort Of(Type type) const;
  Sort ValueOf(Type type, Word word) const { return static_cast<Sort>(word + Offset(type)); }
  Word WordOf(Type type, Sort value) const { return value - Offset(type); }
  Sort Constant(int object_type, Word position) const {
    return ranges_[1 + object_type].first + static_cast<Sort>(position);
  }

  Range RangeOf(Sort sort) const {
    return sort < 0 ? ranges_[~sort] : Range{sort, sort == kNothing ? sort : sort + 1};
  }
  bool Contains(Sort outer, Sort inner) const {
    if (outer >= 0) return outer == inner;
    const Range range = RangeOf(inner);
    return ranges_[~outer].first <= range.first && range.end <= ranges_[~outer].end;
  }
  Sort Meet(Sort a, Sort b) const { return Contains(a, b) ? b : Contains(b, a) ? a : kNothing; }
  // A sort that contains both.
  Sort Join(Sort a, Sort b) const { return Contains(a, b) ? a : Contains(b, a) ? b : kAnything; }

 private:
  int IndexOf(Type type) const { return type.index + (type.kind == Kind::kEnum ? first_enum_ : 1); }
  Word Offset(Type type) const {
    return type.kind == Kind::kEnum ? ranges_[IndexOf(type)].first : 0;
  }

  std::vector<Range> ranges_;  // Anything, the object types, then the enums.
  int first_enum_;
};

}  // namespace htn::any
