// Many agents that share a world, as flat arrays. domain.h describes the lists of words.
//
//   Batch batch{.shared = {.world = problem.world, .calls = problem.calls}};
//   for (const Npc& npc : npcs) batch.Add({.values = npc.values});
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "htn/planner.h"
#include "htn/problem.h"
#include "wire/packer.h"
#include "wire/running.h"
#include "wire/words.h"

namespace htn::wire {

// What differs from agent to agent.
struct Agents {
  std::size_t count = 0;
  std::vector<Word> values;  // Of all agents, end to end. Empty if all take the defaults.
  WordLists facts;
  WordLists calls;               // Empty if the agents share their tasks.
  std::vector<Word> seeds;       // Agents past its end have the seed 0.
  std::vector<Running> running;  // For `Batch::running`. Agents past its end have no plan yet.

  // Copies all but the script and the running plan. Give every agent values, or none; likewise
  // calls.
  void Add(const Agent& agent) {
    values.insert(values.end(), agent.values.begin(), agent.values.end());
    facts.Set(count, agent.facts);
    calls.Set(count, agent.calls);
    if (agent.seed != 0) {
      seeds.resize(count);
      seeds.push_back(static_cast<Word>(agent.seed));
    }
    ++count;
  }
  // Keeps the memory, for the next tick's batch.
  void clear();
};

// What a client sends. Give the tasks in one way: `plan`, `shared.calls` or `agents.calls`.
struct Batch {
  Problem shared;    // Only its world, calls, goal and objective are sent. Ids are optional.
  std::string plan;  // As in a problem file. This is the way to send a script.
  Agents agents;
  Packer earlier_values;  // Those that come before `agents.values`.
  bool running = false;   // The agents carry their plans out and ask again. Needs the objects' ids.
  bool cooperative = false;

  // As `Agents::Add`, but packs the values of earlier agents.
  // So `agents.values` holds only the latest, always with this agent's.
  void Add(const Agent& agent) {
    if (agents.values.size() > kPackedAtOnce) {
      earlier_values.Append(agents.values);
      agents.values.clear();
    }
    agents.Add(agent);
  }
  void ClearAgents() {
    agents.clear();
    earlier_values.clear();
  }
};

// A batch as the server receives it. The agents stay packed, in the request's own memory, until a
// few at a time are planned.
struct PackedBatch {
  Problem shared;  // Its values are the defaults, and its calls or script the shared tasks.
  std::size_t agent_count = 0;
  PackedWords values;
  PackedLists facts;
  PackedLists calls;
  PackedWords seeds;
  std::optional<std::vector<Running>> running;  // On request, and then for every agent.
  bool cooperative = false;

  // Replaces `agents` by those from `begin` up to `end`, renumbered from 0. It leaves out
  // `running`.
  void Unpack(std::size_t begin, std::size_t end, Agents& agents) const;
};

// Agent `index` of `agents`, taking from `shared` what they leave out. It points into both.
inline Agent AgentOf(const Problem& shared, const Agents& agents, std::size_t index) {
  Agent agent = AgentOf(shared);
  const std::size_t size = shared.values.size();
  if (!agents.values.empty()) agent.values = {agents.values.data() + index * size, size};
  agent.facts = agents.facts[index];
  if (!agents.calls.ends.empty()) agent.calls = agents.calls[index];
  if (index < agents.seeds.size()) agent.seed = agents.seeds[index];
  return agent;
}

}  // namespace htn::wire
