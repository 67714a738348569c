#include "planner/search/review.h"

#include <algorithm>

#include "planner/base/hash128.h"
#include "planner/model/weight_draw.h"
#include "planner/search/extras.h"

namespace htn {
namespace {

// Never 0.
std::uint64_t HashOf(const Script& script) {
  Hash128 hash;
  for (const std::string& text : *script.text) {
    for (const char letter : text) hash = hash.Then(letter);
  }
  return hash.low | 1;
}

}  // namespace

Review::Next Review::Begin(const Program& program, const Agent& agent, const Options& options) {
  if (program_ != &program || machine().code != code_) code_ = &program.code({.recorded = true});
  program_ = &program;
  agent_ = &agent;
  options_ = &options;
  running_ = agent.running;
  reason_ = Reason::kNone;
  is_explained_ = is_guardable_ = false;
  foreseen_moment_ = -1;
  first_state_ = machine().trail.size();
  fingerprint_ = state_fingerprint_ = loader_.Fingerprint(machine()) +
                                      Hash128{}.Then(agent.bars).low + descent_.holds.Fingerprint();
  script_hash_ = agent.script != nullptr ? HashOf(*agent.script) : 0;
  const Word plans_found = running_ != nullptr ? running_->plans_found : 0;
  seed_ = plans_found == 0 ? agent.seed : htn::Descend(agent.seed, plans_found);
  bars_.domain = &domain();
  bars_.bars = agent.bars;
  bars_.past_bars = {};
  judging_ = Judge();
  waiting_ = judging_.handle();
  return Resume(false);
}

Review::Next Review::Continue(Descent::End end) {
  if (end == Descent::End::kHalted && machine().halt == Halt::kNeedsFacts) {
    descent_.ResetListening();
    return Next::kNeedsFacts;
  }
  machine().rows.Clear();
  machine().tasks_left.clear();
  return Resume(descent_.HasPlan(end));
}

Review::Next Review::Resume(bool found) {
  found_ = found;
  waiting_.resume();
  if (!judging_.done()) return next_;
  descent_.ResetListening();
  return judging_.value();
}

Review::Request Review::Ask(Next next) {
  next_ = next;
  return {{}, this};
}

void Review::Listen(const Demands& demands) {
  descent_.ResetListening();
  const auto listener = [&](Audience audience) -> Listener*& {
    return machine().listeners[static_cast<int>(audience)];
  };
  if (!demands.recorded) descent_.StopRecording();
  if (demands.filtered) {
    rivals_.Begin(demands.recorded ? &descent_.recorder : nullptr);
    listener(Audience::kDecisions) = listener(Audience::kRivals) = &rivals_;
  }
  bars_.uses_past_bars = false;
  if (!bars_.bars.empty() || !bars_.past_bars.empty()) listener(Audience::kBars) = &bars_;
  machine().plan_will_run = true;
  if (program_->analysis().has_past) {
    past_.memories = demands.recorded || foreseen_moment_ >= 0 ? &plan_.memories : &memories_;
    listener(Audience::kPast) = &past_;
  }
  descent_.places = demands.places;
  machine().first_step_needs_while = demands.starts_plan && options_->first_step_needs_while;
  descent_.tests_goal = demands.ends_plan;
  if (demands.starts_plan && demands.ends_plan) descent_.whole_calls = agenda_.whole_calls;
}

Review::Request Review::Descend(Words calls, const Demands& demands) {
  Listen(demands);
  Budget budget = options_->budget;
  if (demands.steps != 0) budget.steps = std::clamp<std::int64_t>(demands.steps, 1, budget.steps);
  const Code& code = demands.optimizes
                         ? descent_.Prepare(*program_, options_->objective, {.recorded = true})
                         : *code_;
  machine().ResetSteps();
  descent_.Begin(code, calls, seed_, budget);
  machine().AddSteps(kStepsPerDescent + std::ssize(calls));
  return Ask(Next::kDescend);
}

std::span<const Code::Option> Review::OptionsOf(const RunningPlan& plan,
                                                const Node& decision) const {
  return code_->options[plan.words[decision.at] - domain().actions.size()];
}

const Code::Option& Review::OptionOf(const RunningPlan& plan, const Node& decision) const {
  return OptionsOf(plan, decision)[decision.option];
}

bool Review::IsLive(int node) const {
  return running_->nodes[node].kind == Node::Kind::kDecision &&
         (states_[node] == NodeState::kAhead || states_[node] == NodeState::kBegun);
}

Routine<Review::Next> Review::Judge() {
  std::optional<Reason> cause = Reason::kNone;
  if (running_ != nullptr) {
    FindNodeStates(*running_, progress(), states_);
    cause = CauseOfNewPlan();
  }
  if (cause == Reason::kDone) co_return Keep(Reason::kDone);
  const Analysis& analysis = program_->analysis();
  if (analysis.has_past ||
      (running_ != nullptr && !(running_->memories.empty() && running_->extras.empty()))) {
    RecallPast();
    fingerprint_ += past_.Fingerprint();
  }
  const bool only_applies = options_->review == Options::Review::kApplies;
  const bool steps_left = running_ != nullptr && progress().finished < running_->step_count;
  const int node_count = cause ? 0 : static_cast<int>(states_.size());
  bool edited = false;
  for (int i = 0; i < node_count; ++i)
    edited |= running_->nodes[i].edit != Node::Edit::kNone && IsLive(i);
  const int cool = cause || !analysis.has_past ? node_count : CountCoolNodes();
  if (only_applies && (cause || edited || cool < node_count || !steps_left))
    co_return Next::kDoesNotApply;

  // The nodes before one that a new version or a cooldown does not allow are judged as ever.
  int allowed = node_count;
  if (edited) allowed = co_await CountAllowedNodes(std::min(cool + 1, node_count));
  const Reason why_not =
      allowed < node_count && allowed <= cool ? Reason::kOutdated : Reason::kNoLongerApplies;
  allowed = std::min(allowed, cool);
  // An edit comes before an object that is gone, and that comes before a cooldown.
  if (!cause && (allowed < 0 || HasLostNode(allowed == cool ? node_count : allowed)))
    cause = Reason::kOutdated;
  if (!cause && options_->review != Options::Review::kIsBest) {
    const bool applies = co_await Applies(allowed);
    if (!applies) cause = why_not;
  }
  if (only_applies) co_return cause ? Next::kDoesNotApply : Keep();
  if (cause) co_return co_await Replan(*cause);

  // Under `any`, no plan is better.
  if (analysis.has_uninterruptible && IsUninterruptible(domain(), *running_, progress())) {
    // The end of that stretch is progress, and so brings another look.
  } else if (IsAsPredicted()) {
    machine().reads |= running_->reads;
  } else if (options_->objective != Objective::kAny &&
             (allowed == node_count || !HasLostNode(node_count))) {
    const bool changed = co_await TakeBetterChoice(allowed);
    if (changed) co_return Next::kReplace;
  }
  if (allowed < node_count) {
    reason_ = why_not;
    const bool changed = co_await ChangeFrom(allowed, 0, false);
    if (changed) co_return Next::kReplace;
    co_return co_await Replan(why_not);
  }
  is_guardable_ = steps_left && !edited && !running_->lacks_foresight;
  if (steps_left) co_return Keep();
  co_return co_await ResumeAfterPause();
}

// What can be told without a search.
std::optional<Reason> Review::CauseOfNewPlan() const {
  if (running_->ordered_again || script_hash_ != running_->script_hash ||
      (script_hash_ == 0 && !std::ranges::equal(agent_->calls, running_->requested))) {
    return Reason::kOtherTasks;
  }
  if (IsComplete(*running_, progress())) {
    const bool has_tasks = agent_->script != nullptr || !agent_->calls.empty();
    return agent_->repeat && has_tasks ? Reason::kRepeated : Reason::kDone;
  }
  if (running_->outdated) return Reason::kOutdated;
  if (running_->stalled) return Reason::kStalled;
  if (progress().next == Progress::Next::kFailed) return Reason::kStepFailed;
  if (progress().next == Progress::Next::kBroken) {
    return HasLostNode(static_cast<int>(states_.size())) ? Reason::kOutdated
                                                         : Reason::kNoLongerApplies;
  }
  if (progress().finished == running_->step_count && running_->tasks_left.empty()) {
    return agent_->repeat ? Reason::kRepeated : Reason::kStepFailed;  // It owes `on_abort` actions.
  }
  return std::nullopt;
}

// Among the `on_abort` steps, and the nodes before `end`.
bool Review::HasLostNode(int end) const {
  const Vacancies& vacancies = machine().vacancies;
  Words steps = running_->steps;
  for (int step = 0; step < running_->abort_steps; ++step) {
    const Words call = TakeCall(domain(), steps);
    if (progress().Has(step)) continue;
    if (call.front() == kPause || NamesLostObject(domain(), vacancies, call)) return true;
  }
  for (int i = 0; i < end; ++i) {
    if (states_[i] != NodeState::kFinished && states_[i] != NodeState::kLapIsOver &&
        IsLost(domain(), vacancies, *running_, running_->nodes[i])) {
      return true;
    }
  }
  return false;
}

Review::Next Review::Keep(Reason reason) {
  reason_ = reason;
  return Next::kKeep;
}

// Whether the plan does, as far as the node `end`.
Routine<bool> Review::Applies(int end) {
  const bool is_whole = end == std::ssize(states_);
  const int step_count = is_whole ? running_->step_count : running_->nodes[end].begin;
  ListWhiles(end);
  bool applies = true;
  if (!scratch_.empty()) applies = co_await Descend(scratch_, {.places = places_});
  if (applies) {
    UndoReportedExpects(0, step_count);
    agenda_.Clear();
    const Words remaining = UnfinishedSteps(0, step_count);
    applies = co_await Descend(remaining,
                               {.starts_plan = true, .ends_plan = is_whole, .places = places_});
  }
  machine().Unwind(first_state_);
  co_return applies;
}

// Fills `scratch_` with those of the begun methods and the steps under way, before the node `end`.
void Review::ListWhiles(int end) {
  const int step_count =
      end == std::ssize(states_) ? running_->step_count : running_->nodes[end].begin;
  scratch_.clear();
  places_.clear();
  for (int i = 0; i < end; ++i) {
    const Node& node = running_->nodes[i];
    if (states_[i] != NodeState::kBegun) continue;
    if (node.kind != Node::Kind::kDecision || (node.unwatched && !progress().Has(node.begin))) {
      continue;
    }
    const Word callee = OptionOf(*running_, node).holds_while;
    if (callee == Code::Option::kNone) continue;
    AppendCall(*running_, node, callee, true, scratch_);
    if (!running_->places.empty()) places_.push_back(0);
  }
  Words steps = running_->steps;
  for (int step = 0; step < std::min(step_count, progress().past_started()); ++step) {
    const Words call = TakeCall(domain(), steps);
    if (IsWatched(step, call)) AddStepPart(ActionPart::kWatch, step, call);
  }
}

// Whether the step is under way, and has a `while` that the plan cannot do without.
bool Review::IsWatched(int step, Words call) const {
  if (!progress().IsUnderWay(step)) return false;
  const Action& action = domain().actions[call.front()];
  return !action.holds_while.empty() && !action.optional;
}

// Of the positions from `begin` up to `end`. One that is under way skips its conditions,
// unless a step has failed or broken: progress does not say which of a team's did.
Words Review::UnfinishedSteps(int begin, int end) {
  scratch_.clear();
  places_.clear();
  Words steps = running_->steps;
  for (int step = 0; step < end; ++step) {
    const Words call = TakeCall(domain(), steps);
    if (step < begin || progress().Has(step)) continue;
    ActionPart part = ActionPart::kAll;
    if (call.front() != kPause && progress().IsUnderWay(step) && !progress().has_ended()) {
      part = ActionPart::kRest;
    } else if (call.front() != kPause && domain().actions[call.front()].optional &&
               step >= running_->abort_steps) {
      part = ActionPart::kPlanned;
    }
    AddStepPart(part, step, call);
  }
  return scratch_;
}

void Review::AddStepPart(ActionPart part, int step, Words call) {
  scratch_.push_back(CalleeOf(part, call.front(), domain()));
  Append(scratch_, call.subspan(1));
  if (!running_->places.empty()) places_.push_back(running_->PlaceOf(step));
}

// Each word that a step under way expects to change: as the step finds it, and as it leaves it.
void Review::ForEachExpected(int begin, int end,
                             absl::FunctionRef<void(const PlannedWrite&)> visit) const {
  absl::InlinedVector<PlannedWrite, 8> writes;
  end = std::min(end, progress().past_started());
  for (Words rest = running_->writes; !rest.empty() && rest.front() < end;) {
    const PlannedWrite write = PlannedWrite::Take(domain(), rest);
    if (write.step >= begin && progress().IsUnderWay(write.step)) writes.push_back(write);
  }
  if (std::ranges::none_of(writes, &PlannedWrite::expected)) return;

  // A step may write one word several times. What counts is how it finds it, and how it leaves it.
  const auto is_before = [](const PlannedWrite& a, const PlannedWrite& b) {
    return a.step != b.step ? a.step < b.step
                            : std::ranges::lexicographical_compare(a.word, b.word);
  };
  if (writes.size() > 1) std::ranges::stable_sort(writes, is_before);
  for (auto next = writes.begin(); next != writes.end();) {
    const Word before = next->before;
    next = std::upper_bound(next, writes.end(), *next, is_before);
    PlannedWrite last = next[-1];
    last.before = before;
    if (last.expected()) visit(last);
  }
}

// A game may report what a step expects while the step is still under way. This takes those reports
// back, so that running the rest of the step does not count them twice. Returns whether there were
// any.
bool Review::UndoReportedExpects(int begin, int end) {
  bool reported = false;
  ForEachExpected(begin, end, [&](const PlannedWrite& write) {
    machine().reads.AddRead(write.variable(), write.keys());
    const StateLoader::Cell cell = loader_.CellOf(write.word.data(), write.position());
    if (write.before == write.after || cell.ReadFrom(machine()) != write.after) return;
    Suppose(write, write.before);
    reported = true;
  });
  return reported;
}

// Gives the write's word this value until the machine is unwound, and returns the one that it had.
Word Review::Suppose(const PlannedWrite& write, Word value) {
  StateLoader::Cell cell = loader_.CellOf(write.word.data(), write.position());
  cell.value = value;
  machine().has_stray_writes |= !program_->analysis().is_written[write.variable()];
  machine().ReserveTrail(1);
  return cell.WriteTo(machine());
}

// Takes the machine on to the state in which the step at `position` would start.
Routine<bool> Review::SkipAhead(int position) {
  const int begin = std::exchange(skipped_to_, position);
  UndoReportedExpects(begin, position);
  const Words steps = UnfinishedSteps(begin, position);
  Charge(position);
  co_return co_await Descend(steps, {.places = places_});
}

// The nodes before the first decision that the domain's new version would not allow, and at most
// `end`. Negative if the plan cannot be changed from there.
Routine<int> Review::CountAllowedNodes(int end) {
  skipped_to_ = progress().finished;
  int count = 0;
  for (; count < end; ++count) {
    const Node& node = running_->nodes[count];
    if (!IsLive(count) || node.edit == Node::Edit::kNone) continue;
    if (IsLost(domain(), machine().vacancies, *running_, node)) co_return -1;
    if (node.edit == Node::Edit::kBody) break;
    const Word when = OptionOf(*running_, node).when;
    if (when == Code::Option::kNone) continue;
    bool reached = true;
    if (node.begin > skipped_to_) reached = co_await SkipAhead(node.begin);
    if (!reached) co_return -1;
    scratch_.clear();
    AppendCall(*running_, node, when, true, scratch_);
    const bool holds = co_await Descend(scratch_, {});
    if (!holds) break;
  }
  machine().Unwind(first_state_);
  co_return count;
}

bool Review::Continues() const {
  if (running_ == nullptr || progress().next != Progress::Next::kUnderWay || plan_.steps.empty()) {
    return false;
  }
  Words before = running_->steps;
  for (int step = 0; step < progress().finished; ++step) TakeCall(domain(), before);
  Words after = plan_.steps;
  return std::ranges::equal(TakeCall(domain(), before), TakeCall(domain(), after));
}

std::optional<Words> Review::explained_calls() const {
  return is_explained_ ? std::optional(Words(explained_)) : std::nullopt;
}

void Review::ListenAsExplained() {
  past_.memories = &explained_memories_;
  if (program_->analysis().has_past)
    machine().listeners[static_cast<int>(Audience::kPast)] = &past_;
  descent_.places = explained_places_;
}

}  // namespace htn
