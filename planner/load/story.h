// A story: agents in a world that changes over time, with checks of what they do. docs/stories.md
// describes the file. Here it has been checked against its domains, and it refers to everything by
// name, so any runner can play it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "htn/document.h"
#include "htn/domain.h"
#include "htn/problem.h"

namespace htn {

struct Story {
  static constexpr int kTicksPerSecond = 10;
  static constexpr std::int64_t kMaxTicks = 1'000'000;  // Of all of a story's waits together.
  static constexpr std::int64_t kForever = std::numeric_limits<std::int64_t>::max();

  struct Value {
    Kind kind = Kind::kBool;
    Datum words{};          // Of a bool, a number or a vec3.
    std::string name;       // An enum's member or an object's id; empty for null.
    std::string enum_name;  // Of a member.
  };

  // The value of a variable, or of one entry of a table.
  struct Fact {
    std::string agent;  // Empty for a `world` or `sensed` variable.
    std::string variable;
    std::vector<Value> keys;
    Value value;
  };

  struct Object {
    std::string type;
    std::string id;
  };

  struct Agent {
    std::string name;
    std::string tasks;       // As a runner takes them; may be empty.
    std::size_t domain = 0;  // Into `domains`.
    bool repeat = false;
    std::optional<std::uint64_t> seed;
    std::vector<Fact> state;
  };

  struct AgentTasks {
    std::string agent;
    std::string tasks;
  };

  struct AgentSteps {
    std::string agent;               // It may have left.
    std::vector<std::string> steps;  // Each has been through `NormalizeStep`.
  };

  // The kinds of line, named after their keys.
  struct Wait {
    std::int64_t ticks = 0;
  };
  struct Set {
    std::vector<Fact> facts;
  };
  struct Sense {
    std::vector<Fact> facts;
  };
  struct Add {
    std::vector<Object> objects;
  };
  struct Remove {
    std::vector<std::string> ids;
  };
  struct Join {
    std::vector<Agent> agents;
  };
  struct Leave {
    std::vector<std::string> agents;
  };
  struct Order {
    std::vector<AgentTasks> orders;
  };
  struct Fail {
    std::vector<std::string> calls;  // Steps, and names of actions that stand for all their calls.
  };
  struct Push {
    std::size_t domain = 0;  // Into `domains`.
    std::shared_ptr<const Domain> version;
  };
  struct Reload {};
  struct Doing {
    std::vector<AgentSteps> expected;
  };
  struct Began {
    std::vector<AgentSteps> expected;
  };
  struct Values {
    std::vector<Fact> expected;
  };
  using Command = std::variant<Wait, Set, Sense, Add, Remove, Join, Leave, Order, Fail, Push,
                               Reload, Doing, Began, Values>;

  struct Line {
    Command command;
    Location location;  // In the test file.
    std::string text;   // Much as it was written. Empty for the lines that set the scene.
  };

  std::string name;
  std::string file;
  Location location;
  // The first version of each: the test file's domain, and then those that agents name. All are in
  // the match from the start.
  std::vector<std::shared_ptr<const Domain>> domains;
  bool cooperative = false;
  Objective objective = Objective::kFirst;
  std::map<std::string, std::int64_t> takes;  // In ticks, by action. The others take one.
  // The first four set the scene, from the case's `objects`, `state`, `sensed` and `agents`.
  std::vector<Line> lines;
};

// Returns the domain whose root file is at a path, or its errors.
using DomainLoader =
    std::function<absl::StatusOr<std::shared_ptr<const Domain>>(const std::string& path)>;

// Reads a `StoryCase` of the test file `file`, whose domain is `domain`. The first mistake gives
// INVALID_ARGUMENT, with a message that starts "file:line:column: error: ".
absl::StatusOr<Story> ReadStory(const std::string& file, const Node& node,
                                const std::shared_ptr<const Domain>& domain,
                                const DomainLoader& load);

}  // namespace htn
