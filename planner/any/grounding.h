// The ground rules of a relaxed request. A *point* is a fact, an action, a task with its arguments,
// or a place in one of its methods with the variables that still matter. A rule reaches one point
// from several others.
//
// The tasks are decomposed as by a chart, but in one state that gains every atom an action adds.
// That is repeated until the state stops growing.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/any/chart.h"
#include "planner/any/moves.h"

namespace htn::any {

class Grounding {
 public:
  static constexpr int kNone = Tuples::kAbsent;

  struct Rule {
    int head;
    int first_part;
    int end_part;
    bool is_action;
  };

  explicit Grounding(Space& space) : space_(space), model_(space.model), moves_(space, true) {
    Begin();
  }

  // Does a bounded piece of work. Returns true once the rules are complete.
  bool Advance();

  int point_count() const { return points_.size(); }
  const std::vector<Rule>& rules() const { return rules_; }
  // Those of a call are its task, and then the place that follows it.
  std::span<const int> PartsOf(const Rule& rule) const {
    return {parts_.data() + rule.first_part, parts_.data() + rule.end_part};
  }

  // These may give `kNone`.
  const std::vector<int>& fact_points() const { return fact_points_; }  // By fact.
  int PointOf(Fact fact) const {
    return fact < std::ssize(fact_points_) ? fact_points_[fact] : kNone;
  }
  int PointOf(const Chart& chart, const Chart::Node& node);

  std::int64_t bytes() const;

 private:
  // A key starts with its form. A place's goes on with its step, its task's point and its values.
  enum Form : std::int32_t { kBefore, kCall, kTask, kFact, kAction };

  struct Parties {
    std::vector<int> calls;
    std::vector<int> answers;  // Into `answers_`.
  };

  void Begin();
  Tuples::Tuple PlaceKey(Form form, int step, int task, const Sort* frame);
  Tuples::Tuple TaskKey(int step, const Sort* frame);
  void LoadFrame(int place, std::vector<Sort>& frame) const;
  int AddOpen(Tuples::Tuple key);
  int AddFact(Fact fact);
  void AddRule(int head, std::span<const int> parts, bool is_action = false);
  void Take(int from, int task, int step, const Sort* frame);
  int AddAction(int step);
  void Call(int call);
  void Answer(int task, const Terms& head, const Sort* frame);
  void Return(int call, int task, int answer);

  Space& space_;
  const Model& model_;
  Moves moves_;
  int state_ = States::kFirst;
  int first_state_ = States::kFirst;  // Of this round.
  std::vector<Fact> added_;           // Since `state_`.

  Tuples points_;
  Tuples answers_;                             // A task's point, then its arguments.
  absl::flat_hash_map<int, Parties> parties_;  // By task.
  std::vector<int> fact_points_;
  std::vector<Rule> rules_;
  std::vector<int> parts_;
  std::vector<int> open_;
  int expanding_ = kNone;
  Moves::Cursor cursor_;

  std::vector<std::int32_t> key_;
  std::vector<int> conditions_;
  std::vector<Sort> frame_;
  std::vector<Sort> inputs_;
};

}  // namespace htn::any
