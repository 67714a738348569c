// The server's one memory limit. Whatever callers can make large holds a charge on the account, and
// is refused when there is no room for it.
//
//   MemoryCharge charge(account, MemoryUse::kStreams);
//   if (absl::Status status = charge.Resize(match.bytes()); !status.ok()) return status;
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace htn::server {

enum class MemoryUse : std::uint8_t { kRequests, kSearches, kStreams, kDomains };
inline constexpr std::array kMemoryUseNames = {"requests", "searches", "streams", "domains"};

inline constexpr std::int64_t kDefaultMemoryLimit = std::int64_t{4} << 30;

// What is left of the limit after the program itself and the plan cache, in bytes.
struct MemoryShares {
  std::int64_t transport = 0;  // For messages that are still arriving: gRPC's resource quota.
  std::int64_t account = 0;
};

// INVALID_ARGUMENT, naming the flags, if too little is left.
absl::StatusOr<MemoryShares> ShareMemory(std::int64_t limit, std::int64_t cache_bytes);

// Safe to share between threads, and takes no lock. No one use may hold more than half of it, so
// that a flood of one kind leaves room for the others.
class MemoryAccount {
 public:
  explicit MemoryAccount(std::int64_t capacity = std::numeric_limits<std::int64_t>::max())
      : capacity_(capacity) {}

  // For a part that is used outside a server.
  static MemoryAccount& Unlimited();

  std::int64_t capacity() const { return capacity_; }
  std::int64_t held(MemoryUse use) const { return held_[static_cast<int>(use)]; }
  std::int64_t refusals(MemoryUse use) const { return refusals_[static_cast<int>(use)]; }

 private:
  friend class MemoryCharge;

  const std::int64_t capacity_;
  std::array<std::atomic<std::int64_t>, kMemoryUseNames.size()> held_{};
  std::array<std::atomic<std::int64_t>, kMemoryUseNames.size()> refusals_{};
};

// Some bytes of an account, given back when this is destroyed. The account must outlive it. One
// thread may use it at a time.
class MemoryCharge {
 public:
  explicit MemoryCharge(MemoryAccount& account = MemoryAccount::Unlimited(),
                        MemoryUse use = MemoryUse::kRequests)
      : account_(&account), use_(use) {}
  MemoryCharge(MemoryCharge&& other) noexcept
      : account_(other.account_), use_(other.use_), bytes_(std::exchange(other.bytes_, 0)) {}
  MemoryCharge& operator=(MemoryCharge&& other) noexcept;
  ~MemoryCharge() { Force(0); }

  // Makes it `bytes` in all. If there is no room it stays as it was, and RESOURCE_EXHAUSTED names
  // the limit. Shrinking never fails.
  absl::Status Resize(std::int64_t bytes);
  // Likewise, but even past the limit: for what must be kept whatever it costs.
  void Force(std::int64_t bytes);

  std::int64_t bytes() const { return bytes_; }

 private:
  MemoryAccount* account_;
  MemoryUse use_;
  std::int64_t bytes_ = 0;
};

}  // namespace htn::server
