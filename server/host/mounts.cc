#include "server/host/mounts.h"

#include <algorithm>
#include <fstream>
#include <system_error>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"

namespace htn::server {
namespace {

// The kernel writes spaces, line breaks and backslashes in octal.
std::string UnescapePath(const std::string& field) {
  std::string path;
  return absl::CUnescape(field, &path) ? path : field;
}

}  // namespace

// A line is: ID PARENT DEVICE ROOT POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS.
std::vector<Mount> ReadMounts(const std::filesystem::path& process) {
  std::vector<Mount> mounts;
  std::ifstream table(process / "mountinfo");
  for (std::string line; std::getline(table, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, ' ');
    const auto dash = std::ranges::find(fields, "-");
    if (dash - fields.begin() < 6 || fields.end() - dash < 4) continue;
    mounts.push_back(
        {UnescapePath(fields[3]), UnescapePath(fields[4]), dash[1], absl::StrSplit(dash[3], ',')});
  }
  return mounts;
}

bool IsMountedAlone(const std::filesystem::path& file) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(file, error);
  return !error && !std::filesystem::is_directory(real, error) &&
         std::ranges::count(ReadMounts(), real, &Mount::point) > 0;
}

}  // namespace htn::server
