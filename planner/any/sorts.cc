#include "planner/any/sorts.h"

namespace htn::any {

Sorts::Sorts(const Domain& domain, const Objects& objects)
    : ranges_(1), first_enum_(1 + static_cast<int>(domain.object_types.size())) {
  std::vector<Sort> firsts = {1};
  for (const Word count : objects.counts)
    firsts.push_back(firsts.back() + static_cast<Sort>(count));
  firsts.resize(first_enum_, firsts.back());
  for (std::size_t type = 0; type < domain.object_types.size(); ++type) {
    ranges_.push_back({firsts[type], firsts[domain.object_types[type].end]});
  }
  Sort next = firsts.back();
  for (const EnumType& type : domain.enums) {
    ranges_.push_back({next, next + static_cast<Sort>(type.members.size())});
    next = ranges_.back().end;
  }
  ranges_.front() = {1, next};
}

Sort Sorts::Of(Type type) const {
  const Range range = ranges_[IndexOf(type)];
  return range.size() > 1 ? ~IndexOf(type) : range.size() == 1 ? range.first : kNothing;
}

}  // namespace htn::any
