#include "server/registry/registry.h"

#include "gmock/gmock.h"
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

class RegistryTest : public testing::Test {
 protected:
  bool Register(int edition) {
    return !registry.Register(CompileVersion(shop::LoadShop(edition))).value().unchanged;
  }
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
  EXPECT_EQ(registry.size(), 0);
  EXPECT_EQ(registry.Delete("shop").code(), StatusCode::kNotFound);
}

TEST_F(RegistryTest, SuggestsAName) {
  Register(1);
  EXPECT_THAT(registry.Find("shoop").status().ToString(), HasSubstr("did you mean 'shop'"));
}

TEST_F(RegistryTest, RefusesOneDomainTooMany) {
  Register(1);
  SourceFile other = shop::ShopSource();
  other.text.replace(0, std::string("domain: shop").size(), "domain: inn");
  const absl::Status status =
      registry.Register(CompileVersion(LoadDomain({&other, 1}).domain)).status();
  EXPECT_EQ(status.code(), StatusCode::kResourceExhausted);
  EXPECT_THAT(status.ToString(), HasSubstr("--max-domains"));
}

}  // namespace
}  // namespace htn::server
