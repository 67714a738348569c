#include "server/scheduling/memory_account.h"

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "planner/base/input_limits.h"
#include "planner/document/alias_bytes.h"
#include "server/scheduling/domain_memory.h"
#include "tests/server/shop_domain.h"

namespace htn::server {
namespace {

TEST(MemoryAccountTest, NoUseTakesMoreThanHalfNorAllMoreThanTheWhole) {
  MemoryAccount account(1000);
  MemoryCharge streams(account, MemoryUse::kStreams);
  MemoryCharge searches(account, MemoryUse::kSearches);
  MemoryCharge requests(account, MemoryUse::kRequests);
  EXPECT_TRUE(streams.Resize(500).ok());
  EXPECT_TRUE(absl::IsResourceExhausted(MemoryCharge(account, MemoryUse::kStreams).Resize(1)));
  EXPECT_TRUE(searches.Resize(400).ok());
  EXPECT_TRUE(requests.Resize(100).ok());
  EXPECT_FALSE(requests.Resize(101).ok());
  EXPECT_EQ(requests.bytes(), 100);
  EXPECT_EQ(account.held(MemoryUse::kRequests), 100);
  EXPECT_EQ(account.refusals(MemoryUse::kRequests), 1);
}

TEST(MemoryAccountTest, AChargeThatWasForcedCanStillShrink) {
  MemoryAccount account(1000);
  MemoryCharge charge(account, MemoryUse::kDomains);
  charge.Force(2000);
  EXPECT_TRUE(charge.Resize(1500).ok());
  charge = MemoryCharge();
  EXPECT_EQ(account.held(MemoryUse::kDomains), 0);
}

TEST(MemoryAccountTest, RacingChargesNeverShareTheLastRoom) {
  MemoryAccount account(1000);
  std::atomic<int> holders = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 1000; ++i) {
        MemoryCharge charge(account, MemoryUse::kSearches);
        if (!charge.Resize(300).ok()) continue;
        EXPECT_EQ(++holders, 1);
        --holders;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(account.held(MemoryUse::kSearches), 0);
}

TEST(MemoryAccountTest, TheLimitMustLeaveRoomBesideTheCache) {
  EXPECT_TRUE(ShareMemory(192 << 20, 64 << 20).ok());
  EXPECT_THAT(ShareMemory(191 << 20, 64 << 20).status().ToString(),
              testing::HasSubstr("--memory-limit: must be at least 192MB"));
}

TEST(DomainMemoryTest, AVariantIsChargedOnceAndUntilTheProgramsLastUserLetsGo) {
  MemoryAccount account;
  auto program = WithCharge(Compile(shop::LoadShop()), MemoryCharge(account, MemoryUse::kDomains));
  const auto held_after = [&](const Options& options) {
    EXPECT_TRUE(PrepareCode(program, options).ok());
    return account.held(MemoryUse::kDomains);
  };
  const std::int64_t plain = held_after({});
  const std::int64_t traced = held_after({.explain = true});
  EXPECT_GT(traced, plain);
  EXPECT_EQ(held_after({.explain = true}), traced);
  EXPECT_TRUE(PrepareCode(program, {}, SearchLength::kLong).ok());
  const std::int64_t valued = account.held(MemoryUse::kDomains);
  EXPECT_GT(valued, traced);
  EXPECT_EQ(held_after({.objective = Objective::kCheapest}), valued);
  auto pinned = program;
  program.reset();
  EXPECT_EQ(account.held(MemoryUse::kDomains), valued);
  pinned.reset();
  EXPECT_EQ(account.held(MemoryUse::kDomains), 0);
}

TEST(DomainMemoryTest, AliasesAreCountedWithoutBeingCopied) {
  EXPECT_EQ(AliasBytes("a: b  # R&D"), 0);
  EXPECT_EQ(AliasBytes("a: &x [bc]\nd: [*x, *x]"), 3 * (2 * kAliasNodeBytes + 2));
  std::string doubling = "- &x [a]\n";
  for (int i = 0; i < 100; ++i) doubling += "- &x [*x, *x]\n";
  EXPECT_EQ(AliasBytes(doubling), kMaxAliasBytes);
}

}  // namespace
}  // namespace htn::server
