#include <algorithm>
#include <string_view>

#include "htn/domain.h"
#include "planner/base/text.h"

namespace htn {
namespace {

// What takes as much room in a terminal as the character does.
std::string_view BlankFor(char32_t code) {
  const auto within = [code](char32_t low, char32_t high) { return low <= code && code <= high; };
  if (code == '\t') return "\t";
  if (within(0x300, 0x36f) || within(0x200b, 0x200f) || within(0x3099, 0x309a) ||
      within(0xfe00, 0xfe0f)) {
    return "";
  }
  const bool wide = within(0x1100, 0x115f) || within(0x2e80, 0xa4cf) || within(0xac00, 0xd7a3) ||
                    within(0xf900, 0xfaff) || within(0xfe30, 0xfe6f) || within(0xff00, 0xff60) ||
                    within(0x1f300, 0x1faff) || within(0x20000, 0x3fffd);
  return wide ? "  " : " ";
}

std::string LineWithCaret(std::string_view line, int column) {
  std::string shown;
  std::string caret;
  for (int at = 1; !line.empty(); ++at) {
    const Character next = FirstCharacter(line);
    const bool printable = next.code >= ' ' || next.code == '\t';
    shown += printable ? line.substr(0, next.size) : "?";
    if (at < column) caret += BlankFor(next.code);
    line.remove_prefix(std::max<std::size_t>(next.size, 1));
  }
  return Cat(shown, "\n", caret, "^\n");
}

}  // namespace

std::string FormatDiagnostics(std::span<const Diagnostic> diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) {
    text += diagnostic.file;
    if (diagnostic.line > 0) text += Cat(":", diagnostic.line, ":", diagnostic.column);
    const bool error = diagnostic.severity == Diagnostic::Severity::kError;
    text += Cat(error ? ": error: " : ": warning: ", diagnostic.message, "\n");
    if (!diagnostic.source_line.empty()) {
      text += LineWithCaret(diagnostic.source_line, diagnostic.column);
    }
  }
  return text;
}

}  // namespace htn
