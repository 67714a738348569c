// An author's mistake, and where it is.
#pragma once

#include <span>
#include <string>

namespace htn {

struct Location {
  int file = 0;    // Into `Domain::files`.
  int line = 0;    // From 1; 0 when the text came from no file.
  int column = 0;  // From 1, in characters.
};

struct Diagnostic {
  enum class Severity { kError, kWarning };

  Severity severity = Severity::kError;
  std::string file;
  int line = 0;
  int column = 0;
  std::string message;
  std::string source_line;  // The text of that line; may be empty.
};

// "file:line:column: error: message" for each, then its source line and a caret under the column.
std::string FormatDiagnostics(std::span<const Diagnostic> diagnostics);

}  // namespace htn
