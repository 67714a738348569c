#include "planner/live/stage.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "planner/language/spelling.h"
#include "planner/language/text.h"

namespace htn {
namespace {

// An id is held in the list of objects and in the tokens' index, and has a word in the renumbering.
constexpr std::int64_t kObjectBytes = 128;
// A variable has its shape in the checker and in the planner.
constexpr std::int64_t kVariableBytes = 256;

}  // namespace

Stage::Stage(const Changes& changes)
    : program_(changes.program),
      domain_(DomainOf(*program_)),
      version_(changes.version),
      defaults_(domain_, domain_.default_facts),
      loaded_{.objects = changes.objects.value_or(Objects())},
      world_(domain_),
      tokens_(domain_, version_, loaded_.objects) {
  if (loaded_.objects.counts.empty()) loaded_.objects.counts.resize(domain_.object_types.size());
  fixed_bytes_ = std::int64_t{sizeof(Stage)} + defaults_.bytes() +
                 kVariableBytes * std::ssize(domain_.variables);
  for (const std::string& id : objects().ids) fixed_bytes_ += kObjectBytes + 2 * std::ssize(id);
  for (int number = 0; number < std::ssize(domain_.variables); ++number) {
    const Variable& variable = domain_.variables[number];
    for (const Type key : variable.keys) {
      if (key.kind == Kind::kObject) object_tables_.AddVariable(number);
    }
    if (variable.scope != Scope::kState || !variable.keys.empty()) continue;
    value_variables_.insert(value_variables_.end(), variable.type.width(), number);
  }
}

absl::StatusOr<std::shared_ptr<Stage>> Stage::Make(const Changes& changes, const Stage* earlier) {
  std::shared_ptr<Stage> stage(new Stage(changes));
  const Objects& objects = stage->objects();
  absl::Status status = stage->planner_.Load(stage->program_, stage->loaded_);
  if (!status.ok()) return status;
  const absl::StatusOr<ObjectNumbers> numbers = NumberObjects(objects);
  if (!numbers.ok()) {
    return absl::InvalidArgumentError(absl::StrCat("objects: ", numbers.status().message()));
  }
  stage->ranges_.Reset(stage->domain_, objects);
  if (earlier != nullptr) {
    stage->renumbering_.emplace(stage->domain_, earlier->objects(), objects, *numbers);
    stage->ChangeWorld(stage->renumbering_->Facts(earlier->world_.facts()));
  }
  return stage;
}

absl::Status Stage::CheckFacts(Words facts, bool of_world) {
  while (!facts.empty()) {
    if (static_cast<std::size_t>(facts.front()) >= domain_.variables.size()) {
      return absl::InvalidArgumentError(Cat("there is no variable number ", facts.front()));
    }
    const Variable& variable = domain_.variables[facts.front()];
    const auto refuse = [&](const auto&... parts) {
      return absl::InvalidArgumentError(Cat("`", variable.name, "` ", parts...));
    };
    if ((variable.scope == Scope::kWorld) != of_world) {
      return refuse(of_world ? "is not" : "is", " a world variable, so it does not belong here");
    }
    const std::size_t size = FactSize(variable);
    if (facts.size() < size) return refuse("has a fact that is cut short");
    const std::size_t keys = variable.keys.size();
    for (std::size_t at = 1; at < (of_world ? size : 1 + keys); ++at) {
      const bool is_key = at <= keys;
      const Type type = is_key ? variable.keys[at - 1] : variable.type;
      const bool null_key = is_key && type.kind == Kind::kObject && facts[at] == kNull;
      if (null_key || !Allows(type, facts[at])) {
        return refuse("is given the word ", facts[at], " as ", is_key ? "a key" : "its value",
                      ", which is not a valid ", SpellType(domain_, type));
      }
    }
    facts = facts.subspan(size);
  }
  return absl::OkStatus();
}

absl::Status Stage::CheckCalls(Words calls) {
  while (!calls.empty()) {
    if (calls.front() < kPause || calls.front() >= domain_.callee_count()) {
      return absl::InvalidArgumentError(Cat("there is no task or action number ", calls.front()));
    }
    const std::size_t size = CallSize(domain_, calls.front());
    if (calls.size() < size) return absl::InvalidArgumentError("the last call is cut short");
    calls = calls.subspan(size);
  }
  return absl::OkStatus();
}

bool Stage::Differs(const Variable& variable, Words fact, const FactStore* store) const {
  const Word* known = store == nullptr ? nullptr : store->Find(fact);
  if (known == nullptr) known = defaults_.Find(fact);
  if (known == nullptr) known = variable.initial.data();
  const Words value = fact.last(variable.type.width());
  return !std::equal(value.begin(), value.end(), known);
}

std::optional<ReadSet> Stage::ChangeWorld(Words facts) {
  std::optional<ReadSet> changed;
  ForEachFact(domain_, facts, [&](const Variable& variable, Words fact) {
    if (!Differs(variable, fact, &world_)) return;
    world_.Set(fact);
    if (!changed) changed.emplace();
    changed->AddChange(fact.front(), fact.subspan(1, variable.keys.size()));
  });
  if (changed) planner_.ChangeWorld(facts).IgnoreError();  // They are checked.
  return changed;
}

}  // namespace htn
