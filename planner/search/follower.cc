#include "planner/search/follower.h"

#include <cmath>
#include <limits>

#include "planner/machine/machine.h"
#include "planner/search/plan_parts.h"

namespace htn {
namespace {

constexpr Word kLeftThePath = -1;  // In place of the number of decisions followed.
constexpr double kInfinity = std::numeric_limits<double>::infinity();

bool HasFloatScore(const Choice& choice) { return choice.score && choice.score->type.is_float(); }

// A score that only those that beat `score` by more than the margin exceed.
Word PlusMargin(Word score, bool is_float, double margin) {
  if (is_float) return FromFloat(ToFloat(score) + margin);
  Word sum = 0;
  const bool too_large =
      margin >= 0x1p63 || __builtin_add_overflow(score, static_cast<Word>(margin), &sum);
  return too_large ? std::numeric_limits<Word>::max() : sum;
}

}  // namespace

void Follower::Begin(const Domain& domain, const RunningPlan& plan,
                     std::span<const RunningPlan::Decision> decisions, Progress progress) {
  domain_ = &domain;
  plan_ = &plan;
  decisions_ = decisions;
  progress_ = progress;
  worth_.clear();
  for (const auto& decision : decisions) worth_.push_back({decision.utility, decision.score});
}

bool Follower::TookBetterChoice(const Machine& machine) {
  return machine.memory[machine.layout->control(Control::kRecord)] == kLeftThePath;
}

bool Follower::Hear(const Event& event, Machine& machine) {
  if (event.what == Event::What::kAborts) machine.rows.Clear();
  const bool ranks =
      event.what == Event::What::kRankMethod || event.what == Event::What::kRankBinding;
  if ((!ranks && event.what != Event::What::kDecide) || TookBetterChoice(machine)) return true;

  const auto position =
      static_cast<std::size_t>(machine.memory[machine.layout->control(Control::kRecord)]);
  const int callee = event.subject.callee;
  const auto arguments = static_cast<std::size_t>(machine.code->entry(callee).argument_words);
  if (position == decisions_.size() || decisions_[position].callee != callee ||
      !Agrees(event, position, arguments, machine)) {
    return ranks;
  }
  if (!ranks) return Decide(event, position, machine);
  const std::size_t bound =
      event.what == Event::What::kRankBinding ? event.subject.choice()->with.size() : 0;
  if (decisions_[position].option == event.subject.option &&
      Agrees(event, position, arguments + bound, machine)) {
    Favour(event, position, machine);
  }
  return true;
}

bool Follower::Decide(const Event& event, std::size_t position, Machine& machine) const {
  const RunningPlan::Decision& running = decisions_[position];
  const Event::Subject& subject = event.subject;
  const Choice& choice = *subject.choice();
  const Task::Order order = domain_->task(subject.callee).order;
  const std::size_t bound = machine.code->entry(subject.callee).argument_words + choice.with.size();
  const Slot control = machine.layout->control(Control::kRecord);

  bool beats = false;
  if (subject.option == running.option && Agrees(event, position, bound, machine)) {
    machine.Write(control, static_cast<Word>(position) + 1);
    return true;
  }
  if (subject.option == running.option) {
    const bool is_float = HasFloatScore(choice);
    const Word bar = PlusMargin(worth_[position].score, is_float, MarginOf(running));
    beats = subject.score && (is_float ? ToFloat(machine[*subject.score]) > ToFloat(bar)
                                       : machine[*subject.score] > bar);
  } else if (order == Task::Order::kUtility && subject.rank) {
    beats = ToFloat(machine[*subject.rank]) > worth_[position].utility + MarginOf(running);
  } else {
    beats = order == Task::Order::kListed && subject.option < running.option;
  }
  if (!beats || IsFinished(running.span, progress_)) return false;
  machine.Write(control, kLeftThePath);
  return true;
}

// Ranks the running choice above all that do not beat it, so that no `limit` cuts it off.
void Follower::Favour(const Event& event, std::size_t position, Machine& machine) {
  const Event::Subject& subject = event.subject;
  const RunningPlan::Decision& running = decisions_[position];
  const double margin = IsFinished(running.span, progress_) ? kInfinity : MarginOf(running);
  if (event.what == Event::What::kRankMethod && subject.rank) {
    worth_[position].utility = ToFloat(machine[*subject.rank]);
    machine[*subject.rank] = PlusMargin(machine[*subject.rank], true, margin);
  } else if (subject.score) {
    worth_[position].score = machine[*subject.score];
    machine[*subject.score] =
        PlusMargin(worth_[position].score, HasFloatScore(*subject.choice()), margin);
  }
}

// Whether the event's first words are those of the running decision.
bool Follower::Agrees(const Event& event, std::size_t position, std::size_t words,
                      const Machine& machine) const {
  const Words binding = BindingOf(*plan_, decisions_[position]);
  for (std::size_t i = 0; i < words; ++i) {
    if (machine[event.operands[i]] != binding[i]) return false;
  }
  return true;
}

double Follower::MarginOf(const RunningPlan::Decision& decision) const {
  const Task& task = domain_->task(decision.callee);
  return task.tree ? 0 : task.methods[decision.option].margin;
}

}  // namespace htn
