#include "client/cli/story_values.h"

#include <array>
#include <cstddef>
#include <tuple>
#include <utility>

#include "planner/base/input_limits.h"

namespace htn::cli {
namespace {

using client::AgentId;
using client::Runner;
using client::Symbol;

// The runner's calls for one C++ type and one number of keys.
struct Access {
  void (*set)(Runner&, std::optional<AgentId>, const Story::Fact&);
  Datum (*get)(Runner&, std::optional<AgentId>, const Story::Fact&);
  void (*bind)(Runner&, const Variable&, const Sensor&);
};

template <typename T, std::size_t KeyCount>
struct TypedAccess {
  static client::Field<T, KeyCount> Find(Runner& runner, const Story::Fact& fact) {
    std::array<Symbol, KeyCount> keys;
    for (auto key = fact.keys.begin(); Symbol & symbol : keys)
      symbol = {Resolve(runner, *key++)[0]};
    return std::apply(runner.FindTable<T, KeyCount>(fact.variable), keys);
  }

  static void Set(Runner& runner, std::optional<AgentId> agent, const Story::Fact& fact) {
    const client::Field<T, KeyCount> field = Find(runner, fact);
    const T value = client::FromWords<T>(Resolve(runner, fact.value).data());
    agent ? runner.Set(*agent, field, value) : runner.SetWorld(field, value);
  }

  static Datum Get(Runner& runner, std::optional<AgentId> agent, const Story::Fact& fact) {
    const client::Field<T, KeyCount> field = Find(runner, fact);
    return client::ToDatum(agent ? runner.Get(*agent, field) : runner.GetWorld(field));
  }

  static void Bind(Runner& runner, const Variable& variable, const Sensor& sensor) {
    runner.BindSensed<T, KeyCount>(variable.name, [sensor](AgentId, auto... keys) {
      return client::FromWords<T>(sensor(std::array<Symbol, KeyCount>{keys...}).data());
    });
  }
};

template <typename T, std::size_t... KeyCount>
Access AccessAmong(std::size_t key_count, std::index_sequence<KeyCount...>) {
  static constexpr Access kAll[] = {{TypedAccess<T, KeyCount>::Set, TypedAccess<T, KeyCount>::Get,
                                     TypedAccess<T, KeyCount>::Bind}...};
  return kAll[key_count];
}

Access AccessFor(Kind kind, std::size_t key_count) {
  constexpr auto kKeyCounts = std::make_index_sequence<kMaxTableKeys + 1>();
  switch (kind) {
    case Kind::kBool:
      return AccessAmong<bool>(key_count, kKeyCounts);
    case Kind::kInt:
      return AccessAmong<std::int64_t>(key_count, kKeyCounts);
    case Kind::kFloat:
    case Kind::kProbability:
      return AccessAmong<double>(key_count, kKeyCounts);
    case Kind::kVec3:
      return AccessAmong<client::Vec3>(key_count, kKeyCounts);
    case Kind::kEnum:
    case Kind::kObject:
      break;
  }
  return AccessAmong<Symbol>(key_count, kKeyCounts);
}

}  // namespace

Datum Resolve(Runner& runner, const Story::Value& value) {
  if (value.kind == Kind::kEnum) return {runner.FindMember(value.enum_name, value.name).word};
  if (value.kind != Kind::kObject) return value.words;
  return {(value.name.empty() ? Symbol() : runner.FindObject(value.name)).word};
}

void SetFact(Runner& runner, std::optional<AgentId> agent, const Story::Fact& fact) {
  AccessFor(fact.value.kind, fact.keys.size()).set(runner, agent, fact);
}

Datum GetFact(Runner& runner, std::optional<AgentId> agent, const Story::Fact& fact) {
  return AccessFor(fact.value.kind, fact.keys.size()).get(runner, agent, fact);
}

void BindSensor(Runner& runner, const Variable& variable, const Sensor& sensor) {
  AccessFor(variable.type.kind, variable.keys.size()).bind(runner, variable, sensor);
}

}  // namespace htn::cli
