// The server's side of a batch. htn/arrays.h has what the client sends.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "htn/arrays.h"
#include "htn/planner.h"
#include "htn/problem.h"
#include "wire/words.h"

namespace htn::wire {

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
