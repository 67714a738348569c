#include "planner/model/constants.h"

#include "planner/base/text.h"

namespace htn {

absl::Status CheckConstants(const Domain& domain, const Objects& objects) {
  std::size_t first = 0;
  for (std::size_t type = 0; type < domain.object_types.size(); ++type) {
    const std::vector<std::string>& constants = domain.object_types[type].constants;
    const std::size_t count = type < objects.counts.size() ? objects.counts[type] : 0;
    for (std::size_t i = 0; i < constants.size(); ++i) {
      const bool has_id = first + i < objects.ids.size() && !objects.ids[first + i].empty();
      if (i < count && (!has_id || EqualIgnoringCase(objects.ids[first + i], constants[i])))
        continue;
      return absl::InvalidArgumentError(Cat("objects: number ", i + 1, " of the type ",
                                            Cite(domain.object_types[type].name),
                                            " must be the domain's constant ", Cite(constants[i])));
    }
    first += count;
  }
  return absl::OkStatus();
}

}  // namespace htn
