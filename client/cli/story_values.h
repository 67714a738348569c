// Sets, gets and senses a runner's values by name. The runner's own interface is typed at compile
// time, while a story learns each variable's kind and number of keys only when it is read.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "htn/runner.h"
#include "planner/load/story.h"

namespace htn::cli {

// The value as `runner` holds it: a member or an object becomes its symbol's word.
Datum Resolve(client::Runner& runner, const Story::Value& value);

// Without an `agent` the fact is the world's. `GetFact` returns what stands in its value's place.
void SetFact(client::Runner& runner, std::optional<client::AgentId> agent, const Story::Fact& fact);
Datum GetFact(client::Runner& runner, std::optional<client::AgentId> agent,
              const Story::Fact& fact);

using Sensor = std::function<Datum(std::span<const client::Symbol> keys)>;
void BindSensor(client::Runner& runner, const Variable& variable, const Sensor& sensor);

}  // namespace htn::cli
