// What the tests of the language share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "htn/load.h"
#include "planner/base/text.h"

namespace htn {

// Declarations for a test to add sections to. They end with a list of actions.
inline const std::string kGuard = R"(domain: guard
types:
  Alert: [calm, wary, hostile]
  Mood: [glad, calm]
  Unit: object
  Soldier: Unit
  Enemy: Unit
  Cover: object
state:
  alert: Alert
  mood: Mood
  ammo: int = 30
  speed: float
  belief: probability
  alive: bool
  target: Enemy
  here: vec3
  bag[Alert]: int
world:
  hp[Unit]: int = 100
  sees[Enemy, Cover]: bool
  night: bool
sensed:
  path[Cover]: float
actions:
  reload: {}
  fire(Enemy e): {}
  mix(int n, float x, bool b, Alert a, Unit u, vec3 v): {}
)";

inline absl::StatusOr<std::string> ReadFile(const std::string& path) {
  const std::ifstream file(path);
  if (!file) return absl::NotFoundError("no such file");
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

inline LoadedDomain Load(const std::string& text) {
  return LoadDomain(std::vector<SourceFile>{{"d.yaml", text}});
}

// Each as "<the source from its column on> => <message>", which pins the place too.
inline std::vector<std::string> Messages(const LoadedDomain& loaded) {
  std::vector<std::string> messages;
  for (const Diagnostic& diagnostic : loaded.diagnostics) {
    std::string_view rest = diagnostic.source_line;
    for (int i = 1; i < diagnostic.column; ++i) rest.remove_prefix(FirstCharacter(rest).size);
    messages.push_back(Cat(rest, " => ", diagnostic.message));
  }
  return messages;
}

inline std::string Repeat(std::string_view text, int times) {
  std::string repeated;
  for (int i = 0; i < times; ++i) repeated += text;
  return repeated;
}

}  // namespace htn
