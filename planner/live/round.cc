#include "planner/live/round.h"

#include "absl/container/flat_hash_set.h"
#include "planner/live/shared_names.h"
#include "planner/search/extras.h"

namespace htn {

using Pass = Options::Review;

void Round::Begin(bool hold_dropped) {
  hold_dropped_ = hold_dropped;
  pass_ = has_only_holds ? Pass::kAll : Pass::kApplies;
  sweep_ = 0;
  sweep_accepted_ = false;
  next_ = 0;
  for (Stage& stage : stages) stage.promises->Begin(members.size());
  if (has_only_holds && stages.front().world != nullptr) return;  // That has the holds already.
  for (const Member& member : members) {
    if (member.plan != nullptr && IsWithin(member.progress, *member.plan))
      Hold(member.stage, *member.plan, member.progress, /*is_new=*/false);
  }
}

bool Round::TakesPart(const Member& member) const {
  if (pass_ == Pass::kIsBest) return member.standing == Standing::kApplies;
  if (pass_ == Pass::kAll) return member.standing != Standing::kApplies && !member.is_counted;
  return member.plan != nullptr && !member.is_counted;
}

std::optional<Round::Turn> Round::Next(Wants wants) {
  for (; pass_; BeginNextPass()) {
    for (; next_ < members.size(); ++next_) {
      if (!TakesPart(members[next_])) continue;
      if (members[next_].standing == Standing::kSettled || !wants(next_)) {
        PassOver(next_);
        continue;
      }
      for (Stage& stage : stages) stage.promises->Withdraw(next_);
      return Turn{next_, *pass_};
    }
  }
  return std::nullopt;
}

void Round::BeginNextPass() {
  next_ = 0;
  if (pass_ == Pass::kApplies) {
    if (std::exchange(sweep_accepted_, false) && ++sweep_ < kNoSweep) return;
    pass_ = Pass::kIsBest;
    for (std::size_t i = 0; i < members.size(); ++i) {
      Member& member = members[i];
      if (member.is_counted || !member.was_refused) continue;
      if (std::exchange(member.sweep, kNoSweep) != kNoSweep) NoteChange(member.stage, *member.plan);
      KeepReserved(i);
    }
  } else if (pass_ == Pass::kIsBest) {
    pass_ = Pass::kAll;
  } else {
    pass_.reset();
  }
}

// The member's plan counts where it did last time.
void Round::PassOver(std::size_t member) {
  if (pass_ == Pass::kApplies && members[member].sweep <= sweep_) Accept(member);
  if (pass_ == Pass::kAll) Count(member);
}

bool Round::Settle(const Result& result, const RunningPlan* fresh) {
  Member& member = members[next_];
  const bool is_kept = result.outcome == Outcome::kKept && result.reason == Reason::kStillRight;
  if (pass_ == Pass::kApplies && (is_kept || result.outcome == Outcome::kNoPlan)) {
    const bool is_news = is_kept ? member.sweep != sweep_ : member.sweep == sweep_;
    if (is_news) NoteChange(member.stage, *member.plan);
    member.was_refused |= !is_kept;
    if (is_kept) Accept(next_);
    ++next_;
    return false;
  }
  if (fresh == nullptr) {
    Skip();
    return true;
  }
  ForgetPromises(next_);
  if (member.plan != nullptr) NoteChange(member.stage, *member.plan);
  NoteChange(member.stage, *fresh);
  Promise(next_, *fresh, {});
  Hold(member.stage, *fresh, {}, /*is_new=*/true);
  KeepReserved(next_++);
  member.sweep = fresh->step_count > 0 && !fresh->stalled ? 0 : kNoSweep;  // No other applies.
  member.is_counted = true;
  member.standing = Standing::kSettled;
  return true;
}

void Round::Skip() {
  members[next_].standing = Standing::kSettled;
  if (pass_ == Pass::kIsBest) {
    for (Stage& stage : stages) stage.promises->Reinstate(next_);
  } else {
    ForgetPromises(next_);
    PassOver(next_);
  }
  ++next_;
}

void Round::End() {
  for (Stage& stage : stages) stage.promises->End();
  pass_.reset();
}

bool Round::MayApply(std::size_t member) const {
  const Member& own = members[member];
  return own.standing == Standing::kApplies ||
         ((pass_ == Pass::kApplies || has_only_holds) && own.plan != nullptr && !own.was_refused);
}

void Round::Accept(std::size_t member) {
  Member& own = members[member];
  if (own.standing == Standing::kOpen) own.standing = Standing::kApplies;
  own.sweep = sweep_;
  sweep_accepted_ = true;
  Count(member);
}

void Round::Count(std::size_t member) {
  Member& own = members[member];
  own.is_counted = true;
  if (own.plan != nullptr && IsWithin(own.progress, *own.plan)) {
    Promise(member, *own.plan, own.progress);
  }
}

void Round::ForgetPromises(std::size_t member) {
  for (Stage& stage : stages) stage.promises->Forget(member);
}

// Calls `use` with each stage that has the entry, and the write in that stage's words.
template <typename Use>
void Round::Share(std::size_t stage, const PlannedWrite& write, Use use) {
  for (Stage& other : stages) {
    PlannedWrite shared = write;
    PlannedWrite::Key word;
    if (&other == &stages[stage] || ShareWrite(*stages[stage].world, *other.world, shared, word)) {
      use(other, shared);
    }
  }
}

void Round::Promise(std::size_t member, const RunningPlan& plan, Progress progress) {
  if (has_only_holds) return;
  const std::size_t stage = members[member].stage;
  const Domain& domain = stages[stage].promises->domain();
  absl::flat_hash_set<PlannedWrite::Key> claimed;
  for (Words rest = plan.writes; !rest.empty();) {
    const PlannedWrite write = PlannedWrite::Take(domain, rest);
    const Variable& variable = domain.variables[write.variable()];
    if (variable.scope != Scope::kWorld) continue;
    if (variable.type.kind == Kind::kBool) {
      // A reservation ends only when the step that clears it is finished.
      const PlannedWrite::Key word(write.word.begin(), write.word.end());
      if (write.after != 0) claimed.insert(word);
      if (write.after == 0 && (write.step < plan.abort_steps || claimed.contains(word))) continue;
    }
    if (progress.Has(write.step)) continue;
    Share(stage, write, [&](Stage& to, const PlannedWrite& own) {
      to.promises->Add(member, own);
      to.promised.Add(own.variable(), own.keys());
    });
  }
}

void Round::Hold(std::size_t stage, const RunningPlan& plan, Progress progress, bool is_new) {
  ForEachHold(plan, progress, [&](Words entry) {
    ShortWords word(entry.begin(), entry.end());
    word.push_back(0);
    Share(stage, {.word = word}, [is_new](Stage& to, const PlannedWrite& own) {
      to.promises->Hold(own.word);
      if (is_new) to.changed.Add(own.variable(), own.keys());
    });
  });
}

// Counts the bools that the member's dropped plan has yet to set or to clear, all as set.
void Round::KeepReserved(std::size_t member) {
  const Member& own = members[member];
  if (!hold_dropped_ || has_only_holds || own.plan == nullptr) return;
  const Domain& domain = stages[own.stage].promises->domain();
  for (Words rest = own.plan->writes; !rest.empty();) {
    PlannedWrite write = PlannedWrite::Take(domain, rest);
    const Variable& variable = domain.variables[write.variable()];
    write.after |= write.before;
    if (variable.scope == Scope::kWorld && variable.type.kind == Kind::kBool && write.after != 0 &&
        !own.progress.Has(write.step)) {
      Share(own.stage, write,
            [&](Stage& to, const PlannedWrite& held) { to.promises->Add(member, held); });
    }
  }
}

void Round::NoteChange(std::size_t stage, const RunningPlan& plan) {
  if (has_only_holds) return;
  const Domain& domain = stages[stage].promises->domain();
  for (Words rest = plan.writes; !rest.empty();) {
    const PlannedWrite write = PlannedWrite::Take(domain, rest);
    if (domain.variables[write.variable()].scope != Scope::kWorld) continue;
    Share(stage, write,
          [](Stage& to, const PlannedWrite& own) { to.changed.Add(own.variable(), own.keys()); });
  }
}

}  // namespace htn
