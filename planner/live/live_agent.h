// One agent of a match: its state, its running plan, and what it has been told.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "htn/stream.h"
#include "planner/base/prefetch.h"
#include "planner/live/domain_world.h"
#include "planner/live/fact_store.h"

namespace htn {

struct AgentView;

// What a tick needs of every agent comes first, in few cache lines.
class LiveAgent {
 public:
  struct Plan {
    const RunningPlan* get() const { return number == 0 ? nullptr : &running; }
    std::int64_t bytes() const { return std::int64_t{sizeof(Plan)} + running.bytes(); }

    PlanNumber number = 0;
    Progress progress;
    RunningPlan running;
    Reason reason = Reason::kNone;  // Why it replaced the one before it.
    std::uint64_t tick = 0;         // That gave it.
  };

  // The `Replanner`'s notes.
  struct Schedule {
    enum class Queue : std::uint8_t { kUrgent, kUsual, kSlow, kNone };
    static constexpr std::int8_t kNoLane = -1;

    bool is_pending() const { return queue != Queue::kNone || lane != kNoLane; }
    // Returns whether it needs an entry in that queue. An earlier one that is still there serves.
    bool Join(Queue other) {
      queue = other;
      return (std::exchange(entries, entries | BitOf(other)) & BitOf(other)) == 0;
    }
    // Its entry is taken out of that queue. Returns whether the entry still counted.
    bool Leave(Queue other) {
      entries &= ~BitOf(other);
      if (queue != other) return false;
      queue = Queue::kNone;
      return true;
    }
    static int BitOf(Queue other) { return 1 << static_cast<int>(other); }

    Queue queue = Queue::kNone;
    std::uint8_t entries = 0;         // A bit for each queue that has one for it.
    std::int8_t lane = kNoLane;       // Where it is having a long search, or waiting for one.
    std::int8_t last_lane = kNoLane;  // The one that its latest look would have needed.
    std::int8_t sweep = 0;            // See `Round::Member`.
    bool resting = false;
    bool is_restarted = false;     // Since its latest look.
    bool has_noted_holds = false;  // See `Holds::Note`.
    bool is_answered = false;      // Set with each answer, for the match to clear.
    int cost = 500;                // Of its latest short look, in search steps.
    int peak = 0;                  // The most that a look has taken and still found an answer.
    Time alarm{0};                 // The latest that has been set, for the end of a cooldown.
  };

  // What setting something did. A change matters if the agent's latest answer may have read it.
  enum class Change : std::uint8_t { kNone, kUnread, kMatters };
  enum class News : std::uint8_t { kNone, kPlan, kOther };

  LiveAgent(AgentId id, DomainWorld& world, std::uint64_t seed);

  AgentId id() const { return id_; }
  DomainWorld& world() const { return *world_; }
  std::uint64_t seed() const { return seed_; }
  bool repeats() const { return repeat_; }
  Words calls() const { return calls_; }
  Words bars() const { return bars_; }
  Words values() const { return {values_.data(), world_->value_count()}; }
  Words sensed() const { return FactsOf(sensed_); }
  const Plan& plan() const { return *plan_; }
  // The running plan, or the one that the agent may still go back to; otherwise null.
  const Plan* Find(PlanNumber number) const;
  bool IsDone() const;
  bool needs_facts() const { return told_ == Told::kNeedsFacts; }
  // Of a `state` variable.
  void Get(Words entry, Word* value) const;
  // The `state` facts that have been set.
  void AppendFacts(std::vector<Word>& facts) const;
  AgentView Summarize() const;
  AgentView View() const;

  // What an agent takes before it has tasks, facts or a plan.
  static std::int64_t FirstBytes(const Domain& domain);
  // Measures its memory, and returns by how much that has grown since it was last measured.
  std::int64_t Remeasure();
  std::int64_t measured_bytes() const { return measured_bytes_; }

