#include "tests/twin/match/judge.h"

#include <algorithm>
#include <map>
#include <utility>

namespace htn::twin {

std::optional<Plan> Judge::Look() const {
  if (HasOtherTasks()) return Replan(/*afresh=*/true, /*goes_round=*/false);
  const bool steps_left = plan_.finished() < plan_.step_count();
  if (!plan_.stalled && !steps_left && plan_.TasksLeft().empty()) {
    return Replan(/*afresh=*/orders_.repeat, /*goes_round=*/true);
  }
  if (CannotGoOn()) return Replan(false, false);

  const int allowed = CountAllowedNodes();
  const bool must_cool = allowed < node_count() && MustCoolDown(allowed);
  if (HasLostNode(must_cool ? node_count() : allowed)) {
    Mark("a plan that lost an object");
    return Replan(false, false);
  }
  if (!Applies(allowed)) {
    Mark("a plan that no longer applies");
    return Replan(false, false);
  }
  if (!HasLostNode(node_count())) {
    if (std::optional<Plan> better = TakeBetterChoice(allowed)) return better;
  }
  if (allowed < node_count()) {
    Mark(must_cool ? "a plan changed by a cooldown" : "a plan changed by a push");
    std::optional<Plan> changed =
        IsLost(plan_.nodes[allowed]) ? std::nullopt : ChangeFrom(allowed, nullptr);
    return changed ? changed : Replan(false, false);
  }
  return steps_left ? std::nullopt : Resume();
}

bool Judge::StillApplies() const {
  for (int i = 0; i < node_count(); ++i) {
    if (MustCoolDown(i) || (IsLive(i) && plan_.nodes[i].edit != Edit::kNone)) return false;
  }
  return !HasOtherTasks() && !CannotGoOn() && plan_.finished() < plan_.step_count() &&
         !HasLostNode(node_count()) && Applies(node_count());
}

bool Judge::IsUninterruptible() const {
  for (int i = 0; i < node_count(); ++i) {
    const PlanNode& node = plan_.nodes[i];
    if (node.running() && !now_.ActionOf(node.call).interruptible) return true;
    if (!node.is_decision() || phases_[i] != Phase::kBegun || node.edit == Edit::kBody) continue;
    const Method* method = now_.MethodOf(node);
    if (method != nullptr && !method->interruptible) return true;
  }
  return false;
}

bool Judge::MustCoolDown(int node) const {
  const PlanNode& own = plan_.nodes[node];
  if (!own.is_decision() || phases_[node] != Phase::kAhead || own.edit == Edit::kBody) return false;
  const Method* method = now_.MethodOf(own);
  return method != nullptr && now_.past.IsCooling(own.call.callee, *method);
}

// Those before the first decision that a cooldown or the domain's new version does not allow.
int Judge::CountAllowedNodes() const {
  for (int i = 0; i < node_count(); ++i) {
    const PlanNode& node = plan_.nodes[i];
    if (MustCoolDown(i)) return i;
    if (!IsLive(i) || node.edit == Edit::kNone) continue;
    if (node.edit == Edit::kBody || HasLostNode(i + 1)) return i;
    Mark("an edited `when`");
    const std::optional<Situation> there = SituationAt(i);
    if (!there || !there->WhenHolds(node)) return i;
  }
  return node_count();
}

std::optional<Plan> Judge::TakeBetterChoice(int end) const {
  if (IsUninterruptible()) {
    Mark("a stretch that cannot be interrupted");
    return std::nullopt;
  }
  const int next = plan_.finished();
  State undone = now_.state;
  const bool reported = next < plan_.step_count() && UndoReportedExpects(next, next + 1, undone);
  if (reported) Mark("an `expect` reported early");
  std::optional<Situation> there;
  int there_is_before = -1;
  for (int i = 0; i < end; ++i) {
    if (!IsLive(i)) continue;
    if (std::exchange(there_is_before, plan_.nodes[i].begin) != there_is_before)
      there = SituationAt(i);
    if (!there) break;
    const std::optional<Contest> contest = FindBetterChoice(plan_, phases_, i, *there, reported);
    if (!contest) continue;
    if (std::optional<Plan> changed = ChangeFrom(i, &*contest)) {
      Mark(plan_.nodes[i].depth == 0 ? "a better choice for a request"
                                     : "a better choice further in");
      return changed;
    }
  }
  return std::nullopt;
}

bool Judge::IsLive(int node) const {
  return plan_.nodes[node].is_decision() && phases_[node] <= Phase::kBegun;
}

bool Judge::CannotGoOn() const { return plan_.stalled || plan_.has_ended(); }

bool Judge::IsLost(const PlanNode& node) const {
  if (!now_.Exists(node.call)) return true;
  if (!node.is_decision() || node.edit == Edit::kBody) return false;
  const std::vector<Local>& locals = now_.domain->task(node.call.callee).locals;
  const Choice& choice = now_.ChoiceOf(node);
  for (std::size_t i = 0; i < node.with.size(); ++i) {
    if (!now_.Exists(locals[choice.with[i]].type, node.with[i])) return true;
  }
  for (std::size_t i = 0; i < node.lets.size(); ++i) {
    if (!now_.Exists(locals[choice.lets[i].local].type, node.lets[i])) return true;
  }
  return false;
}

bool Judge::HasLostNode(int end) const {
  for (int i = 0; i < end; ++i) {
    if (phases_[i] <= Phase::kBegun && IsLost(plan_.nodes[i])) return true;
  }
  return false;
}

bool Judge::IsBrokenStep(const PlanNode& node) const {
  if (!node.running()) return false;
  const Action& action = now_.ActionOf(node.call);
  if (action.optional || action.holds_while.empty()) return false;
  const Answer answer = now_.MayGoOn(node.call);
  return answer != Answer::kYes && answer != Answer::kReached;
}

bool Judge::Applies(int end) const {
  for (int i = 0; i < end; ++i) {
    const PlanNode& node = plan_.nodes[i];
    if (IsBrokenStep(node)) return false;
    if (!node.is_decision() || phases_[i] != Phase::kBegun) continue;
    if (node.while_waits && !plan_.HasSucceeded(node.begin)) continue;
    if (now_.WhileHolds(node)) continue;
    Mark("a method's broken `while`");
    return false;
  }
  Situation after = now_;
  return RunSteps(0, end < node_count() ? plan_.nodes[end].begin : plan_.step_count(),
                  /*starts_plan=*/true, after);
}

// So that a step under way does not count what it expects twice. Returns whether there were any.
bool Judge::UndoReportedExpects(int begin, int end, State& state) const {
  bool reported = false;
  for (int position = begin; position < end; ++position) {
    if (!plan_.step(position).running()) continue;
    std::map<Entry, Write> whole;  // From before the step's first write to after its last.
    for (const Write& write : plan_.step(position).writes) {
      Write& merged = whole.try_emplace(write.entry, write).first->second;
      merged.after = write.after;
      merged.expected = write.expected;
    }
    for (const auto& [entry, write] : whole) {
      if (!write.expected) continue;
      Value value = state.Get(write.entry).value_or(Value{});
      for (std::size_t word = 0; word < value.size(); ++word) {
        if (write.before[word] == write.after[word] || value[word] != write.after[word]) continue;
        value[word] = write.before[word];
        reported = true;
      }
      state.Set(write.entry, value);
    }
  }
  return reported;
}

// Performs the unfinished steps among those positions. Returns false if one does not apply.
bool Judge::RunSteps(int begin, int end, bool starts_plan, Situation& situation,
                     std::vector<std::vector<Write>>* writes) const {
  UndoReportedExpects(begin, end, situation.state);
  for (int position = begin; position < end; ++position) {
    const PlanNode& step = plan_.step(position);
    if (step.succeeded()) continue;
    const Part whole = starts_plan ? Part::kFirstStep : Part::kAll;
    std::optional<std::vector<Write>> written;
    Answer answer = Answer::kNo;
    if (step.running() || !now_.IsBarred(step.call)) {
      written = situation.Perform(step.call, step.running() ? Part::kRest : whole, &answer);
    }
    const bool is_left_out = answer == Answer::kNo && now_.ActionOf(step.call).optional;
    if (!written && !is_left_out) return false;
    starts_plan = starts_plan && is_left_out && step.tidies_up;
    if (writes != nullptr) writes->push_back(written.value_or(std::vector<Write>()));
  }
  return true;
}

// Empty if the steps before the node do not apply.
std::optional<Situation> Judge::SituationAt(int node) const {
  Situation there = now_;
  if (!RunSteps(0, plan_.nodes[node].begin, false, there)) return std::nullopt;
  return there;
}

}  // namespace htn::twin
