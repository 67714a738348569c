#include "server/handlers/error_text.h"

#include <cstddef>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "planner/base/text.h"

namespace htn::server {
namespace {

constexpr std::size_t kMaxTrailerBytes = 7000;

bool Fits(std::string_view text, std::size_t spare = 0) {
  std::size_t size = spare;
  for (const char c : text) size += absl::ascii_isprint(c) && c != '%' ? 1 : 3;
  return size <= kMaxTrailerBytes;
}

std::size_t CharacterStart(std::string_view text, std::size_t position) {
  while (position > 0 && IsContinuationByte(text[position])) --position;
  return position;
}

}  // namespace

std::string FitMessage(std::string_view message) {
  if (Fits(message)) return std::string(message);
  // A message that quotes a long input names the place before it and the cause after it.
  constexpr std::size_t kKept = kMaxTrailerBytes / 7;
  std::string text(message.substr(0, CharacterStart(message, kKept)));
  return text.append(" ... ").append(
      message.substr(CharacterStart(message, message.size() - kKept)));
}

std::string RejectionMessage(std::span<const Diagnostic> diagnostics) {
  std::string text = "the domain was rejected, and nothing has changed:\n";
  if (std::string whole = text + FormatDiagnostics(diagnostics); Fits(whole)) {
    absl::StripTrailingAsciiWhitespace(&whole);
    return whole;
  }
  constexpr std::size_t kLastLineBytes = 100;
  std::size_t shown = 0;
  for (Diagnostic diagnostic : diagnostics) {
    if (diagnostic.severity != Diagnostic::Severity::kError) continue;
    diagnostic.source_line.clear();
    const std::string line = FormatDiagnostics({&diagnostic, 1});
    if (shown > 0 && !Fits(text + line, kLastLineBytes)) break;
    text += line;
    ++shown;
  }
  if (shown < diagnostics.size()) {
    absl::StrAppend(&text, "and ", diagnostics.size() - shown,
                    " more; CheckDomain or `htn check` lists them all");
  }
  absl::StripTrailingAsciiWhitespace(&text);
  return text;
}

}  // namespace htn::server
