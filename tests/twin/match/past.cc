#include "tests/twin/match/past.h"

#include <algorithm>
#include <utility>

namespace htn::twin {
namespace {

using reference::Chosen;
using reference::Cooldown;
using reference::Dropped;
using reference::Resumable;

// Null unless the node is a method that this version of the domain has.
const Method* MethodAt(const Situation& now, const PlanNode& node) {
  return node.is_decision() && node.edit != Edit::kBody ? now.MethodOf(node) : nullptr;
}

Chosen ChosenAt(const Method& method, const PlanNode& node) {
  return {node.call, method.name, node.with};
}

void Forget(const Chosen& chosen, Past& past) {
  std::erase_if(past.dropped, [&](const Dropped& dropped) { return dropped.chosen == chosen; });
}

void StartCooldown(PlanNode& node, Phase phase, Time now, Past& past) {
  const bool was_begun = phase != Phase::kAhead && (node.begun || node.begin < node.end);
  if (!node.cooldown || !was_begun) return;
  Cooldown cooldown = *std::exchange(node.cooldown, std::nullopt);
  cooldown.time += now;
  if (cooldown.time > now) past.cooldowns.push_back(std::move(cooldown));
}

}  // namespace

void UpdateCooldowns(Plan& plan, Time now) {
  std::erase_if(plan.past.cooldowns, [&](const Cooldown& own) { return own.time <= now; });
  const std::vector<Phase> phases = plan.Phases();
  for (std::size_t i = 0; i < phases.size(); ++i) {
    if (phases[i] > Phase::kBegun) StartCooldown(plan.nodes[i], phases[i], now, plan.past);
  }
}

void ForgetEdited(const Version& old, const Version& now, Plan& plan) {
  const auto position = [](const Version& version, Word task, const std::string& name) {
    const std::vector<Method>& methods = version.domain->task(task).methods;
    const auto found = std::ranges::find(methods, name, &Method::name);
    return found == methods.end() ? -1 : static_cast<int>(found - methods.begin());
  };
  const auto is_gone = [&](const Cooldown& own) { return position(now, own.task, own.method) < 0; };
  std::erase_if(plan.past.cooldowns, is_gone);
  for (PlanNode& node : plan.nodes) {
    if (node.cooldown && is_gone(*node.cooldown)) node.cooldown.reset();
  }
  std::erase_if(plan.past.stays, [&](const Chosen& chosen) {
    return position(now, chosen.call.callee, chosen.method) < 0;
  });
  std::erase_if(plan.past.dropped, [&](const Dropped& dropped) {
    const Word task = dropped.chosen.call.callee;
    const std::string& name = dropped.chosen.method;
    const Counterpart counterpart = CounterpartOf(old, now, task, position(old, task, name));
    return counterpart.edit == Edit::kBody || counterpart.option != position(now, task, name);
  });
}

Handover::Handover(const Situation& now, Plan old, Cause cause)
    : now_(now), old_(std::move(old)), phases_(old_.Phases()), cause_(cause) {
  for (int i = 0; i < std::ssize(phases_); ++i) {
    const PlanNode& node = old_.nodes[i];
    if (node.parent < 0 || node.open || !IsOver(i)) continue;
    for (Resumable& call : old_.nodes[node.parent].resumable) {
      if (call.finished || call.call != node.call) continue;
      call.finished = true;
      call.call = {};
      break;
    }
  }
}

// Once a `pause` or the end is passed, so are the calls without steps before it.
bool Handover::IsOver(int node) const {
  return phases_[node] > Phase::kBegun || cause_ == Cause::kRepeat ||
         (cause_ == Cause::kPause && (!old_.nodes[node].open || old_.NextLap(node) >= 0));
}

void Handover::Drop(int node) {
  PlanNode& own = old_.nodes[node];
  StartCooldown(own, phases_[node], now_.now, old_.past);
  const Method* method = MethodAt(now_, own);
  if (method == nullptr || IsOver(node)) return;
  Dropped dropped{ChosenAt(*method, own)};
  for (const Resumable& call : own.resumable) {
    if (call.finished) dropped.finished.push_back(call.item);
  }
  if (dropped.finished.empty()) return;
  Forget(dropped.chosen, old_.past);
  old_.past.dropped.push_back(std::move(dropped));
}

void Handover::Keep(int node, PlanNode& copy) {
  if (IsOver(node)) StartCooldown(old_.nodes[node], phases_[node], now_.now, old_.past);
  copy.cooldown = old_.nodes[node].cooldown;
  copy.resumable = old_.nodes[node].resumable;
}

std::vector<Chosen> Handover::FinishedStays() const {
  std::vector<Chosen> stays = old_.past.stays;
  for (int i = 0; i < std::ssize(phases_); ++i) {
    const Method* method = MethodAt(now_, old_.nodes[i]);
    if (method != nullptr && !method->stay.empty() && !IsOver(i)) {
      std::erase(stays, ChosenAt(*method, old_.nodes[i]));
    }
  }
  return stays;
}

void RememberChoices(const Situation& now, std::size_t first_new,
                     const std::vector<Chosen>& stay_on, Plan& plan) {
  std::vector<Chosen>& stays = plan.past.stays = stay_on;
  for (const PlanNode& node : std::span(plan.nodes).subspan(first_new)) {
    const Method* method = MethodAt(now, node);
    if (method == nullptr) continue;
    std::erase_if(stays, [&](const Chosen& chosen) { return chosen.call == node.call; });
    Forget(ChosenAt(*method, node), plan.past);
  }
  for (const PlanNode& node : plan.nodes) {
    const Method* method = MethodAt(now, node);
    if (method == nullptr || method->stay.empty() || node.lap_is_over) continue;
    const Chosen chosen = ChosenAt(*method, node);
    if (std::ranges::count(stays, chosen) == 0) stays.push_back(chosen);
  }
}

}  // namespace htn::twin
