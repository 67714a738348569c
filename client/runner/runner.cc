#include "htn/runner.h"

#include <algorithm>
#include <cmath>

#include "client/deadline.h"
#include "client/domain_files.h"
#include "client/lookup.h"
#include "client/runner/dialogue.h"
#include "planner/model/name_table.h"

namespace htn::client {
namespace {

absl::Status Mistake(const std::string& message) { return absl::InvalidArgumentError(message); }

std::string_view HowToUse(Scope scope) {
  if (scope == Scope::kSensed) return " is a sensed value; use BindSensed";
  return scope == Scope::kWorld ? " is a world value; use SetWorld and GetWorld"
                                : " is an agent's value; use Set and Get";
}

}  // namespace

// Checks what the game gives, so that the other parts can trust it.
class Runner::Impl {
 public:
  explicit Impl(std::shared_ptr<PlannerLink> link)
      : dialogue(std::move(link), cast, evaluator, stepper) {
    cast.vocabulary.Bind(std::make_shared<Domain>(Domain{.names = std::make_shared<Names>()}));
  }

  absl::Status Load(std::span<const SourceFile> files, bool publish) {
    const auto domain = DomainOrErrors(LoadDomain(files));
    if (!domain.ok()) return domain.status();
    dialogue.Open(Compile(*domain), publish);
    load_error = absl::OkStatus();
    return absl::OkStatus();
  }

  // Runs the body of `Tick` or `Sync`.
  template <typename Body>
  absl::Status Turn(Body body) {
    if (!load_error.ok()) return load_error;
    if (in_turn) return absl::FailedPreconditionError("a callback cannot call Tick or Sync");
    in_turn = true;
    body();
    in_turn = false;
    return std::exchange(cast.mistake, absl::OkStatus());
  }

  Actor* Find(AgentId id) {
    Actor* actor = cast.Find(id);
    if (actor == nullptr) cast.Report(Mistake(Cat("agent ", id.index, " does not exist")));
    return actor;
  }

  template <typename T>
  T Take(absl::StatusOr<T> result, T otherwise = {}) {
    cast.Report(result.status());
    return std::move(result).value_or(std::move(otherwise));
  }

  bool CheckScope(int variable, Scope scope) {
    if (!cast.vocabulary.IsVariable(variable)) {
      cast.Report(Mistake("a field or table did not come from this runner's Find calls"));
      return false;
    }
    const Variable& declaration = *cast.vocabulary.variable(variable).declaration;
    if (declaration.scope == scope) return true;
    cast.Report(Mistake(Cat(Cite(declaration.name), HowToUse(declaration.scope))));
    return false;
  }

  bool CheckEntry(int variable, Words keys, Scope scope) {
    if (!CheckScope(variable, scope)) return false;
    if (cast.vocabulary.IsEntry(variable, keys)) return true;
    cast.Report(Mistake(cast.vocabulary.WhyNotEntry(variable, keys)));
    return false;
  }

