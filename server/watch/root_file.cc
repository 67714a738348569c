#include "server/watch/root_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <string_view>

#include "absl/strings/ascii.h"
#include "planner/base/text.h"
#include "planner/document/keys.h"
#include "planner/document/notation.h"
#include "server/host/mounts.h"
#include "wire/domain_files.h"

namespace htn::server {
namespace {

// Whether it starts with `(define (problem`.
bool IsHddlProblem(std::string_view text) {
  constexpr std::string_view kStart = "(define(problem";
  std::string start;
  for (const std::string_view line : SplitLines(text)) {
    for (const char c : line.substr(0, line.find(';'))) {
      if (!IsSpace(c)) start += absl::ascii_tolower(c);
    }
    if (start.size() >= kStart.size()) break;
  }
  return start.starts_with(kStart);
}

// A file that cannot be parsed or has a misspelt key might be one, so its errors are shown.
bool IsRoot(const std::string& path, const std::string& text) {
  if (NotationOf(path) == Notation::kHddl) return !IsHddlProblem(text);
  const absl::StatusOr<Node> document = ParseDocument(path, text);
  if (!document.ok() || !document->is_map()) return true;
  for (std::size_t key = 0; key < document->items.size(); key += 2) {
    const std::string& name = document->items[key].text;
    if (name == "domain" || std::ranges::count(kDomainKeys, name) == 0) return true;
  }
  return false;
}

// The word after the first `domain` that is a key, or that opens an HDDL list. It needs no more of
// the text to be well formed.
std::string GuessDomainName(std::string_view text) {
  constexpr std::string_view kKey = "domain";
  constexpr std::string_view kSeparators = " \t\r\n\"':,(){}#;";
  for (std::size_t at = text.find(kKey); at != text.npos; at = text.find(kKey, at + 1)) {
    const std::size_t line = text.rfind('\n', at) + 1;
    const std::size_t name = text.find_first_not_of(kSeparators, at + kKey.size());
    if (name == text.npos) break;
    const std::string_view before = text.substr(line, at - line);
    const std::string_view between = text.substr(at, name - at);
    if (before.find_first_of("#;") == before.npos &&
        (before.ends_with('(') || between.find(':') != between.npos)) {
      return std::string(text.substr(name, text.find_first_of(kSeparators, name) - name));
    }
  }
  return "";
}

}  // namespace

bool MayBeRootFile(const std::string& name) {
  const std::string lower = absl::AsciiStrToLower(name);
  return NotationOf(name) == Notation::kHddl || lower.ends_with(".htn.yaml") ||
         lower.ends_with(".htn.yml") || lower.ends_with(".htn.json");
}

RootFile::Stamp RootFile::StampOf(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
  // Unlike the time of modification, that of the last change cannot be set back.
  return {{static_cast<std::int64_t>(file.st_ino), file.st_size, file.st_ctim.tv_sec,
           file.st_ctim.tv_nsec}};
}

bool RootFile::HasSettledChange() {
  bool changed = false;
  bool settled = true;
  for (auto& [path, input] : inputs_) {
    const Stamp now = StampOf(path);
    changed |= now != input.loaded;
    settled &= now == std::exchange(input.polled, now);
  }
  return settled && (changed || !exists());
}

RootFile::Loaded RootFile::Load() {
  inputs_.clear();
  Loaded loaded;
  const auto read = [&](const std::string& path) -> absl::StatusOr<std::string> {
    const Stamp stamp = StampOf(path);  // First, so that a save during the read counts as a change.
    inputs_.try_emplace(path, Input{stamp, stamp});
    if (!stamp) return absl::NotFoundError("there is no such file");
    return wire::ReadFile(path);
  };
  const absl::StatusOr<std::string> text = read(path_);
  loaded.is_root = !text.ok() || IsRoot(path_, *text);

  LoadedDomain on_disk = wire::LoadDomainFile(path_, read);
  loaded.diagnostics = std::move(on_disk.diagnostics);
  for (const auto& input : inputs_) {
    if (!IsMountedAlone(input.first)) continue;
    loaded.diagnostics.push_back(
        {.severity = Diagnostic::Severity::kWarning,
         .file = input.first,
         .message = "the file is mounted without its folder, so most editors' saves are not seen"});
  }
  if (!on_disk.domain) {
    if (text.ok() && loaded.is_root) loaded.name = GuessDomainName(*text);
    return loaded;
  }
  loaded.name = on_disk.domain->name;
  const absl::StatusOr<std::vector<SourceFile>> files = wire::PortableFiles(*on_disk.domain);
  if (files.ok()) {
    loaded.domain = LoadDomain(*files).domain;
  } else {
    loaded.diagnostics.push_back({.file = path_, .message = std::string{files.status().message()}});
  }
  return loaded;
}

}  // namespace htn::server
