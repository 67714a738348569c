// Records a battle, and writes it as one web page that needs no other file.
#pragma once

#include <string>

#include "examples/skirmish/battle.h"
#include "examples/skirmish/intent.h"
#include "nlohmann/json.hpp"

namespace skirmish {

class Replay {
 public:
  void Record(const Battle& battle, const Intents& intents);

  std::string Page(const Battle& battle, const std::string& title) const;

 private:
  nlohmann::json frames_;
};

}  // namespace skirmish
