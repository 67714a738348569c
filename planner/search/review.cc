#include "planner/search/review.h"

#include <algorithm>
#include <bit>

#include "planner/search/resumption.h"

namespace htn {
namespace {

// No step from this one on is finished.
int PastFinished(Progress progress) {
  const int early = static_cast<int>(std::bit_width(progress.early));
  return progress.finished + (early == 0 ? 0 : early + 1);
}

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
  program_ = &program;
  agent_ = &agent;
  options_ = &options;
  running_ = agent.running;
  reason_ = Reason::kNone;
  first_state_ = descent_.machine.trail.size();
  fingerprint_ = loader_.Fingerprint(descent_.machine);
  script_hash_ = agent.script != nullptr ? HashOf(*agent.script) : 0;
  if (running_ == nullptr) return Replace(Reason::kNone);

  const bool steps_left = agent.progress.finished < running_->step_count;
  if (!HasSameTasks()) return Replace(Reason::kOtherTasks);
  if (!steps_left && !running_->stalled && running_->tasks_left.empty()) {
    return agent.repeat ? Replace(Reason::kRepeated) : Keep(Reason::kDone);
  }
  if (running_->outdated) return Replace(Reason::kOutdated);
  if (running_->stalled) return Replace(Reason::kStalled);
  if (agent.progress.next == Progress::Next::kFailed) return Replace(Reason::kStepFailed);
  if (options.review == Options::Review::kApplies && !steps_left) return Next::kDoesNotApply;
  if (options.review == Options::Review::kReplace && steps_left) {
    return Replace(Reason::kNoLongerApplies);
  }
  if (fingerprint_ == PredictedFingerprint()) return GoOn();
  return options.review == Options::Review::kIsBest ? AskIsBest() : AskApplies();
}

Review::Next Review::Continue(Descent::End end) {
  Machine& machine = descent_.machine;
  descent_.ResetListening();
  if (end == Descent::End::kHalted && machine.halt == Halt::kNeedsFacts) return Next::kNeedsFacts;
  const bool found = descent_.HasPlan(end);
  const bool better = found && Follower::TookBetterChoice(machine);
  machine.rows.Clear();
  machine.tasks_left.clear();

  if (question_ == Question::kAborts && found) {
    Append(plan_.steps, descent_.plan());
    descent_.recorder.AddTo(plan_, 1, spans_);
    ++plan_.abort_steps;
    return NextAbort();
  }
  machine.Unwind(machine.trail_base);
  switch (question_) {
    case Question::kApplies:
      if (!found) return Replace(Reason::kNoLongerApplies);
      return options_->review == Options::Review::kApplies ? Keep() : AskIsBest();
    case Question::kFollowsResumed:
      return better ? Replace(Reason::kBetterChoice) : AskFollows(Question::kFollows);
    case Question::kFollows:
      return better ? Replace(Reason::kBetterChoice) : GoOn();
    case Question::kValue:
      if (!found) return GoOn();
      running_value_ = descent_.optimizer.answer_value();
      return Descend(Question::kBestValue, RequestedAfter(*running_, running_->requested_before));
    case Question::kBestValue:
      return descent_.optimizer.Beats(running_value_) ? Replace(Reason::kBetterChoice) : GoOn();
    default:
      return NextAbort();
  }
}

// Appends the unfinished steps before position `end`.
void Review::AppendRemaining(int end, std::vector<Word>& calls) const {
  Words steps = running_->steps;
  for (int step = 0; step < end; ++step) {
    if (end == running_->step_count && step >= PastFinished(agent_->progress))
      return Append(calls, steps);
    const Words call = TakeCall(domain(), steps);
    if (!agent_->progress.Has(step)) Append(calls, call);
  }
}

Words Review::RemainingSteps() {
  scratch_calls_.clear();
  AppendRemaining(running_->step_count, scratch_calls_);
  return scratch_calls_;
}

// The requested calls after the first `finished`, and after any `pause` that follows those.
Words Review::RequestedAfter(const RunningPlan& plan, int finished) const {
  Words calls = plan.requested;
  if (finished == 0) return calls;
  while (!calls.empty() && (finished > 0 || calls.front() == kPause)) {
    finished -= TakeCall(domain(), calls).front() != kPause;
  }
  return calls;
}

bool Review::HasSameTasks() const {
  return script_hash_ == running_->script_hash &&
         (script_hash_ != 0 || std::ranges::equal(agent_->calls, running_->requested));
}

// Writes are in the order of their steps, and each starts with its step.
bool Review::MayBeFinished(Words writes) const {
  return !writes.empty() && writes.front() < PastFinished(agent_->progress);
}

std::uint64_t Review::PredictedFingerprint() const {
  std::uint64_t fingerprint = running_->fingerprint;
  for (Words rest = running_->writes; MayBeFinished(rest);) {
    const PlannedWrite write = PlannedWrite::Take(domain(), rest);
    if (write.step == PlannedWrite::kBeforePause || !agent_->progress.Has(write.step)) continue;
    StateLoader::Cell cell = loader_.CellOf(write.word.data(), write.position());
    cell.value = write.after;
    fingerprint += cell.ChangeFrom(write.before);
  }
  return fingerprint;
}

Review::Next Review::Descend(Question question, Words calls) {
  question_ = question;
  const bool follows = question == Question::kFollows || question == Question::kFollowsResumed;
  if (question != Question::kAborts) descent_.StopRecording(follows ? &follower_ : nullptr);
  const bool valued = question == Question::kValue || question == Question::kBestValue;
  const Objective objective = valued ? options_->objective : Objective::kFirst;
  descent_.Begin(descent_.Prepare(*program_, objective, {.recorded = true}), calls, agent_->seed,
                 options_->budget);
  return Next::kDescend;
}

Review::Next Review::AskApplies() {
  const Progress progress = agent_->progress;
  const auto& while_callees = program_->code({.recorded = true}).while_callees;
  scratch_calls_.clear();
  for (const RunningPlan::Decision& decision : running_->decisions) {
    if (while_callees.empty() || !IsUnderWay(decision.span, progress)) continue;
    const Task& task = domain().task(decision.callee);
    const auto callee =
        task.tree ? while_callees.end() : while_callees.find(&task.methods[decision.option]);
    if (callee == while_callees.end()) continue;
    scratch_calls_.push_back(callee->second);
    Append(scratch_calls_, BindingOf(*running_, decision));
  }
  const std::size_t first_step = scratch_calls_.size();
  AppendRemaining(running_->step_count, scratch_calls_);
  if (progress.next == Progress::Next::kUnderWay) {
    scratch_calls_[first_step] = CalleeOf(ActionPart::kRest, scratch_calls_[first_step], domain());
  }
  return Descend(Question::kApplies, scratch_calls_);
}

Review::Next Review::AskIsBest() {
  // The plan's own choices start from the state that its `on_abort` actions leave.
  if (agent_->progress.finished < running_->abort_steps) return Keep();
  if (options_->objective == Objective::kAny) return GoOn();  // No plan is better than another.
  TakeBackWrites(false);
  if (Optimizes(options_->objective)) {
    return Descend(Question::kValue, AfterAborts(domain(), *running_));
  }
  // A plan that has paused is asked first about its latest search, and then about its first.
  return AskFollows(running_->resumed.empty() ? Question::kFollows : Question::kFollowsResumed);
}

Review::Next Review::AskFollows(Question question) {
  const bool latest = question == Question::kFollowsResumed;
  if (!latest) TakeBackWrites(true);
  const std::span<const RunningPlan::Decision> decisions = running_->decisions;
  follower_.Begin(domain(), *running_,
                  latest ? decisions.subspan(running_->resumed_decisions)
                         : decisions.first(running_->first_decisions),
                  agent_->progress);
  return latest ? Descend(question, running_->resumed)
                : Descend(question, RequestedAfter(*running_, running_->requested_before));
}

// Those of the finished steps, or else those from before the last `pause`.
void Review::TakeBackWrites(bool before_pause) {
  undone_.clear();
  for (Words rest = running_->writes; MayBeFinished(rest);) {
    const PlannedWrite write = PlannedWrite::Take(domain(), rest);
    if (!agent_->progress.Has(write.step)) continue;
    if (before_pause ? write.step == PlannedWrite::kBeforePause
                     : write.step >= running_->abort_steps) {
      undone_.push_back(write);
    }
  }
  Machine& machine = descent_.machine;
  machine.ReserveTrail(static_cast<std::int64_t>(undone_.size()));
  for (auto write = undone_.rbegin(); write != undone_.rend(); ++write) {
    StateLoader::Cell cell = loader_.CellOf(write->word.data(), write->position());
    cell.value = write->Undo(domain(), cell.ReadFrom(machine));
    cell.WriteTo(machine);
  }
}

Review::Next Review::Keep(Reason reason) {
  reason_ = reason;
  return Next::kKeep;
}

// Nothing speaks against the plan.
Review::Next Review::GoOn() {
  if (agent_->progress.finished < running_->step_count) return Keep();
  reason_ = Reason::kResumed;
  StartPlan();
  BeginResumption(domain(), *running_, plan_);
  calls_ = plan_.resumed;
  return Next::kSearch;
}

Review::Next Review::Replace(Reason reason) {
  if (options_->review == Options::Review::kApplies) return Next::kDoesNotApply;
  reason_ = reason;
  StartPlan();
  scratch_calls_.clear();
  if (running_ != nullptr) {
    const Progress progress = agent_->progress;
    AppendRemaining(running_->abort_steps, scratch_calls_);
    for (auto decision = running_->decisions.rbegin(); decision != running_->decisions.rend();
         ++decision) {
      if (IsUnderWay(decision->span, progress))
        Append(scratch_calls_, AbortsOf(*running_, *decision));
    }
    if (reason != Reason::kOtherTasks && reason != Reason::kRepeated) {
      plan_.requested_before = running_->requested_before;
      for (const RunningPlan::Span& request : running_->requests) {
        if (!IsFinished(request, progress)) break;
        ++plan_.requested_before;
      }
    }
  }
  aborts_ = scratch_calls_;
  return NextAbort();
}

Review::Next Review::NextAbort() {
  while (!aborts_.empty()) {
    const Words call = TakeCall(domain(), aborts_);
    if (call.front() == kPause) continue;
    descent_.tests_goal = false;
    return Descend(Question::kAborts, call);
  }
  // A script's calls stand once one of them is finished.
  if (plan_.requested_before > 0) return SetRequested(running_->requested);
  return agent_->script != nullptr ? Next::kScript : SetRequested(agent_->calls);
}

// Empties the new plan but keeps its memory, and goes back to the agent's first state.
void Review::StartPlan() {
  descent_.machine.Unwind(first_state_);
  for (auto* words : {&plan_.steps, &plan_.tasks_left, &plan_.requested, &plan_.resumed,
                      &plan_.words, &plan_.writes}) {
    words->clear();
  }
  plan_.requests.clear();
  plan_.decisions.clear();
  plan_.step_count = plan_.abort_steps = plan_.requested_before = 0;
  plan_.first_decisions = plan_.resumed_decisions = 0;
  plan_.script_hash = script_hash_;
  plan_.fingerprint = fingerprint_;
  calls_ = {};
}

Review::Next Review::SetRequested(Words calls) {
  plan_.requested.assign(calls.begin(), calls.end());
  calls_ = RequestedAfter(plan_, plan_.requested_before);
  return Next::kSearch;
}

Review::Next Review::Conclude(const Result& search) {
  if (search.outcome == Outcome::kNeedsFacts) return Next::kLeave;
  plan_.reads = descent_.machine.reads;
  plan_.stalled = search.outcome != Outcome::kFound;
  if (reason_ == Reason::kResumed && search.outcome == Outcome::kNoPlan) {
    return Replace(Reason::kNoLongerApplies);
  }
  if (reason_ == Reason::kResumed && plan_.stalled) return Next::kLeave;
  const bool is_optional = reason_ == Reason::kBetterChoice;  // The running plan still applies.
  if (plan_.stalled) return is_optional ? GoOn() : Next::kReplace;

  Append(plan_.steps, search.steps);
  Append(plan_.tasks_left, search.tasks_left);
  if (is_optional && OnlyRepeats(search.steps)) return GoOn();
  descent_.recorder.AddTo(plan_, CountCalls(domain(), calls_), spans_);
  if (reason_ == Reason::kResumed) {
    EndResumption(spans_, plan_);
    plan_.reads |= running_->reads;
  } else {
    plan_.requests = spans_;
    plan_.first_decisions = plan_.resumed_decisions = static_cast<int>(plan_.decisions.size());
  }
  return Next::kReplace;
}

// Whether these are the remaining steps, after none but ones that the agent has been through.
bool Review::OnlyRepeats(Words steps) {
  const Words remaining = RemainingSteps();
  Words earlier = running_->steps;
  for (int step = 0; step < agent_->progress.finished && steps.size() > remaining.size(); ++step) {
    Words rest = steps;
    if (std::ranges::equal(TakeCall(domain(), earlier), TakeCall(domain(), rest))) steps = rest;
  }
  return std::ranges::equal(steps, remaining);
}

bool Review::Continues() {
  if (running_ == nullptr || agent_->progress.next != Progress::Next::kUnderWay ||
      plan_.steps.empty()) {
    return false;
  }
  Words before = RemainingSteps();
  Words after = plan_.steps;
  return std::ranges::equal(TakeCall(domain(), before), TakeCall(domain(), after));
}

}  // namespace htn
