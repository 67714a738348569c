#include "server/registry/estimate.h"

#include "planner/check/expanded_size.h"

namespace htn::server {
namespace {

// Fitted to what domains of very different shapes add to the server's memory.
constexpr std::int64_t kKeptPerDomain = 32 << 10;
constexpr std::int64_t kKeptPerSourceByte = 48;
constexpr std::int64_t kKeptPerTerm = 300;

}  // namespace

std::int64_t EstimateBytes(const Domain& domain) {
  std::int64_t bytes = kKeptPerDomain + kKeptPerTerm * ExpandedSize(domain);
  for (const SourceFile& file : domain.files) bytes += kKeptPerSourceByte * std::ssize(file.text);
  return bytes;
}

}  // namespace htn::server
