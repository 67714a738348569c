#include "server/registry/estimate.h"

#include "planner/compiler/traits.h"
#include "planner/compiler/walk.h"

namespace htn::server {
namespace {

constexpr std::int64_t kBytesPerDomain = 32 << 10;
constexpr std::int64_t kBytesPerSourceByte = 40;
constexpr std::int64_t kBytesPerTerm = 200;  // With derived values written out where they are used.

}  // namespace

std::int64_t EstimateBytes(const Domain& domain) {
  std::int64_t bytes = kBytesPerDomain;
  for (const SourceFile& file : domain.files) {
    bytes += kBytesPerSourceByte * static_cast<std::int64_t>(file.text.size());
  }
  const TraitsTable traits(domain);
  const auto add = [&](const Expression& expression) {
    bytes += kBytesPerTerm * traits.Of(expression).size;
  };
  for (const Action& action : domain.actions) ForEachExpression(action, add);
  for (const Task& task : domain.tasks) ForEachExpression(task, add);
  return bytes;
}

}  // namespace htn::server
