#include "planner/document/yaml_guard.h"

#include <algorithm>
#include <string>
#include <utility>

#include "planner/base/input_limits.h"
#include "planner/base/text.h"
#include "planner/document/document_checks.h"
#include "planner/document/yaml_parser.h"

namespace htn {
namespace {

// The parser scans all of a line's brackets before its first event. This is far enough past
// `kMaxDocumentDepth` that brackets in quotes and comments do not reach it.
constexpr int kMaxOpenBrackets = 10'000;

// Hands out a text in small parts, and ends it early if the parser takes too much between events.
struct MeteredInput {
  static constexpr std::size_t kPartBytes = 4096;

  static ssize_t Read(void* self, void* buffer, std::size_t room) {
    auto& input = *static_cast<MeteredInput*>(self);
    if (input.exceeded()) return 0;
    const std::size_t size =
        input.rest.copy(static_cast<char*>(buffer), std::min(room, kPartBytes));
    input.rest.remove_prefix(size);
    input.since_event += size;
    return static_cast<ssize_t>(size);
  }

  bool exceeded() const { return since_event > kMaxYamlPieceBytes + kPartBytes; }

  std::string_view rest;
  std::size_t since_event = 0;
};

// While brackets might still turn out to be a key, the parser holds every token since, at some 250
// bytes each. Only it knows when, so this is a dry run. The real run cannot be metered, because
// libfyaml promises no offsets into the whole text when it reads in parts.
bool CheckReadAhead(Reporter& reporter, int first_line) {
  MeteredInput input{reporter.source()};
  const YamlParser parser;
  fy_parser_set_input_callback(parser.get(), &input, MeteredInput::Read);
  Node place{.line = first_line, .column = 1};
  int depth = 0;
  parser.ForEachEvent([&](fy_event& event) {
    if (input.exceeded()) return false;
    input.since_event = 0;
    if (const fy_mark* mark = fy_event_end_mark(&event)) {
      place.line = mark->line + first_line;
      place.column = mark->column + 1;
    }
    depth += event.type == FYET_MAPPING_START || event.type == FYET_SEQUENCE_START;
    depth -= event.type == FYET_MAPPING_END || event.type == FYET_SEQUENCE_END;
    return depth <= kMaxDocumentDepth;  // The real run ends there too, and says why.
  });
  if (!input.exceeded()) return true;
  reporter.Error(reporter.Locate(place),
                 Cat("what follows is over the limit of ", kMaxYamlPieceBytes >> 20,
                     " MiB for one piece of YAML; write it as a list or a map with an item on each "
                     "line, or name the file .json if it is JSON"));
  return false;
}

}  // namespace

bool IsSafeForYamlParser(Reporter& reporter, int first_line) {
  const std::string_view text = reporter.source();
  const auto refuse = [&](std::size_t at, std::string message) {
    return RefuseAt(reporter, first_line, at, std::move(message));
  };
  if (!CheckEncoding(reporter, first_line)) return false;
  int open = 0;
  int line_ends = 0;  // Since the last visible character.
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    // Runs of blank lines, and tag directives, take the parser quadratic time.
    if (c == '%' && line_ends > 0 && text.substr(at).starts_with("%TAG")) {
      return refuse(at, "YAML tags are not allowed");
    }
    if (!IsSpace(c)) line_ends = 0;
    if (c == '[' || c == '{') ++open;
    if ((c == ']' || c == '}') && open > 0) --open;
    if (open > kMaxOpenBrackets) return refuse(at, TooDeep());
    if (!EndsLine(text, at)) continue;
    open = 0;
    if (line_ends++ > kMaxBlankLines) {
      return refuse(at, Cat("more blank lines in a row than the limit of ", kMaxBlankLines));
    }
  }
  return text.size() <= kMaxYamlPieceBytes || CheckReadAhead(reporter, first_line);
}

}  // namespace htn
