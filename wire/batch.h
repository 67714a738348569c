// The server's side of a batch. htn/arrays.h has what the client sends.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "htn/arrays.h"
#include "htn/planner.h"
#include "htn/problem.h"
#include "planner/model/subnormals.h"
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
  std::optional<SubnormalCheck> subnormals;  // Empty if no agent needs the check.

  // Replaces `agents` by those from `begin` up to `end`, renumbered from 0. It leaves out
  // `running`.
  void Unpack(std::size_t begin, std::size_t end, Agents& agents) const;

  // Refuses the subnormals among the words of agent `index` of the unpacked `agents`.
  absl::Status CheckFloats(const Agents& agents, std::size_t index) const {
    if (!subnormals) return absl::OkStatus();
    if (!agents.values.empty()) {
      const std::size_t size = shared.values.size();
      const Words own = Words(agents.values).subspan(index * size, size);
      if (absl::Status status = subnormals->CheckValues("values", own); !status.ok()) return status;
    }
    if (const Words own = agents.facts[index]; !own.empty()) {
      if (absl::Status status = subnormals->CheckFacts("facts", own); !status.ok()) return status;
    }
    const Words own = agents.calls[index];
    return own.empty() ? absl::OkStatus() : subnormals->CheckCalls("agent_calls", own);
  }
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