  Cast cast;
  Evaluator evaluator{cast};
  Stepper stepper{cast, evaluator};
  Dialogue dialogue;
  absl::Status load_error;
  bool in_turn = false;
};

Runner::Runner(std::shared_ptr<PlannerLink> link, std::span<const SourceFile> files,
               const RunnerOptions& options)
    : impl_(std::make_unique<Impl>(std::move(link))) {
  impl_->cast.options = options;
  impl_->load_error = impl_->Load(files, false);
}

Runner::Runner(Runner&&) noexcept = default;
Runner& Runner::operator=(Runner&&) noexcept = default;
Runner::~Runner() = default;

absl::Status Runner::Tick(Seconds elapsed) {
  if (!std::isfinite(elapsed.count()) || elapsed.count() < 0) {
    return Mistake("the time given to Tick must be finite and not negative");
  }
  return impl_->Turn([&] {
    impl_->dialogue.Receive({});
    impl_->stepper.Advance(elapsed);
    impl_->stepper.Dismiss();
    impl_->dialogue.Send(elapsed);
  });
}

absl::Status Runner::Sync(Seconds timeout) {
  using Clock = PlannerLink::Clock;
  const Clock::time_point deadline = DeadlineAfter<Clock>(timeout);
  Dialogue& dialogue = impl_->dialogue;
  return impl_->Turn([&] {
    do {
      dialogue.Receive(deadline);
      impl_->stepper.Dismiss();
      dialogue.Send(Seconds(0));
    } while (dialogue.is_waiting() && Clock::now() < deadline);
    const absl::Status why = dialogue.connection();
    if (!dialogue.is_waiting()) return impl_->cast.Report(why);
    impl_->cast.Report(absl::DeadlineExceededError(
        Cat("the planner has not answered", why.ok() ? "" : ": ", std::string{why.message()})));
  });
}

absl::Status Runner::connection() const { return impl_->dialogue.connection(); }

absl::Status Runner::UpdateDomain(std::span<const SourceFile> files) {
  if (impl_->in_turn) return absl::FailedPreconditionError("a callback cannot call UpdateDomain");
  return impl_->Load(files, true);
}

Symbol Runner::FindMember(std::string_view enum_name, std::string_view member) {
  const Vocabulary& vocabulary = impl_->cast.vocabulary;
  const absl::StatusOr<Member> found = LookUpMember(vocabulary.domain(), enum_name, member);
  impl_->cast.Report(found.status());
  return found.ok() ? vocabulary.symbols().Member(found->enum_index, found->position) : Symbol();
}

Symbol Runner::FindObject(std::string_view id) {
  return impl_->Take(impl_->cast.vocabulary.symbols().FindObject(id));
}

Symbol Runner::AddObject(std::string_view type, std::string_view id) {
  impl_->cast.ReviseAll();
  return impl_->Take(impl_->cast.vocabulary.symbols().AddObject(type, id));
}

void Runner::RemoveObject(Symbol object) {
  Cast& cast = impl_->cast;
  cast.Report(cast.vocabulary.symbols().RemoveObject(object));
  if (!cast.in_action) cast.CollectObjects();
}

AgentId Runner::AddAgent(std::string_view tasks, const AgentOptions& options) {
  absl::StatusOr<std::vector<Word>> calls = impl_->cast.vocabulary.ReadCalls(tasks);
  impl_->cast.Report(calls.status());
  if (!calls.ok()) return {};
  Actor& actor = impl_->cast.Add();
  actor.options = options;
  actor.tasks = *std::move(calls);
  actor.done = actor.tasks.empty();
  return actor.id;
}

void Runner::SetTasks(AgentId agent, std::string_view tasks) {
  Actor* actor = impl_->Find(agent);
  if (actor == nullptr) return;
  absl::StatusOr<std::vector<Word>> calls = impl_->cast.vocabulary.ReadCalls(tasks);
  impl_->cast.Report(calls.status());
  if (!calls.ok() || (*calls == actor->tasks && (!actor->done || calls->empty()))) return;
  actor->tasks = *std::move(calls);
  actor->again |= std::exchange(actor->done, false);
  actor->stalled = false;
  impl_->cast.Note(*actor, Actor::kTasks);
}

void Runner::RemoveAgent(AgentId agent) {
  Actor* actor = impl_->Find(agent);
  if (actor == nullptr || actor->life != Actor::Life::kPresent) return;
  actor->life = Actor::Life::kLeaving;
  impl_->cast.leaving.push_back(actor);
}

void Runner::BindAction(std::string_view name, ActionCallback run, StopCallback stop) {
  const Vocabulary& vocabulary = impl_->cast.vocabulary;
  const int action = impl_->Take(LookUpAction(vocabulary.domain(), name), -1);
  if (action < 0) return;
  if (run == nullptr) return impl_->cast.Report(Mistake(Cat(Cite(name), " needs a callback")));
  impl_->stepper.Bind(vocabulary.CalleeAt(action), std::move(run), std::move(stop));
}

void Runner::OnPlanChange(std::function<void(const PlanChange&)> observer) {
  impl_->dialogue.Observe(std::move(observer));
}

Activity Runner::activity(AgentId agent) const {
  const Actor* actor = impl_->cast.Find(agent);
  if (actor == nullptr || actor->life != Actor::Life::kPresent || actor->done) {
    return Activity::kDone;
  }
  if (actor->plan.has_work()) return Activity::kActing;
  return actor->stalled || actor->unsensed ? Activity::kStalled : Activity::kPlanning;
}

std::vector<PlannedStep> Runner::plan(AgentId agent) const {
  const Vocabulary& vocabulary = impl_->cast.vocabulary;
  const Actor* actor = impl_->Find(agent);
  std::vector<PlannedStep> steps;
  for (int position = 0; actor != nullptr && position < actor->plan.size(); ++position) {
    const Word* call = actor->plan.call(position);
    steps.push_back({vocabulary.SpellCall(*vocabulary.callee(*call).declaration, call + 1),
                     actor->plan.step(position).state, position < actor->plan.abort_steps()});
  }
  return steps;
}

std::string Runner::text(Symbol symbol) const {
  return impl_->cast.vocabulary.symbols().NameOf(symbol);
}

std::string Runner::text(const ActiveStep& step) const {
  return impl_->cast.vocabulary.SpellCall(*step.declaration, step.arguments.data());
}

int Runner::Find(std::string_view name, Kind kind, std::size_t key_count) {
  const Vocabulary& vocabulary = impl_->cast.vocabulary;
  const int position = impl_->Take(LookUpVariable(vocabulary.domain(), name, kind, key_count), -1);
  return position < 0 ? -1 : vocabulary.VariableAt(position);
}

void Runner::Write(const AgentId* agent, int variable, Words keys, Words value) {
  Actor* actor = agent != nullptr ? impl_->Find(*agent) : nullptr;
  if (agent != nullptr && actor == nullptr) return;
  if (!impl_->CheckEntry(variable, keys, agent != nullptr ? Scope::kState : Scope::kWorld)) return;
  const Vocabulary& vocabulary = impl_->cast.vocabulary;
  Datum datum{};
  std::ranges::copy(value, datum.begin());
  if (!vocabulary.IsValue(vocabulary.variable(variable).declaration->type, datum.data())) {
    return impl_->cast.Report(Mistake(vocabulary.WhyNotValue(variable, keys, datum.data())));
  }
  impl_->evaluator.Set(actor, variable, keys, datum);
}

Datum Runner::Read(const AgentId* agent, int variable, Words keys) const {
  const Actor* actor = agent != nullptr ? impl_->Find(*agent) : nullptr;
  if (agent != nullptr && actor == nullptr) return {};
  if (!impl_->CheckEntry(variable, keys, agent != nullptr ? Scope::kState : Scope::kWorld))
    return {};
  const Cast& cast = impl_->cast;
  return (actor != nullptr ? actor->values : cast.world).Get(cast.vocabulary, variable, keys);
}

void Runner::BindSensor(int variable, std::function<Datum(AgentId, Words)> sense) {
  if (!impl_->CheckScope(variable, Scope::kSensed)) return;
  impl_->evaluator.BindSensor(variable, std::move(sense));
  for (Actor& actor : impl_->cast.actors) {
    if (std::exchange(actor.unsensed, false)) impl_->cast.Note(actor, Actor::kEverything);
  }
}

std::string Runner::Spell(Kind kind, Words value) const {
  return impl_->cast.vocabulary.SpellValue(kind, value.data());
}

std::string Runner::JoinCall(std::string_view task, const std::vector<std::string>& arguments) {
  return Enclose(task, '(', arguments, ')');
}

}  // namespace htn::client
