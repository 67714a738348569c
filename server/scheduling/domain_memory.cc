#include "server/scheduling/domain_memory.h"

#include <utility>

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

std::shared_ptr<const Program> WithCharge(std::shared_ptr<const Program> program,
                                          MemoryCharge charge) {
  const auto both = std::make_shared<std::pair<MemoryCharge, std::shared_ptr<const Program>>>(
      std::move(charge), std::move(program));
  return {both, both->second.get()};
}

}  // namespace htn::server
