#include "planner/match/match.h"

#include <algorithm>
#include <utility>

#include "planner/base/hash128.h"
#include "planner/base/text.h"
#include "planner/match/save.h"
#include "planner/match/sensing.h"
#include "planner/match/spelling.h"
#include "planner/model/lookup.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"

namespace htn::match {
namespace {

constexpr char kForeignField[] = "a field or table did not come from this runner's Find calls";

std::string_view HowToUse(Scope scope) {
  if (scope == Scope::kSensed) return " is a sensed value; use BindSensed";
  return scope == Scope::kWorld ? " is a world value; use SetWorld and GetWorld"
                                : " is an agent's value; use Set and Get";
}

}  // namespace

Match::Match(Game& game, const client::RunnerOptions& options, bool is_remote,
             HelperThreads helpers)
    : setting_{game, options, is_remote, std::move(helpers)} {
  // An empty domain gives every name its mistake, and cannot fail.
  const Programs empty = {
      Compile(std::make_shared<Domain>(Domain{.names = std::make_shared<Names>()}))};
  Take(Cast::Make(setting_, empty, {})).IgnoreError();
}

absl::Status Match::Take(absl::StatusOr<std::unique_ptr<Cast>> cast) {
  if (!cast.ok()) return cast.status();
  cast_ = *std::move(cast);
  stepper_ = std::make_unique<Stepper>(*cast_);
  director_ = std::make_unique<Director>(*cast_, *stepper_);
  return absl::OkStatus();
}

absl::Status Match::SetPrograms(Programs programs) {
  const absl::Status status = Take(ReadSave(Save(), setting_, programs, SavedSteps::kGoOn));
  if (status.ok()) programs_ = std::move(programs);
  return status;
}

std::string Match::Save() { return WriteSave(*cast_); }

absl::Status Match::Load(std::string_view save) {
  const std::uint64_t last_run = cast_->last_run;
  const absl::Status status = Take(ReadSave(save, setting_, programs_, SavedSteps::kBeginAgain));
  cast_->last_run = std::max(cast_->last_run, last_run);  // No two runs share a number.
  return status;
}

void Match::Advance(client::Seconds elapsed) {
  for (const AgentId id : stepper_->Advance(ToTime(elapsed))) {
    if (Actor* const actor = cast_->Find(id)) director_->NoteIfDone(*actor);
  }
  director_->Announce();
  director_->BeginSettling();
}

void Match::Report(const std::string& mistake) {
  setting_.game.Report(absl::InvalidArgumentError(mistake));
}

// Gives the first domain for which `look_up` succeeds, with what it found. Otherwise it reports the
// first domain's mistake, and gives null.
template <typename LookUp>
auto Match::LookUpInAnyDomain(LookUp look_up) {
  using Found = typename decltype(look_up(Domain()))::value_type;
  absl::Status status;
  for (const auto& domain : cast_->domains) {
    const auto found = look_up(domain->domain());
    if (found.ok()) return std::pair(domain.get(), *found);
    status.Update(found.status());
  }
  setting_.game.Report(status);
  return std::pair<MatchDomain*, Found>();
}

Word Match::FindVariable(std::string_view name, Kind kind, std::size_t key_count) {
  const auto [domain, number] = LookUpInAnyDomain(
      [&](const Domain& own) { return LookUpVariable(own, name, kind, key_count); });
  if (domain == nullptr) return -1;
  return setting_.vocabulary.variables()[domain->HandleOfVariable(number)].field;
}

std::optional<Word> Match::FindSensed(Word field) {
  const std::optional<Word> handle = setting_.vocabulary.HandleOfField(field);
  if (!handle) Report(kForeignField);
  return handle && FindDomainOf(*handle, nullptr, Scope::kSensed) ? handle : std::nullopt;
}

std::vector<Word> Match::FindActions(std::string_view name) {
  LookUpInAnyDomain([&](const Domain& domain) { return LookUpAction(domain, name); });
  std::vector<Word> handles;
  for (const auto& domain : cast_->domains) {
    const absl::StatusOr<int> action = LookUpAction(domain->domain(), name);
    if (action.ok()) handles.push_back(domain->HandleOfCallee(*action));
  }
  return handles;
}

Symbol Match::FindMember(std::string_view enum_name, std::string_view member) {
  auto [domain, found] =
      LookUpInAnyDomain([&](const Domain& own) { return LookUpMember(own, enum_name, member); });
  if (domain != nullptr) domain->DecodeValue({Kind::kEnum, found.enum_index}, &found.position);
  return {found.position};
}

Symbol Match::FindObject(std::string_view id) {
  const Symbol object = cast_->objects.FindId(id);
  if (object == Symbol()) setting_.game.Report(UnknownName("object", id, ""));
  return object;
}

Symbol Match::AddObject(std::string_view type, std::string_view id) {
  const absl::StatusOr<Symbol> object = cast_->AddObject(type, id);
  if (!object.ok()) setting_.game.Report(object.status());
  return object.value_or(Symbol());
}

void Match::RemoveObject(Symbol object) {
  const ObjectTable::Slot* const slot = cast_->objects.Find(object.word);
  const bool exists = slot != nullptr && !slot->is_doomed;
  if (exists && !slot->is_constant) return cast_->RemoveObject(object);
  Report(Cat("cannot remove ", Cite(NameOf(*cast_, object)), ", which is ",
             exists ? "a constant of the domain" : "not an object"));
}

AgentId Match::AddAgent(std::string_view tasks, const client::AgentOptions& options) {
  const auto& domains = cast_->domains;
  const auto domain = std::ranges::find_if(domains, [&](const auto& own) {
    return options.domain.empty() || own->domain().name == options.domain;
  });
  if (domain == domains.end()) {
    setting_.game.Report(UnknownName("domain", options.domain, "; give it to AddDomain first"));
    return {};
  }
  absl::StatusOr<std::vector<Word>> calls = (*domain)->ReadCalls(tasks);
  if (!calls.ok()) {
    setting_.game.Report(calls.status());
    return {};
  }
  const AgentId id = cast_->NextId();
  const std::uint64_t own_seed = Hash128{}.Then(Word{id.index}).Then(Word{id.generation}).low;
  Actor& actor = cast_->Enter(id, **domain, options.seed.value_or(own_seed));
  actor.tasks = *std::move(calls);
  actor.is_told_done = actor.tasks.empty();
  cast_->TakeTasks(actor, options.repeat, /*again=*/false);
  return id;
}

void Match::SetTasks(AgentId agent, std::string_view tasks) {
  Actor* const actor = Find(agent);
  if (actor == nullptr) return;
  absl::StatusOr<std::vector<Word>> calls = actor->domain->ReadCalls(tasks);
  if (!calls.ok()) return setting_.game.Report(calls.status());
  LiveAgent& live = actor->live();
  live.Sweep();
  const bool is_done = live.IsDone();
  if (*calls == actor->tasks && (!is_done || calls->empty())) return;
  actor->tasks = *std::move(calls);
  actor->is_told_done = actor->is_told_done && actor->tasks.empty();
  actor->trouble.reset();
  cast_->TakeTasks(*actor, live.repeats(), is_done);
  MarkSensesStale(*cast_, *actor, kStaleAll);
}

void Match::RemoveAgent(AgentId agent) {
  Actor* const actor = Find(agent);
  if (actor == nullptr || !actor->is_present()) return;
  actor->life = Actor::Life::kLeaving;
  cast_->leaving.push_back(actor);
}

std::string Match::SpellArgument(Kind kind, Words value) {
  std::string text = SpellValue(*cast_, kind, value.data());
  const Symbol symbol{value.front()};
  if (kind == Kind::kObject && symbol != Symbol() && cast_->objects.Find(symbol.word) == nullptr &&
      setting_.vocabulary.FindMemberName(symbol) == nullptr) {
    Report(Cat("a call's argument cannot be ", text));
  }
  return text;
}

Actor* Match::Find(AgentId agent) {
  Actor* const actor = cast_->Find(agent);
  if (actor == nullptr) Report(Cat("agent ", agent.index, " does not exist"));
  return actor;
}

// The actor's domain, or without an actor any domain, if the variable has that scope there.
MatchDomain* Match::FindDomainOf(Word handle, const Actor* actor, Scope scope) {
  const Variable* other = nullptr;
  for (const auto& domain : cast_->domains) {
    if (actor != nullptr && actor->domain != domain.get()) continue;
    const Variable* const variable = domain->FindVariable(handle);
    if (variable != nullptr && variable->scope == scope) return domain.get();
    if (variable != nullptr) other = variable;
  }
  const std::string name = Cite(setting_.vocabulary.variables()[handle].name);
  if (other != nullptr) {
    Report(Cat(name, HowToUse(other->scope)));
  } else if (actor != nullptr && cast_->domains.size() > 1) {
    cast_->Report(*actor, Cat("its domain ", Cite(actor->domain->domain().name), " has no ", name,
                              " as it was looked up"));
  } else {
    Report(Cat("the domain no longer has ", name, " as it was looked up"));
  }
  return nullptr;
}

Match::Place Match::FindPlace(const AgentId* agent, Word field, Words keys) {
  Place place{.actor = agent != nullptr ? Find(*agent) : nullptr};
  if (agent != nullptr && place.actor == nullptr) return place;
  const std::optional<Word> handle = setting_.vocabulary.HandleOfField(field);
  if (!handle || setting_.vocabulary.variables()[*handle].key_count != std::ssize(keys)) {
    Report(kForeignField);
    return place;
  }
  place.domain =
      FindDomainOf(*handle, place.actor, agent != nullptr ? Scope::kState : Scope::kWorld);
  place.words.push_back(*handle);
  for (const Word key : keys) place.words.push_back(key);
  return place;
}

// The usual case. It does nothing and returns false for any other, a mistake included.
bool Match::SetValue(AgentId agent, Word field, Words value) {
  constexpr std::uint32_t kAhead = 8;  // Games mostly go through their agents in order.
  Actor* const actor = cast_->Find(agent);
  const MatchDomain::Value* const place =
      actor != nullptr ? actor->domain->FindValue(field) : nullptr;
  if (place == nullptr || std::ssize(value) != place->type.width()) return false;
  if (agent.index + kAhead < cast_->actors.size())
    cast_->actors[agent.index + kAhead].Prefetch(Actor::Part::kValues);
  Datum own{value[0]};
  if (value.size() == 3) own = {value[0], value[1], value[2]};
  if (!actor->domain->EncodeValue(place->type, own.data())) return false;
  cast_->SetValue(*actor, *place, Words(own).first(value.size()));
  return true;
}

void Match::SetFact(const AgentId* agent, Word field, Words keys, Words value) {
  Place place = FindPlace(agent, field, keys);
  if (place.domain == nullptr) return;
  for (const Word word : value) place.words.push_back(word);
  if (place.words.size() != setting_.vocabulary.variables()[place.words.front()].fact_size()) {
    return Report(kForeignField);
  }
  if (place.actor == nullptr) {
    if (cast_->ShareWorldFact(place.words)) return;
  } else if (ShortList fact = place.words; place.domain->EncodeFact(fact.data())) {
    return cast_->SetFact(*place.actor, fact);
  }
  Report(WhyNotFact(*cast_, *place.domain, place.words));
}

Datum Match::Get(const AgentId* agent, Word field, Words keys) {
  const Place place = FindPlace(agent, field, keys);
  Datum value{};
  if (place.domain == nullptr) return value;
  ShortList entry = place.words;
  if (!place.domain->EncodeEntry(entry.data())) {
    Report(WhyNotEntry(*cast_, *place.domain, place.words));
    return value;
  }
  if (place.actor != nullptr) {
    place.actor->live().Get(entry, value.data());
  } else {
    place.domain->world().Get(entry, value.data());
  }
  place.domain->DecodeValue(place.domain->domain().variables[entry.front()].type, value.data());
  return value;
}

void Match::RefreshSensed(AgentId agent) {
  if (Actor* const actor = Find(agent)) MarkSensesStale(*cast_, *actor, kStaleAll);
}

void Match::RefreshAllSensed(bool only_lacking) {
  for (Actor& actor : cast_->actors) {
    if (actor.is_present() && (actor.lacks_sensor || !only_lacking))
      MarkSensesStale(*cast_, actor, kStaleAll);
  }
}

std::vector<AgentId> Match::agents() const {
  std::vector<AgentId> ids;
  for (const Actor& actor : cast_->actors) {
    if (actor.is_present()) ids.push_back(actor.id);
  }
  return ids;
}

Activity Match::activity(AgentId agent) {
  Actor* const actor = cast_->Find(agent);
  if (actor == nullptr || !actor->is_present()) return Activity::kDone;
  actor->live().Sweep();
  if (actor->live().IsDone()) return Activity::kDone;
  if (actor->has_steps()) {
    if (!actor->runs.empty() || !actor->is_blocked) return Activity::kActing;
    return setting_.options.cooperative ? Activity::kWaiting : Activity::kPlanning;
  }
  return actor->trouble || actor->lacks_sensor ? Activity::kStalled : Activity::kPlanning;
}

std::vector<client::PlannedStep> Match::plan(AgentId agent) {
  using State = client::PlannedStep::State;
  std::vector<client::PlannedStep> steps;
  const Actor* const actor = Find(agent);
  if (actor == nullptr) return steps;
  const Domain& domain = actor->domain->domain();
  for (const CallView step : CallList(domain, actor->plan().steps)) {
    const int position = static_cast<int>(steps.size());
    const bool is_running = std::ranges::count(actor->runs, position, &Run::position) > 0;
    ShortList call(step.words.begin(), step.words.end());
    actor->domain->DecodeCalls(call);
    steps.push_back({step.callee() == kPause
                         ? "(removed)"
                         : SpellCall(*cast_, domain.callee(step.callee()), call.data() + 1),
                     position == actor->failed_step    ? State::kFailed
                     : actor->progress().Has(position) ? State::kSucceeded
                     : is_running                      ? State::kRunning
                                                       : State::kWaiting,
                     position < actor->plan().abort_steps});
  }
  for (const SideRun& side : actor->alongside) {
    if (side.state != SideRun::State::kUnderWay) continue;
    const Action* const action = actor->domain->FindAction(side.run.call.front());
    if (action == nullptr) continue;
    steps.push_back({.text = SpellCall(*cast_, *action, side.run.call.data() + 1),
                     .state = State::kRunning,
                     .alongside = true});
  }
  return steps;
}

}  // namespace htn::match
