// The parts of `LiveAgent` that hold its values, facts, tasks and bars.
#include <algorithm>
#include <utility>

#include "planner/live/live_agent.h"
#include "planner/model/name_table.h"
#include "planner/search/plan_objects.h"

namespace htn {
namespace {

// So that a plan promises no object that is gone. Values that held one become null, and entries
// that one was a key of go.
void SweepWrites(const DomainWorld& world, RunningPlan& plan) {
  const Domain& domain = world.domain();
  auto kept = plan.writes.begin();
  for (Words rest = plan.writes; !rest.empty();) {
    const Word* const start = rest.data();
    const PlannedWrite write = PlannedWrite::Take(domain, rest);
    if (world.IsLostEntry(write.word.data())) continue;
    const Type type = domain.variables[write.variable()].type;
    for (const Word word : Words(start, rest.data())) *kept++ = word;
    for (const auto value : {kept - 2, kept - 1}) {
      if (world.IsVacant(type, *value)) *value = kNull;
    }
  }
  plan.writes.erase(kept, plan.writes.end());
}

}  // namespace

void LiveAgent::Enter(DomainWorld& world, std::uint64_t seed) {
  Carry(world);
  world_ = &world;
  swept_at_ = world.removals();
  seed_ = seed;
  const std::vector<Word>& defaults = world.domain().default_values;
  values_.assign(defaults.size() + (defaults.size() + kWordBits - 1) / kWordBits, 0);
  std::ranges::copy(defaults, values_.begin());
  calls_.clear();
  bars_.clear();
  repeat_ = false;
  tables_.reset();
  sensed_.reset();
}

void LiveAgent::Renumber(DomainWorld& world, const Renumbering& renumbering) {
  Sweep();
  if (!RenumberPlans(renumbering)) Carry(world);
  world_ = &world;
  swept_at_ = world.removals();
  if (!renumbering.Values(values_)) DropGuard();
  for (std::vector<Word>* calls : {&calls_, &bars_}) {
    renumbering.Calls(*calls);
    if (DropLostCalls(*calls)) DropGuard();
  }
  for (std::unique_ptr<FactStore>* store : {&tables_, &sensed_}) {
    if (!*store) continue;
    *store = std::make_unique<FactStore>(world.domain(), renumbering.Facts((*store)->facts()));
  }
}

void LiveAgent::Get(Words entry, Word* value) const {
  const Domain& domain = world_->domain();
  const Variable& variable = domain.variables[entry.front()];
  const Word* known = tables_ ? tables_->Find(entry) : nullptr;
  if (variable.is_value()) known = &values_[domain.names->value_offsets[entry.front()]];
  if (known == nullptr) return world_->Get(entry, value);
  std::copy_n(known, variable.type.width(), value);
  if (world_->IsVacant(variable.type, *value)) *value = kNull;
}

void LiveAgent::AppendFacts(std::vector<Word>& facts) const {
  const Domain& domain = world_->domain();
  const std::size_t count = domain.default_values.size();
  for (std::size_t at = 0, width = 0; at < count; at += width) {
    width = domain.variables[world_->variable_at(at)].type.width();
    if ((values_[count + at / kWordBits] & BitOf(at)) == 0) continue;
    facts.push_back(world_->variable_at(at));
    Append(facts, Words(values_).subspan(at, width));
  }
  Append(facts, FactsOf(tables_));
}

bool LiveAgent::DropLostCalls(std::vector<Word>& calls) const {
  std::size_t kept = 0;
  for (std::size_t at = 0, size = 0; at < calls.size(); at += size) {
    size = CallSize(world_->domain(), calls[at]);
    if (world_->IsLostCall(&calls[at])) continue;
    if (kept != at) std::copy_n(&calls[at], size, &calls[kept]);
    kept += size;
  }
  const bool has_dropped = kept < calls.size();
  calls.resize(kept);
  return has_dropped;
}

bool LiveAgent::SetTasks(Words calls, bool repeat, bool again) {
  Sweep();
  std::vector<Word> left(calls.begin(), calls.end());
  DropLostCalls(left);
  named_count_ = kUnknown;
  again = again && !left.empty();
  for (Plan* plan : {plan_.get(), earlier_.get()}) {
    if (plan != nullptr && plan->number != 0) {
      plan->running.ordered_again = (plan->running.ordered_again || again) && !left.empty();
    }
  }
  const bool other_calls = std::exchange(calls_, left) != left;
  return std::exchange(repeat_, repeat) != repeat || other_calls || again;
}

bool LiveAgent::SetBars(Words calls) {
  std::vector<Word> left(calls.begin(), calls.end());
  DropLostCalls(left);
  named_count_ = kUnknown;
  return std::exchange(bars_, left) != left;
}

bool LiveAgent::NoticeEntry(Word variable, Words keys) {
  ReadSet change;
  change.AddChange(variable, keys);
  return Notice(change);
}

// An invalid value is looked at even if nothing reads it, so that the planner reports it at once.
LiveAgent::Change LiveAgent::SetValue(std::size_t at, Word value) {
  const int variable = world_->variable_at(at);
  const Type type = world_->domain().variables[variable].type;
  const Word own = world_->IsVacant(type, value) ? kNull : TypeRanges::Normalize(type, value);
  const Change change = SetValidValue(variable, at, {&own, 1});
  if (change == Change::kNone || world_->ranges().Allows(type, own)) return change;
  DropGuard();
  return Change::kMatters;
}

bool LiveAgent::SetValues(Words values) {
  bool matters = false;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (values_[at] != values[at]) matters |= SetValue(at, values[at]) == Change::kMatters;
  }
  return matters;
}

