// A game's world and agents, and the loop that judges their plans and carries them out.
//
// A match is a function of its save and of the calls made on it since. Its budgets count search
// steps, and nothing depends on a clock, a thread or a hash table's order.
//
// A tick first settles the plans: agents who have left go, stale senses are refreshed, broken steps
// are stopped, and whoever that concerns is looked at. Then the clock moves on, and the steps have
// their turn. See docs/runner.md for the rules.
//
//   match.cc        the game's calls, checked
//   cast.h          all that a match holds
//   director.h      settling, here or through a remote planner
//   stepper.h       the steps' turn
//   save.h          saves, and new versions
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/match/director.h"

namespace htn::match {

// A call with a mistake in it does nothing, and reports that to the game.
class Match {
 public:
  // It has no domain until `SetPrograms`.
  Match(Game& game, const client::RunnerOptions& options, bool is_remote,
        HelperThreads helpers = {});

  // Makes these the match's domains. Agents keep to the one of the same name. After an error
  // nothing has changed. Neither this nor the next two may be called from within a call to the
  // game.
  absl::Status SetPrograms(Programs programs);
  std::string Save();
  absl::Status Load(std::string_view save);
  const Programs& programs() const { return programs_; }
  MatchOptions planning() const { return setting_.planning(); }

  Director& director() { return *director_; }
  // Gives the steps their turn, once the plans are settled.
  void Advance(client::Seconds elapsed);
  // The remote planner has lost the match.
  void StartOver() { director_->StartOver(); }
  std::int64_t tick_search_steps() const { return cast_->replanner.effort().search_steps; }

  // Gives a field's word, or -1.
  Word FindVariable(std::string_view name, Kind kind, std::size_t key_count);
  // Gives the handle of a field that is sensed.
  std::optional<Word> FindSensed(Word field);
  std::vector<Word> FindActions(std::string_view name);  // Their handles, in all domains.
  Symbol FindMember(std::string_view enum_name, std::string_view member);
  Symbol FindObject(std::string_view id);

  Symbol AddObject(std::string_view type, std::string_view id);
  void RemoveObject(Symbol object);
  AgentId AddAgent(std::string_view tasks, const client::AgentOptions& options);
  void SetTasks(AgentId agent, std::string_view tasks);
  void RemoveAgent(AgentId agent);
  std::string SpellArgument(Kind kind, Words value);  // For a call among an agent's tasks.

  // Without an agent, these are of the world.
  void Set(const AgentId* agent, Word field, Words keys, Words value) {
    if (agent == nullptr || !keys.empty() || !SetValue(*agent, field, value))
      SetFact(agent, field, keys, value);
  }
  Datum Get(const AgentId* agent, Word field, Words keys);

  void RefreshSensed(AgentId agent);
  // With `only_lacking`, just for the agents who have lacked a sensor.
  void RefreshAllSensed(bool only_lacking);

  std::vector<AgentId> agents() const;
  Activity activity(AgentId agent);
  std::vector<client::PlannedStep> plan(AgentId agent);
  const Cast& cast() const { return *cast_; }

 private:
  // An entry that the game has named, and a domain that has it.
  struct Place {
    Actor* actor = nullptr;
    MatchDomain* domain = nullptr;  // Null after a mistake.
    ShortList words;                // The game's.
  };

  absl::Status Take(absl::StatusOr<std::unique_ptr<Cast>> cast);
  void Report(const std::string& mistake);
  template <typename LookUp>
  auto LookUpInAnyDomain(LookUp look_up);
  Actor* Find(AgentId agent);
  MatchDomain* FindDomainOf(Word handle, const Actor* actor, Scope scope);
  bool SetValue(AgentId agent, Word field, Words value);
  void SetFact(const AgentId* agent, Word field, Words keys, Words value);
  Place FindPlace(const AgentId* agent, Word field, Words keys);

  Setting setting_;
  Programs programs_;
  std::unique_ptr<Cast> cast_;
  std::unique_ptr<Stepper> stepper_;
  std::unique_ptr<Director> director_;
};

}  // namespace htn::match
