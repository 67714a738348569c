#include "htn/runner.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "client/deadline.h"
#include "client/domain_files.h"
#include "client/runner/bindings.h"
#include "client/runner/dialogue.h"
#include "planner/base/text.h"
#include "planner/match/spelling.h"
#include "planner/model/lookup.h"

namespace htn::client {
namespace {

using Clock = StreamLink::Clock;

absl::Status CheckOptions(const RunnerOptions& options) {
  const Budget& budget = options.budget;
  if (std::min({budget.steps, budget.depth, budget.bytes}) > 0) return absl::OkStatus();
  return absl::InvalidArgumentError("every part of RunnerOptions::budget must be positive");
}

}  // namespace

class Runner::Impl {
 public:
  enum class Domains : std::uint8_t { kFirst, kAdded, kUpdated };

  Impl(std::shared_ptr<PlannerLink> link, const RunnerOptions& options)
      : match(bindings, options, link->stream() != nullptr, link->helpers()),
        options_error_(CheckOptions(options)),
        link_(std::move(link)) {
    if (link_->stream() != nullptr) dialogue_.emplace(*link_->stream(), match, bindings);
  }

  absl::Status SetDomains(std::span<const std::vector<SourceFile>> domains, Domains what) {
    if (in_turn_) return absl::FailedPreconditionError("a callback cannot change the domains");
    if (what == Domains::kAdded && !load_error_.ok()) return load_error_;
    match::Programs programs = match.programs();
    match::Programs fresh;
    absl::Status status;
    for (const std::vector<SourceFile>& files : domains) {
      const auto domain = DomainOrErrors(LoadDomain(files));
      status.Update(domain.ok() ? Put(fresh.emplace_back(Compile(*domain)), what, programs)
                                : domain.status());
    }
    if (status.ok() && !programs.empty()) status = match.SetPrograms(std::move(programs));
    if (what == Domains::kFirst) load_error_ = status;
    if (!status.ok() || fresh.empty()) return status;
    load_error_ = absl::OkStatus();
    if (dialogue_) dialogue_->Open(what == Domains::kUpdated ? fresh : match::Programs());
    return status;
  }

  absl::Status Tick(Seconds elapsed) {
    return Turn([&] {
      const bool is_lockstep = std::exchange(has_synced_, false);
      if (dialogue_) return dialogue_->Tick(elapsed, is_lockstep);
      Settle(link_->steps_per_tick(), link_->steps_per_tick(), [] { return true; });
      match.Advance(elapsed);
    });
  }

  absl::Status Sync(Clock::time_point deadline) {
    return Turn([&] {
      has_synced_ = true;
      const bool is_answered = dialogue_ ? dialogue_->Sync(deadline) : SyncHere(deadline);
      const absl::Status why = connection();
      if (is_answered) return bindings.Report(why);
      bindings.Report(absl::DeadlineExceededError(
          Cat("the planner has not answered", why.ok() ? "" : ": ", std::string{why.message()})));
    });
  }

  absl::Status CheckIdle(std::string_view calls) const {
    if (in_turn_) return absl::FailedPreconditionError(Cat("a callback cannot call ", calls));
    return load_error_.ok() ? options_error_ : load_error_;
  }

  absl::Status connection() const {
    return dialogue_ && load_error_.ok() ? dialogue_->connection() : absl::OkStatus();
  }
  std::int64_t search_steps() const {
    return dialogue_ ? dialogue_->search_steps() : search_steps_;
  }

  Bindings bindings;
  match::Match match;

 private:
  // A lone domain may take another name.
  static absl::Status Put(const std::shared_ptr<const Program>& program, Domains what,
                          match::Programs& programs) {
    const std::string& name = DomainOf(*program).name;
    auto same = std::ranges::find_if(
        programs, [&](const auto& other) { return DomainOf(*other).name == name; });
    if (what == Domains::kUpdated && programs.size() == 1) same = programs.begin();
    if (same != programs.end() && what == Domains::kAdded) {
      return absl::InvalidArgumentError(
          Cat("the runner has the domain ", Cite(name), " already; call UpdateDomain"));
    }
    if (same != programs.end()) {
      *same = program;
    } else if (what == Domains::kUpdated && !programs.empty()) {
      return UnknownName("domain", name, "; give it to AddDomain first");
    } else {
      programs.push_back(program);
    }
    return absl::OkStatus();
  }

  template <typename Body>
  absl::Status Turn(Body body) {
    if (absl::Status status = CheckIdle("Tick or Sync"); !status.ok()) return status;
    in_turn_ = true;
    body();
    in_turn_ = false;
    return bindings.TakeOutcome();
  }

  bool Settle(std::int64_t steps, std::int64_t long_steps, absl::FunctionRef<bool()> has_time) {
    const bool is_settled = match.director().Settle(steps, long_steps, has_time);
    search_steps_ += match.tick_search_steps();
    return is_settled;
  }

  bool SyncHere(Clock::time_point deadline) {
    const auto has_time = [deadline] { return Clock::now() < deadline; };
    match.director().BeginSettling();
    while (!Settle(Replanner::kUnlimited, Replanner::kUsualTickSteps, has_time)) {
      if (!has_time()) return false;
    }
    return true;
  }

