// All that a runner knows of its game: the world, the agents, and who needs attention.
#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "client/runner/agent_plan.h"
#include "client/runner/backoff.h"
#include "client/runner/store.h"
#include "client/runner/vocabulary.h"
#include "htn/runner.h"
#include "planner/base/text.h"

namespace htn::client {

struct Actor {
  // What the next tick has to tell the planner, besides changed values.
  enum News : std::uint8_t { kValues = 1, kTasks = 2, kProgress = 4, kEverything = 8 };
  enum class Life : std::uint8_t { kPresent, kLeaving, kGone };

  AgentId id;
  Life life = Life::kPresent;
  AgentOptions options;
  Store values{Scope::kState};
  std::vector<Word> tasks;
  AgentPlan plan;
  Backoff backoff;
  std::uint64_t revised_at = 0;  // See `Cast::revision`.

  std::uint8_t news = 0;
  std::vector<std::pair<Entry, Datum>> sensed;  // That the planner asked for.
  std::vector<Word> told_tasks;
  bool known = false;     // To the planner.
  bool busy = false;      // It is in `Cast::busy`.
  bool done = false;      // Its present tasks are finished.
  bool again = false;     // It was given tasks after finishing `told_tasks`.
  bool stalled = false;   // The planner's last answer was no plan.
  bool unsensed = false;  // The planner waits for a sensed value that the game could not give.
  bool held = false;      // It outran a reply, so it starts no step until the next one.
};

struct Cast {
  // Null if the id names no agent.
  Actor* Find(AgentId id) {
    if (id.index >= actors.size()) return nullptr;
    Actor& actor = actors[id.index];
    return actor.id == id && actor.life != Actor::Life::kGone ? &actor : nullptr;
  }

  Actor& Add() {
    if (vacant.empty()) {
      vacant.push_back(actors.size());
      actors.emplace_back().id.index = vacant.back();
    }
    Actor& actor = actors[vacant.back()];
    vacant.pop_back();
    actor.life = Actor::Life::kPresent;
    ++actor.id.generation;
    Note(actor, Actor::kEverything);
    return actor;
  }

  void Remove(Actor& actor) {
    if (actor.known) removed.push_back(actor.id.index);
    vacant.push_back(actor.id.index);
    actor = {.id = actor.id, .life = Actor::Life::kGone, .news = actor.news, .busy = actor.busy};
  }

  void Note(Actor& actor, Actor::News news) {
    if (actor.news == 0) with_news.push_back(&actor);
    actor.news |= news;
  }

  void Wake(Actor& actor) {
    if (!std::exchange(actor.busy, true)) busy.push_back(&actor);
  }

  void ReviseAll() { all_revised_at = ++revision; }
  void ReviseWorld(int variable) {
    if (variable >= std::ssize(world_revised_at)) world_revised_at.resize(variable + 1);
    world_revised_at[variable] = ++revision;
  }
  void CollectObjects() {
    if (vocabulary.symbols().Collect()) ReviseAll();
  }

  void Report(absl::Status status) {
    if (mistake.ok()) mistake = std::move(status);
  }
  void Report(const Actor& actor, std::string_view message) {
    Report(absl::InvalidArgumentError(Cat("agent ", actor.id.index, ": ", message)));
  }

  RunnerOptions options;
  Vocabulary vocabulary;
  Store world{Scope::kWorld};
  // Counts changes, so that a condition is judged again only after one that may matter to it.
  std::uint64_t revision = 1;
  std::uint64_t all_revised_at = 1;             // The objects or the domain.
  std::vector<std::uint64_t> world_revised_at;  // By handle.
  // An action's callback is running. Objects that it removes stay until its effects are applied.
  bool in_action = false;

  std::deque<Actor> actors;  // By index. A callback that adds one moves no other.
  std::vector<std::uint32_t> vacant;
  std::vector<Actor*> busy;     // May have a step to run.
  std::vector<Actor*> leaving;  // Their steps are yet to be stopped.
  std::vector<Actor*> with_news;
  std::vector<Word> removed;  // Since the last tick.
  absl::Status mistake;
};

}  // namespace htn::client
