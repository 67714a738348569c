#include "server/debugger/namer.h"

#include <algorithm>
#include <array>
#include <vector>

#include "planner/base/text.h"
#include "planner/live/fact_store.h"
#include "planner/model/lists.h"
#include "planner/model/name_table.h"
#include "planner/model/spelling.h"
#include "planner/search/plan_parts.h"

namespace htn::server {
namespace {

using google::protobuf::Struct;

constexpr int kMaxEntries = 20'000;

// Calls `use` with the position of each variable that an agent's values hold, and its first word.
template <typename Use>
void ForEachValue(const Domain& domain, Use use) {
  for (Word number = 0; number < std::ssize(domain.variables); ++number) {
    const Variable& variable = domain.variables[number];
    if (!variable.is_value()) continue;
    use(number, domain.names->value_offsets[number]);
  }
}

}  // namespace

bool Namer::Allows(Type type, const Word* value) const {
  return std::all_of(value, value + type.width(),
                     [&](Word word) { return ranges_.Allows(type, word); });
}

std::string Namer::Value(Type type, const Word* value) const {
  if (!Allows(type, value)) return Cat("invalid(", *value, ")");
  if (type.kind == Kind::kObject && *value != kNull) return objects_.ids[*value - 1];
  return SpellValue(domain_, objects_, type, value);
}

std::string Namer::Call(Words call) const {
  if (call.front() != kPause) {
    const Definition& callee = domain_.callee(call.front());
    const Word* argument = call.data() + 1;
    for (int i = 0; i < callee.parameter_count; ++i) {
      const Type type = callee.locals[i].type;
      if (!Allows(type, argument)) return Cat(callee.name, "(", Value(type, argument), ")");
      argument += type.width();
    }
  }
  return SpellCall(domain_, objects_, call.data());
}

std::string Namer::Calls(Words calls) const {
  std::string text;
  while (!calls.empty()) text += Cat(text.empty() ? "" : ", ", Call(TakeCall(domain_, calls)));
  return text;
}

void Namer::Entry(const Word* entry, const Word* value, v1::StateEntry& out) const {
  const Variable& variable = domain_.variables[*entry];
  out.set_variable(variable.name);
  for (const Type key : variable.keys) out.add_keys(Value(key, ++entry));
  out.set_value(Value(variable.type, value));
}

bool Namer::AddFacts(Words facts, StateEntries& out) const {
  for (const FactView fact : FactList(domain_, facts)) {
    if (out.size() >= kMaxEntries) return false;
    Entry(fact.words.data(), fact.value().data(), *out.Add());
  }
  return true;
}

bool Namer::AddState(Words values, FactLists facts, StateEntries& out) const {
  FactStore state(domain_);
  std::vector<Word> fact;
  const auto set = [&](Word number, const Word* value) {
    fact.assign({number});
    fact.insert(fact.end(), value, value + domain_.variables[number].type.width());
    state.Set(fact);
  };
  ForEachValue(domain_, [&](Word number, int offset) { set(number, &values[offset]); });
  for (Word number = 0; number < std::ssize(domain_.variables); ++number) {
    const Variable& variable = domain_.variables[number];
    if (variable.scope == Scope::kWorld && variable.keys.empty()) {
      set(number, variable.initial.data());
    }
  }
  const auto add = [&](Words list) {
    for (const FactView given : FactList(domain_, list)) state.Set(given.words);
  };
  add(domain_.default_facts);
  for (const Words list : facts) add(list);
  return AddFacts(state.facts(), out);
}

// The words of one value are written one after another.
bool Namer::AddChanges(Words writes, v1::TracePlanReply& out) const {
  std::array<Word, 3> before{};
  std::array<Word, 3> after{};
  while (!writes.empty()) {
    const PlannedWrite write = PlannedWrite::Take(domain_, writes);
    const Type type = domain_.variables[write.variable()].type;
    if (write.position() == 0) before = after = {};
    before[write.position()] = write.before;
    after[write.position()] = write.after;
    if (write.position() + 1 < type.width() || before == after) continue;
    if (out.changes_size() == kMaxEntries) return false;
    v1::StateChange& change = *out.add_changes();
    change.set_step(static_cast<int>(write.step));
    change.set_before(Value(type, before.data()));
    Entry(write.word.data(), after.data(), *change.mutable_entry());
  }
  return true;
}

void Namer::SetFact(Words fact, Struct& out) const {
  const Variable& variable = domain_.variables[fact.front()];
  google::protobuf::Value* place = &(*out.mutable_fields())[variable.name];
  const Word* word = fact.data() + 1;
  for (const Type key : variable.keys) {
    place = &(*place->mutable_struct_value()->mutable_fields())[Value(key, word++)];
  }
  if (variable.type.kind == Kind::kObject && *word == kNull) {
    place->set_null_value(google::protobuf::NULL_VALUE);
  } else {
    place->set_string_value(Value(variable.type, word));
  }
}

void Namer::SetProblem(Words values, FactLists facts, Words goal, v1::PlanRequest& out) const {
  Struct& objects = *out.mutable_objects() = {};
  Struct& state = *out.mutable_state() = {};
  Struct& sensed = *out.mutable_sensed() = {};
  Struct& wanted = *out.mutable_goal() = {};

  std::size_t first = 0;
  for (std::size_t i = 0; i < objects_.counts.size(); ++i) {
    const ObjectType& type = domain_.object_types[i];
    const std::size_t end = first + objects_.counts[i];
    for (std::size_t at = first + type.constants.size(); at < end; ++at) {
      google::protobuf::Value& ids = (*objects.mutable_fields())[type.name];
      ids.mutable_list_value()->add_values()->set_string_value(objects_.ids[at]);
    }
    first = end;
  }
  ForEachValue(domain_, [&](Word number, int offset) {
    const Variable& variable = domain_.variables[number];
    const Words value = values.subspan(offset, variable.type.width());
    if (std::equal(value.begin(), value.end(), &domain_.default_values[offset])) return;
    (*state.mutable_fields())[variable.name].set_string_value(Value(variable.type, value.data()));
  });
  for (const Words list : facts) {
    for (const FactView fact : FactList(domain_, list)) {
      SetFact(fact.words, fact.variable().scope == Scope::kSensed ? sensed : state);
    }
  }
  for (const FactView fact : FactList(domain_, goal)) SetFact(fact.words, wanted);
}

}  // namespace htn::server
