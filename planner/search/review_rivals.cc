// The parts of `Review` that look for a better choice.
#include <algorithm>
#include <limits>

#include "planner/search/review.h"

namespace htn {
namespace {

using Admits = RivalFilter::Admits;

// A decision's call is first tried alone if listing what follows it visits more nodes than this.
constexpr int kShortAgenda = 32;
constexpr int kWholeAgenda = std::numeric_limits<int>::max();

}  // namespace

void Review::Agenda::Clear() {
  calls.clear();
  parents.clear();
  whole_calls = 0;
  lost = false;
}

void Review::Charge(std::int64_t steps) { rival_steps_ += steps; }

// Then every better choice is one that the plan foresaw, and that does not interrupt.
bool Review::IsAsPredicted() const {
  const auto interrupts = [this](const RunningPlan::Foreseen& rival) { return Interrupts(rival); };
  // A state of nothing but defaults has the fingerprint 0 too, which for a plan means unknown.
  if (running_->fingerprint == 0 || progress().early != 0 ||
      (program_->analysis().has_interrupts && std::ranges::any_of(running_->foreseen, interrupts)))
    return false;
  std::uint64_t predicted = running_->fingerprint;
  for (Words rest = running_->writes; !rest.empty() && rest.front() < progress().finished;) {
    const PlannedWrite write = PlannedWrite::Take(domain(), rest);
    StateLoader::Cell cell = loader_.CellOf(write.word.data(), write.position());
    cell.value = write.after;
    predicted += cell.ChangeFrom(write.before);
  }
  return predicted == fingerprint_;
}

// For one of the nodes before `end`.
Routine<bool> Review::TakeBetterChoice(int end) {
  const bool expects_are_reported =
      UndoReportedExpects(progress().finished, progress().finished + 1);
  machine().Unwind(first_state_);
  skipped_to_ = progress().finished;
  rival_steps_ = 0;
  max_rival_steps_ = options_->budget.steps;
  bool is_same = false;
  if (running_->lacks_foresight) is_same = co_await IsSameInHindsight();
  for (int i = 0; i < end; ++i) {
    if (is_same && !running_->nodes[i].before_pause) continue;
    const bool begun = states_[i] == NodeState::kBegun;
    if (!IsLive(i) || !HasRivals(*running_, i, begun)) continue;
    if (rival_steps_ >= std::min(max_rival_steps_, options_->budget.steps)) break;
    const Node& node = running_->nodes[i];
    bool reached = true;
    if (node.begin > skipped_to_) reached = co_await SkipAhead(node.begin);
    if (!reached) break;
    ListForeseen(i, expects_are_reported && node.begin <= progress().finished);
    bool has_rival = true;
    if (begun && running_->lacks_foresight) has_rival = co_await HasRivalInHindsight(i);
    if (has_rival) has_rival = co_await FindRival(*running_, i, begun);
    if (has_rival) {
      reason_ = Reason::kBetterChoice;
      const bool changed = co_await ChangeFrom(i, rival_option_, true);
      if (changed) co_return true;
      machine().Unwind(first_state_);
      skipped_to_ = progress().finished;
    }
    // That search was free to change every later decision too.
    if (Optimizes(options_->objective) && node.begin >= progress().past_started() && !begun) break;
  }
  machine().Unwind(first_state_);
  co_return false;
}

bool Review::HasRivals(const RunningPlan& plan, int node, bool begun) const {
  const Node& decision = plan.nodes[node];
  if (Optimizes(options_->objective)) {
    if (decision.parent >= 0 && plan.nodes[decision.parent].whole) return false;
    // In a tail recursion, the innermost call that is begun stands for all.
    const auto is_same_call = [&](const Node& inner) {
      return inner.parent == node && inner.after == decision.after &&
             inner.kind == Node::Kind::kDecision &&
             std::ranges::equal(CallOf(domain(), plan, inner), CallOf(domain(), plan, decision));
    };
    int last = node + 1;
    while (last < decision.after && plan.nodes[last].after < decision.after) {
      last = plan.nodes[last].after;
    }
    return !(begun && &plan == running_ && last < decision.after &&
             states_[last] == NodeState::kBegun && is_same_call(plan.nodes[last]));
  }
  const Code::Option& option = OptionOf(plan, decision);
  if (option.score != Code::Option::kNone) return true;
  if (option.node != nullptr) {
    return option.parent >= 0 && option.parent + 1 < decision.option &&
           OptionsOf(plan, decision)[option.parent].node->form == TreeNode::Form::kSelector;
  }
  const Task& task = domain().task(plan.words[decision.at]);
  return task.order == Task::Order::kUtility
             ? task.methods.size() > 1
             : task.order == Task::Order::kListed && decision.option > 0;
}

bool Review::Interrupts(const RunningPlan::Foreseen& rival) const {
  const Method* const method =
      OptionsOf(*running_, running_->nodes[rival.node])[rival.option].method;
  return method != nullptr && method->interrupts.value_or(false);
}

// A team's steps finish in any order, so all that is foreseen between them counts.
void Review::ListForeseen(int node, bool expects_are_reported) {
  const Node& decision = running_->nodes[node];
  const int first = 2 * std::max(progress().finished, decision.begin);
  const int last = std::max(first + expects_are_reported, 2 * progress().past_finished());
  std::vector<Word>& list = rivals_.contest.foreseen;
  list.clear();
  Charge(std::ssize(running_->foreseen) / 4);
  for (const RunningPlan::Foreseen& rival : running_->foreseen) {
    if (rival.node != node || rival.first_moment > last || rival.last_moment < first ||
        Interrupts(rival))
      continue;
    const std::size_t count = OptionsOf(*running_, decision)[rival.option].choice->with.size();
    list.insert(list.end(), {rival.option, static_cast<Word>(count)});
    Append(list, Words(running_->words).subspan(rival.at, count));
  }
}

// Leaves the state as it was, and `rivals_` ready to find the same rival again.
Routine<bool> Review::FindRival(const RunningPlan& plan, int node, bool begun) {
  const Node& decision = plan.nodes[node];
  const Code::Option& option = OptionOf(plan, decision);
  RivalFilter::Contest& contest = rivals_.contest;
  contest.order = domain().task(plan.words[decision.at]).order;
  contest.option = decision.option;
  contest.with = VariablesOf(domain(), plan, decision).first(option.choice->with.size());
  contest.margin = option.method != nullptr ? option.method->margin : 0;
  contest.score.reset();
  bars_.past_bars = plan.bars;

  if (Optimizes(options_->objective)) {
    const std::int64_t state = machine().trail.size();
    Words remaining = plan.steps;
    if (&plan == running_) {
      UndoReportedExpects(decision.begin, plan.step_count);
      remaining = UnfinishedSteps(decision.begin, plan.step_count);
    } else {
      for (int step = 0; step < foreseen_moment_ / 2; ++step) TakeCall(domain(), remaining);
      places_.clear();
      for (int step = foreseen_moment_ / 2; step < std::ssize(plan.places); ++step)
        places_.push_back(plan.places[step]);
    }
    const bool applies = co_await Descend(remaining, {.optimizes = true, .places = places_});
    Charge(machine().steps());
    machine().Unwind(state);
    if (!applies) co_return false;
    value_to_beat_ = descent_.optimizer.answer_value();
    contest.admits = begun ? Admits::kOthers : Admits::kAll;
    co_return co_await SearchForRival(plan, node, decision.option);
  }

  bool found = false;
  if (option.parent >= 0 &&
      OptionsOf(plan, decision)[option.parent].node->form == TreeNode::Form::kSelector) {
    contest.admits = Admits::kAll;
    for (int other = option.parent + 1; other < decision.option && !found; ++other) {
      if (OptionsOf(plan, decision)[other].parent != option.parent) continue;
      found = co_await SearchForRival(plan, node, other);
    }
  }
  if (found) co_return true;
  if (option.score != Code::Option::kNone) {
    scratch_.clear();
    AppendCall(plan, decision, option.score, true, scratch_);
    const bool has_score = co_await Descend(scratch_, {});
    if (has_score) contest.score = descent_.plan().front();
  }
  if (option.node != nullptr && !contest.score) co_return false;
  contest.admits = Admits::kBetter;
  co_return co_await SearchForRival(plan, node, decision.option);
}

// While foreseeing, it lists every rival and returns false.
Routine<bool> Review::SearchForRival(const RunningPlan& plan, int node, int option) {
  const std::int64_t state = machine().trail.size();
  const bool optimizes = Optimizes(options_->objective);
  Demands demands{.starts_plan = true, .filtered = true, .steps = max_rival_steps_ - rival_steps_};
  bool found = true;
  if (!ListAgenda(plan, node, option, optimizes ? kWholeAgenda : kShortAgenda)) {
    const Words first =
        Words(agenda_.calls).first(1 + code_->entry(agenda_.calls[0]).argument_words);
    found = co_await Descend(first, demands);
    Charge(machine().steps());
    machine().Unwind(state);
    if (found) ListAgenda(plan, node, option, kWholeAgenda);
  }
  demands.ends_plan = true;
  demands.optimizes = optimizes;
  while (found) {
    demands.steps = max_rival_steps_ - rival_steps_;
    if (demands.steps <= 0) co_return false;
    found = co_await Descend(agenda_.calls, demands);
    Charge(machine().steps());
    found = found && (!optimizes || descent_.optimizer.Beats(value_to_beat_));
    if (foreseen_moment_ < 0) break;
    // A task's next rival is one choice point away. A tree drops those, so it is searched anew.
    const bool goes_on = !optimizes && OptionOf(plan, plan.nodes[node]).method != nullptr;
    while (found && rival_steps_ < max_rival_steps_) {
      AddForeseen(node);
      if (!goes_on) break;
      machine().ResetSteps();
      descent_.TryAnother(rivals_.choice_count());
      found = co_await Ask(Next::kDescend);
      Charge(machine().steps());
    }
    machine().Unwind(state);
  }
  machine().Unwind(state);
  rival_option_ = option;
  co_return found;
}

// Appends a call of one of the node's parts; see `Code::Option`.
void Review::AppendCall(const RunningPlan& plan, const Node& node, Word callee, bool with_variables,
                        std::vector<Word>& calls) const {
  calls.push_back(callee);
  Append(calls, CallOf(domain(), plan, node).subspan(1));
  const auto end_of_arguments = std::ssize(calls);
  for (const Node* level = &node;; level = &plan.nodes[level->parent]) {
    const Words variables = VariablesOf(domain(), plan, *level);
    if (with_variables || level != &node) {
      calls.insert(calls.begin() + end_of_arguments, variables.begin(), variables.end());
    }
    if (OptionOf(plan, *level).parent < 0) break;
  }
}

// Lists the node's call, or for a tree node that of its sibling `option`, and then the unfinished
// calls that follow it. Returns false if that is cut short at `most_work`.
bool Review::ListAgenda(const RunningPlan& plan, int node, int option, int most_work) {
  agenda_.Clear();
  const auto add = [&](const Node& call, int call_option) {
    if (IsLost(domain(), machine().vacancies, plan, call) &&
        (call.lost ||
         NamesLostObject(domain(), machine().vacancies, CallOf(domain(), plan, call)))) {
      agenda_.lost = true;
      return;
    }
    const bool is_tree_node = call.kind == Node::Kind::kDecision && call_option > 0 &&
                              call.edit != Node::Edit::kBody &&
                              OptionOf(plan, call).node != nullptr;
    if (is_tree_node) {
      AppendCall(plan, call, OptionsOf(plan, call)[call_option].call, false, agenda_.calls);
    } else {
      Append(agenda_.calls, CallOf(domain(), plan, call));
    }
    agenda_.parents.push_back(call.parent);
    agenda_.whole_calls += call.parent >= 0 && plan.nodes[call.parent].whole;
  };
  add(plan.nodes[node], option);
  for (int level = node; level >= 0; level = plan.nodes[level].parent) {
    const int parent = plan.nodes[level].parent;
    const int end = parent < 0 ? static_cast<int>(plan.nodes.size()) : plan.nodes[parent].after;
    for (int next = plan.nodes[level].after; next < end; next = plan.nodes[next].after) {
      if (--most_work < 0) return false;
      if (&plan == running_ && states_[next] == NodeState::kFinished) continue;
      add(plan.nodes[next], plan.nodes[next].option);
    }
    if (--most_work < 0) return false;
  }
  return true;
}

}  // namespace htn
