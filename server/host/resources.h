// How much of the machine this process may use, by its CPU affinity and its cgroups of either
// version. `process` is its folder in /proc.
#pragma once

#include <cstdint>
#include <filesystem>

namespace htn::server {

// At least 1. A quota that ends in part of a core is rounded up.
int UsableCores(const std::filesystem::path& process = "/proc/self");

// In bytes: the limit of the process's own cgroup, or `usual` if that has none. The cgroups above
// it and the machine's memory are shared with others, so they can only lower the result.
std::int64_t UsableMemory(std::int64_t usual, const std::filesystem::path& process = "/proc/self");

}  // namespace htn::server
