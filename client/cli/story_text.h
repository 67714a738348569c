// A story's timeline and failures as text. Each result ends with a line end.
#pragma once

#include <cstdint>
#include <string>

#include "client/cli/story_player.h"

namespace htn::cli {

// Empty for a `wait`, and for the lines that set the scene.
std::string FormatLine(std::int64_t tick, const Story::Line& line);
std::string FormatEvent(const StoryEvent& event);
std::string FormatFailure(const Story& story, std::int64_t tick, const Story::Line& line,
                          const std::string& why);

}  // namespace htn::cli
