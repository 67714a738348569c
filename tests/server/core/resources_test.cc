#include "server/host/resources.h"

#include <filesystem>
#include <fstream>

#include "gtest/gtest.h"
#include "tests/server/core/scratch_folder.h"

namespace htn::server {
namespace {

// The scratch folder stands for /proc/self, and holds the cgroups' mounts too.
class ResourcesTest : public testing::Test {
 protected:
  static constexpr std::int64_t kMiB = 1 << 20;

  void Write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(folder / name).parent_path());
    std::ofstream(folder / name) << text << '\n';
  }
  std::string Mounted(const std::string& root, const std::string& name,
                      const std::string& kind) const {
    return "30 20 0:26 " + root + " " + folder / name + " rw shared:4 - " + kind + "\n";
  }
  int Cores() const { return UsableCores(folder.path()); }
  std::int64_t MiB() const { return UsableMemory(300 * kMiB, folder.path()) / kMiB; }

  ScratchFolder folder;
  const int all_cores = Cores();
};

TEST_F(ResourcesTest, FollowsVersion2AndTheGroupsAbove) {
  Write("cgroup", "0::/games/htnd");
  Write("mountinfo", Mounted("/", "all\\040groups", "cgroup2 cgroup2 rw"));
  Write("all groups/games/htnd/cpu.max", "max 100000");
  Write("all groups/games/htnd/memory.max", "max");
  Write("all groups/games/memory.max", std::to_string(450 * kMiB));
  EXPECT_EQ(Cores(), all_cores);
  EXPECT_EQ(MiB(), 300);

  Write("all groups/games/htnd/cpu.max", "150000 100000");
  Write("all groups/games/htnd/memory.max", std::to_string(400 * kMiB));
  EXPECT_EQ(Cores(), std::min(2, all_cores));
  EXPECT_EQ(MiB(), 400);

  Write("all groups/games/cpu.max", "20000 100000");
  Write("all groups/games/memory.high", std::to_string(200 * kMiB));
  EXPECT_EQ(Cores(), 1);
  EXPECT_EQ(MiB(), 200);
}

TEST_F(ResourcesTest, FollowsVersion1InAContainer) {
  Write("cgroup", "5:cpuset:/\n4:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n0::/");
  Write("mountinfo", Mounted("/", "unified", "cgroup2 cgroup2 rw") +
                         Mounted("/docker/a", "cpu", "cgroup cgroup rw,cpu,cpuacct") +
                         Mounted("/docker/a", "memory", "cgroup cgroup rw,memory"));
  Write("cpu/cpu.cfs_period_us", "100000");
  Write("cpu/cpu.cfs_quota_us", "-1");
  Write("memory/memory.limit_in_bytes", "9223372036854771712");
  EXPECT_EQ(Cores(), all_cores);
  EXPECT_EQ(MiB(), 300);

  Write("cpu/cpu.cfs_quota_us", "100000");
  Write("memory/memory.limit_in_bytes", std::to_string(256 * kMiB));
  EXPECT_EQ(Cores(), 1);
  EXPECT_EQ(MiB(), 256);
}

}  // namespace
}  // namespace htn::server
