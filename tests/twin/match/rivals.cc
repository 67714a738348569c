#include "tests/twin/match/rivals.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace htn::twin {
namespace {

using reference::Ending;
using reference::Operand;

Rival RivalOf(const Situation& situation, const Branch& decision) {
  const Method* method = situation.MethodOf(decision);
  return {method != nullptr ? method->name : std::to_string(decision.option), decision.with};
}

bool Beats(const Operand& rival, const Operand& running, double margin) {
  if (rival.kind != Kind::kInt) return ToFloat(rival.value[0]) > ToFloat(running.value[0]) + margin;
  return static_cast<long double>(rival.value[0]) - running.value[0] > margin;
}

// In the order in which they are held.
std::vector<Contest> ContestsOf(const Plan& plan, int node, const Situation& situation) {
  const PlanNode& running = plan.nodes[node];
  const Task& task = situation.domain->task(running.call.callee);
  std::vector<Contest> contests;
  if (task.tree && running.option > 0) {
    const std::vector<const TreeNode*> all = reference::NodesOf(*task.tree);
    const TreeNode& parent = *all[plan.nodes[running.parent].option];
    for (const TreeNode& child : parent.children) {
      const int option = static_cast<int>(std::ranges::find(all, &child) - all.begin());
      if (parent.form != TreeNode::Form::kSelector || option == running.option) break;
      contests.push_back({&plan, &running, option});
    }
  }
  const std::optional<Operand> score = situation.ScoreOf(running);
  const bool may_yield = !task.tree && (task.order == Task::Order::kUtility ||
                                        (task.order == Task::Order::kListed && running.option > 0));
  if (score || may_yield) contests.push_back({&plan, &running, running.option, score});
  return contests;
}

reference::Solution Hold(const Contest& contest, const std::vector<Branch>& calls,
                         const Situation& situation) {
  reference::LiveRequest request = contest.Narrow(situation);
  for (const Branch& call : calls) request.calls.push_back(&call);
  return situation.Solve(std::move(request));
}

// Adds all that would be better than the decision in one of the states that its plan predicted.
void AddForeseen(const Forecast& forecast, int node, int steps, bool reported,
                 std::vector<Rival>& all) {
  const Situation then = forecast.After(steps, reported);
  const std::vector<Phase> phases(forecast.plan.nodes.size(), Phase::kAhead);
  for (Contest& contest : ContestsOf(forecast.plan, node, then)) {
    const std::vector<Branch> calls = CallsFrom(forecast.plan, phases, node, contest.option);
    for (auto found = Hold(contest, calls, then); found.ending == Ending::kFound;
         found = Hold(contest, calls, then)) {
      contest.foreseen.push_back(RivalOf(then, found.tree.front()));
      all.push_back(contest.foreseen.back());
    }
  }
}

// A team's steps finish in any order, so all that is foreseen between them counts.
std::vector<Rival> Foreseen(const Plan& plan, int node, bool expects_are_reported) {
  const PlanNode& decision = plan.nodes[node];
  const int first = std::max(plan.finished(), decision.begin);
  int last = first;
  for (int position = first; position < plan.step_count(); ++position) {
    if (plan.HasSucceeded(position)) last = position + 1;
  }
  std::vector<Rival> foreseen;
  for (int steps = first; steps <= last; ++steps) {
    if (steps > first && steps >= decision.end && !decision.open) break;
    AddForeseen(*plan.forecast, node, steps, false, foreseen);
    if (steps < last || (steps == plan.finished() && expects_are_reported)) {
      AddForeseen(*plan.forecast, node, steps, true, foreseen);
    }
  }
  std::erase_if(foreseen,
                [&](const Rival& rival) { return plan.removed_methods.contains(rival.name); });
  return foreseen;
}

}  // namespace

reference::LiveRequest Contest::Narrow(const Situation& situation) const {
  const Task& task = situation.domain->task(running->call.callee);
  const double margin = task.tree ? 0 : task.methods[option].margin;
  const auto keeps_method = std::make_shared<bool>(false);
  reference::LiveRequest request;
  request.may_try = [this, &task, margin](int method, std::span<const Operand> ranks) {
    if (method == option) return score.has_value();
    if (task.order == Task::Order::kUtility) return Beats(ranks[method], ranks[option], margin);
    return task.order == Task::Order::kListed && method < option;
  };
  request.may_take = [=, this, &situation](const Branch& rival, const std::optional<Operand>& its) {
    *keeps_method = rival.option == running->option;
    if (*keeps_method && (rival.with == running->with || !Beats(*its, *score, margin)))
      return false;
    return std::ranges::count(foreseen, RivalOf(situation, rival)) == 0;
  };
  request.is_barred = [=, this, &situation](const Call& call) {
    return situation.IsBarred(call) ||
           (*keeps_method && std::ranges::count(plan->past_bars, call) > 0);
  };
  return request;
}

std::vector<Branch> CallsFrom(const Plan& plan, const std::vector<Phase>& phases, int node,
                              int option) {
  std::vector<Branch> calls;
  for (int i = node; i < std::ssize(plan.nodes); i = plan.nodes[i].after) {
    if (phases[i] == Phase::kFinished) continue;
    const PlanNode& old = plan.nodes[i];
    calls.push_back({Branch::Kind::kLeft, old.depth, old.call, old.may_pause,
                     i == node ? option : old.option, old.locals});
  }
  return calls;
}

std::optional<Contest> FindBetterChoice(const Plan& plan, const std::vector<Phase>& phases,
                                        int node, const Situation& situation,
                                        bool expects_are_reported) {
  for (Contest& contest : ContestsOf(plan, node, situation)) {
    const std::vector<Branch> calls = CallsFrom(plan, phases, node, contest.option);
    const Ending plainly = Hold(contest, calls, situation).ending;
    if (plainly == Ending::kNoPlan) continue;
    contest.foreseen = Foreseen(plan, node, expects_are_reported);
    for (const Method& method : situation.domain->task(plan.nodes[node].call.callee).methods) {
      const auto is_it = [&](const Rival& rival) { return rival.name == method.name; };
      if (method.interrupts == true && std::erase_if(contest.foreseen, is_it) > 0) {
        situation.marks->insert("a foreseen rival that interrupts");
      }
    }
    if (Hold(contest, calls, situation).ending == Ending::kFound) return std::move(contest);
    if (plainly == Ending::kFound) situation.marks->insert("a foreseen rival");
  }
  return std::nullopt;
}

}  // namespace htn::twin
