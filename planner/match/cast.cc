#include "planner/match/cast.h"

#include <algorithm>

#include "planner/base/text.h"
#include "planner/live/shared_names.h"
#include "planner/model/lookup.h"
#include "planner/model/names.h"
#include "planner/search/extras.h"

namespace htn::match {
namespace {

bool NamesRemovedObject(const Cast& cast, Words call) {
  if (call.front() == kPause) return false;
  const Word* word = &call.front() + 1;
  for (const Kind kind : cast.setting.vocabulary.callees()[call.front()].parameters) {
    if (kind == Kind::kObject && IsObjectSymbol(*word) && !cast.objects.Find(*word)) return true;
    word += Type{kind}.width();
  }
  return false;
}

}  // namespace

Cast::Cast(Setting& own_setting, ObjectTable own_objects)
    : setting(own_setting), objects(std::move(own_objects)), replanner(setting.planning()) {
  replanner.SetHelpers(setting.helpers);
}

absl::StatusOr<std::unique_ptr<Cast>> Cast::Make(Setting& setting, const Programs& programs,
                                                 ObjectTable objects) {
  std::unique_ptr<Cast> cast(new Cast(setting, std::move(objects)));
  for (std::size_t i = 0; i < programs.size(); ++i) {
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      absl::Status status = CheckAlike(programs[earlier]->domain(), programs[i]->domain());
      if (!status.ok()) return status;
    }
    cast->AddConstants(programs[i]->domain());
  }
  for (std::size_t i = 0; i < programs.size(); ++i) {
    MatchDomain& domain = *cast->domains.emplace_back(
        std::make_unique<MatchDomain>(programs, i, setting.vocabulary, cast->objects));
    if (const auto laid_out = domain.LayOut(); !laid_out.ok()) return laid_out.status();
    cast->replanner.AddWorld(domain.world());
  }
  return cast;
}

// An object that already has a constant's id becomes that constant.
void Cast::AddConstants(const Domain& domain) {
  for (const ObjectType& type : domain.object_types) {
    for (const std::string& id : type.constants) {
      const Symbol known = objects.FindId(id);
      ObjectTable::Slot& slot = objects.at(known != Symbol() ? known : objects.Add(type.name, id));
      slot.type = type.name;
      slot.is_constant = true;
    }
  }
}

absl::StatusOr<Symbol> Cast::AddObject(std::string_view type, std::string_view id) {
  const std::string* type_name = nullptr;
  for (const auto& domain : domains) {
    const std::optional<Type> found = FindType(domain->domain(), type);
    if (found && found->kind == Kind::kObject) {
      type_name = &domain->domain().object_types[found->index].name;
    }
  }
  if (type_name == nullptr) {
    return UnknownName("object type", type,
                       DidYouMean(type, NamesOf(domains.front()->domain().object_types)));
  }
  if (id.empty() || ValidLength(id) != id.size()) {
    return absl::InvalidArgumentError(
        Cat("the id ", Cite(id), " must be UTF-8 text, not empty and without control characters"));
  }
  if (objects.FindId(id) != Symbol()) {
    return absl::InvalidArgumentError(Cat("there is already an object ", Cite(id)));
  }
  const Symbol object = objects.Add(*type_name, id);
  for (const auto& domain : domains) {
    absl::Status status = Place(*domain, object);
    if (status.ok()) continue;
    RemoveObject(object);
    return status;
  }
  return object;
}

absl::Status Cast::Place(MatchDomain& domain, Symbol object) {
  if (domain.Place(object)) {
    const ObjectTable::Slot& slot = objects.at(object);
    const Word number = domain.NumberOf(slot);
    if (number != kNull && !everything_is_unsent) domain.unsent_edits.push_back({number, slot.id});
    return absl::OkStatus();
  }
  domain.AdaptRoom(object, planned_ticks);
  const absl::StatusOr<std::unique_ptr<DomainWorld>> old = domain.LayOut();
  if (!old.ok()) return old.status();
  replanner.ReplaceWorld(**old, domain.world());
  everything_is_unsent = true;
  return absl::OkStatus();
}

