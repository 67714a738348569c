#include "planner/search/optimizer.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "planner/machine/agenda.h"
#include "planner/machine/frame.h"
#include "planner/machine/machine.h"

namespace htn {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLargest = std::numeric_limits<double>::max();
constexpr double kTie = 1e-9;
constexpr double kRounding = 1e-13;  // Relative: what working in another order changes.
constexpr std::int64_t kStepsPerVisit = 24;
constexpr std::int64_t kStepsPerWay = 4;
constexpr std::int64_t kTurnGrowth = 4;
// A bound is summed in another order than a plan's total, so it gets this share of its terms extra.
constexpr double kSlack = 1e-14;
constexpr double kLeastGain = 1e-12;    // Relative: what a bound must promise beyond the answer.
constexpr double kLargestTerm = 1e290;  // Sums of these never reach the largest float.

bool IsBetter(double a, double b, double tolerance) {
  return a - b > tolerance * std::max(std::abs(a), std::abs(b));
}

double Read(const Machine& machine, Control control) {
  return ToFloat(machine.memory[machine.layout->control(control)]);
}

// A total too large for a float stays at the largest.
void Write(Machine& machine, Control control, double value) {
  machine.Write(machine.layout->control(control),
                FromFloat(std::clamp(value, -kLargest, kLargest)));
}

int PathLength(const Machine& machine) {
  return static_cast<int>(machine.memory[machine.layout->control(Control::kVisits)]);
}

Hash128 NodeOf(const Event& event, Machine& machine) {
  Hash128 node = event.what == Event::What::kVisit ? HashCall(machine, machine.frame) : Hash128{};
  for (const Operand word : event.operands) node = node.Then(machine[word]);
  if (machine.NeedsWhile()) node = node.Then(Word{1});
  const Hash128 future = Hash128::ReadFrom(machine.memory + machine.frame + frame::kFuture);
  return node.Then(future).Then(machine.state_hash.Current(machine));
}

template <class Point>
double ValueBetween(const Point& left, const Point& right, double chance) {
  if (&left == &right) return left.value;
  const double share = (chance - left.chance) / (right.chance - left.chance);
  return left.value + share * (right.value - left.value);
}

}  // namespace

void Optimizer::Begin(Objective objective, const Analysis& analysis) {
  objective_ = objective;
  analysis_ = &analysis;
  value_only_falls_ = objective != Objective::kBestUtility || !analysis.has_rewards;
  stage_ = Stage::kFirstPlan;
  bounds_.Clear();
  may_survey_ = !value_only_falls_;
  has_bounds_ = false;
  turn_left_ = turn_ = first_turn;
  floor_ = nullptr;
  answer_.reset();
  nodes_.clear();
  points_ = pass_ = 0;
  limit_ = rise_ = 0;
  is_open_.clear();
  settled_.clear();
  narrowest_loss_ = kInfinity;
}

void Optimizer::OfferAll(Floor& floor) {
  floor_ = &floor;
  answer_.reset();
}

void Optimizer::BeginPass(Machine& machine) {
  const auto set = [&](Control control, Word word) {
    machine.memory[machine.layout->control(control)] = word;
  };
  set(Control::kValue, FromFloat(objective_ == Objective::kLikeliest ? 1 : 0));
  set(Control::kChance, FromFloat(1));
  set(Control::kEffort, FromFloat(0));
  set(Control::kVisits, 0);
  tally_ = {};
  // A loop that comes back at another place would never meet a node that the survey knows.
  if (machine.code->places_decide) may_survey_ = false;
  machine.ancestors.allows_loops = stage_ == Stage::kSurvey;
}

bool Optimizer::Hear(const Event& event, Machine& machine) {
  if (event.what != Event::What::kAccount) {
    return (machine.memory[machine.frame + frame::kContext] & frame::kInTree) != 0 ||
           (floor_ == nullptr ? Visit(event, machine) : IsAboveFloor(machine));
  }
  if (objective_ == Objective::kFirst) return true;
  const auto amount = [&](int i) { return ToFloat(machine[event.operands[i]]); };
  Account(amount(0), amount(1), amount(2), machine);
  return true;
}

