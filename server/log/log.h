// The server's log: one line for each event, on standard error. Safe on any thread. It never
// waits for a reader: lines that find no room are dropped, and the next one says how many.
//
//   log::Info("domain registered", {{"domain", name}, {"files", files.size()}});
//   log::Warning("cannot reach the store", {{"error", status}});
//
// The message is a fixed phrase and whatever varies is a field. Values are escaped and cut to a
// bounded length, so a caller's text cannot forge a line. Never pass a token, key or password.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace htn::server::log {

enum class Level : std::uint8_t { kDebug, kInfo, kWarning, kError };

enum class Format : std::uint8_t {
  kText,  // time=… level=info message="domain registered" domain=guard
  kJson,  // The same, as one object.
};

struct Field {
  Field(const char* name, std::string_view text) : key(name), value(text) {}
  Field(const char* name, const absl::Status& status) : key(name), value(status.message()) {}
  Field(const char* name, double number);
  template <std::integral Integer>
  Field(const char* name, Integer number)
      : key(name), value(std::to_string(number)), is_text(false) {}

  const char* key;  // In snake_case.
  std::string value;
  bool is_text = true;
};

using Fields = std::initializer_list<Field>;

// For the whole process. Until then, warnings and errors are written, as text.
void Configure(Level least, Format format);
bool Enabled(Level level);

// The line that `Write` would write now, with its line break.
std::string Line(Format format, Level level, std::string_view message, Fields fields);

void Write(Level level, std::string_view message, Fields fields = {});

inline void Debug(std::string_view message, Fields fields = {}) {
  Write(Level::kDebug, message, fields);
}
inline void Info(std::string_view message, Fields fields = {}) {
  Write(Level::kInfo, message, fields);
}
inline void Warning(std::string_view message, Fields fields = {}) {
  Write(Level::kWarning, message, fields);
}
inline void Error(std::string_view message, Fields fields = {}) {
  Write(Level::kError, message, fields);
}

}  // namespace htn::server::log
