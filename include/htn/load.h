// Turns source text into a checked domain, or into a list of its mistakes.
//
//   const LoadedDomain loaded = LoadDomain(files);
//   if (loaded.domain == nullptr) std::cerr << FormatDiagnostics(loaded.diagnostics);
//
// It opens no file itself, and is safe to call from any thread. The most deeply nested input that
// it accepts needs about 512 KiB of stack.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "htn/domain.h"

namespace htn {

struct LoadedDomain {
  std::shared_ptr<const Domain> domain;  // Null if any diagnostic is an error.
  std::vector<Diagnostic> diagnostics;   // By file and position.
};

// Returns the text at a path. An import's path is joined to its importer's folder and normalised.
using FileReader = std::function<absl::StatusOr<std::string>(const std::string& path)>;

// The path's extension says whether the domain is YAML, JSON or HDDL.
LoadedDomain LoadDomain(const std::string& path, const FileReader& read);

// The first file is the root, and imports resolve among the others.
LoadedDomain LoadDomain(std::span<const SourceFile> files);

}  // namespace htn