void Cast::RemoveObject(Symbol object) {
  objects.Doom(object);
  doomed_.push_back(object);
  for (const auto& domain : domains) {
    const Word number = domain->NumberOf(objects.at(object));
    if (number == kNull) continue;
    if (in_action) domain->world().Rename(number, DoomedId(object));
    if (!everything_is_unsent) domain->unsent_edits.push_back({number, ""});
  }
  if (!in_action) CollectObjects();
}

void Cast::RemoveDoomed() {
  for (const Symbol object : doomed_) {
    for (const auto& domain : domains) {
      const Word number = domain->NumberOf(objects.at(object));
      if (number != kNull) domain->world().Remove(number);
    }
    objects.Remove(object);
    ++removals;
  }
  doomed_.clear();
}

AgentId Cast::NextId() const {
  if (free_actors.empty()) return {static_cast<std::uint32_t>(actors.size()), 1};
  const AgentId last = actors[*free_actors.begin()].id;
  return {last.index, std::max(last.generation + 1, 1U)};
}

Actor& Cast::Enter(AgentId id, MatchDomain& domain, std::uint64_t seed) {
  if (free_actors.erase(id.index) == 0) actors.emplace_back();
  Actor& actor = actors[id.index];
  actor.id = id;
  actor.life = Actor::Life::kPresent;
  actor.domain = &domain;
  replanner.Add(actor.agent.emplace(id.index, domain.world(), seed));
  Note(actor, Actor::kAll);
  return actor;
}

void Cast::Remove(const std::vector<Actor*>& gone) {
  std::vector<LiveAgent*> agents;
  agents.reserve(gone.size());
  for (Actor* actor : gone) agents.push_back(&actor->live());
  replanner.Remove(agents);
  for (Actor* actor : gone) {
    const AgentId id = actor->id;
    if (actor->is_known && !everything_is_unsent) unsent_removals.push_back(id.index);
    std::destroy_at(actor);
    std::construct_at(actor)->id = id;
    free_actors.insert(id.index);
  }
  std::erase_if(busy,
                [this](std::uint32_t index) { return actors[index].life == Actor::Life::kGone; });
  std::erase_if(with_unsent, [](const Actor* actor) { return actor->life == Actor::Life::kGone; });
}

void Cast::NoteValue(Actor& actor, const MatchDomain::Value& place, Words value) {
  Note(actor, Actor::kValues);
  if (place.at < 64) {
    actor.unsent_values |= std::uint64_t{1} << place.at;
    return;
  }
  ShortList fact = {place.variable};
  fact.insert(fact.end(), value.begin(), value.end());
  actor.unsent_facts.Add(actor.domain->domain(), fact);
  Note(actor, Actor::kFacts);
}

void Cast::SetFact(Actor& actor, Words fact) {
  if (const MatchDomain::Value* const place = actor.domain->ValueOf(fact.front()))
    return SetValue(actor, *place, fact.subspan(1));
  const LiveAgent::Change change = actor.live().SetFact(fact);
  if (change == LiveAgent::Change::kNone) return;
  if (change == LiveAgent::Change::kMatters) replanner.Mark(actor.live());
  Doubt(actor);
  if (everything_is_unsent || !actor.is_known) return;
  actor.unsent_facts.Add(actor.domain->domain(), fact);
  Note(actor, Actor::kFacts);
}

void Cast::SetWorldFact(MatchDomain& domain, Words fact) {
  if (domain.world().Set(fact) && !everything_is_unsent)
    domain.unsent_facts.Add(domain.domain(), fact);
}

bool Cast::ShareWorldFact(Words game_fact) {
  bool has_place = false;
  for (const auto& domain : domains) {
    const Variable* const variable = domain->FindVariable(game_fact.front());
    if (variable == nullptr || variable->scope != Scope::kWorld) continue;
    ShortList fact(game_fact.begin(), game_fact.end());
    if (!domain->EncodeFact(fact.data())) continue;
    SetWorldFact(*domain, fact);
    has_place = true;
  }
  return has_place;
}

