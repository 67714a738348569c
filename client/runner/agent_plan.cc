#include "client/runner/agent_plan.h"

#include <algorithm>
#include <limits>

namespace htn::client {
namespace {

// How far past the first unfinished step `Progress::early` can tell of others.
constexpr int kReach = std::numeric_limits<decltype(Progress::early)>::digits;

}  // namespace

bool AgentPlan::Read(const Vocabulary& vocabulary, const Numbering& numbering,
                     const wire::TickReply& reply, std::size_t update) {
  const Words waits = reply.results.waits[update];
  number_ = reply.plans[update];
  token_ = reply.results.token(update);
  abort_steps_ = reply.results.abort_steps(update);
  calls_.clear();
  steps_.clear();
  waits_.assign(waits.begin(), waits.end());
  finished_ = told_ = 0;
  failed_ = false;
  std::size_t at = 0;
  for (Words rest = reply.results.steps[update]; !rest.empty();) {
    const int position = size();
    Step& added = steps_.emplace_back(Step{.call = static_cast<int>(calls_.size())});
    if (!vocabulary.domain().is_action(rest[0])) return false;
    if (!vocabulary.DecodeCall(numbering, rest, calls_)) return false;
    if (waits_.empty()) continue;
    if (at >= waits_.size() || static_cast<std::size_t>(waits_[at]) >= waits_.size() - at) {
      return false;
    }
    added.waits = static_cast<int>(at);
    for (Word left = waits_[at++]; left > 0; --left, ++at) {
      if (waits_[at] < 0 || waits_[at] >= position) return false;
    }
  }
  return true;
}

bool AgentPlan::CatchUpWith(const Vocabulary& vocabulary, const AgentPlan& old) {
  for (int theirs = old.told_; theirs < old.end(); ++theirs) {
    if (!old.steps_[theirs].news) continue;
    const std::optional<int> ours = FindReady(vocabulary, old, theirs);
    if (!ours) return false;
    Succeed(*ours);
  }
  return true;
}

void AgentPlan::TakeRunningSteps(const Vocabulary& vocabulary, AgentPlan& old) {
  for (int theirs = old.begin(); theirs < old.end(); ++theirs) {
    Step& running = old.steps_[theirs];
    if (running.state != State::kRunning) continue;
    if (const std::optional<int> ours = FindReady(vocabulary, old, theirs)) {
      steps_[*ours].state = State::kRunning;
      steps_[*ours].run = running.run;
      running.state = State::kWaiting;
    }
  }
}

int AgentPlan::end() const {
  return std::min(size(), finished_ + 1 + (waits_.empty() ? 0 : kReach));
}

bool AgentPlan::IsReady(int position) const {
  const Step& candidate = steps_[position];
  if (failed_ || candidate.state != State::kWaiting) return false;
  if (position == finished_) return true;
  const Word* count = &waits_[candidate.waits];
  return std::all_of(count + 1, count + 1 + *count,
                     [this](Word earlier) { return steps_[earlier].state == State::kSucceeded; });
}

bool AgentPlan::has_work() const {
  if (!failed_) return finished_ < size();
  return std::any_of(steps_.begin() + begin(), steps_.begin() + end(),
                     [](const Step& other) { return other.state == State::kRunning; });
}

void AgentPlan::Succeed(int position) {
  steps_[position].state = State::kSucceeded;
  steps_[position].news = true;
  while (finished_ < size() && steps_[finished_].state == State::kSucceeded) ++finished_;
}

void AgentPlan::Fail(int position) {
  steps_[position].state = State::kFailed;
  failed_ = true;
}

Progress AgentPlan::TakeProgress() {
  Progress progress{.finished = finished_};
  for (int position = told_; position < end(); ++position) {
    steps_[position].news = false;
    if (position > finished_ && steps_[position].state == State::kSucceeded) {
      progress.early |= std::uint64_t{1} << (position - finished_ - 1);
    }
  }
  told_ = finished_;
  if (failed_) {
    progress.next = Progress::Next::kFailed;
  } else if (finished_ < size() && steps_[finished_].state == State::kRunning) {
    progress.next = Progress::Next::kUnderWay;
  }
  return progress;
}

std::optional<int> AgentPlan::FindReady(const Vocabulary& vocabulary, const AgentPlan& old,
                                        int theirs) const {
  const Word* wanted = old.call(theirs);
  const int words = vocabulary.callee(*wanted).size;
  for (int ours = begin(); ours < end(); ++ours) {
    const Word* own = call(ours);
    if (*own == *wanted && std::equal(own, own + words, wanted) && IsReady(ours)) return ours;
  }
  return std::nullopt;
}

}  // namespace htn::client
