// Reads a domain's root file and all that it imports.
#pragma once

#include <bitset>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "htn/load.h"
#include "planner/base/input_limits.h"
#include "planner/document/fields.h"
#include "planner/document/reporter.h"

namespace htn {

using FileSet = std::bitset<kMaxFiles>;

struct ParsedFile {
  ParsedFile(Node document, Reporter& reporter);
  ParsedFile(const ParsedFile&) = delete;

  Node root;
  Fields sections;   // Points into `root`.
  FileSet imported;  // Directly or not.
};

struct ParsedFiles {
  std::deque<ParsedFile> files;  // In the order of `Domain::files`.
  std::vector<int> merge_order;  // Each file after those that it imports.
};

// Adds each file's text to `sources`. Gives nothing if a file is missing or is not YAML.
std::optional<ParsedFiles> ReadFiles(const std::string& path, const FileReader& read,
                                     std::vector<SourceFile>& sources, Reporter& reporter);

// `path` as seen from the folder of `file`, normalised. It may be written with backslashes.
std::string JoinPath(std::string_view file, std::string path);

}  // namespace htn
