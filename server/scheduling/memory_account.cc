#include "server/scheduling/memory_account.h"

#include <malloc.h>

#include "absl/strings/str_cat.h"

namespace htn::server {
namespace {

constexpr std::int64_t kMiB = 1 << 20;
constexpr std::int64_t kProgramBytes = 64 * kMiB;  // Code, stacks, connections and the store.
constexpr std::int64_t kLeastLeft = 64 * kMiB;

std::int64_t WholeMiB(std::int64_t bytes) { return (bytes + kMiB - 1) / kMiB; }

// The allocator keeps what is freed for the thread that allocated it, so the process would grow
// past the account. Small requests and searches are not counted: the next ones reuse their memory.
void NoteRelease(MemoryUse use, std::int64_t bytes, std::int64_t capacity) {
  static std::atomic<std::int64_t> since_trim = 0;
  const bool is_brief = use == MemoryUse::kRequests || use == MemoryUse::kSearches;
  if (is_brief && bytes < capacity / 256) return;
  if ((since_trim += bytes) > capacity / 8 && since_trim.exchange(0) > 0) malloc_trim(0);
}

}  // namespace

absl::StatusOr<MemoryShares> ShareMemory(std::int64_t limit, std::int64_t cache_bytes) {
  const std::int64_t left = limit - kProgramBytes - cache_bytes;
  if (left < kLeastLeft) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--memory-limit: must be at least ", WholeMiB(kProgramBytes + kLeastLeft + cache_bytes),
        "MB with this --cache-size; raise the one, or lower the other"));
  }
  // The last eighth is for what the allocator has been given back, but has not passed on.
  return MemoryShares{.transport = left / 8, .account = left / 4 * 3};
}

MemoryAccount& MemoryAccount::Unlimited() {
  static MemoryAccount account;
  return account;
}

MemoryCharge& MemoryCharge::operator=(MemoryCharge&& other) noexcept {
  std::swap(account_, other.account_);
  std::swap(use_, other.use_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

// It adds before it looks, so of two charges that race for the last room, at most one gets it.
absl::Status MemoryCharge::Resize(std::int64_t bytes) {
  const std::int64_t before = bytes_;
  const std::int64_t share = account_->capacity_ / 2;
  if (bytes <= share || bytes <= before) {
    Force(bytes);
    if (bytes <= before) return absl::OkStatus();
    std::int64_t total = 0;
    for (const std::atomic<std::int64_t>& held : account_->held_) total += held;
    if (account_->held(use_) <= share && total <= account_->capacity_) return absl::OkStatus();
    account_->held_[static_cast<int>(use_)] -= std::exchange(bytes_, before) - before;
  }
  ++account_->refusals_[static_cast<int>(use_)];
  return absl::ResourceExhaustedError(absl::StrCat(
      "the memory limit leaves at most ", share / kMiB, " MiB for ",
      kMemoryUseNames[static_cast<int>(use_)], ", and this one needs ", WholeMiB(bytes), " MiB; ",
      bytes > share ? "" : "too little is free now, so try again later, or ",
      "raise --memory-limit"));
}

void MemoryCharge::Force(std::int64_t bytes) {
  const std::int64_t released = bytes_ - bytes;
  if (released == 0) return;
  if (released > 0) NoteRelease(use_, released, account_->capacity_);
  account_->held_[static_cast<int>(use_)] -= released;
  bytes_ = bytes;
}

}  // namespace htn::server
