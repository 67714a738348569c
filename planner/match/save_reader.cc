#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "planner/base/text.h"
#include "planner/live/token_bytes.h"
#include "planner/match/save.h"
#include "planner/match/sensing.h"

namespace htn::match {
namespace {

absl::Status Damaged() { return absl::InvalidArgumentError("the save is damaged"); }

class SaveReader {
 public:
  SaveReader(std::string_view save, Setting& setting, SavedSteps steps)
      : in_(save), setting_(setting), vocabulary_(setting.vocabulary), steps_(steps) {}

  absl::StatusOr<std::unique_ptr<Cast>> Read(const Programs& programs) {
    if (in_.Text() != kSaveMark) return absl::InvalidArgumentError("these bytes are not a save");
    if (!in_.HasWholeSeal()) return Damaged();
    format_ = in_.Number();
    if (format_ < 1 || format_ > kSaveFormat) {
      return absl::FailedPreconditionError(Cat(
          "the save has format ", format_, ", and this release reads formats up to ", kSaveFormat));
    }
    Vocabulary before = vocabulary_;
    absl::StatusOr<std::unique_ptr<Cast>> cast = ReadCast(programs);
    if (!cast.ok()) vocabulary_ = std::move(before);
    return cast;
  }

 private:
  absl::StatusOr<std::unique_ptr<Cast>> ReadCast(const Programs& programs) {
    const Time now = ReadTime();
    const Word last_run = in_.Number();
    ReadNames();
    ObjectTable objects = ReadObjects();
    if (!in_.ok()) return Damaged();
    absl::StatusOr<std::unique_ptr<Cast>> made = Cast::Make(setting_, programs, std::move(objects));
    if (!made.ok()) return made;
    cast_ = made->get();
    cast_->now = now;
    cast_->replanner.SetTime(now);
    cast_->last_run = static_cast<std::uint64_t>(last_run);

    for (int count = in_.Count(); count > 0 && in_.ok(); --count)
      domain_names_.push_back(in_.Text());
    ForEachFact([this](const ShortList& fact) {
      if (!cast_->ShareWorldFact(fact)) Append(cast_->unused_facts, fact);
    });
    for (int count = in_.Count(); count > 0 && in_.ok(); --count) {
      if (absl::Status status = ReadActor(); !status.ok()) return status;
    }
    if (!in_.IsSealed()) return Damaged();
    for (const auto& [actor, repeat] : ordered_) TakeTasks(*actor, repeat);
    cast_->replanner.UpdateHolds();
    return made;
  }

  bool ReadFlag() { return in_.Within(0, 1) != 0; }
  Kind ReadKind() { return static_cast<Kind>(in_.Within(0, static_cast<int>(Kind::kObject))); }
  Time ReadTime(Time most = kForever) {
    const Time time{in_.Number()};
    return time >= Time{0} && time <= most ? time : Time{in_.Fail()};
  }

  void ReadNames() {
    for (int count = in_.Count(); count > 0 && in_.ok(); --count) {
      const std::string_view name = in_.Text();
      const int key_count = in_.Within(0, SparseTable::kMaxKeys);
      variables_.push_back(vocabulary_.AddVariable(name, key_count, ReadKind()));
    }
    for (int count = in_.Count(); count > 0 && in_.ok(); --count) {
      const std::string_view name = in_.Text();
      const bool is_action = ReadFlag();
      std::vector<Kind> parameters(in_.Count());
      for (Kind& kind : parameters) kind = ReadKind();
      callees_.push_back(vocabulary_.AddCallee(name, is_action, parameters));
    }
  }

  ObjectTable ReadObjects() {
    std::vector<ObjectTable::Slot> slots;
    absl::flat_hash_set<std::string_view> ids;
    for (int count = in_.Count(); count > 0 && in_.ok(); --count) {
      ObjectTable::Slot& slot = slots.emplace_back();
      slot.generation = in_.Within(0, ObjectTable::kGenerations - 1);
      slot.age = ReadTime().count();
      const std::string_view id = in_.Text();
      slot.id = id;
      slot.type = in_.Text();
      if (!slot.is_free() &&
          (id.empty() || ValidLength(id) != id.size() || !ids.insert(id).second)) {
        in_.Fail();
      }
    }
    return ObjectTable(std::move(slots));
  }

