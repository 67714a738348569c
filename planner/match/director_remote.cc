// The parts of `Director` that talk to a remote planner.
//
// A new plan starts from the agent's progress when the tick left. If steps have succeeded since,
// the plan is taken only if it begins with those very steps. Otherwise it is declined, and the
// agent starts nothing more until the next reply, which it then cannot outrun for long.
#include <algorithm>
#include <optional>
#include <utility>

#include "planner/live/fact_store.h"
#include "planner/match/director.h"
#include "planner/match/step_progress.h"
#include "planner/search/extras.h"
#include "planner/search/past.h"

namespace htn::match {
namespace {

// Keeps the memory.
void Clear(Changes& changes) {
  changes.edits.clear();
  changes.objects.reset();
  changes.restored.clear();
  for (std::vector<Word>* list :
       {&changes.world, &changes.added, &changes.tasks, &changes.values, &changes.facts,
        &changes.sensed, &changes.bars, &changes.progress, &changes.under_way}) {
    list->clear();
  }
}

// The planner did not know of that method when it made the offer, so it has neither tidied up after
// it nor started its cooldown.
bool HasBegunMethodWithTraces(const RunningPlan& plan, Progress told, Progress now) {
  if (told == now) return false;
  const auto has_changed = [&](int node) {
    return StateOf(plan, told, node) != StateOf(plan, now, node);
  };
  for (int i = 0; i < std::ssize(plan.nodes); ++i) {
    if (plan.nodes[i].words_end > plan.nodes[i].aborts && has_changed(i)) return true;
  }
  return std::ranges::any_of(plan.extras, [&](const RunningPlan::Extra& extra) {
    return extra.kind == ExtraKind::kCooldown && has_changed(extra.node);
  });
}

// The steps of the offer that the agent has finished meanwhile; none if it cannot take the offer.
std::optional<Progress> CatchUp(const Actor& actor, const RunningPlan& offer, Reason reason) {
  const Domain& domain = actor.domain->domain();
  const Progress now = actor.progress();
  if ((now.next == Progress::Next::kFailed && actor.told.next != now.next) ||
      HasBegunMethodWithTraces(actor.plan(), actor.told, now) ||
      (reason == Reason::kBetterChoice && IsUninterruptible(domain, actor.plan(), now))) {
    return std::nullopt;
  }
  Progress progress;
  for (int step = actor.told.finished; step < now.past_finished(); ++step) {
    if (!now.Has(step) || actor.told.Has(step)) continue;
    const Words call = StepAt(domain, actor.plan(), step);
    const Positions ready = ReadySteps(offer, progress);
    const auto same = std::ranges::find_if(ready, [&](int position) {
      return std::ranges::equal(StepAt(domain, offer, position), call);
    });
    if (same == ready.end()) return std::nullopt;
    progress = AfterSuccess(progress, *same);
  }
  return progress;
}

// Appends a record of `Changes::facts` with the values that have changed.
void WriteValues(Actor& actor, std::vector<Word>& facts) {
  const DomainWorld& world = actor.domain->world();
  const Words values = actor.live().values();
  facts.push_back(actor.id.index);
  facts.push_back(0);
  const std::size_t start = facts.size();
  for (; actor.unsent_values != 0; actor.unsent_values &= actor.unsent_values - 1) {
    auto at = static_cast<std::size_t>(std::countr_zero(actor.unsent_values));
    const int variable = world.variable_at(at);
    facts.push_back(variable);
    for (; at < values.size() && world.variable_at(at) == variable; ++at)
      facts.push_back(values[at]);
  }
  facts[start - 1] = static_cast<Word>(facts.size() - start);
}

bool AreSensedEntries(const DomainWorld& world, Words entries) {
  const Domain& domain = world.domain();
  while (!entries.empty()) {
    if (static_cast<std::size_t>(entries.front()) >= domain.variables.size()) return false;
    const Variable& variable = domain.variables[entries.front()];
    if (variable.scope != Scope::kSensed || entries.size() <= variable.keys.size()) return false;
    for (std::size_t i = 0; i < variable.keys.size(); ++i) {
      if (!world.ranges().Of(variable.keys[i]).Has(entries[1 + i])) return false;
    }
    entries = entries.subspan(1 + variable.keys.size());
  }
  return true;
}

// A step may have needed some of the entries too, while the planner's question was on its way.
std::vector<Word> StillUnknown(const LiveAgent& agent, Words entries) {
  const Domain& domain = agent.world().domain();
  const FactStore known(domain, agent.sensed());
  std::vector<Word> unknown;
  for (const EntryView entry : EntryList(domain, entries)) {
    if (known.Find(entry.words) == nullptr) Append(unknown, entry.words);
  }
  return unknown;
}

}  // namespace

bool Director::HasUnsent() const {
  return cast_.everything_is_unsent || !cast_.with_unsent.empty() ||
         !cast_.unsent_removals.empty() ||
         std::ranges::any_of(cast_.domains, [](const auto& domain) {
           return !domain->unsent_edits.empty() || !domain->unsent_facts.words.empty();
         });
}

std::vector<AgentId> Director::ReleaseHeld() {
  for (const AgentId id : cast_.held) {
    if (Actor* const actor = cast_.Find(id)) actor->is_held = false;
  }
  return std::exchange(cast_.held, {});
}

// Planning has stopped for this tick, so agents go on as embedded ones do. The planner will hear of
// their progress at a later time, and so it is sent the plans whose cooldowns may have started now.
void Director::GoOnWithoutReply() {
  ReleaseHeld();
  for (Actor* actor : cast_.with_unsent) {
    if ((actor->unsent & Actor::kProgress) != 0 && NextCooldownEnd(actor->plan(), cast_.now))
      actor->unsent |= Actor::kPlan;
  }
}

void Director::StartOver() {
  cast_.everything_is_unsent = true;
  ReleaseHeld();
}

void Director::WriteTick(std::span<const std::string> versions, Tick& tick) {
  tick.changes.resize(cast_.domains.size());
  for (const auto& domain : cast_.domains) {
    Changes& changes = tick.changes[domain->index()];
    Clear(changes);
    changes.domain = domain->domain().name;
    changes.version = versions[domain->index()];
    changes.program = domain->program();
    changes.edits.swap(domain->unsent_edits);
    changes.world.swap(domain->unsent_facts.words);
  }
  tick.time = cast_.now;
  tick.removed = std::exchange(cast_.unsent_removals, {});
  tick.reset = std::exchange(cast_.everything_is_unsent, false);
  if (tick.reset) WriteEverything(tick);
  constexpr std::size_t kAhead = 8;
  const std::vector<Actor*>& actors = cast_.with_unsent;
  for (std::size_t i = 0; i < actors.size(); ++i) {
    if (i + kAhead < actors.size()) actors[i + kAhead]->Prefetch(Actor::Part::kValues);
    WriteActor(*actors[i], tick.changes[actors[i]->domain->index()]);
  }
  cast_.with_unsent.clear();
}

void Director::WriteEverything(Tick& tick) {
  tick.removed.clear();
  for (const auto& domain : cast_.domains) {
    Changes& changes = tick.changes[domain->index()];
    Clear(changes);
    changes.objects = domain->world().objects();
    domain->world().AppendFacts(changes.world);
  }
  cast_.with_unsent.clear();
  for (Actor& actor : cast_.actors) {
    actor.unsent = 0;
    if (actor.life != Actor::Life::kGone) cast_.Note(actor, Actor::kAll);
  }
  may_hold_edits_ = true;
}

void Director::WriteActor(Actor& actor, Changes& changes) {
  const std::uint8_t unsent = std::exchange(actor.unsent, 0);
  if ((unsent & Actor::kAll) == 0 && actor.unsent_values != 0) WriteValues(actor, changes.facts);
  if (unsent == Actor::kValues) return;
  LiveAgent& live = actor.live();
  const htn::AgentId id = live.id();
  const PlanNumber plan = live.plan().number;
  const auto is_unsent = [unsent](Actor::Unsent what) {
    return (unsent & (what | Actor::kAll)) != 0;
  };
  if (is_unsent(Actor::kAll)) {
    live.Sweep();
    actor.is_known = true;
    changes.Add(id, live.seed());
    actor.unsent_values = 0;
    actor.unsent_facts.words.clear();
    live.AppendFacts(actor.unsent_facts.words);
  }
  if (is_unsent(Actor::kPlan) && plan != 0) {
    changes.restored.push_back({id, plan});
    live.world().tokens().Write(actor.plan(), changes.restored.back().token);
  }
  if (!actor.unsent_facts.words.empty()) changes.SetFacts(id, actor.unsent_facts.words);
  actor.unsent_facts.words.clear();
  if (is_unsent(Actor::kSensed)) changes.SetSensed(id, live.sensed());
  if (is_unsent(Actor::kBars)) changes.SetBars(id, live.bars());
  if (is_unsent(Actor::kProgress) && plan != 0) {
    changes.SetProgress(id, plan, actor.told = actor.progress());
  }
  if (is_unsent(Actor::kTasks)) {
    changes.SetTasks(id, live.calls(), live.repeats(), actor.plan().ordered_again);
  }
}

absl::Status Director::TakeReply(std::span<const Update> updates, bool is_unsettled) {
  if (cast_.everything_is_unsent) return absl::OkStatus();  // Its words go by other numbers.
  ++cast_.planned_ticks;
  const std::vector<AgentId> were_held = ReleaseHeld();
  for (const AgentId id : were_held) {  // This reply is to an earlier tick than their progress.
    Actor* const actor = cast_.Find(id);
    if (actor != nullptr && (actor->unsent & Actor::kProgress) != 0) cast_.WaitForReply(*actor);
  }
  absl::Status status;
  for (std::size_t i = 0; i < updates.size() && status.ok(); ++i) {
    const auto index = static_cast<std::size_t>(updates[i].agent);
    if (index >= cast_.actors.size()) continue;
    Actor& actor = cast_.actors[index];
    if (actor.is_known && actor.is_present()) status = TakeUpdate(actor, updates[i]);
  }
  AnswerQuestions();
  // An agent whose sensed values are on their way has yet to get its answer.
  for (const AgentId id : were_held) {
    Actor* const actor = cast_.Find(id);
    if (actor == nullptr || (actor->unsent & Actor::kSensed) == 0) continue;
    cast_.WaitForReply(*actor);
  }
  if (!is_unsettled && !HasUnsent() && std::exchange(may_hold_edits_, false)) {
    for (const auto& [id, agent] : cast_.replanner.agents()) agent->ForgetEdits();
  }
  return status;
}

absl::Status Director::TakeUpdate(Actor& actor, const Update& update) {
  const Result& result = update.result;
  DomainWorld& world = actor.domain->world();
  if (update.plan == 0) {
    if (!AreSensedEntries(world, result.missing)) {
      return absl::InternalError("the planner asked for malformed entries");
    }
    if (result.outcome != Outcome::kNeedsFacts || (actor.unsent & Actor::kSensed) == 0) {
      HearOther(actor, result);
      return absl::OkStatus();
    }
    const std::vector<Word> entries = StillUnknown(actor.live(), result.missing);
    if (!entries.empty()) HearOther(actor, {.outcome = result.outcome, .missing = entries});
    return absl::OkStatus();
  }
  absl::StatusOr<RunningPlan> offer =
      world.tokens().Read(update.token, PlanTokens::Find::kByNumber);
  if (!offer.ok()) return absl::InternalError("the planner sent a malformed plan");
  const std::optional<Progress> progress = CatchUp(actor, *offer, result.reason);
  if (!progress || !cast_.replanner.holds().AreFree(actor.live(), *offer, *progress)) {
    cast_.WaitForReply(actor);
    cast_.Note(actor, Actor::kProgress);  // Telling of the old plan declines the new one.
    return absl::OkStatus();
  }
  // Tasks that were given again after the tick left are still to be done again.
  offer->ordered_again = actor.plan().ordered_again && (actor.unsent & Actor::kTasks) != 0;
  actor.told = {0, result.continues ? Progress::Next::kUnderWay : Progress::Next::kWaiting};
  actor.live().Restore(
      {.number = update.plan, .progress = actor.told, .running = *std::move(offer)});
  HearOfPlan(actor, result, *progress);
  cast_.replanner.UpdateHolds();
  return absl::OkStatus();
}

}  // namespace htn::match