void Cast::TakeTasks(Actor& actor, bool repeat, bool again) {
  std::vector<Word> calls;
  for (Words rest = actor.tasks; !rest.empty();) {
    const Words call = rest.first(setting.vocabulary.CallSize(rest.front()));
    rest = rest.subspan(call.size());
    if (NamesRemovedObject(*this, call)) continue;
    Append(calls, call);
    if (actor.domain->EncodeCall(&calls[calls.size() - call.size()])) continue;
    Report(actor, Cat("the domain no longer has its task ",
                      Cite(setting.vocabulary.callees()[call.front()].name)));
    calls.clear();
    break;
  }
  if (!actor.live().SetTasks(calls, repeat, again)) return;
  replanner.Reorder(actor.live());
  replanner.Hurry(actor.live());
  Note(actor, Actor::kTasks);
}

void Cast::TakeBars(Actor& actor) {
  std::vector<Word> calls;
  for (const Bars::Bar& bar : actor.bars.list) {
    ShortList call = bar.call;
    if (bar.stands && actor.domain->EncodeCall(call.data())) Append(calls, call);
  }
  actor.doubts_ready = true;
  if (!actor.live().SetBars(calls)) return;
  replanner.Restart(actor.live());
  Note(actor, Actor::kBars);
}

void Cast::SetProgress(Actor& actor, Progress progress) {
  LiveAgent& live = actor.live();
  const Progress before = actor.progress();
  if (!live.SetProgress(live.plan().number, progress)) return;
  actor.NoteIfPastStart();
  if (!everything_is_unsent && NeedsLookFirst(actor, before)) WaitForReply(actor);
  NoteIfQuick(actor);
  replanner.Restart(live);
  live.schedule.is_answered = false;
  if (progress.has_ended() || progress.finished == actor.plan().step_count) replanner.Hurry(live);
  Note(actor, Actor::kProgress);
}

// A remote agent would otherwise start its next step before the reply, and that could then not be
// undone: one swing would follow another, or a method would be used although it is cooling down.
bool Cast::NeedsLookFirst(Actor& actor, Progress before) {
  const Domain& domain = actor.domain->domain();
  const RunningPlan& plan = actor.plan();
  const auto may_be_cooling = [](const RunningPlan::Extra& extra) {
    return extra.kind == ExtraKind::kCooldown && !extra.is_over;
  };
  if (actor.live().StartCooldowns(now) && std::ranges::any_of(plan.extras, may_be_cooling))
    return true;
  return actor.domain->program()->analysis().has_uninterruptible &&
         IsUninterruptible(domain, plan, before) &&
         !IsUninterruptible(domain, plan, actor.progress());
}

void Cast::WaitForReply(Actor& actor) {
  if (!std::exchange(actor.is_held, true)) held.push_back(actor.id);
}

void Cast::NoteIfQuick(Actor& actor) {
  if (actor.domain->program()->analysis().has_quick_steps &&
      !std::exchange(actor.may_be_quick, true))
    maybe_quick.push_back(actor.id);
}

void Cast::Note(Actor& actor, Actor::Unsent what) {
  if (everything_is_unsent) return;
  if (actor.unsent == 0) with_unsent.push_back(&actor);
  actor.unsent |= what;
}

void Cast::MakeBusy(Actor& actor) {
  actor.is_team = !actor.plan().waits.empty();
  actor.must_judge = true;
  actor.NoteIfPastStart();
  Doubt(actor);
  NoteIfQuick(actor);
  replanner.Track(actor.live());
  if (actor.is_busy || !actor.has_work()) return;
  actor.is_busy = true;
  busy.push_back(actor.id.index);
}

void Cast::Report(const Actor& actor, std::string_view message) const {
  setting.game.Report(absl::InvalidArgumentError(Cat("agent ", actor.id.index, ": ", message)));
}

}  // namespace htn::match
