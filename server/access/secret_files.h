// Files of tokens, certificates and keys, which may be replaced while the server runs.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace htn::server {

// Files that are only valid together, such as a certificate and its key. It compares what they
// hold, so an edit in place, a rename and a changed symbolic link all count. For one thread.
class SecretFiles {
 public:
  struct File {
    const char* flag;  // Errors name this alone, since a secret may have been given as the path.
    std::string path;
  };

  using Texts = std::vector<std::string>;  // One for each file, without a byte-order mark.
  // Puts the texts to use, or says what is wrong with them.
  using Apply = std::function<absl::Status(const Texts&)>;

  // `on_lost` is called when a file turns out to be gone, forbidden or no text. It is not called
  // for a fault of the system that may pass, such as a lack of descriptors.
  SecretFiles(std::vector<File> files, Apply apply, std::function<void()> on_lost = nullptr)
      : files_(std::move(files)), apply_(std::move(apply)), on_lost_(std::move(on_lost)) {}

  // Fails for a file whose replacement `Poll` would never see.
  absl::Status CheckReloadable() const;

  absl::Status Load();

  // Applies a change once two polls in a row have seen it, so not while it is being written.
  // Returns how that went, once for each change.
  std::optional<absl::Status> Poll();

  const char* flag() const { return files_.front().flag; }

 private:
  absl::StatusOr<Texts> Read() const;
  absl::Status ApplySeen();

  std::vector<File> files_;
  Apply apply_;
  std::function<void()> on_lost_;
  absl::StatusOr<Texts> seen_;   // At the last poll.
  absl::StatusOr<Texts> tried_;  // At the last change.
};

}  // namespace htn::server