void Optimizer::Account(double cost, double chance, double reward, Machine& machine) const {
  const double value = Read(machine, Control::kValue);
  const double effort = Read(machine, Control::kEffort);
  if (objective_ == Objective::kCheapest) {
    Write(machine, Control::kValue, value - cost);
    Write(machine, Control::kEffort, effort + cost);
  } else if (objective_ == Objective::kLikeliest) {
    if (chance == 1) return;
    Write(machine, Control::kValue, value * chance);
    Write(machine, Control::kEffort, effort - std::log(chance));
  } else {
    const double reached = Read(machine, Control::kChance);
    Write(
        machine, Control::kValue,
        value + reached * std::max(chance * reward - cost, std::numeric_limits<double>::lowest()));
    // The survey has no limit, and needs the size of the terms instead.
    const double spent = stage_ == Stage::kSurvey ? cost + std::abs(chance * reward) : cost;
    Write(machine, Control::kEffort, effort + reached * std::min(spent, kLargest));
    Write(machine, Control::kChance, reached * chance);
  }
}

bool Optimizer::IsAboveFloor(const Machine& machine) {
  const double value = Read(machine, Control::kValue);
  if (!value_only_falls_ || value >= floor_->value) return true;
  floor_->best_cut = std::max(floor_->best_cut.value_or(value), value);
  return false;
}

bool Optimizer::Visit(const Event& event, Machine& machine) {
  if (may_survey_ && pass_ > 0 && --turn_left_ < 0) return EndTurn(machine);
  // The first pass asks only whether a node has been tried.
  const double effort = Read(machine, Control::kEffort);
  Point point{1, 0, pass_, PathLength(machine), std::ssize(is_open_), effort, limit_};
  if (pass_ > 0) {
    point.chance = Read(machine, Control::kChance);
    point.value = Read(machine, Control::kValue);
    if (value_only_falls_ && !WouldAccept(point.value)) return false;
  }

  machine.fuel -= kStepsPerVisit;
  Hash128 node = NodeOf(event, machine);
  if (stage_ == Stage::kSurvey) return Survey(node, machine);
  if (has_bounds_ && !IsPromising(node, point)) return false;
  const Place place{point.visit, machine.heap, LoopsOf(event, node, machine)};
  if (stage_ == Stage::kDive) {
    is_open_.push_back(true);
    Enter(place, machine);
    return true;
  }

  if (place.loops != Hash128{}) node = node.Then(place.loops);
  const bool is_cut = pass_ > 0 && effort > limit_;
  if (is_cut) point.pass = -1;  // It sets the standard for its node, though it is not explored.
  if (IsOutOfReach(node, point) || !Admit(nodes_[node], point)) {
    ++tally_.refusals;
    return false;
  }
  is_open_.push_back(is_cut);
  if (is_cut) {
    KeepPathOpen(machine);
    tally_.best_cut_value =
        tally_.least_cut_effort ? std::max(tally_.best_cut_value, point.value) : point.value;
    tally_.least_cut_effort = std::min(tally_.least_cut_effort.value_or(effort), effort);
    return false;
  }
  ++tally_.visits;
  Enter(place, machine);
  return true;
}

// A task leaves its ancestor record on the heap just before its visit, so the visit that made a
// record is the first on the path whose heap is past it.
Hash128 Optimizer::LoopsOf(const Event& event, Hash128 node, const Machine& machine) const {
  // Whether there is a plan at all does not depend on loops, unless draws make each lap differ.
  if (objective_ != Objective::kBestUtility || (pass_ == 0 && !machine.code->places_decide)) {
    return {};
  }
  const Word* const call = machine.memory + machine.frame;
  const std::int64_t record = call[frame::kContext] >> frame::kAncestorShift;
  const auto path = std::span(path_).first(PathLength(machine));
  const auto maker = std::ranges::upper_bound(path, record, {}, &Place::heap);
  const Hash128 above = record != 0 && maker != path.end() ? maker->loops : Hash128{};
  const CalleeFacts& task = analysis_->callees[call[frame::kCallee]];
  const bool counts = event.what == Event::What::kVisit && task.needs_ancestor_rule &&
                      task.tail_recursive && task.loop_gambles;
  return counts ? above + node : above;
}

void Optimizer::Enter(const Place& place, Machine& machine) {
  path_.resize(PathLength(machine));
  path_.push_back(place);
  machine.Write(machine.layout->control(Control::kVisits), std::ssize(path_));
}

// Ends the pass by dropping its choice points, and returns false.
bool Optimizer::EndTurn(Machine& machine) {
  if (stage_ == Stage::kRising) KeepPathOpen(machine);
  machine.choices.top = machine.choices.begin() + 1;
  return false;
}

// The survey's totals start afresh at each node, so they are those of one way.
bool Optimizer::Survey(Hash128 node, Machine& machine) {
  const auto [number, is_new] = bounds_.AddNode(node);
  AddWayTo(number, machine);
  if (!may_survey_) return EndTurn(machine);
  if (!is_new) return false;
  Enter({number}, machine);
  Write(machine, Control::kValue, 0);
  Write(machine, Control::kChance, 1);
  Write(machine, Control::kEffort, 0);
  return true;
}

