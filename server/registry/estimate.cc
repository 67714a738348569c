#include "server/registry/estimate.h"

#include "planner/compiler/traits.h"
#include "planner/compiler/walk.h"

namespace htn::server {
namespace {

// Fitted to what domains of very different shapes add to the server's memory, once they also have
// the code that is compiled on first use: for explanations, running plans and optimising.
constexpr std::int64_t kBytesPerDomain = 96 << 10;
constexpr std::int64_t kBytesPerSourceByte = 64;
constexpr std::int64_t kBytesPerCallee = 600;
constexpr std::int64_t kBytesPerSubtask = 400;
constexpr std::int64_t kBytesPerTerm = 400;  // With derived values written out where they are used.

}  // namespace

std::int64_t EstimateBytes(const Domain& domain) {
  std::int64_t bytes = kBytesPerDomain + kBytesPerCallee * domain.callee_count();
  for (const SourceFile& file : domain.files) {
    bytes += kBytesPerSourceByte * std::ssize(file.text);
  }
  const TraitsTable traits(domain);
  const auto add = [&](const Expression& expression) {
    bytes += kBytesPerTerm * traits.Of(expression).size;
  };
  for (const Action& action : domain.actions) ForEachExpression(action, add);
  for (const Task& task : domain.tasks) {
    ForEachExpression(task, add);
    ForEachDo(task, [&](std::span<const Subtask> subtasks, const Method* /*method*/) {
      bytes += kBytesPerSubtask * std::ssize(subtasks);
    });
  }
  return bytes;
}

}  // namespace htn::server