  // Calls `use` with each record of a list, whose first word it turns into this match's handle.
  template <typename SizeOf, typename Use>
  void ForEachRecord(const std::vector<Word>& handles, int lowest, SizeOf size_of, Use use) {
    for (auto left = static_cast<std::size_t>(in_.Count()); left > 0;) {
      const int saved = in_.Within(lowest, static_cast<int>(handles.size()) - 1);
      if (!in_.ok()) return;
      ShortList record = {saved == kPause ? kPause : handles[saved]};
      const std::size_t size = size_of(record.front());
      if (size > left) return void(in_.Fail());
      while (record.size() < size) record.push_back(in_.Number());
      left -= size;
      use(record);
    }
  }

  template <typename Use>
  void ForEachCall(Use use) {
    ForEachRecord(
        callees_, kPause, [this](Word handle) { return vocabulary_.CallSize(handle); }, use);
  }

  // Passes over the entries of removed objects, and makes null of the values that hold one.
  template <typename Use>
  void ForEachFact(Use use) {
    const auto is_removed = [this](Word symbol) {
      return symbol == kNull || (IsObjectSymbol(symbol) && cast_->objects.Find(symbol) == nullptr);
    };
    const auto size_of = [this](Word handle) {
      return vocabulary_.variables()[handle].fact_size();
    };
    ForEachRecord(variables_, 0, size_of, [&](ShortList& fact) {
      const Vocabulary::VariableName& variable = vocabulary_.variables()[fact.front()];
      if (variable.kind == Kind::kObject && is_removed(fact.back())) fact.back() = kNull;
      if (std::ranges::none_of(Words(fact).subspan(1, variable.key_count), is_removed)) use(fact);
    });
  }

  ShortList ReadStep() {
    ShortList step;
    ForEachCall([&](const ShortList& call) { step = call; });
    if (step.empty() || step.front() == kPause || !vocabulary_.callees()[step.front()].is_action) {
      in_.Fail();
    }
    return step;
  }

  // A lone domain stands for a lone domain, whatever their names.
  MatchDomain* FindDomain(std::string_view name) const {
    for (const auto& domain : cast_->domains) {
      const bool is_alone = cast_->domains.size() == 1 && domain_names_.size() == 1;
      if (is_alone || domain->domain().name == name) return domain.get();
    }
    return nullptr;
  }

  absl::Status ReadActor() {
    const AgentId id{static_cast<std::uint32_t>(cast_->actors.size()),
                     static_cast<std::uint32_t>(in_.Number())};
    const auto life = static_cast<Actor::Life>(in_.Within(0, 2));
    if (life == Actor::Life::kGone) {
      cast_->actors.emplace_back().id = id;
      cast_->free_actors.insert(id.index);
      return absl::OkStatus();
    }
    const int saved_domain = in_.Within(0, static_cast<int>(domain_names_.size()) - 1);
    if (!in_.ok()) return Damaged();
    MatchDomain* const domain = FindDomain(domain_names_[saved_domain]);
    if (domain == nullptr) {
      return absl::FailedPreconditionError(Cat("the save has agents of the domain ",
                                               Cite(domain_names_[saved_domain]),
                                               "; give it to AddDomain first"));
    }
    Actor& actor = cast_->Enter(id, *domain, static_cast<std::uint64_t>(in_.Number()));
    actor.life = life;
    if (life == Actor::Life::kLeaving) cast_->leaving.push_back(&actor);
    ordered_.emplace_back(&actor, ReadFlag());
    ForEachCall([&](const ShortList& call) { Append(actor.tasks, call); });
    ReadFacts(actor);
    ReadStanding(actor);
    ReadPlan(actor);
    ReadRuns(actor);
    ReadBars(actor);
    if (format_ > 1) ReadLastParts(actor);
    if (!in_.ok()) return Damaged();
    cast_->MakeBusy(actor);
    return absl::OkStatus();
  }

  void ReadFacts(Actor& actor) {
    const auto encode = [&](ShortList& fact, Scope scope) {
      const Variable* const variable = actor.domain->FindVariable(fact.front());
      return variable != nullptr && variable->scope == scope &&
             actor.domain->EncodeFact(fact.data());
    };
    ForEachFact([&](const ShortList& game_fact) {
      ShortList fact = game_fact;
      encode(fact, Scope::kState) ? cast_->SetFact(actor, fact)
                                  : Append(actor.unused_facts, game_fact);
    });
    std::vector<Word> sensed;
    ForEachFact([&](ShortList& fact) {
      if (encode(fact, Scope::kSensed)) Append(sensed, fact);
    });
    actor.live().ReplaceSensed(sensed);
    actor.asked.AddEverything();
  }

