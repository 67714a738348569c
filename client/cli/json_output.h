// Results as JSON, each on one line without its line end.
#pragma once

#include <string>

#include "client/cli/bench_report.h"
#include "client/cli/story_player.h"
#include "htn/answer.h"

namespace htn::cli {

// `outcome` and `steps` are always there, and the other keys only when they have something to say.
std::string ToJson(const Answer& answer);

std::string ToJson(const BenchReport& report);

std::string ToJson(const Story& story, const StoryEvent& event);

}  // namespace htn::cli
