// The part of the game that plans.
#pragma once

#include <string>

// Plans for a problem in YAML or JSON. Returns the steps, one a line, or why there are none.
std::string Think(const std::string& problem_text);
