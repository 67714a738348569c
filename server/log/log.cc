#include "server/log/log.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "server/log/output.h"
#include "server/log/quote.h"

namespace htn::server::log {
namespace {

constexpr std::size_t kMaxValueBytes = 4000;
constexpr std::array kLevelNames = {"debug", "info", "warning", "error"};

std::atomic<Level> least_level = Level::kWarning;
std::atomic<Format> line_format = Format::kText;
std::atomic<std::int64_t> dropped_lines = 0;  // That the log has yet to tell of.

bool IsWord(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) {
    return absl::ascii_isgraph(c) && c != '"' && c != '=' && c != '\\';
  });
}

void Append(Format format, const Field& field, std::string& line) {
  std::string value = field.value.substr(0, kMaxValueBytes);
  if (value.size() < field.value.size()) value += "...";
  if (format == Format::kJson) {
    absl::StrAppend(&line, line.empty() ? "{\"" : ",\"", field.key,
                    "\":", field.is_text ? Quoted(value) : value);
  } else {
    absl::StrAppend(&line, line.empty() ? "" : " ", field.key, "=",
                    IsWord(value) ? value : Quoted(value));
  }
}

}  // namespace

Field::Field(const char* name, double number)
    : key(name), value(absl::StrCat(number)), is_text(!std::isfinite(number)) {}

void Configure(Level least, Format format) {
  least_level = least;
  line_format = format;
}

bool Enabled(Level level) { return level >= least_level.load(std::memory_order_relaxed); }

std::string Line(Format format, Level level, std::string_view message, Fields fields) {
  std::string line;
  Append(format,
         {"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone())},
         line);
  Append(format, {"level", kLevelNames[static_cast<int>(level)]}, line);
  Append(format, {"message", message}, line);
  for (const Field& field : fields) Append(format, field, line);
  return line.append(format == Format::kJson ? "}\n" : "\n");
}

void Write(Level level, std::string_view message, Fields fields) {
  if (!Enabled(level)) return;
  std::string text = Line(line_format, level, message, fields);
  const std::int64_t dropped = dropped_lines.exchange(0);
  if (dropped > 0) {
    text.insert(0, Line(line_format, Level::kError, "log lines dropped", {{"lines", dropped}}));
  }
  if (!Output::StandardError().Write(std::move(text))) dropped_lines += dropped + 1;
}

}  // namespace htn::server::log
