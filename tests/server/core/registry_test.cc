#include "server/registry/registry.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <optional>
#include <thread>

#include "gmock/gmock.h"
#include "server/registry/follower.h"
#include "tests/server/core/scratch_folder.h"
#include "tests/server/shop_domain.h"

namespace htn::server {
namespace {

using absl::StatusCode;
using testing::HasSubstr;

std::string Id(const std::vector<SourceFile>& files) { return VersionId(files); }
std::string Id(int edition) { return Id({shop::ShopSource(edition)}); }

TEST(VersionId, IsTheSha256OfPathsAndTexts) {
  // printf '1:a3:abc' | sha256sum
  EXPECT_EQ(Id({{"a", "abc"}}), "872b00a5f28c9d346f8f4116f2a9147928b1be8b645ffcdadd9a8323a7b930bc");
}

TEST(VersionId, IgnoresTheOrderOfImportsAndNothingElse) {
  const SourceFile a{"a", "1"};
  const SourceFile b{"b", "2"};
  const SourceFile c{"c", "3"};
  EXPECT_EQ(Id({a, b, c}), Id({a, c, b}));
  EXPECT_NE(Id({a, b, c}), Id({b, a, c}));
  EXPECT_NE(Id({a, b, c}), Id({a, {"b", "3"}, {"c", "2"}}));
  EXPECT_NE(Id({a, b}), Id({{"a", "1b2"}}));
}

std::shared_ptr<const Version> Shop(int edition, const std::string& name = "shop") {
  SourceFile source = shop::ShopSource(edition);
  source.text.replace(0, std::string("domain: shop").size(), "domain: " + name);
  return CompileVersion(LoadDomain({&source, 1}).domain);
}

absl::StatusOr<Registry::Found> Resolve(const Registry& registry, const std::string& name,
                                        const std::string& version) {
  std::promise<absl::StatusOr<Registry::Found>> promise;
  auto result = promise.get_future();
  registry.Resolve(name, version, [promise = std::move(promise)](auto found) mutable {
    promise.set_value(std::move(found));
  });
  return result.get();
}

class RegistryTest : public testing::Test {
 protected:
  RegistryTest() { EXPECT_TRUE(registry.Start({.location = kMemoryStore}).ok()); }

  bool Register(int edition) { return !registry.Register(Shop(edition)).value().unchanged; }
  std::string Current() const { return registry.Find("shop").value()->current()->id; }
  StatusCode Pin(int edition) const {
    return registry.Find("shop").value()->Find(Id(edition)).status().code();
  }
  StatusCode RollBack(const std::string& id = "") {
    return registry.RollBack("shop", id).status().code();
  }

