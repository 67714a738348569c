#include "client/runner/evaluator.h"

#include <limits>

namespace htn::client {

using Answer = Evaluator::Verdict::Answer;

void Evaluator::SetProgram(std::shared_ptr<const Program> program) {
  program_ = std::move(program);
  loaded_ = nullptr;
}

void Evaluator::BindSensor(int variable, Sensor sensor) {
  sensors_[variable] = std::make_shared<Sensor>(std::move(sensor));
}

void Evaluator::Set(Actor* actor, int variable, Words keys, const Datum& value) {
  Vocabulary& vocabulary = cast_.vocabulary;
  if (!(actor != nullptr ? actor->values : cast_.world).Set(vocabulary, variable, keys, value)) {
    return;
  }
  if (actor != nullptr) {
    actor->revised_at = ++cast_.revision;
    cast_.Note(*actor, Actor::kValues);
    return;
  }
  cast_.ReviseWorld(variable);
  if (!vocabulary.symbols().IsCurrent(loaded_)) return;
  change_.clear();
  vocabulary.EncodeFact(variable, keys, value, change_);
  if (!planner_.ChangeWorld(change_).ok()) loaded_ = nullptr;
}

Evaluator::Verdict Evaluator::When(Actor& actor, const Word* call) {
  if (cast_.vocabulary.callee(*call).action().when.empty()) return {Answer::kHolds};
  return Evaluate(actor, call, [this](Agent agent, Words step) -> const Result& {
    agent.calls = step;
    return planner_.Plan(agent, {});
  });
}

Evaluator::Verdict Evaluator::While(Actor& actor, const Word* call) {
  const Action& action = cast_.vocabulary.callee(*call).action();
  if (action.holds_while.empty() && !action.timeout) {
    return {.answer = Answer::kHolds, .timeout = std::numeric_limits<double>::infinity()};
  }
  return Evaluate(actor, call, [this](const Agent& agent, Words step) -> const Result& {
    return planner_.Watch(agent, step);
  });
}

bool Evaluator::ApplyEffects(Actor& actor, const Word* call) {
  const Vocabulary& vocabulary = cast_.vocabulary;
  if (vocabulary.callee(*call).action().effects.empty()) return true;
  Words effects;
  const Verdict verdict =
      Evaluate(actor, call, [&](const Agent& agent, Words step) -> const Result& {
        return planner_.Perform(agent, step, effects);
      });
  if (verdict.answer != Answer::kHolds) return false;
  facts_.assign(effects.begin(), effects.end());  // Setting a world value uses the planner.
  const std::shared_ptr<const Numbering> numbering = loaded_;
  Entry entry;
  Datum value;
  for (Words rest = facts_; vocabulary.DecodeFact(*numbering, rest, entry, value);) {
    const bool is_world = vocabulary.variable(entry[0]).declaration->scope == Scope::kWorld;
    Set(is_world ? nullptr : &actor, static_cast<int>(entry[0]), KeysOf(entry), value);
  }
  return true;
}

bool Evaluator::Sense(Actor& actor, const Numbering& numbering, Words missing,
                      std::vector<std::pair<Entry, Datum>>& sensed) {
  const Vocabulary& vocabulary = cast_.vocabulary;
  const std::vector<Word> entries(missing.begin(), missing.end());  // A sensor may use the planner.
  Entry entry;
  for (Words rest = entries; vocabulary.DecodeEntry(numbering, rest, entry);) {
    const int variable = static_cast<int>(entry[0]);
    if (!vocabulary.IsEntry(variable, KeysOf(entry))) continue;
    const Variable& declaration = *vocabulary.variable(variable).declaration;
    const auto found = sensors_.find(variable);
    if (found == sensors_.end()) {
      cast_.Report(actor, Cat("the sensed value ", Cite(declaration.name),
                              " is not bound; call BindSensed"));
      return false;
    }
    const Datum value = (*std::shared_ptr(found->second))(actor.id, KeysOf(entry));
    if (!vocabulary.IsValue(declaration.type, value.data())) {
      cast_.Report(actor, vocabulary.WhyNotValue(variable, KeysOf(entry), value.data()));
      return false;
    }
    sensed.emplace_back(entry, value);
  }
  return true;
}

Evaluator::Verdict Evaluator::Evaluate(
    Actor& actor, const Word* call,
    absl::FunctionRef<const Result&(const Agent&, Words step)> ask) {
  Vocabulary& vocabulary = cast_.vocabulary;
  std::vector<std::pair<Entry, Datum>> sensed;
  // A sensor may change anything, so each round starts afresh.
  while (vocabulary.IsCall(call) && LoadWorld()) {
    actor.values.Describe(vocabulary, values_, facts_);
    EncodeSensed(vocabulary, sensed, facts_);
    step_.clear();
    vocabulary.EncodeCall(call, step_);
    const Result& result = ask({.values = values_, .facts = facts_}, step_);
    if (result.outcome == Outcome::kFound) return {Answer::kHolds, !sensed.empty(), result.value};
    if (result.outcome == Outcome::kNoPlan) return {Answer::kBroken, !sensed.empty()};
    if (result.outcome != Outcome::kNeedsFacts) {
      cast_.Report(actor, result.message);
      break;
    }
    if (!Sense(actor, *std::shared_ptr(loaded_), result.missing, sensed)) break;
  }
  return {};
}

bool Evaluator::LoadWorld() {
  Symbols& symbols = cast_.vocabulary.symbols();
  if (symbols.IsCurrent(loaded_)) return true;
  world_ = {symbols.numbering()->objects};
  cast_.world.AppendAll(cast_.vocabulary, world_.facts);
  const absl::Status status = planner_.Load(program_, world_);
  cast_.Report(status);
  loaded_ = status.ok() ? symbols.numbering() : nullptr;
  return status.ok();
}

void EncodeSensed(Vocabulary& vocabulary, const std::vector<std::pair<Entry, Datum>>& sensed,
                  std::vector<Word>& facts) {
  for (const auto& [entry, value] : sensed) {
    const int variable = static_cast<int>(entry[0]);
    if (vocabulary.IsEntry(variable, KeysOf(entry))) {
      vocabulary.EncodeFact(variable, KeysOf(entry), value, facts);
    }
  }
}

}  // namespace htn::client
