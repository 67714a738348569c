#include "planner/live/stage.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "planner/compiler/program.h"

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
    if (!variable.is_value()) continue;
    value_variables_.insert(value_variables_.end(), variable.type.width(), number);
  }
}

absl::StatusOr<std::shared_ptr<Stage>> Stage::Make(const Changes& changes, const Stage* earlier) {
  std::shared_ptr<Stage> stage(new Stage(changes));
  const Objects& objects = stage->objects();
  absl::Status status = stage->checker_.Measure(stage->domain_, stage->program_->layout(), objects);
  if (status.ok()) status = stage->planner_.Load(stage->program_, stage->loaded_);
  if (!status.ok()) return status;
  const absl::StatusOr<ObjectNumbers> numbers = NumberObjects(objects);
  if (!numbers.ok()) {
    return absl::InvalidArgumentError(absl::StrCat("objects: ", numbers.status().message()));
  }
  if (earlier != nullptr) {
    stage->renumbering_.emplace(stage->domain_, earlier->objects(), objects, *numbers);
    stage->ChangeWorld(stage->renumbering_->Facts(earlier->world_.facts()));
  }
  return stage;
}

absl::Status Stage::CheckFacts(Words facts, bool of_world) {
  const bool valid = of_world ? checker_.CheckWorldFacts(facts) : checker_.CheckFormOfFacts(facts);
  return valid ? absl::OkStatus() : absl::InvalidArgumentError(checker_.error());
}

absl::Status Stage::CheckCalls(Words calls) {
  const bool valid = checker_.CheckFormOfCalls(calls);
  return valid ? absl::OkStatus() : absl::InvalidArgumentError(checker_.error());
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