  Registry registry{{.domains = 1, .versions = 3}};
};

TEST_F(RegistryTest, KeepsTheLatestVersions) {
  for (const int edition : {1, 2, 3, 1, 4}) EXPECT_TRUE(Register(edition));
  EXPECT_FALSE(Register(4));
  EXPECT_EQ(Current(), Id(4));
  EXPECT_EQ(Pin(1), StatusCode::kOk);
  EXPECT_EQ(Pin(3), StatusCode::kOk);
  EXPECT_EQ(Pin(2), StatusCode::kFailedPrecondition);
}

TEST_F(RegistryTest, RollsBackStepByStepAndForwardByName) {
  for (const int edition : {1, 2, 3}) Register(edition);
  EXPECT_EQ(RollBack(), StatusCode::kOk);
  EXPECT_EQ(Current(), Id(2));
  EXPECT_EQ(RollBack(), StatusCode::kOk);
  EXPECT_EQ(RollBack(), StatusCode::kFailedPrecondition);
  EXPECT_EQ(RollBack("nonsense"), StatusCode::kFailedPrecondition);
  EXPECT_EQ(Current(), Id(1));
  EXPECT_EQ(Pin(3), StatusCode::kOk);
  EXPECT_EQ(RollBack(Id(3)), StatusCode::kOk);
  EXPECT_EQ(Current(), Id(3));
  EXPECT_EQ(RollBack(), StatusCode::kOk);
  EXPECT_EQ(Current(), Id(1));
}

TEST_F(RegistryTest, ARollbackNeverReturnsToAVersionThatWasRolledBack) {
  Register(1);
  Register(2);
  RollBack();
  Register(3);
  RollBack();
  EXPECT_EQ(Current(), Id(1));
  EXPECT_EQ(RollBack(), StatusCode::kFailedPrecondition);
}

TEST_F(RegistryTest, ASnapshotOutlivesChangesAndDeletion) {
  Register(1);
  const Registry::Snapshot snapshot = registry.Find("shop").value();
  Register(2);
  EXPECT_TRUE(registry.Delete("shop").ok());
  EXPECT_EQ(snapshot->current()->id, Id(1));
  EXPECT_EQ(snapshot->current()->domain().name, "shop");
  EXPECT_EQ(registry.stats().domains, 0);
  EXPECT_EQ(registry.Delete("shop").code(), StatusCode::kNotFound);
}

TEST_F(RegistryTest, SuggestsAName) {
  Register(1);
  EXPECT_THAT(registry.Find("shoop").status().ToString(), HasSubstr("did you mean 'shop'"));
}

TEST_F(RegistryTest, ReplacesOnlyTheExpectedVersion) {
  const auto attempt = [&](int edition, const std::string& expected) {
    return registry.Register(Shop(edition), expected).status().code();
  };
  EXPECT_EQ(attempt(1, Id(2)), StatusCode::kAborted);
  EXPECT_EQ(attempt(1, kNoVersion), StatusCode::kOk);
  EXPECT_EQ(attempt(2, kNoVersion), StatusCode::kAborted);
  EXPECT_EQ(attempt(2, Id(1)), StatusCode::kOk);
  EXPECT_EQ(attempt(2, Id(1)), StatusCode::kOk) << "a repeated call";
  EXPECT_EQ(attempt(3, Id(1)), StatusCode::kAborted);
  EXPECT_EQ(Current(), Id(2));
  EXPECT_EQ(registry.stats().store_errors, 0);
}

TEST_F(RegistryTest, AnswersFromMemoryAloneOnceStopped) {
  Register(1);
  registry.Stop();
  EXPECT_TRUE(Resolve(registry, "shop", Id(1)).ok());
  EXPECT_EQ(Resolve(registry, "shop", Id(2)).status().code(), StatusCode::kUnavailable);
}

// Two registries on one file. They poll too seldom to learn of each other's changes unasked.
class ReplicasTest : public testing::Test {
 protected:
  void Start(const Registry::Limits& limits) {
    for (std::optional<Registry>* replica : {&a, &b}) {
      const StoreOptions options{.location = folder / "htn.db", .poll = std::chrono::hours(1)};
      ASSERT_TRUE(replica->emplace(limits).Start(options).ok());
    }
  }

