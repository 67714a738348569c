#include "client/cli/story_text.h"

#include <variant>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "planner/base/text.h"

namespace htn::cli {
namespace {

constexpr std::size_t kMostStepsShown = 12;

std::string Time(std::int64_t tick) {
  return absl::StrFormat("%.1f", static_cast<double>(tick) / Story::kTicksPerSecond);
}

std::string Spaced(const std::string& name) { return absl::StrReplaceAll(name, {{"_", " "}}); }

}  // namespace

std::string FormatLine(std::int64_t tick, const Story::Line& line) {
  if (line.text.empty() || std::holds_alternative<Story::Wait>(line.command)) return "";
  return absl::StrFormat("%6s  - %s\n", Time(tick), line.text);
}

std::string FormatEvent(const StoryEvent& event) {
  std::string text = Spaced(event.event);
  if (!event.step.empty()) text += Cat(" ", event.step);
  if (event.event == "plan") text += Cat(" ", SpellSteps(event.plan, kMostStepsShown));
  if (!event.reason.empty()) text += Cat(" (", Spaced(event.reason), ")");
  if (!event.message.empty()) text += Cat(": ", event.message);
  return absl::StrFormat("%6s  %s: %s\n", Time(event.tick), event.agent, text);
}

std::string FormatFailure(const Story& story, std::int64_t tick, const Story::Line& line,
                          const std::string& why) {
  std::string text = Cat(story.file, ":", line.location.line, ":", line.location.column,
                         ": failed: ", story.name, "\n  at ", Time(tick), " s:\n");
  for (const std::string_view part : SplitLines(why)) {
    if (!part.empty()) text += Cat("    ", part, "\n");
  }
  return text;
}

}  // namespace htn::cli
