// A file in the watched folder that may be a domain's root, and what its last load depended on.
//
// Files are polled, because notifications do not cross the bind mounts and network shares through
// which a designer's folder often reaches a server. A change counts once two polls in a row agree,
// so a save that takes several steps is read only when it is whole.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "htn/load.h"

namespace htn::server {

// Whether a file of that name is looked at.
bool MayBeRootFile(const std::string& name);

class RootFile {
 public:
  struct Loaded : LoadedDomain {
    bool is_root = true;  // False for a file that is only for importing, and for an HDDL problem.
    // The name that it gives its domain, as far as that can be told of a file with errors.
    std::string name;
  };

  explicit RootFile(std::string path) : path_(std::move(path)), inputs_{{path_, {}}} {}

  // Polls the files. True if they have changed since `Load`, but not since the previous poll.
  bool HasSettledChange();
  bool exists() const { return inputs_.at(path_).polled.has_value(); }  // At the last poll.

  // The domain has the paths that `htn push` would send. Diagnostics have those on disk.
  Loaded Load();

 private:
  // Differs after any write to a file, or its replacement. Nothing if it is no regular file.
  using Stamp = std::optional<std::array<std::int64_t, 4>>;

  struct Input {
    Stamp loaded;
    Stamp polled;
  };

  static Stamp StampOf(const std::string& path);

  const std::string path_;
  std::map<std::string, Input> inputs_;  // The root file and its imports, missing ones too.
};

}  // namespace htn::server