  ScratchFolder folder;
  MemoryAccount memory;
  std::optional<Registry> a;
  std::optional<Registry> b;
};

TEST_F(ReplicasTest, FetchWhatTheyHaveNotSeen) {
  Start({});
  ASSERT_TRUE(a->Register(Shop(1)).ok());
  EXPECT_FALSE(b->Find("shop").ok());
  EXPECT_EQ(Resolve(*b, "shop", "").value().version->id, Id(1));
  ASSERT_TRUE(a->Register(Shop(2)).ok());
  EXPECT_EQ(Resolve(*b, "shop", Id(2)).value().version->domain().name, "shop");
  EXPECT_EQ(Resolve(*b, "shop", Id(3)).status().code(), StatusCode::kFailedPrecondition);
  EXPECT_EQ(Resolve(*b, "inn", "").status().code(), StatusCode::kNotFound);
}

TEST_F(ReplicasTest, ChangeWhatTheyHaveNotSeen) {
  Start({});
  for (const int edition : {1, 2}) ASSERT_TRUE(a->Register(Shop(edition)).ok());
  EXPECT_EQ(b->RollBack("shop", "").value()->Find("").value()->id, Id(1));
  EXPECT_EQ(a->Register(Shop(3), Id(2)).status().code(), StatusCode::kAborted);
  EXPECT_FALSE(a->Register(Shop(2)).value().unchanged);
}

TEST_F(ReplicasTest, ShareTheLimitOnDomains) {
  Start({.domains = 1});
  ASSERT_TRUE(a->Register(Shop(1)).ok());
  const absl::Status status = b->Register(Shop(1, "inn")).status();
  EXPECT_EQ(status.code(), StatusCode::kResourceExhausted);
  EXPECT_THAT(status.ToString(), HasSubstr("--max-domains"));
  EXPECT_TRUE(b->Delete("shop").ok());
  EXPECT_TRUE(a->Register(Shop(1, "inn")).ok());
}

TEST_F(ReplicasTest, ShareTheLimitOnMemoryAndGiveUpOnlyADomainsOwnOldVersions) {
  const std::int64_t one = Shop(1)->bytes;
  Start({.bytes = 4 * one});
  ASSERT_TRUE(a->Register(Shop(1, "mill")).ok());
  for (const int edition : {1, 2, 3, 4}) ASSERT_TRUE(a->Register(Shop(edition)).ok());
  EXPECT_EQ(a->Find("shop").value()->entries().size(), 3);
  EXPECT_EQ(a->stats().bytes, 4 * one);

  // It would fit only without the version that it replaces.
  const absl::Status status = b->Register(Shop(2, "mill")).status();
  EXPECT_EQ(status.code(), StatusCode::kResourceExhausted);
  EXPECT_THAT(status.ToString(), HasSubstr("--max-domain-memory"));

  Start({.bytes = one});
  EXPECT_EQ(b->stats().versions, 4) << "a lowered limit drops nothing";
  EXPECT_TRUE(b->Register(Shop(5)).ok()) << "nor does it forbid a correction";
}

TEST_F(ReplicasTest, ChargeAVersionForAsLongAsItIsHeld) {
  Start({.memory = &memory});
  ASSERT_TRUE(a->Register(Shop(1)).ok());
  std::shared_ptr<const Program> held = Resolve(*b, "shop", "").value().version->program;
  ASSERT_TRUE(b->Delete("shop").ok());
  b->Stop();
  EXPECT_EQ(memory.held(MemoryUse::kDomains), Shop(1)->bytes);
  held.reset();
  EXPECT_EQ(memory.held(MemoryUse::kDomains), 0);
}

TEST_F(ReplicasTest, LetOneOfManyRivalsReplaceAVersion) {
  Start({});
  ASSERT_TRUE(a->Register(Shop(0)).ok());
  std::atomic<int> winners = 0;
  std::vector<std::thread> rivals;
  for (int edition = 1; edition <= 6; ++edition) {
    rivals.emplace_back([&, edition] {
      Registry& mine = edition % 2 == 0 ? *a : *b;
      Registry& other = edition % 2 == 0 ? *b : *a;
      const absl::Status status = mine.Register(Shop(edition), Id(0)).status();
      EXPECT_THAT(status.code(), testing::AnyOf(StatusCode::kOk, StatusCode::kAborted));
      EXPECT_EQ(Resolve(other, "shop", Id(edition)).ok(), status.ok());
      EXPECT_LE(other.stats().versions, 2);
      winners += status.ok() ? 1 : 0;
    });
  }
  for (std::thread& rival : rivals) rival.join();
  EXPECT_EQ(winners, 1);
}

TEST(Follower, SharesARefreshAmongALimitedNumberOfCallers) {
  std::atomic<int> refreshes = 0;
  std::vector<StatusCode> codes;
  std::promise<void> answered;
  Follower follower;
  for (std::size_t caller = 0; caller <= Follower::kMaxWaiting; ++caller) {
    follower.Await([&](const absl::Status& status) {
      codes.push_back(status.code());
      if (codes.size() > Follower::kMaxWaiting) answered.set_value();
    });
  }
  const auto refresh = [&] {
    ++refreshes;
    return absl::OkStatus();
  };
  follower.Start(refresh, std::chrono::hours(1));
  answered.get_future().wait();
  EXPECT_EQ(refreshes, 1);
  EXPECT_EQ(codes.front(), StatusCode::kResourceExhausted);
  EXPECT_EQ(std::ranges::count(codes, StatusCode::kOk), Follower::kMaxWaiting);
}

}  // namespace
}  // namespace htn::server
