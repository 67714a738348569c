#include "server/scheduling/domain_memory.h"

#include <algorithm>
#include <utility>

#include "planner/language/alias_bytes.h"
#include "planner/language/input_limits.h"

namespace htn::server {
namespace {

constexpr std::int64_t kLoadingBytesPerSourceByte = 100;

}  // namespace

absl::StatusOr<MemoryCharge> ChargeLoading(MemoryAccount& account, std::size_t source_bytes) {
  MemoryCharge charge(account, MemoryUse::kDomains);
  const absl::Status status =
      charge.Resize(static_cast<std::int64_t>(source_bytes) * kLoadingBytesPerSourceByte);
  if (!status.ok()) return status;
  return charge;
}

// Counting the aliases parses the texts, which the first charge pays for.
absl::StatusOr<MemoryCharge> ChargeLoading(MemoryAccount& account,
                                           std::span<const std::string_view> texts) {
  std::size_t bytes = 0;
  for (const std::string_view text : texts) bytes += text.size();
  absl::StatusOr<MemoryCharge> charge = ChargeLoading(account, bytes);
  if (!charge.ok()) return charge;
  std::size_t copied = 0;
  for (const std::string_view text : texts) copied += AliasBytes(text);
  bytes += std::min(copied, kMaxAliasBytes);
  const absl::Status status =
      charge->Resize(static_cast<std::int64_t>(bytes) * kLoadingBytesPerSourceByte);
  if (!status.ok()) return status;
  return charge;
}

std::shared_ptr<const Program> WithCharge(std::shared_ptr<const Program> program,
                                          MemoryCharge charge) {
  const auto both = std::make_shared<std::pair<MemoryCharge, std::shared_ptr<const Program>>>(
      std::move(charge), std::move(program));
  return {both, both->second.get()};
}

}  // namespace htn::server
