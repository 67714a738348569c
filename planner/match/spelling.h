// The game's words as text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "planner/match/cast.h"

namespace htn::match {

std::string NameOf(const Cast& cast, Symbol symbol);  // A member's name, an object's id, or "null".
std::string SpellValue(const Cast& cast, Kind kind,
                       const Word* value);  // As an argument of a call.
std::string SpellCall(const Cast& cast, const Definition& callee, const Word* arguments);

// Why the fact, or the entry at its start, does not fit a domain that has its variable.
std::string WhyNotEntry(const Cast& cast, const MatchDomain& domain, Words entry);
std::string WhyNotFact(const Cast& cast, const MatchDomain& domain, Words fact);

// `move(a, b)` or `sees[orc]`; just the name if there are no items.
std::string Enclose(std::string_view name, char open, const std::vector<std::string>& items,
                    char close);

}  // namespace htn::match
