#include "planner/cache/cache_session.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "planner/machine/rows.h"
#include "planner/model/lists.h"
#include "planner/model/spelling.h"

namespace htn {
namespace {

constexpr std::size_t kMaxFootprints = 4;  // With more distinct tasks, the whole state is the key.

// What a look-up and a store take, in search steps, besides one for each word.
constexpr std::int64_t kFindSteps = 40;
constexpr std::int64_t kStoreSteps = 400;

void AppendSized(std::vector<Word>& to, Words words) {
  to.push_back(static_cast<Word>(words.size()));
  Append(to, words);
}

Words TakeSized(Words& from) {
  const Words words = from.subspan(1, from.front());
  from = from.subspan(1 + words.size());
  return words;
}

// Appends the facts of the tables in the footprint, then a word that starts no fact.
void AppendFacts(std::vector<Word>& to, Words facts, const Program& program,
                 const Footprint& footprint) {
  for (const FactView fact : FactList(program.domain(), facts)) {
    if (footprint.variables[fact.number()].kind != Footprint::Use::Kind::kNone &&
        program.layout().variables[fact.number()].form != Storage::Form::kScalar) {
      Append(to, fact.words);
    }
  }
  to.push_back(-1);
}

Word ClassOf(Word value, const Footprint::Use& use) {
  if (use.kind == Footprint::Use::Kind::kExact) return value;
  const Word ordered = use.is_float ? OrderedBits(value) : value;
  return std::upper_bound(use.bounds.begin(), use.bounds.end(), ordered) - use.bounds.begin();
}

}  // namespace

bool CacheSession::Find(const Request& request, Words calls, const Word* scalars, Result& result) {
  const Program& program = *request.program;
  const Options& options = *request.options;
  const Budget& budget = options.budget;
  key_ = {program.id(), static_cast<Word>(options.objective), budget.steps, budget.depth,
          budget.bytes};
  AppendSized(key_, options.goal);
  AppendSized(key_, calls);
  AppendSized(key_, request.world->objects.counts);

  // A goal reads the final state, and an optimising search compares whole states.
  absl::InlinedVector<const Footprint*, kMaxFootprints + 1> footprints;
  bool whole = !options.goal.empty() || options.objective != Objective::kFirst;
  for (const CallView call : CallList(program.domain(), calls)) {
    if (whole) break;
    if (call.callee() == kPause) continue;
    const Footprint* const footprint = &program.footprint(call.callee());
    if (std::ranges::find(footprints, footprint) == footprints.end())
      footprints.push_back(footprint);
    whole = footprints.size() > kMaxFootprints;
  }
  if (whole) footprints = {&program.whole_footprint()};
  for (const Footprint* footprint : footprints) {
    AddSignature(request, *footprint, scalars, key_);
  }

  PayToFind(key_);
  if (!options.cache->Find(key_, value_)) return false;
  result.cached = true;
  result.outcome = static_cast<Outcome>(value_[0]);
  result.search_steps = value_[1];
  result.value = ToFloat(value_[2]);
  Words lists = Words(value_).subspan(3);
  for (Words* list : {&result.steps, &result.tasks_left, &result.waits, &result.missing}) {
    *list = TakeSized(lists);
  }
  EarnBySparing(result.search_steps);
  return true;
}

void CacheSession::AddSignature(const Request& request, const Footprint& footprint,
                                const Word* scalars, std::vector<Word>& key) {
  const Program& program = *request.program;
  for (const auto& [slot, variable] : footprint.values) {
    key.push_back(ClassOf(scalars[slot], footprint.variables[variable]));
  }
  if (footprint.uses_seed && program.analysis().has_draws) {
    key.push_back(static_cast<Word>(request.agent->seed));
  }
  if (!footprint.uses_tables) return;
  AppendFacts(key, request.agent->facts, program, footprint);
  const auto [number, is_new] = world_numbers_.try_emplace(&footprint);
  if (is_new && !request.world->facts.empty()) {
    value_.clear();
    AppendFacts(value_, request.world->facts, program, footprint);
    number->second = value_.size() == 1 ? 0 : request.options->cache->Abbreviate(value_);
  }
  key.push_back(number->second);
}

std::int64_t CacheSession::PayToFind(Words key, std::int64_t more) {
  const std::int64_t steps = kFindSteps + std::ssize(key) + more;
  credit_ = std::max(credit_ - steps * kCreditPerStep, -kMaxCredit);
  return steps;
}

void CacheSession::PayToStore(Words value) {
  credit_ -= (kStoreSteps + std::ssize(value)) * kCreditPerStep;
}

void CacheSession::Store(PlanCache& cache, const Result& result) {
  if (result.outcome == Outcome::kBudgetExhausted || result.outcome == Outcome::kError ||
      !result.proven_best) {
    return;
  }
  value_ = {static_cast<Word>(result.outcome), result.search_steps, FromFloat(result.value)};
  for (const Words list : {result.steps, result.tasks_left, result.waits, result.missing}) {
    AppendSized(value_, list);
  }
  PayToStore(value_);
  cache.Insert(key_, value_);
}

}  // namespace htn
