#include "planner/live/tick_check.h"

#include <set>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "planner/base/text.h"
#include "planner/live/progress.h"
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
  const std::size_t words = changes.world.size() + changes.tasks.size() + changes.facts.size();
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
      // A few words can make a large stage, so the next is not made unless there is room.
      size_.bytes += WordBytes(changes);
      if (status_ = admit_(size_); !status_.ok()) return status_;
    }
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      CheckAgents(tick.changes[i], parts_[i]);
      if (!status_.ok()) return Within(Cite(tick.changes[i].domain), status_);
    }
    if (!checked_.restored.empty()) {
      for (const auto& [id, plan] : checked_.restored) size_.bytes += plan.running.bytes();
      if (status_ = admit_(size_); !status_.ok()) return status_;
    }
    return std::move(checked_);
  }

 private:
  struct Part {
    const Stage* before;  // Null for a domain that is new to the match.
    Stage* after;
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
    const auto found = cast_.stages.find(changes.domain);
    Stage* const before = found == cast_.stages.end() ? nullptr : found->second.get();
    if (options_.cooperative && (domains_.size() > 1 || (!before && !cast_.stages.empty()))) {
      return Invalid("cooperative agents must all use one domain, and this is a second");
    }
    if (before != nullptr && before->version() != changes.version) {
      return absl::FailedPreconditionError(
          "version: earlier ticks named another; start again, and restore the plans");
    }
    std::shared_ptr<Stage>& fresh = checked_.stages.emplace_back();
    const auto& objects = changes.objects;
    if (before == nullptr || (objects && (objects->ids != before->objects().ids ||
                                          objects->counts != before->objects().counts))) {
      absl::StatusOr<std::shared_ptr<Stage>> made = Stage::Make(changes, before);
      if (!made.ok()) return made.status();
      fresh = *std::move(made);
      size_.bytes += fresh->bytes();
    }
    parts_.push_back({before, fresh ? fresh.get() : before});
    const absl::Status status = parts_.back().after->CheckFacts(changes.world, /*of_world=*/true);
    return status.ok() ? status : Within("world", status);
  }

  void CheckAdded(const Changes& changes, const Part& part) {
    Records("added", changes.added, kAddedForm, [&](AgentId id, Words) {
      const LiveAgent* agent = Stays(id);
      if (!added_.emplace(id, part.after).second || (agent && &agent->stage() == part.before)) {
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
    const bool here = agent ? &agent->stage() == part.before : added->second == part.after;
    return here ? absl::OkStatus() : Invalid("it is in another domain");
  }

  void CheckAgents(const Changes& changes, const Part& part) {
    for (const Changes::Restored& restored : changes.restored) {
      Note("restored", restored.agent, CheckMember(restored.agent, part));
      if (status_.ok()) Note("restored", restored.agent, Restore(restored, *part.after));
    }
    Records("tasks", changes.tasks, kTasksForm, [&](AgentId id, Words rest) {
      const absl::Status status = CheckMember(id, part);
      return status.ok() ? part.after->CheckCalls(rest.subspan(2)) : status;
    });
    Records("values", changes.values, ValuesForm(part.after->domain()),
            [&](AgentId id, Words) { return CheckMember(id, part); });
    Records("facts", changes.facts, kFactsForm, [&](AgentId id, Words rest) {
      const absl::Status status = CheckMember(id, part);
      return status.ok() ? part.after->CheckFacts(rest.subspan(1), /*of_world=*/false) : status;
    });
    Records("progress", changes.progress, kProgressForm, [&](AgentId id, Words rest) {
      const absl::Status status = CheckMember(id, part);
      return status.ok() ? CheckReport(id, rest[0], ProgressOf(rest[1], rest[2], rest[3])) : status;
    });
  }

  absl::Status Restore(const Changes::Restored& restored, Stage& stage) {
    LiveAgent::Plan& plan = checked_.restored[restored.agent] = {};
    if (restored.token.empty()) return absl::OkStatus();
    if (restored.plan < 1 || restored.plan > kLastRestoredNumber) {
      return Invalid("the plan's number is ", restored.plan, ", but must be from 1 to 2^62");
    }
    absl::StatusOr<RunningPlan> running = stage.tokens().Read(restored.token);
    if (!running.ok()) return running.status();
    plan = {.number = restored.plan, .running = *std::move(running)};
    return absl::OkStatus();
  }

  absl::Status CheckReport(AgentId id, PlanNumber number, Progress progress) const {
    static const LiveAgent::Plan none;
    const auto restored = checked_.restored.find(id);
    const LiveAgent* agent = restored == checked_.restored.end() ? Stays(id) : nullptr;
    const LiveAgent::Plan& running = agent != nullptr                      ? agent->plan()
                                     : restored != checked_.restored.end() ? restored->second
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
  absl::flat_hash_map<AgentId, const Stage*> added_;
  MatchSize size_;  // With the tick taken in, as far as it is checked.
};

}  // namespace

absl::StatusOr<CheckedTick> CheckTick(const Tick& tick, const Cast& cast, std::int64_t bytes,
                                      const MatchOptions& options, const AdmitSize& admit) {
  return TickChecker(cast, bytes, options, admit).Check(tick);
}

}  // namespace htn
