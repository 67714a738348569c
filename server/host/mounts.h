// What is mounted where, as this process sees it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace htn::server {

struct Mount {
  std::filesystem::path root;   // The part of the file system that is mounted.
  std::filesystem::path point;  // Where it appears.
  std::string type;
  std::vector<std::string> options;  // The file system's own.
};

// `process` is a process's folder in /proc. Empty if that cannot be read.
std::vector<Mount> ReadMounts(const std::filesystem::path& process = "/proc/self");

// Whether the file was mounted without its folder. Such a mount keeps showing the same file when
// another takes its name outside.
bool IsMountedAlone(const std::filesystem::path& file);

}  // namespace htn::server
