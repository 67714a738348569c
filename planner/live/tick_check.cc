#include "planner/live/tick_check.h"

#include <set>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "planner/base/text.h"
#include "planner/live/shared_names.h"
#include "planner/model/subnormals.h"
#include "planner/search/running_plan.h"

namespace htn {
namespace {

// Leaves room to count on for ever.
constexpr PlanNumber kLastRestoredNumber = PlanNumber{1} << 62;

absl::Status Invalid(const auto&... parts) { return absl::InvalidArgumentError(Cat(parts...)); }

absl::Status Within(const std::string& place, const absl::Status& status) {
  return {status.code(), absl::StrCat(place, ": ", status.message())};
}

// What the facts and tasks take if all are new.
std::int64_t WordBytes(const Changes& changes) {
  const std::size_t words = changes.world.size() + changes.tasks.size() + changes.facts.size() +
                            changes.sensed.size() + changes.bars.size();
  return static_cast<std::int64_t>(words * sizeof(Word));
}

// It keeps the first mistake, and checks no record after that.
class TickChecker {
 public:
  TickChecker(const Cast& cast, std::int64_t bytes, const MatchOptions& options,
              const AdmitSize& admit)
      : cast_(cast), options_(options), admit_(admit), size_{cast.agents.size(), bytes} {}

  absl::StatusOr<CheckedTick> Check(const Tick& tick) && {
    Records("removed", tick.removed, {1}, [&](AgentId id, Words) {
      const LiveAgent* agent = Stays(id);
      if (agent == nullptr) return Invalid("there is no such agent");
      removed_.insert(id);
      --size_.agents;
      size_.bytes -= agent->measured_bytes();
      return absl::OkStatus();
    });
    if (!status_.ok()) return status_;

    // Any agent may move, so who is in a domain is known only after all have been gone through.
    for (const Changes& changes : tick.changes) {
      status_ = Prepare(changes);
      if (status_.ok()) CheckAdded(changes, parts_.back());
      if (!status_.ok()) return Within(Cite(changes.domain), status_);
      // A few words can make a large world, so the next is not made unless there is room.
      size_.bytes += WordBytes(changes);
      if (status_ = admit_(size_); !status_.ok()) return status_;
    }
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      CheckAgents(tick.changes[i], parts_[i]);
      if (!status_.ok()) return Within(Cite(tick.changes[i].domain), status_);
    }
    if (!checked_.restored.empty()) {
      for (const auto& [id, entry] : checked_.restored) size_.bytes += entry.plan.running.bytes();
      if (status_ = admit_(size_); !status_.ok()) return status_;
    }
    return std::move(checked_);
  }

 private:
  struct Part {
    const DomainWorld* before;  // Null for a domain that is new to the match.
    DomainWorld* after;
  };

  template <typename CheckOne>
  void Records(const char* field, Words list, RecordForm form, CheckOne check) {
    const bool whole = ForEachRecord(list, form, [&](AgentId id, Words rest) {
      if (status_.ok()) Note(field, id, check(id, rest));
    });
    if (!whole) status_.Update(Invalid(field, ": the last agent's words are cut short"));
  }

  void Note(const char* field, AgentId id, const absl::Status& status) {
    if (!status.ok()) status_.Update(Within(Cat(field, ": agent ", id), status));
  }

  // The agent, unless it is unknown or this tick removes it.
  const LiveAgent* Stays(AgentId id) const {
    const auto found = cast_.agents.find(id);
    if (found == cast_.agents.end() || (!removed_.empty() && removed_.contains(id))) return nullptr;
    return found->second.get();
  }

  absl::Status Prepare(const Changes& changes) {
    if (changes.program == nullptr) return Invalid("the changes have no program");
    if (!domains_.insert(changes.domain).second) return Invalid("the tick has this domain twice");
    const auto found = cast_.worlds.find(changes.domain);
    DomainWorld* const before = found == cast_.worlds.end() ? nullptr : found->second.get();
    if (before != nullptr && before->version() != changes.version) {
      return absl::FailedPreconditionError(
          "version: earlier ticks named another; start again, and restore the plans");
    }
    absl::Status status = CheckEdits(changes.edits, before);
    if (status.ok() && before == nullptr) status = CheckSharing(*changes.program);
    if (!status.ok()) return status;
    std::unique_ptr<DomainWorld>& fresh = checked_.worlds.emplace_back();
    const auto& objects = changes.objects;
    if (before == nullptr ||
        (objects && (!changes.edits.empty() || objects->ids != before->objects().ids ||
                     objects->counts != before->objects().counts))) {
      auto made = DomainWorld::Make(changes.program, changes.version, objects.value_or(Objects()));
      if (!made.ok()) return made.status();
      fresh = *std::move(made);
      size_.bytes += fresh->bytes();
    }
    DomainWorld& after = fresh ? *fresh : *before;
    parts_.push_back({before, &after});
    status = after.CheckFacts(changes.world, /*of_world=*/true);
    return status.ok() ? status : Within("world", status);
  }

