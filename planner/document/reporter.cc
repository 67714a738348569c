#include "planner/document/reporter.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "planner/base/input_limits.h"
#include "planner/base/text.h"

namespace htn {
namespace {

constexpr std::size_t kLongestLineShown = 1000;

auto Order(Location location) { return std::tuple(location.file, location.line, location.column); }

// Such as ".state.pos.wall[2]". A key has the path of its value.
std::optional<std::string> PathTo(const Node* target, const Node& from) {
  if (&from == target) return "";
  for (std::size_t i = 0; i < from.items.size(); ++i) {
    if (const std::optional<std::string> rest = PathTo(target, from.items[i])) {
      if (from.is_list()) return Cat("[", i, "]", *rest);
      const std::string cited = Cite(from.items[i - i % 2].text);
      return Cat(".", cited.substr(1, cited.size() - 2), *rest);
    }
  }
  return std::nullopt;
}

}  // namespace

void Reporter::Error(Location location, std::string message, const Node* node) {
  const auto same_place = [&](const Finding& e) { return Order(e.location) == Order(location); };
  if (full() || std::ranges::any_of(errors_, same_place)) return;
  errors_.push_back({location, std::move(message), node});
  if (full() && max_errors_ > 1) errors_.back().message += " (stopping: too many errors)";
}

void Reporter::Warn(Location location, std::string message) {
  if (warnings_.size() == kMaxDiagnostics) return;
  warnings_.push_back({location, std::move(message)});
  if (warnings_.size() == kMaxDiagnostics) {
    warnings_.back().message += " (stopping: too many warnings)";
  }
}

std::vector<Reporter::Finding> Reporter::InOrder(std::vector<Finding> findings) {
  std::ranges::stable_sort(findings, {}, [](const Finding& f) { return Order(f.location); });
  return findings;
}

std::vector<Diagnostic> Reporter::Diagnostics(std::span<const SourceFile> files) const {
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string_view> lines;
  int lines_file = -1;
  for (Finding& finding : InOrder(failed() ? errors_ : warnings_)) {
    const auto [file, line, column] = finding.location;
    if (std::exchange(lines_file, file) != file) lines = SplitLines(files[file].text);
    const bool shown = line > 0 && static_cast<std::size_t>(line) <= lines.size() &&
                       lines[line - 1].size() <= kLongestLineShown;
    // Diagnostics travel in protobuf strings, which must be UTF-8.
    const bool valid = shown && ValidLength(lines[line - 1]) == lines[line - 1].size();
    diagnostics.push_back({failed() ? Diagnostic::Severity::kError : Diagnostic::Severity::kWarning,
                           files[file].path, line, column, std::move(finding.message),
                           std::string(valid ? lines[line - 1] : "")});
  }
  return diagnostics;
}

absl::Status Reporter::AsStatus(const std::string& file, const Node& root) const {
  const auto& [location, message, node] = errors_.front();
  if (location.line > 0) {
    std::string text;
    for (const Finding& error : InOrder(errors_)) {
      text += Cat(text.empty() ? "" : "\n", file, ":", error.location.line, ":",
                  error.location.column, ": error: ", error.message);
    }
    return absl::InvalidArgumentError(text);
  }
  const std::string path = PathTo(node, root).value_or("");
  return absl::InvalidArgumentError(path.empty() ? message : Cat(path.substr(1), ": ", message));
}

}  // namespace htn
