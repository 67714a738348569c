// Works out an action's conditions and effects in the runner's own state, with a planner of its
// own, so that carrying out a step never waits for a reply. It also asks the game for sensed
// values.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "client/runner/cast.h"
#include "htn/planner.h"

namespace htn::client {

class Evaluator {
 public:
  using Sensor = std::function<Datum(AgentId, Words keys)>;

  struct Verdict {
    enum class Answer : std::uint8_t { kHolds, kBroken, kError };

    Answer answer = Answer::kError;  // An error has been reported.
    bool sensed = false;             // It may change although no value does.
    double timeout = 0;              // Of `While`.
  };

  explicit Evaluator(Cast& cast) : cast_(cast) {}

  void SetProgram(std::shared_ptr<const Program> program);
  void BindSensor(int variable, Sensor sensor);

  // Sets an agent's value, or without one the world's.
  void Set(Actor* actor, int variable, Words keys, const Datum& value);

  Verdict When(Actor& actor, const Word* call);
  Verdict While(Actor& actor, const Word* call);
  bool ApplyEffects(Actor& actor, const Word* call);

  // Appends the game's value for each of the planner's `missing` entries. Reports and fails if it
  // cannot get one.
  bool Sense(Actor& actor, const Numbering& numbering, Words missing,
             std::vector<std::pair<Entry, Datum>>& sensed);

 private:
  Verdict Evaluate(Actor& actor, const Word* call,
                   absl::FunctionRef<const Result&(const Agent&, Words step)> ask);
  bool LoadWorld();

  Cast& cast_;
  std::shared_ptr<const Program> program_;
  // Shared, so that a sensor may replace itself.
  absl::flat_hash_map<Word, std::shared_ptr<Sensor>> sensors_;
  Planner planner_;
  World world_;
  std::shared_ptr<const Numbering> loaded_;  // Null if the planner has no world, or a stale one.
  std::vector<Word> values_;                 // These four only save allocations.
  std::vector<Word> facts_;
  std::vector<Word> step_;
  std::vector<Word> change_;
};

// Appends the planner's facts for those entries that still exist.
void EncodeSensed(Vocabulary& vocabulary, const std::vector<std::pair<Entry, Datum>>& sensed,
                  std::vector<Word>& facts);

}  // namespace htn::client
