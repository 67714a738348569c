#include "client/target.h"

#include <gmock/gmock.h>

#include "htn/client.h"

namespace htn::client {
namespace {

TEST(TargetTest, KnowsThisMachineUnderEverySpelling) {
  for (const char* address :
       {"127.0.0.1:1", "127.8.9.1", "[::1]:1", "[0:0::1]:1", "[::ffff:127.0.0.1]:1", "0.0.0.0:1",
        "[::]:1", "LocalHost.:1", "a.localhost:1", "dns:localhost:1", "dns:///localhost:1",
        "ipv6:[::1]:1", "unix:a,b", "unix-abstract:a"}) {
    EXPECT_TRUE(Target::Parse(address).value().is_local) << address;
    EXPECT_EQ(Target::Parse(address).value().uri, address);
  }
  for (const char* address : {"10.0.0.1:1", "127.example:1", "notlocalhost:1", "[fd00::1]:1",
                              "dns://127.0.0.1:53/planner:1", ""}) {
    EXPECT_FALSE(Target::Parse(address).value().is_local) << address;
  }
}

TEST(TargetTest, AListMayMixFamilies) {
  EXPECT_EQ(Target::Parse("10.0.0.1:1, 10.0.0.2:2").value().uri, "ipv4:10.0.0.1:1,10.0.0.2:2");
  const Target mixed = Target::Parse("10.0.0.1:1,[FD00:0::2]:2").value();
  EXPECT_EQ(mixed.uri, "ipv6:[::ffff:10.0.0.1]:1,[FD00:0::2]:2");
  EXPECT_THAT(mixed.listed_hosts, testing::ElementsAre("10.0.0.1", "fd00::2"));
}

TEST(TargetTest, AListOfNamesFailsEveryCall) {
  const Client client = Client("localhost:0,localhost:0").WithToken("token");
  EXPECT_THAT(client.ListDomains().status().ToString(),
              testing::HasSubstr("INVALID_ARGUMENT: a list of servers holds IP addresses"));
  EXPECT_TRUE(absl::IsInvalidArgument(client.ListDomainsAsync().Take().status()));
  EXPECT_TRUE(absl::IsInvalidArgument(client.DeleteDomain("guard")));
}

}  // namespace
}  // namespace htn::client
