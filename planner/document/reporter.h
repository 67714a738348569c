// Collects the mistakes that the readers find, so that reading can go on and report them together.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "htn/document.h"
#include "htn/domain.h"

namespace htn {

class Reporter {
 public:
  explicit Reporter(std::size_t max_errors = 1) : max_errors_(max_errors) {}

  // Says which file the nodes come from, until the next call. `source` is its text, if at hand.
  void Enter(int file, std::string_view source) {
    file_ = file;
    source_ = source;
  }
  std::string_view source() const { return source_; }
  Location Locate(const Node& node) const { return {file_, node.line, node.column}; }

  // A second error at one place follows from the first, and is dropped.
  void Error(Location location, std::string message, const Node* node = nullptr);
  void Error(const Node& node, std::string message) {
    Error(Locate(node), std::move(message), &node);
  }
  void Warn(Location location, std::string message);

  bool failed() const { return !errors_.empty(); }
  // No more errors are kept, so readers may stop and should compose no costly message.
  bool full() const { return errors_.size() >= max_errors_; }

  std::vector<Diagnostic> Diagnostics(std::span<const SourceFile> files) const;

  // The errors, one a line. For nodes from no file, the first, placed by its path from `root`.
  absl::Status AsStatus(const std::string& file, const Node& root) const;

 private:
  struct Finding {
    Location location;
    std::string message;
    const Node* node = nullptr;
  };

  static std::vector<Finding> InOrder(std::vector<Finding> findings);

  std::size_t max_errors_;
  int file_ = 0;
  std::string_view source_;
  std::vector<Finding> errors_;
  std::vector<Finding> warnings_;
};

}  // namespace htn