  // Only cooperative agents and holds share anything across domains.
  absl::Status CheckSharing(const Program& program) const {
    const Domain& domain = program.domain();
    absl::Status status;
    const auto check = [&](const DomainWorld& other) {
      if (options_.cooperative || program.analysis().has_holds ||
          other.program()->analysis().has_holds)
        status.Update(CheckAlike(other.domain(), domain));
    };
    for (const auto& [name, world] : cast_.worlds) check(*world);
    for (const Part& part : parts_) check(*part.after);
    return status;
  }

  static absl::Status CheckEdits(const std::vector<Changes::ObjectEdit>& edits,
                                 const DomainWorld* world) {
    absl::flat_hash_map<Word, std::string_view> ids;  // Both hold only what the edits change.
    absl::flat_hash_map<std::string_view, bool> is_taken;
    for (const auto& [number, id] : edits) {
      if (world == nullptr || number < 1 || number > world->ranges().last_object()) {
        return Invalid("edits: there is no object number ", number);
      }
      const auto [place, is_first] = ids.try_emplace(number, world->objects().ids[number - 1]);
      const std::string_view old = std::exchange(place->second, id);
      if (id.empty()) {
        const auto& constants = world->domain().object_types[world->TypeOf(number)].constants;
        if (old.empty() || std::ranges::find(constants, old) != constants.end()) {
          return Invalid("edits: number ", number, " is vacant, or a constant of the domain");
        }
        is_taken[old] = false;
        continue;
      }
      if (!is_first || world->HasBeenUsed(number)) {
        return Invalid("edits: number ", number, " has had an object before");
      }
      if (std::exchange(is_taken.try_emplace(id, world->NumberOf(id) != kNull).first->second,
                        true)) {
        return Invalid("edits: two objects have the id ", Cite(id));
      }
    }
    return absl::OkStatus();
  }

  void CheckAdded(const Changes& changes, const Part& part) {
    Records("added", changes.added, kAddedForm, [&](AgentId id, Words) {
      const LiveAgent* agent = Stays(id);
      if (!added_.emplace(id, part.after).second || (agent && &agent->world() == part.before)) {
        return Invalid("there already is such an agent");
      }
      if (agent == nullptr) ++size_.agents;
      size_.bytes += LiveAgent::FirstBytes(part.after->domain());
      return absl::OkStatus();
    });
  }

  absl::Status CheckMember(AgentId id, const Part& part) const {
    const auto added = added_.find(id);
    const LiveAgent* agent = added == added_.end() ? Stays(id) : nullptr;
    if (agent == nullptr && added == added_.end()) return Invalid("there is no such agent");
    const bool here = agent ? &agent->world() == part.before : added->second == part.after;
    return here ? absl::OkStatus() : Invalid("it is in another domain");
  }

  void CheckAgents(const Changes& changes, const Part& part) {
    for (const Changes::Restored& restored : changes.restored) {
      Note("restored", restored.agent, CheckMember(restored.agent, part));
      if (status_.ok()) Note("restored", restored.agent, Restore(restored, *part.after));
    }
    DomainWorld& world = *part.after;
    const auto member_records = [&](const char* field, Words list, RecordForm form, auto check) {
      Records(field, list, form, [&](AgentId id, Words rest) {
        const absl::Status status = CheckMember(id, part);
        return status.ok() ? check(id, rest) : status;
      });
    };
    const auto any = [](AgentId, Words) { return absl::OkStatus(); };
    member_records("tasks", changes.tasks, kTasksForm,
                   [&](AgentId, Words rest) { return world.CheckCalls(rest.subspan(2)); });
    member_records("values", changes.values, ValuesForm(world.domain()), any);
    member_records("facts", changes.facts, kFactsForm, [&](AgentId, Words rest) {
      return world.CheckFacts(rest.subspan(1), /*of_world=*/false);
    });
    member_records("sensed", changes.sensed, kFactsForm,
                   [&](AgentId, Words rest) { return CheckSensed(world, rest.subspan(1)); });
    member_records("bars", changes.bars, kFactsForm,
                   [&](AgentId, Words rest) { return world.CheckCalls(rest.subspan(1)); });
    member_records("under_way", changes.under_way, kUnderWayForm, any);
    const ProgressReader progress(changes);
    member_records("progress", changes.progress, kProgressForm, [&](AgentId id, Words rest) {
      return CheckReport(id, rest[0], progress.Read(id, rest));
    });
    // A runner's floats come from C++, where they may well be that small.
    if (status_.ok() && !options_.runner && !options_.allow_subnormals)
      CheckFloats(changes, world.domain());
  }

