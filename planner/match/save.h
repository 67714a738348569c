// A whole match as bytes. A save holds the game's words with the names that they stand for, and
// each plan as a token, so it reads under any version of its domains. A new version is taken up the
// same way: the match is saved, and read again under it. `WriteSave` gives the order of the parts.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "planner/match/cast.h"

namespace htn::match {

inline constexpr std::string_view kSaveMark = "htn save";
inline constexpr Word kSaveFormat = 2;  // Format 1 lacks the last parts of each agent.

// What becomes of the steps that were under way.
enum class SavedSteps : std::uint8_t { kBeginAgain, kGoOn };

// For a match that is between ticks.
std::string WriteSave(Cast& cast);

// INVALID_ARGUMENT if the save is damaged. FAILED_PRECONDITION if it is of a later format, or has
// agents of a domain that is not among the programs.
absl::StatusOr<std::unique_ptr<Cast>> ReadSave(std::string_view save, Setting& setting,
                                               const Programs& programs, SavedSteps steps);

}  // namespace htn::match
