// A problem by name, built in code as a problem file would give it.
//
//   const Node problem = ProblemBuilder("fight")
//                            .SetObjects("Enemy", {"orc", "troll"})
//                            .Set("target", "orc")
//                            .Set("hp", {"orc"}, 40)
//                            .Build();
//
// Nothing is checked until a domain reads the problem. A later value for one entry wins.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "htn/answer.h"
#include "htn/document.h"
#include "htn/problem.h"

namespace htn::client {

class ProblemBuilder {
 public:
  using Names = std::vector<std::string>;
  // A bool, a number, a `Vec3`, an enum member's name or an object's id; `std::nullopt` is null.
  using Datum = std::optional<Argument>;

  // `plan` is one or more task calls: "fight", or "go(mine), dig".
  explicit ProblemBuilder(std::string plan);

  ProblemBuilder& SetObjects(const std::string& type, const Names& ids);
  ProblemBuilder& SetObjective(Objective objective);
  ProblemBuilder& SetSeed(std::uint64_t seed);

  // A `state` or `world` value.
  ProblemBuilder& Set(const std::string& name, const Datum& value) { return Set(name, {}, value); }
  ProblemBuilder& Set(const std::string& name, const Names& keys, const Datum& value);
  // A `sensed` value. A `MissingFact` gives the name and the keys.
  ProblemBuilder& SetSensed(const std::string& name, const Names& keys, const Datum& value);
  // A value that must hold after the last step.
  ProblemBuilder& SetGoal(const std::string& name, const Names& keys, const Datum& value);

  Node Build() const;

 private:
  ProblemBuilder& SetEntry(const std::string& section, const std::string& name, const Names& keys,
                           const Datum& value);

  std::map<Names, Node> leaves_;  // By their path from the document's root.
};

}  // namespace htn::client
