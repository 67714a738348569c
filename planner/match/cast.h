// All that a match holds, and the changes to it that several of its parts make. Each change wakes
// whoever it concerns, and is noted for a remote planner if there is one.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <memory_resource>
#include <queue>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "planner/live/replanner.h"
#include "planner/match/actor.h"
#include "planner/match/game.h"

namespace htn::match {

// What outlasts a `Load` or a new version.
struct Setting {
  Game& game;
  client::RunnerOptions options;
  bool is_remote = false;
  HelperThreads helpers;
  Vocabulary vocabulary;

  MatchOptions planning() const {
    return {.cooperative = options.cooperative,
            .tokens = is_remote,
            .objective = options.objective,
            .budget = options.budget,
            .runner = true};
  }
};

class Cast {
 public:
  // With these objects, and the domains' constants. It has no values and no agents.
  static absl::StatusOr<std::unique_ptr<Cast>> Make(Setting& setting, const Programs& programs,
                                                    ObjectTable objects);

  absl::StatusOr<Symbol> AddObject(std::string_view type, std::string_view id);
  // It must exist. While `in_action`, it lasts until `CollectObjects`.
  void RemoveObject(Symbol object);
  void CollectObjects() {
    if (!doomed_.empty()) RemoveDoomed();
  }

  Actor* Find(AgentId id) {
    Actor* const actor = id.index < actors.size() ? &actors[id.index] : nullptr;
    return actor != nullptr && actor->id == id && actor->life != Actor::Life::kGone ? actor
                                                                                    : nullptr;
  }
  AgentId NextId() const;
  // The id's place must be free, or the next.
  Actor& Enter(AgentId id, MatchDomain& domain, std::uint64_t seed);
  void Remove(const std::vector<Actor*>& gone);

  // These three take the words of the domain.
  void SetValue(Actor& actor, const MatchDomain::Value& place, Words value) {
    const LiveAgent::Change change = actor.live().SetValidValue(place.variable, place.at, value);
    if (change == LiveAgent::Change::kNone) return;
    if (change == LiveAgent::Change::kMatters) replanner.Mark(actor.live());
    Doubt(actor);
    if (!everything_is_unsent && actor.is_known) NoteValue(actor, place, value);
  }
  void SetFact(Actor& actor, Words fact);
  void SetWorldFact(MatchDomain& domain, Words fact);
  // In every domain that has a place for it. Returns whether any has.
  bool ShareWorldFact(Words game_fact);
  // Both hand the planner what the actor holds.
  void TakeTasks(Actor& actor, bool repeat, bool again);
  void TakeBars(Actor& actor);
  void SetProgress(Actor& actor, Progress progress);
  // Something that the conditions of its steps may read has changed.
  void Doubt(Actor& actor) {
    actor.doubts_runs = actor.doubts_ready = true;
    has_doubts |= actor.must_judge || actor.has_step_reads;
  }
  void Note(Actor& actor, Actor::Unsent what);
  void MakeBusy(Actor& actor);  // It has a new plan.
  void WaitForReply(Actor& actor);
  void SetAlarm(const Actor& actor, Time time) { alarms.emplace(time, actor.id.index); }
  void Report(const Actor& actor, std::string_view message) const;

  Setting& setting;
  ObjectTable objects;
  std::vector<std::unique_ptr<MatchDomain>> domains;
  std::vector<Word> unused_facts;  // Of the world, in the game's words: those that fit no domain.
  std::pmr::monotonic_buffer_resource actor_memory;  // So that they lie in their order.
  std::pmr::deque<Actor> actors{&actor_memory};
  absl::btree_set<std::uint32_t> free_actors;
  Replanner replanner;

  Time now{0};
  std::uint64_t tick = 1;           // Of the game.
  std::uint64_t planned_ticks = 0;  // Those that the planner has answered, here or on a server.
  std::uint64_t last_run = 0;
  std::uint64_t removals = 0;  // Of objects.
  bool in_action = false;

  using Alarm = std::pair<Time, std::uint32_t>;  // When to look at an actor's bars and poll.
  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms;
  std::vector<std::uint32_t> busy;  // Places in `actors`.
  bool has_doubts = false;          // Some actor's runs have to be judged.
  std::vector<Actor*> leaving;
  std::vector<AgentId> resting;
  std::vector<AgentId> with_stale_senses;
  std::vector<AgentId> maybe_quick;

  // For a remote planner. While it is to be told everything, nothing else is noted.
  bool everything_is_unsent = true;
  std::vector<Actor*> with_unsent;
  std::vector<AgentId> held;
  std::vector<htn::AgentId> unsent_removals;

 private:
  Cast(Setting& own_setting, ObjectTable own_objects);

  void NoteValue(Actor& actor, const MatchDomain::Value& place, Words value);
  void NoteIfQuick(Actor& actor);
  bool NeedsLookFirst(Actor& actor, Progress before);
  void RemoveDoomed();
  void AddConstants(const Domain& domain);
  absl::Status Place(MatchDomain& domain, Symbol object);

  std::vector<Symbol> doomed_;
};

}  // namespace htn::match