void Optimizer::AddWayTo(int node, const Machine& machine) {
  const int length = PathLength(machine);
  const double terms = Read(machine, Control::kEffort);
  if (terms > kLargestTerm) may_survey_ = false;
  bounds_.AddWay({length == 0 ? UtilityBounds::kStart : static_cast<int>(path_[length - 1].visit),
                  node, Read(machine, Control::kValue) + kSlack * terms,
                  Read(machine, Control::kChance)});
}

bool Optimizer::Overlooks() {
  if (stage_ != Stage::kSurvey) return false;
  may_survey_ = false;
  return true;
}

void Optimizer::EndSurvey(Machine& machine) {
  if (!may_survey_ || turn_left_ < 0) {
    bounds_.Clear();
    turn_left_ = turn_;
    stage_ = Stage::kRising;
    return;
  }
  machine.fuel -= kStepsPerWay * bounds_.Solve();
  may_survey_ = false;
  has_bounds_ = true;
  has_dived_.assign(bounds_.node_count(), false);
  narrowest_loss_ = 0;  // Bounds drop prefixes that tie.
  stage_ = Stage::kDive;
}

bool Optimizer::IsPromising(Hash128 node, const Point& point) {
  // The survey may have taken the calls of an `any_order` method in other orders.
  const std::optional<int> number = bounds_.Find(node);
  if (!number) return stage_ != Stage::kDive;
  const auto best_from = [&](int from, double value, double chance) {
    const double best = bounds_.Best(from, value + kSlack * std::abs(value), chance);
    return std::clamp(best, -kLargest / 2, kLargest / 2);
  };
  const double best = best_from(*number, point.value, point.chance);
  if (stage_ == Stage::kSettling) return !IsBetter(answer_value(), best, kTie);
  if (!IsBetter(best, answer_value(), kLeastGain)) return false;
  if (stage_ != Stage::kDive) return true;
  if (has_dived_[*number] || IsBetter(best_from(UtilityBounds::kStart, 0, 1), best, kTie)) {
    return false;
  }
  has_dived_[*number] = true;
  return true;
}

std::pair<Optimizer::Point*, Optimizer::Point*> Optimizer::Around(Hull& hull, double chance) {
  const double slack = chance * kRounding;
  Point* const right = std::find_if(
      hull.begin(), hull.end(), [&](const Point& point) { return point.chance >= chance - slack; });
  if (right != hull.end() && right->chance <= chance + slack) return {right, right};
  if (right == hull.end() || right == hull.begin()) return {};
  return {right - 1, right};
}

// In the settling pass: whether the prefix is too much worse than the best to tie in the end.
bool Optimizer::IsOutOfReach(Hash128 node, const Point& point) {
  const auto found = stage_ == Stage::kSettling ? settled_.find(node) : settled_.end();
  if (found == settled_.end()) return false;
  const auto [left, right] = Around(found->second, point.chance);
  if (left == nullptr) return false;
  const double best = ValueBetween(*left, *right, point.chance);
  const double scale = objective_ == Objective::kLikeliest ? best : std::abs(answer_value());
  return best - point.value > 2 * kTie * scale;
}

// Also notes by how little. Chances multiply, so under `likeliest` it is the share that counts.
bool Optimizer::Outdoes(double a, double b) {
  if (!IsBetter(a, b, kRounding)) return false;
  narrowest_loss_ =
      std::min(narrowest_loss_, (a - b) / (objective_ == Objective::kLikeliest ? a : 1));
  return true;
}

