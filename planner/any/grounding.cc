#include "planner/any/grounding.h"

#include <array>

namespace htn::any {
namespace {

constexpr std::int64_t kWorkPerPoint = 6;
constexpr int kStep = 1;  // Positions in a key.
constexpr int kOwner = 2;
constexpr int kValues = 3;

}  // namespace

void Grounding::Begin() {
  first_state_ = state_;
  points_ = answers_ = {};
  parties_.clear();
  fact_points_.clear();
  rules_.clear();
  parts_.clear();
  AddOpen(PlaceKey(kBefore, 0, kNone, model_.methods[Model::kRoot].frame.data()));
}

bool Grounding::Advance() {
  space_.states.MoveTo(state_);
  if (expanding_ == kNone) {  // A join under way needs its state left alone.
    space_.states.MoveTo(state_ = space_.states.With(added_));
    added_.clear();
    if (open_.empty() && state_ == first_state_) return true;
    if (open_.empty()) Begin();
    expanding_ = open_.back();
    open_.pop_back();
    cursor_ = {};
  }
  const int point = expanding_;
  const Tuples::Tuple key = points_[point];
  const int task = key[0] == kTask ? point : key[kOwner];
  const auto take = [&](int step, Sort* frame) {
    Take(point, task, step, frame);
    return true;
  };
  bool is_done = true;
  if (key[0] == kTask) {
    inputs_.assign(key.begin() + 2, key.end());
    is_done = moves_.Into(model_.methods_of[key[1]], inputs_.data(), cursor_, take);
  } else if (key[0] == kBefore) {
    LoadFrame(point, inputs_);
    is_done = moves_.From(key[kStep], inputs_.data(), cursor_, take);
  } else {
    Call(point);
  }
  if (is_done) expanding_ = kNone;
  return false;
}

void Grounding::Take(int from, int task, int step, const Sort* frame) {
  const Step& taken = model_.steps[step];
  conditions_.clear();
  for (const Literal& literal : taken.conditions()) {
    if (model_.is_static[literal.predicate]) continue;
    conditions_.push_back(AddFact(space_.atoms.Add(literal, frame)));
  }
  if (taken.kind == Step::Kind::kAction) {
    conditions_ = {AddAction(step), AddOpen(PlaceKey(kBefore, step + 1, task, frame))};
  } else if (taken.kind == Step::Kind::kTask) {
    conditions_.push_back(AddOpen(PlaceKey(kCall, step, task, frame)));
  } else {
    Answer(task, model_.methods[taken.method].head, frame);
  }
  AddRule(from, conditions_);
}

// Actions with the same conditions and effects are one.
int Grounding::AddAction(int step) {
  const std::vector<Fact>& effects = moves_.EffectsOf(step);
  key_ = {kAction, static_cast<int>(effects.size())};
  key_.insert(key_.end(), effects.begin(), effects.end());
  key_.insert(key_.end(), conditions_.begin(), conditions_.end());
  const auto [action, is_new] = points_.Add(key_);
  if (!is_new) return action;
  AddRule(action, conditions_, true);
  for (const Fact effect : effects) {
    AddRule(AddFact(effect), std::array{action});
    if (ValueOf(effect) && !space_.atoms.Holds(effect)) added_.push_back(effect);
  }
  return action;
}

void Grounding::Call(int call) {
  LoadFrame(call, frame_);
  const int task = AddOpen(TaskKey(points_[call][kStep], frame_.data()));
  Parties& parties = parties_[task];
  parties.calls.push_back(call);
  for (const int answer : parties.answers) Return(call, task, answer);
}

void Grounding::Answer(int task, const Terms& head, const Sort* frame) {
  ValuesOf(head, frame, key_);
  key_.push_back(task);
  const auto [answer, is_new] = answers_.Add(key_);
  if (!is_new) return;
  Parties& parties = parties_[task];
  parties.answers.push_back(answer);
  for (const int call : parties.calls) Return(call, task, answer);
}

void Grounding::Return(int call, int task, int answer) {
  const int step = points_[call][kStep];
  LoadFrame(call, frame_);
  if (!Unify(model_.sorts, model_.steps[step].arguments, answers_[answer].data(), frame_.data()))
    return;
  const int next = AddOpen(PlaceKey(kBefore, step + 1, points_[call][kOwner], frame_.data()));
  AddRule(call, std::array{task, next});
}

Tuples::Tuple Grounding::PlaceKey(Form form, int step, int task, const Sort* frame) {
  key_ = {form, step, task};
  for (const int variable : model_.steps[step].live) key_.push_back(frame[variable]);
  return key_;
}

Tuples::Tuple Grounding::TaskKey(int step, const Sort* frame) {
  key_ = {kTask, model_.steps[step].callee};
  for (const Term& term : model_.steps[step].arguments) key_.push_back(term.In(frame));
  return key_;
}

void Grounding::LoadFrame(int place, std::vector<Sort>& frame) const {
  const Tuples::Tuple key = points_[place];
  frame = model_.MethodAt(key[kStep]).frame;
  const Sort* value = key.data() + kValues;
  for (const int variable : model_.steps[key[kStep]].live) frame[variable] = *value++;
}

int Grounding::PointOf(const Chart& chart, const Chart::Node& node) {
  int task = kNone;
  if (node.origin != Chart::kNone) {
    const Chart::Node& call = chart.node(node.origin);
    task = points_.Find(TaskKey(call.step, chart.frame(call)));
  }
  space_.work += kWorkPerPoint;
  const Form form = node.kind == Chart::Node::Kind::kBefore ? kBefore : kCall;
  return points_.Find(PlaceKey(form, node.step, task, chart.frame(node)));
}

int Grounding::AddOpen(Tuples::Tuple key) {
  space_.work += kWorkPerPoint;
  const auto [point, is_new] = points_.Add(key);
  if (is_new) open_.push_back(point);
  return point;
}

int Grounding::AddFact(Fact fact) {
  if (fact >= std::ssize(fact_points_)) fact_points_.resize(fact + 1, kNone);
  if (fact_points_[fact] == kNone)
    fact_points_[fact] = points_.Add(std::array<int, 2>{kFact, fact}).number;
  return fact_points_[fact];
}

void Grounding::AddRule(int head, std::span<const int> parts, bool is_action) {
  space_.work += 2 + std::ssize(parts);
  const auto first = static_cast<int>(parts_.size());
  parts_.insert(parts_.end(), parts.begin(), parts.end());
  rules_.push_back({head, first, static_cast<int>(parts_.size()), is_action});
}

std::int64_t Grounding::bytes() const {
  return points_.bytes() + 2 * answers_.bytes() + 2 * BytesOfTable(parties_) +
         BytesOf(fact_points_) + BytesOf(rules_) + BytesOf(parts_) + BytesOf(open_) +
         BytesOf(added_);
}

}  // namespace htn::any