  const absl::Status options_error_;
  const std::shared_ptr<PlannerLink> link_;
  std::optional<Dialogue> dialogue_;
  absl::Status load_error_;
  bool in_turn_ = false;
  bool has_synced_ = false;  // Since the last `Tick`.
  std::int64_t search_steps_ = 0;
};

std::shared_ptr<PlannerLink> EmbeddedPlanner(std::int64_t steps_per_tick, HelperThreads helpers) {
  return std::make_shared<PlannerLink>(
      std::clamp<std::int64_t>(steps_per_tick, 1, Replanner::kUnlimited), std::move(helpers));
}

Runner::Runner(std::shared_ptr<PlannerLink> link, std::span<const SourceFile> files,
               const RunnerOptions& options)
    : impl_(std::make_unique<Impl>(std::move(link), options)) {
  const std::vector<SourceFile> first(files.begin(), files.end());
  impl_->SetDomains({&first, 1}, Impl::Domains::kFirst).IgnoreError();  // `Tick` returns it.
}

Runner::Runner(Runner&&) noexcept = default;
Runner& Runner::operator=(Runner&&) noexcept = default;
Runner::~Runner() = default;

absl::Status Runner::Tick(Seconds elapsed) {
  if (!std::isfinite(elapsed.count()) || elapsed.count() < 0) {
    return absl::InvalidArgumentError("the time given to Tick must be finite and not negative");
  }
  return impl_->Tick(elapsed);
}

absl::Status Runner::Sync(Seconds timeout) { return impl_->Sync(DeadlineAfter<Clock>(timeout)); }
absl::Status Runner::connection() const { return impl_->connection(); }

absl::Status Runner::AddDomain(std::span<const SourceFile> files) {
  const std::vector<SourceFile> added(files.begin(), files.end());
  return impl_->SetDomains({&added, 1}, Impl::Domains::kAdded);
}

absl::Status Runner::UpdateDomain(std::span<const SourceFile> files) {
  const std::vector<SourceFile> updated(files.begin(), files.end());
  return UpdateDomains({&updated, 1});
}

absl::Status Runner::UpdateDomains(std::span<const std::vector<SourceFile>> domains) {
  return impl_->SetDomains(domains, Impl::Domains::kUpdated);
}

absl::StatusOr<std::string> Runner::Save() const {
  if (absl::Status status = impl_->CheckIdle("Save"); !status.ok()) return status;
  return impl_->match.Save();
}

absl::Status Runner::Load(std::string_view save) {
  const absl::Status status = impl_->CheckIdle("Load");
  return status.ok() ? impl_->match.Load(save) : status;
}

Symbol Runner::FindMember(std::string_view enum_name, std::string_view member) {
  return impl_->match.FindMember(enum_name, member);
}

Symbol Runner::FindObject(std::string_view id) { return impl_->match.FindObject(id); }

Symbol Runner::AddObject(std::string_view type, std::string_view id) {
  return impl_->match.AddObject(type, id);
}

void Runner::RemoveObject(Symbol object) { impl_->match.RemoveObject(object); }

AgentId Runner::AddAgent(std::string_view tasks, const AgentOptions& options) {
  return impl_->match.AddAgent(tasks, options);
}

void Runner::SetTasks(AgentId agent, std::string_view tasks) {
  impl_->match.SetTasks(agent, tasks);
}
void Runner::RemoveAgent(AgentId agent) { impl_->match.RemoveAgent(agent); }

// NOLINTNEXTLINE(performance-unnecessary-value-param): callers give lambdas.
void Runner::BindAction(std::string_view name, ActionCallback run, StopCallback stop) {
  const std::vector<Word> actions = impl_->match.FindActions(name);
  if (!actions.empty() && run == nullptr) {
    return impl_->bindings.Report(absl::InvalidArgumentError(Cat(Cite(name), " needs a callback")));
  }
  for (const Word action : actions) impl_->bindings.BindAction(action, run, stop);
}

void Runner::RefreshSensed() { impl_->match.RefreshAllSensed(/*only_lacking=*/false); }
void Runner::RefreshSensed(AgentId agent) { impl_->match.RefreshSensed(agent); }

void Runner::OnPlanChange(std::function<void(const PlanChange&)> observer) {
  impl_->bindings.Observe(std::move(observer));
}

std::vector<AgentId> Runner::agents() const { return impl_->match.agents(); }
std::int64_t Runner::search_steps() const { return impl_->search_steps(); }
Activity Runner::activity(AgentId agent) const { return impl_->match.activity(agent); }
std::vector<PlannedStep> Runner::plan(AgentId agent) const { return impl_->match.plan(agent); }
std::string Runner::text(Symbol symbol) const { return match::NameOf(impl_->match.cast(), symbol); }

std::string Runner::text(const ActiveStep& step) const {
  return match::SpellCall(impl_->match.cast(), *step.declaration, step.arguments.data());
}

Word Runner::Find(std::string_view name, Kind kind, std::size_t key_count) {
  return impl_->match.FindVariable(name, kind, key_count);
}

void Runner::Write(const AgentId* agent, Word variable, Words keys, Words value) {
  impl_->match.Set(agent, variable, keys, value);
}

Datum Runner::Read(const AgentId* agent, Word variable, Words keys) const {
  return impl_->match.Get(agent, variable, keys);
}

void Runner::BindSensor(Word variable, std::function<Datum(AgentId, Words)> sense) {
  const std::optional<Word> handle = impl_->match.FindSensed(variable);
  if (!handle) return;
  impl_->bindings.BindSensor(*handle, std::move(sense));
  impl_->match.RefreshAllSensed(/*only_lacking=*/true);
}

std::string Runner::Spell(Kind kind, Words value) const {
  return impl_->match.SpellArgument(kind, value);
}

std::string Runner::JoinCall(std::string_view task, const std::vector<std::string>& arguments) {
  return match::Enclose(task, '(', arguments, ')');
}

}  // namespace htn::client