  // Takes it to another domain, with the default values and no tasks.
  void Enter(DomainWorld& world, std::uint64_t seed);
  // Takes it to the world that replaces its own.
  void Renumber(DomainWorld& world, const Renumbering& renumbering);
  // Drops what it holds of removed objects, unless it has done so.
  void Sweep() {
    if (swept_at_ == world_->removals()) return;
    swept_at_ = world_->removals();
    if (MayNameVacancy()) SweepObjects();
  }
  // Sweeps it, and returns whether it may have named a removed object since this was last asked.
  bool TakeSweep() {
    Sweep();
    return std::exchange(was_swept_, false);
  }
  // Whether that has changed its tasks, its plan or what it read, since this was last asked.
  bool TakeLoss() { return std::exchange(has_lost_, false); }

  // These take well-formed words. Those that give a bool say whether it must be looked at.
  bool SetTasks(Words calls, bool repeat, bool again);
  bool SetValues(Words values);
  Change SetFact(Words fact);
  // A variable without keys, whose words start at `at` among the values. They are valid.
  Change SetValidValue(int variable, std::size_t at, Words value) {
    values_[world_->value_count() + at / kWordBits] |= BitOf(at);
    Word differences = 0;
    for (const Word word : value) differences |= std::exchange(values_[at++], word) ^ word;
    if (differences == 0) return Change::kNone;
    if (world_->is_object(variable)) named_count_ = kUnknown;
    if (missed_) missed_->AddVariable(variable);
    return reads_.HasVariable(variable) ? Change::kMatters : Change::kUnread;
  }
  bool ReplaceSensed(Words facts);
  bool SetBars(Words calls);
  bool SetProgress(PlanNumber number, Progress progress);
  // Gives it a plan that comes from elsewhere.
  void Restore(Plan plan);
  // The plan has been found right under the methods that a new version edited.
  void ForgetEdits();
  // For its plan's methods that have ended. Returns whether there were any.
  bool StartCooldowns(Time now) {
    return htn::StartCooldowns(plan_->running, plan_->progress, now);
  }
  // Another agent has an entry that its plan should hold, so the plan is outdated.
  void LoseHolds();

  // Whether its latest answer may have read one of these.
  bool HasRead(const ChangeSet& changes) const { return changes.Touches(reads_, listed_); }
  // The same, for changes that have just been made.
  bool Notice(const ChangeSet& changes) {
    if (missed_) *missed_ |= changes.coarse();
    return HasRead(changes);
  }
  bool Notice(const ReadSet& changes) {
    if (missed_) *missed_ |= changes;
    return reads_.Overlaps(changes);
  }
  void SetReads(const ReadSet& reads) {
    reads_ = reads;
    listed_.GiveUp();
  }
  void TakeReadsOfGuard(const Search& search) {
    reads_ = search.reads_so_far();
    listed_.Assign(search.reads_of_guard());
  }
  const ReadSet& reads() const { return reads_; }
  // While a long search works on a copy, this gathers the changes that the copy lacks.
  void WatchChanges() { missed_ = std::make_unique<ReadSet>(); }
  ReadSet TakeChanges() { return *std::exchange(missed_, nullptr); }

  // The request for the planner. It points into this agent and `scratch`.
  Agent Ask(std::vector<Word>& scratch, Time now);
  Agent StateAlone(std::vector<Word>& scratch);  // Without its tasks, plan and bars.
  // After a search for it: the guard that will count once it has heard that answer.
  void MakeGuard(Search& search) {
    guard_state_ = search.MakeGuard(guard_) ? GuardState::kMade : GuardState::kNone;
  }
  void DropGuard() { guard_state_ = GuardState::kNone; }
  bool has_guard() const { return guard_state_ >= GuardState::kReady; }
  // Runs its guard on a search that has its world. If that passes, its latest answer still stands.
  bool PassesGuard(Search& search, const Options& options, Time now, std::int64_t steps) const {
    GuardRunner::Context context;
    const bool needs_context = guard_state_ == GuardState::kNeedsContext;
    if (needs_context) context = {&plan_->running, bars_, now};
    return search.Passes(guard_, values_.data(), FactsOf(tables_), FactsOf(sensed_),
                         needs_context ? &context : nullptr, options.budget, steps);
  }
  bool is_stalled() const { return told_ == Told::kStalled; }
  // Whether the answer brings a plan that is not the stalled one that it has.
  bool IsNewPlan(const Result& result) const;
  // Takes in the answer, and says what in it is news. If `spare` is given, a new plan is an offer:
  // it goes there, and the agent keeps its own until `TakeEarlierPlan`.
  News Hear(const Result& result, std::uint64_t tick, std::vector<std::unique_ptr<Plan>>* spare);
  std::unique_ptr<Plan> TakeEarlierPlan() {
    had_none_ = false;
    return std::move(earlier_);
  }
  // Sensed facts from `SetFact` last until the agent has its answer.
  bool has_passing_facts() const { return sensed_ && !keeps_sensed_; }
  void ForgetSensed() { sensed_.reset(); }
  bool has_facts() const { return tables_ || sensed_; }