  void ReadStanding(Actor& actor) {
    const int stale_senses = in_.Within(0, kStaleUsual | kStaleAll | kStalePolled);
    actor.lacks_sensor = ReadFlag();
    actor.is_told_done = ReadFlag();
    actor.is_blocked = ReadFlag();
    if (ReadFlag()) cast_->resting.push_back(actor.id);
    const int trouble = in_.Within(-1, static_cast<int>(Outcome::kKept));
    if (trouble >= 0) actor.trouble = static_cast<Outcome>(trouble);
    MarkSensesStale(*cast_, actor, stale_senses);
    SchedulePoll(*cast_, actor);
  }

  void ReadPlan(Actor& actor) {
    LiveAgent::Plan plan;
    if (const std::string_view token = in_.Text(); !token.empty()) {
      absl::StatusOr<RunningPlan> running = actor.domain->world().tokens().Read(token);
      if (!running.ok()) return void(in_.Fail());
      plan = {.number = 1, .running = *std::move(running)};
      plan.running.ForgetState();  // Entries may have other numbers now.
    }
    Progress& progress = plan.progress;
    progress.finished = in_.Within(0, plan.running.step_count);
    progress.next = static_cast<Progress::Next>(in_.Within(0, 3));
    progress.early = static_cast<std::uint64_t>(in_.Number());
    progress.under_way = static_cast<std::uint64_t>(in_.Number());
    progress.next_is_untouched = ReadFlag();
    actor.failed_step = in_.Within(-1);
    if (!in_.ok() || !IsWithin(progress, plan.running)) return void(in_.Fail());
    actor.live().Restore(std::move(plan));
  }

  Run ReadRun(int first_position) {
    Run run{.call = ReadStep()};
    run.position = in_.Within(first_position);
    run.number = static_cast<std::uint64_t>(in_.Number());
    run.elapsed = ReadTime();
    run.timeout = ReadTime();
    run.is_known = ReadFlag() && steps_ == SavedSteps::kGoOn;
    if (!run.is_known) run.elapsed = Time{0};
    return run;
  }

  void ReadRuns(Actor& actor) {
    const Progress progress = actor.progress();
    for (int count = in_.Within(0, Progress::kReach + 1); count > 0 && in_.ok(); --count) {
      Run run = ReadRun(0);
      run.place = actor.plan().PlaceOf(run.position);
      if (!progress.HasStarted(run.position) || progress.Has(run.position) ||
          std::ranges::count(actor.runs, run.position, &Run::position) > 0) {
        in_.Fail();
      }
      if (in_.ok()) actor.runs.push_back(std::move(run));
    }
  }

  void ReadBars(Actor& actor) {
    for (int count = in_.Count(); count > 0; --count) {
      const Bars::Bar bar{ReadStep(), ReadTime(), ReadTime(2 * kForever), ReadFlag()};
      if (!in_.ok()) return;
      actor.bars.list.push_back(bar);
      if (bar.stands) cast_->SetAlarm(actor, bar.until);
    }
    cast_->TakeBars(actor);
  }

  void ReadLastParts(Actor& actor) {
    actor.polled_from = ReadTime();
    if (ReadFlag()) actor.quick_tick = cast_->tick;
    for (int count = in_.Count(); count > 0 && in_.ok(); --count) {
      SideRun side{ReadRun(Run::kDropped)};
      side.run.place = in_.Number();
      side.state = static_cast<SideRun::State>(in_.Within(0, 2));
      actor.alongside.push_back(std::move(side));
    }
  }

  // This can report a mistake, so it waits until the whole save is known to be good.
  void TakeTasks(Actor& actor, bool repeat) {
    cast_->TakeTasks(actor, repeat, /*again=*/false);
    if (std::binary_search(cast_->resting.begin(), cast_->resting.end(), actor.id)) {
      LiveAgent::Schedule& schedule = actor.live().schedule;
      schedule.queue = LiveAgent::Schedule::Queue::kNone;
      schedule.resting = true;
    }
  }

  TokenReader in_;
  Setting& setting_;
  Vocabulary& vocabulary_;
  const SavedSteps steps_;
  Word format_ = 0;
  Cast* cast_ = nullptr;
  std::vector<Word> variables_;  // This match's handles, by the save's.
  std::vector<Word> callees_;
  std::vector<std::string_view> domain_names_;
  std::vector<std::pair<Actor*, bool>> ordered_;  // Each with whether it repeats.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Cast>> ReadSave(std::string_view save, Setting& setting,
                                               const Programs& programs, SavedSteps steps) {
  return SaveReader(save, setting, steps).Read(programs);
}

}  // namespace htn::match