// Returns false if the point is worse than the hull, or ties with points that this pass has
// explored to the end: those come earlier in plan order.
bool Optimizer::Admit(Hull& hull, const Point& point) {
  const auto [left, right] = Around(hull, point.chance);
  Point* at = right;
  const bool same_chance = left != nullptr && left == at;
  if (left != nullptr) {
    const double rival = ValueBetween(*left, *at, point.chance);
    if (Outdoes(rival, point.value)) return false;
    if (!Outdoes(point.value, rival)) {
      if (IsOnPath(*left, point.position) || IsOnPath(*at, point.position)) return true;
      if (left->pass == pass_ && at->pass == pass_) return false;
      // A prefix that was then beyond the limit may come earlier than the one that led nowhere.
      if (same_chance && !is_open_[at->visit] && point.effort <= at->limit) return false;
      tally_.repeats += at->pass >= 0;
    } else if (at->pass == pass_ && point.pass == pass_) {
      ++tally_.revisits;
    }
  }

  points_ -= static_cast<std::int64_t>(hull.size());
  if (same_chance) {
    *at = point;
  } else {
    const auto is_above = [&](const Point& other) { return other.chance > point.chance; };
    at = hull.insert(std::find_if(hull.begin(), hull.end(), is_above), point);
  }
  const auto is_under = [](auto middle) {
    return middle->value < ValueBetween(middle[-1], middle[1], middle->chance);
  };
  while (at - hull.begin() >= 2 && is_under(at - 1)) at = hull.erase(at - 1);
  while (hull.end() - at >= 3 && is_under(at + 1)) hull.erase(at + 1);
  points_ += static_cast<std::int64_t>(hull.size());
  return true;
}

bool Optimizer::IsOnPath(const Point& point, int path_length) const {
  return point.position < path_length && path_[point.position].visit == point.visit;
}

void Optimizer::KeepPathOpen(const Machine& machine) {
  for (int i = PathLength(machine) - 1; i >= 0 && !is_open_[path_[i].visit]; --i) {
    is_open_[path_[i].visit] = true;
  }
}

// The first plan precedes all others, and so does this pass's answer all that the pass has yet to
// find. A plan that ties with any other answer may precede it.
bool Optimizer::WouldAccept(double value) {
  if (!answer_) return true;
  if (stage_ == Stage::kSettling) return !IsBetter(answer_->value, value, kTie);
  if (answer_->pass == 0 || answer_->pass == pass_) return Outdoes(value, answer_->value);
  return Outdoes(value, answer_->value) || !Outdoes(answer_->value, value);
}

bool Optimizer::Offer(const Machine& machine) {
  if (stage_ == Stage::kSurvey) {
    AddWayTo(UtilityBounds::kEnd, machine);
    return false;
  }
  const double value = Read(machine, Control::kValue);
  if (!WouldAccept(value)) return false;
  answer_ = {value, pass_};
  KeepPathOpen(machine);
  return true;
}

bool Optimizer::NeedsAnotherPass(Machine& machine) {
  if (stage_ == Stage::kSettling || objective_ == Objective::kFirst || floor_ != nullptr)
    return false;
  ++pass_;
  if (stage_ == Stage::kSurvey) {
    EndSurvey(machine);
    return true;
  }
  if (stage_ != Stage::kRising) {
    if (stage_ == Stage::kFirstPlan) Forget();
    stage_ = Stage::kRising;
    return has_answer();
  }
  if (may_survey_ && turn_left_ < 0) {
    turn_left_ = turn_ *= kTurnGrowth;
    stage_ = Stage::kSurvey;
    return true;
  }
  if (!tally_.least_cut_effort || (value_only_falls_ && !WouldAccept(tally_.best_cut_value))) {
    return NeedsSettling();
  }

  // Too small a rise wastes the pass on repeats, and too large a one reaches nodes out of order.
  const std::int64_t fresh = tally_.visits - tally_.repeats;
  if (tally_.revisits > tally_.repeats && 2 * tally_.revisits > fresh) {
    rise_ /= 2;
  } else if (2 * fresh < tally_.repeats) {
    rise_ *= 2;
  }
  rise_ = std::max(rise_, *tally_.least_cut_effort - limit_);
  limit_ = std::max(limit_ + rise_, *tally_.least_cut_effort);
  return true;
}

void Optimizer::Forget() {
  nodes_.clear();
  points_ = 0;
}

bool Optimizer::NeedsSettling() {
  const double scale = objective_ == Objective::kLikeliest ? 1 : std::abs(answer_value());
  if (narrowest_loss_ > 2 * kTie * scale) return false;
  stage_ = Stage::kSettling;
  may_survey_ = false;
  settled_.swap(nodes_);
  limit_ = kInfinity;
  return true;
}

double Optimizer::answer_value() const {
  const double value = answer_ ? answer_->value : 0;
  return objective_ == Objective::kCheapest ? 0 - value : value;
}

bool Optimizer::Beats(double value) const {
  return answer_ &&
         IsBetter(answer_->value, objective_ == Objective::kCheapest ? -value : value, kTie);
}

std::int64_t Optimizer::bytes() const {
  return 2 * (nodes_.size() + settled_.size()) * sizeof(std::pair<Hash128, Hull>) +
         points_ * sizeof(Point) + is_open_.size() / 8 + bounds_.bytes();
}

}  // namespace htn