  // A tick's agents lie far apart, and waiting for their memory would take longer than planning.
  // Each of these starts to fetch a part, and needs the one before it.
  void PrefetchSelf() const { Prefetch(this, kHotBytes); }
  void PrefetchReads() const {
    Prefetch(this, 1);
    Prefetch(&listed_, sizeof(listed_) + 63);
  }
  void PrefetchValues() const { Prefetch(std::span(values_)); }
  void PrefetchPlan() const;
  void PrefetchPlanParts() const;

  Schedule schedule;

 private:
  enum class Told : std::uint8_t { kAllWell, kDone, kNeedsFacts, kTrouble, kStalled };
  enum class GuardState : std::uint8_t { kNone, kMade, kReady, kNeedsContext };

  static constexpr std::size_t kWordBits = 64;
  static constexpr std::size_t kHotBytes = 384;
  static constexpr std::int8_t kUnknown = -1;

  static Word BitOf(std::size_t at) {
    return static_cast<Word>(std::uint64_t{1} << at % kWordBits);
  }

  static Told Tells(const Result& result);
  bool IsToldAlready(const Result& result) const;
  void Carry(DomainWorld& world);
  bool RenumberPlans(const Renumbering& renumbering);
  Change SetValue(std::size_t at, Word value);
  bool NoticeEntry(Word variable, Words keys);
  bool DropLostCalls(std::vector<Word>& calls) const;
  bool MayNameVacancy() const {
    const Vacancies& vacancies = world_->search().vacancies();
    bool may = named_count_ == kUnknown;
    for (int i = 0; i < named_count_; ++i) may |= vacancies.Has(named_[i]);
    return may;
  }
  void ListNamedObjects();
  void SweepObjects();
  void SweepFacts(std::unique_ptr<FactStore>& store);

  Told told_ = Told::kAllWell;
  GuardState guard_state_ = GuardState::kNone;
  bool has_lost_ = false;
  bool was_swept_ = false;
  bool keeps_sensed_ = false;
  // All the objects that it holds anywhere, if they are few and have been listed since it changed.
  std::int8_t named_count_ = kUnknown;
  std::array<std::int32_t, 6> named_{};
  DomainWorld* world_;
  std::uint64_t swept_at_ = 0;
  std::unique_ptr<ReadSet> missed_;
  std::unique_ptr<FactStore> tables_;  // Null while empty.
  std::unique_ptr<FactStore> sensed_;  // Likewise.
  ReadSet reads_;                      // Of the last answer.
  // After them comes a bit for each, which says whether it has been set.
  absl::InlinedVector<Word, 11> values_;
  Guard guard_;
  ListedReads listed_;  // The same as `reads_`, if a guard gave them.

  bool repeat_ = false;
  bool had_none_ = false;           // Stands for an `earlier_` without a plan.
  std::optional<Outcome> outcome_;  // Of the last answer.
  const AgentId id_;
  std::uint64_t seed_ = 0;
  std::unique_ptr<std::string> message_;  // Of the last answer, if it had one.
  std::int64_t measured_bytes_ = 0;
  PlanNumber last_number_ = 0;
  std::vector<Word> calls_;
  std::vector<Word> bars_;
  std::unique_ptr<Plan> earlier_;                          // Until the next tick accepts `plan_`.
  std::unique_ptr<Plan> plan_ = std::make_unique<Plan>();  // Never null.
};

}  // namespace htn
