#include "wire/batch.h"

namespace htn::wire {

void Agents::clear() {
  count = 0;
  values.clear();
  facts.clear();
  calls.clear();
  seeds.clear();
  running.clear();
}

void PackedBatch::Unpack(std::size_t begin, std::size_t end, Agents& agents) const {
  const std::size_t values_each = values.empty() ? 0 : shared.values.size();
  const std::size_t seeds_each = seeds.empty() ? 0 : 1;
  agents.count = end - begin;
  values.Unpack(begin * values_each, end * values_each, agents.values);
  facts.Unpack(begin, end, agents.facts);
  calls.Unpack(begin, end, agents.calls);
  seeds.Unpack(begin * seeds_each, end * seeds_each, agents.seeds);
}

}  // namespace htn::wire