LiveAgent::Change LiveAgent::SetFact(Words fact) {
  const Domain& domain = world_->domain();
  const FactView view{{&domain, fact}};
  const Variable& variable = view.variable();
  Change change = Change::kNone;
  if (variable.is_value()) {
    std::size_t at = domain.names->value_offsets[view.number()];
    for (const Word word : view.value()) change = std::max(change, SetValue(at++, word));
    return change;
  }
  if (world_->IsLostEntry(fact.data())) return Change::kNone;

  const bool is_sensed = variable.scope == Scope::kSensed;
  std::unique_ptr<FactStore>& store = is_sensed ? sensed_ : tables_;
  if (!store) store = std::make_unique<FactStore>(domain);
  Datum old{};
  if (!is_sensed) Get(view.entry(), old.data());
  PlannedWrite::Key own(fact.begin(), fact.end());
  if (world_->IsVacant(variable.type, own.back())) own.back() = kNull;
  store->Set(own);
  named_count_ = kUnknown;
  const Words value = view.value();
  if (!is_sensed && std::equal(value.begin(), value.end(), old.begin())) return Change::kNone;
  bool matters = NoticeEntry(view.number(), view.keys()) || (is_sensed && needs_facts());
  for (const Word word : value) matters |= !world_->ranges().Allows(variable.type, word);
  return matters ? Change::kMatters : Change::kUnread;
}

bool LiveAgent::ReplaceSensed(Words facts) {
  const Domain& domain = world_->domain();
  keeps_sensed_ = true;
  named_count_ = kUnknown;
  const std::unique_ptr<FactStore> old = std::move(sensed_);
  if (!facts.empty()) sensed_ = std::make_unique<FactStore>(domain, facts);
  SweepFacts(sensed_);
  bool matters = needs_facts();
  const auto compare = [&](Words these, const std::unique_ptr<FactStore>& those) {
    for (const FactView fact : FactList(domain, these)) {
      const Word* const other = those ? those->Find(fact.words) : nullptr;
      const Words value = fact.value();
      if (other != nullptr && std::equal(value.begin(), value.end(), other)) continue;
      matters |= NoticeEntry(fact.number(), fact.keys());
    }
  };
  compare(FactsOf(old), sensed_);
  compare(FactsOf(sensed_), old);
  return matters;
}

void LiveAgent::SweepObjects() {
  was_swept_ = true;
  const Domain& domain = world_->domain();
  for (std::size_t at = 0; at < domain.default_values.size(); ++at) {
    if (!world_->IsVacant(domain.variables[world_->variable_at(at)].type, values_[at])) continue;
    has_lost_ |= SetValue(at, kNull) == Change::kMatters;
  }
  SweepFacts(tables_);
  SweepFacts(sensed_);
  DropLostCalls(bars_);
  has_lost_ |= DropLostCalls(calls_);

  for (Plan* plan : {plan_.get(), earlier_.get()}) {
    if (plan == nullptr) continue;
    DropLostCalls(plan->running.requested);
    if (calls_.empty()) plan->running.ordered_again = false;
    SweepWrites(*world_, plan->running);
  }
  const RunningPlan& plan = plan_->running;
  has_lost_ |= plan.abort_steps > 0 || !plan.owed.empty() ||
               std::ranges::any_of(plan.nodes, [&](const RunningPlan::Node& node) {
                 return IsLost(domain, world_->search().vacancies(), plan, node);
               });
  ListNamedObjects();
}

void LiveAgent::ListNamedObjects() {
  const Domain& domain = world_->domain();
  named_count_ = 0;
  const auto add = [&](Word object) {
    const auto end = named_.begin() + std::max<int>(named_count_, 0);
    if (named_count_ == kUnknown || object < 1 || object > world_->ranges().last_object() ||
        world_->search().vacancies().Has(object) || std::find(named_.begin(), end, object) != end)
      return;
    if (end != named_.end()) *end = static_cast<std::int32_t>(object);
    named_count_ = static_cast<std::int8_t>(end == named_.end() ? kUnknown : named_count_ + 1);
  };
  const auto add_value = [&](Type type, const Word* word) {
    if (type.kind == Kind::kObject) add(*word);
  };
  for (std::size_t at = 0; at < world_->value_count(); ++at) {
    if (world_->is_object(world_->variable_at(at))) add(values_[at]);
  }
  for (const Words facts : {FactsOf(tables_), FactsOf(sensed_)}) {
    for (const FactView fact : FactList(domain, facts))
      add_value(fact.variable().type, ForEachKey(domain, fact.words.data(), add_value));
  }
  ForEachObjectOfCalls(domain, calls_, add);
  ForEachObjectOfCalls(domain, bars_, add);
  ForEachPlannedObject(domain, plan_->running, add);
  if (earlier_) ForEachPlannedObject(domain, earlier_->running, add);
}

void LiveAgent::SweepFacts(std::unique_ptr<FactStore>& store) {
  const Domain& domain = world_->domain();
  const auto holds_vacancy = [&](FactView fact) {
    return world_->IsVacant(fact.variable().type, fact.words.back());
  };
  bool is_clean = true;
  for (const FactView fact : FactList(domain, FactsOf(store))) {
    is_clean = is_clean && !holds_vacancy(fact) && !world_->IsLostEntry(fact.words.data());
  }
  if (is_clean) return;
  std::vector<Word> kept;
  for (const FactView fact : FactList(domain, store->facts())) {
    if (world_->IsLostEntry(fact.words.data())) continue;
    Append(kept, fact.words);
    if (!holds_vacancy(fact)) continue;
    kept.back() = kNull;
    has_lost_ |= NoticeEntry(fact.number(), fact.keys());
  }
  store = std::make_unique<FactStore>(domain, kept);
}

}  // namespace htn
