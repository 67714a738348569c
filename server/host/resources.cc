#include "server/host/resources.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "server/host/mounts.h"

namespace htn::server {
namespace {

namespace fs = std::filesystem;

// The folders of the process's cgroup for `controller` and of those above it, its own first.
std::vector<fs::path> CgroupFolders(const fs::path& process, const std::string& controller) {
  // A line is ID:CONTROLLERS:PATH. Version 2 names no controller, and has those that 1 does not.
  fs::path own;
  bool is_version_1 = false;
  std::ifstream groups(process / "cgroup");
  for (std::string line; !is_version_1 && std::getline(groups, line);) {
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = "," + line.substr(first + 1, second - first - 1) + ",";
    is_version_1 = controllers.find("," + controller + ",") != std::string::npos;
    if (is_version_1 || second == first + 1) own = line.substr(second + 1);
  }
  for (const Mount& mount : ReadMounts(process)) {
    const bool has_controller =
        is_version_1 ? mount.type == "cgroup" && std::ranges::count(mount.options, controller) > 0
                     : mount.type == "cgroup2";
    const fs::path below = own.lexically_relative(mount.root);
    if (!has_controller || below.empty() || *below.begin() == "..") continue;
    std::vector<fs::path> folders = {mount.point};
    for (const fs::path& name : below) {
      if (name != ".") folders.insert(folders.begin(), folders.front() / name);
    }
    return folders;
  }
  return {};
}

// The word at `index` in a file. Nothing for "max" and -1, which stand for no limit.
std::optional<std::int64_t> ReadLimit(const fs::path& file, int index = 0) {
  std::ifstream input(file);
  std::string word;
  for (int i = 0; i <= index; ++i) {
    if (!(input >> word)) return std::nullopt;
  }
  std::int64_t limit = 0;
  if (!absl::SimpleAtoi(word, &limit) || limit <= 0) return std::nullopt;
  return limit;
}

int CoresInAffinity() {
  std::array<cpu_set_t, 16> sets{};  // One holds only 1,024 cores.
  if (sched_getaffinity(0, sizeof sets, sets.data()) != 0) return 1;
  return CPU_COUNT_S(sizeof sets, sets.data());
}

}  // namespace

int UsableCores(const fs::path& process) {
  std::int64_t cores = CoresInAffinity();
  const auto lower = [&](std::optional<std::int64_t> quota, std::optional<std::int64_t> period) {
    if (quota && period) cores = std::min(cores, (*quota - 1) / *period + 1);
  };
  for (const fs::path& folder : CgroupFolders(process, "cpu")) {
    lower(ReadLimit(folder / "cpu.max"), ReadLimit(folder / "cpu.max", 1));
    lower(ReadLimit(folder / "cpu.cfs_quota_us"), ReadLimit(folder / "cpu.cfs_period_us"));
  }
  return static_cast<int>(cores);
}

std::int64_t UsableMemory(std::int64_t usual, const fs::path& process) {
  const std::int64_t machine = std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  const std::vector<fs::path> folders = CgroupFolders(process, "memory");
  std::int64_t least = machine;
  bool has_own_limit = false;
  for (const fs::path& folder : folders) {
    for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      // Version 1 writes a huge number for no limit.
      const std::int64_t limit = ReadLimit(folder / file).value_or(machine);
      has_own_limit |= limit < machine && folder == folders.front();
      least = std::min(least, limit);
    }
  }
  return has_own_limit ? least : std::min(least, usual);
}

}  // namespace htn::server
