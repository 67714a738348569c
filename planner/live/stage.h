// What the agents of one domain share in a match: the objects, the world, and a planner that has
// them loaded. When objects come or go, another stage takes its place.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "htn/planner.h"
#include "htn/stream.h"
#include "planner/live/fact_store.h"
#include "planner/live/plan_token.h"
#include "planner/live/renumbering.h"
#include "planner/machine/read_set.h"
#include "planner/machine/state_loader.h"

namespace htn {

// Views share it, for the sake of its objects.
class Stage : public std::enable_shared_from_this<Stage> {
 public:
  // With the objects of `changes`, and the world of `earlier` unless that is null.
  static absl::StatusOr<std::shared_ptr<Stage>> Make(const Changes& changes, const Stage* earlier);

  const std::shared_ptr<const Program>& program() const { return program_; }
  const Domain& domain() const { return domain_; }
  const std::string& version() const { return version_; }
  const Objects& objects() const { return loaded_.objects; }
  Words world() const { return world_.facts(); }
  std::int64_t bytes() const { return fixed_bytes_ + world_.bytes() + planner_.bytes(); }
  Planner& planner() { return planner_; }
  PlanTokens& tokens() { return tokens_; }
  // From the objects of the earlier stage, if there was one.
  const std::optional<Renumbering>& renumbering() const { return renumbering_; }
  // The variable that a word of an agent's values belongs to.
  int variable_at(std::size_t value) const { return value_variables_[value]; }

  // Every entry of the tables that have an object as a key.
  const ReadSet& object_tables() const { return object_tables_; }

  bool Allows(Type type, Word word) const { return checker_.ranges().Allows(type, word); }
  // Checks facts of the world, or else those of an agent, whose values it leaves to the planner.
  absl::Status CheckFacts(Words facts, bool of_world);
  // Leaves the arguments to the planner.
  absl::Status CheckCalls(Words calls);

  // Whether the fact gives its entry another value than `store` does, or else its default.
  bool Differs(const Variable& variable, Words fact, const FactStore* store) const;
  // Applies checked facts, and returns what they changed, if anything.
  std::optional<ReadSet> ChangeWorld(Words facts);

 private:
  explicit Stage(const Changes& changes);

  const std::shared_ptr<const Program> program_;
  const Domain& domain_;
  const std::string version_;
  const FactStore defaults_;
  World loaded_;  // What the planner loaded, before any facts.
  FactStore world_;
  std::optional<Renumbering> renumbering_;
  StateLoader checker_;  // It loads nothing.
  std::int64_t fixed_bytes_ = 0;
  std::vector<int> value_variables_;
  ReadSet object_tables_;
  PlanTokens tokens_;
  Planner planner_;
};

}  // namespace htn
