// What the replay shows of red's planning.
#pragma once

#include <string>
#include <vector>

namespace skirmish {

struct Intent {
  std::string order;  // For a squad, the cover that it holds or is heading for.
  std::string step;
};

// In the battle's order. Defenders and the fallen have empty ones.
struct Intents {
  std::vector<Intent> units;
  std::vector<Intent> squads;
};

}  // namespace skirmish
