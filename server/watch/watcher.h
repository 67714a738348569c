// Registers the domains in a folder, and again whenever one of their files is saved. A save with
// errors changes nothing. Safe to share between threads.
//
//   Watcher watcher(registry);
//   absl::Status status = watcher.Start("domains");
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "htn/domain.h"
#include "server/registry/registry.h"

namespace htn::server {

// What became of the latest save of a root file, or of a file that it imports.
struct WatchedFile {
  std::string path;
  std::string domain;  // What it last registered. Both are empty if no save has succeeded.
  std::string version;
  std::vector<Diagnostic> diagnostics;  // An error means that the save was rejected.
};

class Watcher {
 public:
  explicit Watcher(Registry& registry);  // It must outlive this.
  ~Watcher();

  // Registers what is in `folder` and below, and then watches it on a thread of its own. Fails only
  // if the folder cannot be read. Call it at most once, after `Registry::Start`.
  absl::Status Start(const std::string& folder);
  void Stop();

  std::vector<WatchedFile> files() const;  // By path. Empty before `Start`.

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace htn::server