  static absl::Status CheckSensed(DomainWorld& world, Words facts) {
    absl::Status status = world.CheckFacts(facts, /*of_world=*/false);
    if (!status.ok()) return status;
    for (const FactView fact : FactList(world.domain(), facts)) {
      if (fact.variable().scope == Scope::kSensed) continue;
      return Invalid(Cite(fact.variable().name), " is not a sensed value");
    }
    return status;
  }

  void CheckFloats(const Changes& changes, const Domain& domain) {
    const SubnormalCheck check(domain);
    const auto each = [&](Words list, RecordForm form, auto check_one) {
      ForEachRecord(list, form, [&](AgentId id, Words rest) {
        const absl::Status status = check_one(rest);
        if (!status.ok()) status_.Update(Within(Cat("agent ", id), status));
      });
    };
    each(changes.tasks, kTasksForm,
         [&](Words rest) { return check.CheckCalls("tasks", rest.subspan(2)); });
    each(changes.bars, kFactsForm,
         [&](Words rest) { return check.CheckCalls("bars", rest.subspan(1)); });
    if (!check.has_float_variables()) return;
    status_.Update(check.CheckFacts("world", changes.world));
    each(changes.values, ValuesForm(domain),
         [&](Words rest) { return check.CheckValues("values", rest); });
    each(changes.facts, kFactsForm,
         [&](Words rest) { return check.CheckFacts("facts", rest.subspan(1)); });
    each(changes.sensed, kFactsForm,
         [&](Words rest) { return check.CheckFacts("sensed", rest.subspan(1)); });
  }

  absl::Status Restore(const Changes::Restored& restored, DomainWorld& world) {
    LiveAgent::Plan& plan = (checked_.restored[restored.agent] = {.source = &restored}).plan;
    if (restored.token.empty()) return absl::OkStatus();
    if (restored.plan < 1 || restored.plan > kLastRestoredNumber) {
      return Invalid("the plan's number is ", restored.plan, ", but must be from 1 to 2^62");
    }
    absl::StatusOr<RunningPlan> running = world.tokens().Read(restored.token);
    if (!running.ok()) return running.status();
    plan = {.number = restored.plan, .running = *std::move(running)};
    return absl::OkStatus();
  }

  absl::Status CheckReport(AgentId id, PlanNumber number, Progress progress) const {
    static const LiveAgent::Plan none;
    const auto restored = checked_.restored.find(id);
    const LiveAgent* agent = restored == checked_.restored.end() ? Stays(id) : nullptr;
    const LiveAgent::Plan& running = agent != nullptr                      ? agent->plan()
                                     : restored != checked_.restored.end() ? restored->second.plan
                                                                           : none;
    const LiveAgent::Plan* plan = agent != nullptr ? agent->Find(number) : &running;
    if (plan == nullptr || plan->number != number) {
      return Invalid("it names plan ", number, ", but is running plan ", running.number);
    }
    return CheckProgress(plan->get(), progress);
  }

  const Cast& cast_;
  const MatchOptions& options_;
  const AdmitSize& admit_;
  absl::Status status_;
  CheckedTick checked_;
  std::vector<Part> parts_;
  std::set<std::string_view> domains_;
  absl::flat_hash_set<AgentId> removed_;
  absl::flat_hash_map<AgentId, const DomainWorld*> added_;
  MatchSize size_;  // With the tick taken in, as far as it is checked.
};

}  // namespace

absl::StatusOr<CheckedTick> CheckTick(const Tick& tick, const Cast& cast, std::int64_t bytes,
                                      const MatchOptions& options, const AdmitSize& admit) {
  static const Cast none;
  return TickChecker(tick.reset ? none : cast, tick.reset ? 0 : bytes, options, admit).Check(tick);
}

}  // namespace htn
