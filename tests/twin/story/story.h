// What a game does to a match, line by line. Its words are those of the twin's domains, and its
// objects are numbered from 1 as they are added, so an id that is added again has a new number.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "htn/problem.h"
#include "tests/reference/evaluator.h"
#include "tests/twin/story/versions.h"

namespace htn::twin {

using reference::Call;
using reference::Entry;
using reference::Fact;
using reference::Value;
using Time = std::chrono::milliseconds;

inline constexpr int kWorld = -1;  // In place of an agent.

struct Line {
  enum class Kind : std::uint8_t {
    kTick,       // `elapsed`.
    kSet,        // `agent`, `fact`. For a sensed variable, what the agent's sensor answers.
    kAdd,        // `object`.
    kRemove,     // `object`.
    kJoin,       // `agent`, `tasks`.
    kLeave,      // `agent`.
    kOrder,      // `agent`, `tasks`.
    kFail,       // `steps`: from now on these, and only these, fail when their time is up.
    kPush,       // `release`.
    kReload,     // Saves the match and loads it.
    kReconnect,  // Breaks a remote runner's stream.
    kCheck,      // Adds all values to the timeline.
  };

  Kind kind = Kind::kTick;
  int agent = kWorld;
  Time elapsed{0};
  Fact fact;
  Word object = kNull;
  std::vector<Call> tasks;
  std::vector<std::string> steps;
  int release = 0;
};

struct Story {
  struct Agent {
    int domain = 0;
    bool repeat = false;
    std::uint64_t seed = 0;
  };

  // Any version names its variables and callees as this one does.
  const Domain& domain(int agent = kWorld) const {
    return *releases[0][agent == kWorld ? 0 : agents[agent].domain].domain;
  }
  std::string Spell(int agent, std::span<const Call> calls) const;
  std::string Spell(const Fact& fact) const;
  // The domains, the settings and the lines, for a person to read.
  std::string Describe() const;

  std::span<const Release> releases;
  bool cooperative = false;
  Time first_backoff{0};
  Time longest_backoff{0};
  std::map<std::string, Time> takes;  // By action.
  std::vector<Agent> agents;          // All that ever join.
  Objects objects;                    // Only the ids, of all that are ever added.
  std::vector<int> object_types;      // Likewise.
  std::vector<Line> lines;
};

std::string NameOf(int agent);

}  // namespace htn::twin
