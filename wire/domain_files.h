// From a domain on disk to the files that travel. Both `htn push` and `htnd --watch` go this way,
// so they give the same files the same version.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "htn/load.h"

namespace htn::wire {

// A file's bytes as UTF-8 if they are UTF-16 with a byte-order mark, and otherwise as they are.
std::string FromUtf16(std::string bytes);

// The text has been through `FromUtf16`. An error's message is the reason alone, without the path.
absl::StatusOr<std::string> ReadFileUpTo(const std::string& path, std::size_t max_bytes);
absl::StatusOr<std::string> ReadFile(const std::string& path);  // Up to `kMaxDocumentBytes`.

LoadedDomain LoadDomainFile(const std::string& path, const FileReader& read = ReadFile);

// The files of a domain from `LoadDomainFile`, with paths relative to the root file's folder. So a
// version depends neither on the working folder nor on where the files are kept.
absl::StatusOr<std::vector<SourceFile>> PortableFiles(const Domain& domain);

}  // namespace htn::wire
