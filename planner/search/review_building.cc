// The parts of `Review` that build a new plan.
#include <algorithm>
#include <limits>

#include "planner/model/weight_draw.h"
#include "planner/search/review.h"

namespace htn {
namespace {

// A plan that goes on through many pauses forgets its past bars once they take this many words.
constexpr std::size_t kMaxPastBarWords = 256;
constexpr std::size_t kMaxClaims = 64;  // And it remembers this many reservations, the latest.

Memories StaysOf(const RunningPlan& plan) {
  Memories stays = plan.memories;
  std::erase_if(stays, [](const Memory& memory) { return memory.kind != Memory::Kind::kStay; });
  return stays;
}

}  // namespace

// Plans from the requested tasks that are unfinished.
Routine<Review::Next> Review::Replan(Reason reason) {
  reason_ = reason;
  StartPlan();
  ListAborts(0, true);
  if (!aborts_.empty()) co_await RunAborts();

  agenda_.Clear();
  const bool afresh =
      running_ == nullptr || reason == Reason::kOtherTasks || reason == Reason::kRepeated;
  if (afresh) plan_.some_finished = false;
  bool has_tasks = true;
  if (agent_->script != nullptr && !plan_.some_finished) {
    has_tasks =
        co_await Ask(Next::kScript);  // A script's calls stand once one of them is finished.
  } else if (afresh) {
    Append(agenda_.calls, agent_->calls);
  } else {
    for (int i = 0; i < std::ssize(states_); i = running_->nodes[i].after) {
      const Words call = CallOf(domain(), *running_, running_->nodes[i]);
      const bool is_left_out =
          call.front() == kPause
              ? running_->nodes[i].lost || (plan_.some_finished && agenda_.calls.empty())
              : NamesLostObject(domain(), machine().vacancies, call);
      if (states_[i] != NodeState::kFinished && !is_left_out) Append(agenda_.calls, call);
    }
  }
  for (Words rest = agenda_.calls; !rest.empty(); TakeCall(domain(), rest)) {
    agenda_.parents.push_back(-1);
  }

  InheritPast({});
  bool found = false;
  if (has_tasks) found = co_await Search(false);
  if (!found) {
    plan_.stalled = true;
    plan_.tasks_left = agenda_.calls;
    plan_.nodes.resize(agenda_.parents.size(), {.kind = Node::Kind::kTaskLeft});
    plan_.Index(domain());
    RememberChoices(0, false);
    plan_.reads = machine().reads;
    co_return Next::kReplace;
  }
  AddSearchedPlan(/*goes_on=*/false);
  const bool goes_round = reason == Reason::kRepeated || reason == Reason::kStepFailed;
  if (goes_round && IsSameEmptyPlan(0)) co_return Keep();
  co_await Foresee(0);
  co_return Next::kReplace;
}

Routine<Review::Next> Review::ResumeAfterPause() {
  reason_ = Reason::kResumed;
  StartPlan();
  KeepClaims();
  const auto is_left = [](const Node& node) { return node.kind == Node::Kind::kTaskLeft; };
  const auto first = std::ranges::find_if(running_->nodes, is_left) - running_->nodes.begin();
  ListAgenda(*running_, static_cast<int>(first), 0, std::numeric_limits<int>::max());
  KeepNodesBefore(static_cast<int>(first), true);
  const int first_new = static_cast<int>(plan_.nodes.size());
  const bool found = co_await Search(false);
  if (!found && result_.outcome == Outcome::kNoPlan) {
    co_return co_await Replan(Reason::kNoLongerApplies);
  }
  if (!found) co_return Next::kLeave;
  AddSearchedPlan(/*goes_on=*/true);
  if (IsSameEmptyPlan(first_new)) co_return Keep();
  co_await Foresee(first_new);
  co_return Next::kReplace;
}

// Keeps the plan up to the node, and plans afresh from there. Returns false if that gives no plan,
// or if a rival's plan has the steps that the agent was going to take anyway.
Routine<bool> Review::ChangeFrom(int node, int option, bool filtered) {
  StartPlan();
  KeepClaims();
  ListAborts(node, false);
  if (!aborts_.empty()) co_await RunAborts();
  const int old_aborts = std::max(running_->abort_steps - progress().finished, 0);
  const int new_aborts = plan_.abort_steps - old_aborts;

  const int end = running_->nodes[node].begin;
  for (int i = 0; i < node; ++i) {
    const bool is_kept = states_[i] != NodeState::kFinished && states_[i] != NodeState::kLapIsOver;
    if (is_kept && IsLost(domain(), machine().vacancies, *running_, running_->nodes[i])) {
      co_return false;
    }
  }
  const Words kept = UnfinishedSteps(running_->abort_steps, end);
  const bool keeps_steps = !kept.empty();
  bool undoes_reports = false;
  if (keeps_steps) {
    undoes_reports = UndoReportedExpects(running_->abort_steps, end);
    const bool applies = co_await Descend(kept, {.recorded = true, .places = places_});
    if (!applies) co_return false;
    Append(plan_.steps, descent_.plan());
    descent_.recorder.AddWritesTo(plan_);
  }
  ListAgenda(*running_, node, option, std::numeric_limits<int>::max());
  if (agenda_.lost) co_return false;
  KeepNodesBefore(node, false);
  const int first_new = static_cast<int>(plan_.nodes.size());
  const bool found = co_await Search(filtered);
  is_explained_ = is_explained_ && found && !keeps_steps && agenda_.whole_calls == 0 &&
                  !(filtered && rivals_.met_foreseen());
  if (!found) co_return false;
  AddSearchedPlan(/*goes_on=*/true);
  if (filtered && HasSameSteps(old_aborts, new_aborts)) {
    is_explained_ = false;
    co_return false;
  }
  if (undoes_reports) plan_.fingerprint = 0;  // It does not start from the agent's own state.
  // A rival binding is searched with bars that have ended, so its choices may not be the best.
  const bool has_past_bars = filtered && !running_->bars.empty();
  co_await Foresee(has_past_bars ? static_cast<int>(plan_.nodes.size()) : first_new + 1);
  co_return true;
}

// Empties the new plan but for what it inherits, and goes back to the agent's first state.
void Review::StartPlan() {
  machine().Unwind(first_state_);
  plan_.Clear();
  Append(plan_.requested, agent_->calls);
  Append(plan_.bars, agent_->bars);
  plan_.script_hash = script_hash_;
  plan_.fingerprint = fingerprint_;
  plan_.plans_found = 0;
  if (running_ == nullptr) return;
  plan_.plans_found = running_->plans_found;
  plan_.owed = running_->owed;
  plan_.some_finished = running_->some_finished;
  for (int i = 0; i < std::ssize(states_); i = running_->nodes[i].after) {
    plan_.some_finished |= states_[i] == NodeState::kFinished;
  }
}

// Fills `aborts_` with the `on_abort` calls that are due if the nodes from `first_node` are
// dropped.
void Review::ListAborts(int first_node, bool with_owed) {
  aborts_.clear();
  if (running_ == nullptr) return;
  Append(aborts_, UnfinishedSteps(0, running_->abort_steps));  // First, so that they can carry on.
  if (with_owed) {
    Append(aborts_, plan_.owed);
    plan_.owed.clear();
  }
  for (int i = static_cast<int>(states_.size()) - 1; i >= first_node; --i) {
    const Node& node = running_->nodes[i];
    if (states_[i] == NodeState::kBegun && node.kind == Node::Kind::kDecision) {
      Append(aborts_, AbortsOf(*running_, node));
    }
  }
}

// Takes out those that are under way and whose `while` is false. A new plan that carried one on
// would have to be replaced at once, again and again.
Routine<bool> Review::DropBrokenAborts() {
  auto listed = aborts_.begin();
  Words steps = running_->steps;
  for (int step = 0; step < std::min(running_->abort_steps, progress().past_started()); ++step) {
    const Words call = TakeCall(domain(), steps);
    if (progress().Has(step)) continue;
    bool holds = true;
    if (call.front() != kPause && IsWatched(step, call) && !progress().has_ended() &&
        !NamesLostObject(domain(), machine().vacancies, call)) {
      scratch_.clear();
      places_.clear();
      AddStepPart(ActionPart::kWatch, step, call);
      holds = co_await Descend(scratch_, {.places = places_});
    }
    listed = holds ? listed + std::ssize(call) : aborts_.erase(listed, listed + std::ssize(call));
  }
  co_return true;
}

// Adds those that apply to the new plan, and leaves their effects for what follows.
Routine<bool> Review::RunAborts() {
  if (running_->abort_steps > progress().finished) co_await DropBrokenAborts();
  for (Words rest = aborts_; !rest.empty();) {
    const Words call = rest.first(1 + code_->entry(rest.front()).argument_words);
    rest = rest.subspan(call.size());
    const bool is_under_way = call.front() >= domain().callee_count();
    if (call.front() == kPause) continue;
    scratch_.assign(call.begin(), call.end());
    if (is_under_way) scratch_.front() -= domain().callee_count();
    if (NamesLostObject(domain(), machine().vacancies, scratch_)) continue;
    if (!is_under_way && HasCall(domain(), agent_->bars, call)) {
      if (!domain().actions[call.front()].optional && !HasCall(domain(), plan_.owed, call))
        Append(plan_.owed, call);
      continue;
    }
    const std::int64_t state = machine().trail.size();
    places_ = {static_cast<Word>(htn::Descend(~seed_, plan_.abort_steps))};
    const bool applies =
        co_await Descend(call, {.starts_plan = true, .recorded = true, .places = places_});
    if (!applies || descent_.plan().empty()) {  // An optional action may have been left out.
      machine().Unwind(state);
      continue;
    }
    Append(plan_.steps, descent_.plan());
    descent_.recorder.AddWritesTo(plan_);
    ++plan_.abort_steps;
  }
  co_return true;
}

// Notes the world's bools that finished steps have left set. A later step that clears one of them
// ends a reservation, although the step that began it is not in the new plan.
void Review::KeepClaims() {
  absl::InlinedVector<Words, 8> claims;
  for (Words rest = running_->writes; !rest.empty() && rest.front() < progress().past_finished();) {
    const PlannedWrite write = PlannedWrite::Take(domain(), rest);
    const Variable& variable = domain().variables[write.variable()];
    if (variable.scope != Scope::kWorld || variable.type.kind != Kind::kBool ||
        !progress().Has(write.step)) {
      continue;
    }
    const auto known = std::ranges::find_if(
        claims, [&](Words claim) { return std::ranges::equal(claim, write.word); });
    if (known != claims.end()) claims.erase(known);
    if (write.after != 0) claims.push_back(write.word);
    if (claims.size() > kMaxClaims) claims.erase(claims.begin());
  }
  for (const Words claim : claims) {
    plan_.writes.insert(plan_.writes.end(), {PlannedWrite::kEarlier, 0});
    Append(plan_.writes, claim);
    plan_.writes.insert(plan_.writes.end(), {1, 1});
  }
}

// Copies the unfinished nodes before `node` to the new plan, and points the agenda at the copies.
void Review::KeepNodesBefore(int node, bool only_open) {
  numbers_.resize(node);  // For each: its copy, or else that of its nearest ancestor that has one.
  std::vector<int> copies(running_->extras.empty() ? 0 : node, -1);
  const auto copy_of = [&](int old) { return old < 0 ? -1 : numbers_[old]; };
  for (int i = 0; i < node; ++i) {
    Node copy = running_->nodes[i];
    numbers_[i] = copy.parent = copy_of(copy.parent);
    if (states_[i] == NodeState::kFinished || (only_open && !copy.open)) continue;
    copy.lap_is_over = states_[i] == NodeState::kLapIsOver || (only_open && copy.next_lap >= 0);
    if (copy.lap_is_over && copy.parent >= 0) continue;  // A requested call may be needed again.
    copy.unwatched = copy.unwatched && !progress().Has(copy.begin);
    copy.begun = states_[i] != NodeState::kAhead && copy.kind == Node::Kind::kDecision;
    copy.before_pause = copy.before_pause || only_open;
    copy.next_lap = -1;
    if (copy.edit == Node::Edit::kWhen) copy.edit = {};
    if (copy.kind == Node::Kind::kDecision) {
      const int shift = static_cast<int>(plan_.words.size()) - copy.at;
      Append(plan_.words, Words(running_->words).subspan(copy.at, copy.words_end - copy.at));
      for (int* offset : {&copy.at, &copy.aborts, &copy.words_end}) *offset += shift;
    }
    numbers_[i] = static_cast<int>(plan_.nodes.size());
    if (!copies.empty()) copies[i] = numbers_[i];
    plan_.nodes.push_back(copy);
  }
  InheritPast(copies);
  for (int& parent : agenda_.parents) parent = copy_of(parent);
  if (running_->bars.size() > kMaxPastBarWords) return;
  for (const CallView bar : CallList(domain(), running_->bars)) {
    if (!HasCall(domain(), plan_.bars, bar.words)) Append(plan_.bars, bar.words);
  }
}

Review::Request Review::Search(bool filtered) {
  Listen({.starts_plan = true, .ends_plan = true, .filtered = filtered, .recorded = true});
  is_explained_ = options_->explain;
  if (is_explained_) {
    explained_memories_ = plan_.memories;
    explained_ = plan_.steps;
    Append(explained_, agenda_.calls);
    explained_places_.resize(CountCalls(domain(), plan_.steps));
    for (int step = 0; Word & place : explained_places_) place = plan_.PlaceOf(step++);
    for (std::size_t at = 0, call = 0; at < agenda_.calls.size(); ++call) {
      explained_places_.push_back(static_cast<Word>(htn::Descend(seed_, call)));
      at += 1 + code_->entry(agenda_.calls[at]).argument_words;
    }
  }
  return Ask(Next::kSearch);
}

Review::Next Review::SetRequested(Words calls) {
  Append(agenda_.calls, calls);
  return Resume(true);
}

Review::Next Review::Conclude(const Result& search) {
  result_ = search;
  if (search.outcome == Outcome::kNeedsFacts) {
    is_explained_ =
        is_explained_ && reason_ != Reason::kBetterChoice && reason_ != Reason::kOutdated;
    return Next::kLeave;
  }
  result_.message = message_ = search.message;
  return Resume(search.outcome == Outcome::kFound);
}

void Review::AddSearchedPlan(bool goes_on) {
  const int first_new = static_cast<int>(plan_.nodes.size());
  Append(plan_.steps, result_.steps);
  Append(plan_.tasks_left, result_.tasks_left);
  descent_.recorder.AddWritesTo(plan_);
  descent_.recorder.AddNodesTo(plan_, agenda_.parents);
  ++plan_.plans_found;
  plan_.Index(domain());
  MarkLaps();
  RememberChoices(first_new, goes_on);
}

// A task that comes back to itself through a `pause`, with nothing left to do in between, is going
// round a loop. Its earlier lap ends when the next one begins.
void Review::MarkLaps() {
  std::vector<Node>& nodes = plan_.nodes;
  if (nodes.empty() || !nodes.front().before_pause) return;
  // For each node: the nearest ancestor from before a pause that ends with it, or -1.
  numbers_.assign(nodes.size(), -1);
  for (int i = 0; i < std::ssize(nodes); ++i) {
    const Node& node = nodes[i];
    if (node.parent < 0 || nodes[node.parent].after != node.after) continue;
    numbers_[i] = nodes[node.parent].before_pause ? node.parent : numbers_[node.parent];
    if (node.kind != Node::Kind::kDecision || node.before_pause) continue;
    int outermost = -1;
    for (int outer = numbers_[i]; outer >= 0; outer = numbers_[outer]) {
      if (plan_.words[nodes[outer].at] == plan_.words[node.at]) outermost = outer;
    }
    for (int outer = numbers_[i]; outermost >= 0 && outer >= outermost; outer = numbers_[outer]) {
      if (nodes[outer].next_lap < 0) nodes[outer].next_lap = i;
    }
  }
}

// Whether the agent would only go from one plan without steps to the same again.
bool Review::IsSameEmptyPlan(int first_new) const {
  const auto draws = [&](const Node& node) {
    return node.kind == Node::Kind::kDecision &&
           (domain().task(plan_.words[node.at]).order == Task::Order::kWeight ||
            program_->analysis().callees[plan_.words[node.at]].uses_random);
  };
  return running_->step_count == 0 && plan_.step_count == 0 && !running_->stalled &&
         plan_.tasks_left == running_->tasks_left && plan_.owed == running_->owed &&
         plan_.extras == running_->extras && StaysOf(plan_) == StaysOf(*running_) &&
         std::none_of(plan_.nodes.begin() + first_new, plan_.nodes.end(), draws);
}

// Whether the new plan has just the remaining steps, apart from its new `on_abort` actions.
bool Review::HasSameSteps(int old_aborts, int new_aborts) const {
  if (new_aborts < 0 || plan_.tasks_left != running_->tasks_left) return false;
  Words theirs = plan_.steps;
  Words ours = running_->steps;
  for (int step = 0; step < running_->step_count; ++step) {
    const Words call = TakeCall(domain(), ours);
    if (progress().Has(step)) continue;
    for (; old_aborts == 0 && new_aborts > 0; --new_aborts) TakeCall(domain(), theirs);
    --old_aborts;
    if (theirs.empty() || !std::ranges::equal(call, TakeCall(domain(), theirs))) return false;
  }
  for (; new_aborts > 0; --new_aborts) TakeCall(domain(), theirs);
  return theirs.empty();
}

}  // namespace htn
