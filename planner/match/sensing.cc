#include "planner/match/sensing.h"

#include <algorithm>

#include "absl/numeric/int128.h"
#include "planner/base/text.h"
#include "planner/match/spelling.h"

namespace htn::match {
namespace {

constexpr Time kPollPeriod = std::chrono::milliseconds(500);

// The first time after `after` at which the agent polls a value with this `every`.
Time NextPoll(const Actor& actor, std::optional<double> every, Time after) {
  const Time period = every ? std::max(ToTime(client::Seconds(*every)), Time{1}) : kPollPeriod;
  if (period == kForever) return kForever;
  constexpr std::uint32_t kGoldenTurn = 2'654'435'769;  // Of 2^32.
  const absl::int128 turns =
      absl::int128{period.count()} * static_cast<std::uint32_t>(actor.id.index * kGoldenTurn);
  return after + period - (after + Time{static_cast<std::int64_t>(turns >> 32)}) % period;
}

bool IsStale(const Cast& cast, const Actor& actor, int stale, const Variable& variable) {
  return (stale & kStaleAll) != 0 || ((stale & kStaleUsual) != 0 && !variable.every) ||
         ((stale & kStalePolled) != 0 &&
          NextPoll(actor, variable.every, actor.polled_from - Time{1}) <= cast.now + kPollLead);
}

// Appends a fact for each of the entries that still exists. All are in the game's words, since a
// sensor may give the objects other numbers.
bool AskGame(Cast& cast, Actor& actor, Words entries, std::vector<Word>& facts) {
  Game& game = cast.setting.game;
  while (!entries.empty()) {
    const Vocabulary::VariableName& variable = cast.setting.vocabulary.variables()[entries.front()];
    const Words entry = entries.first(variable.entry_size());
    entries = entries.subspan(entry.size());
    ShortList fact(entry.begin(), entry.end());
    if (!actor.domain->EncodeEntry(ShortList(fact).data())) continue;
    if (!game.CanSense(entry.front())) {
      cast.Report(actor,
                  Cat("the sensed value ", Cite(variable.name), " is not bound; call BindSensed"));
      return false;
    }
    const std::optional<Datum> value = game.Sense(entry.front(), actor.id, entry.subspan(1));
    if (!value) return false;
    if (!actor.domain->EncodeEntry(ShortList(fact).data())) continue;
    fact.insert(fact.end(), value->begin(), value->begin() + Type{variable.kind}.width());
    if (!actor.domain->EncodeFact(ShortList(fact).data())) {
      cast.Report(actor, WhyNotFact(cast, *actor.domain, fact));
      return false;
    }
    Append(facts, fact);
  }
  return true;
}

void AppendEncoded(const Cast& cast, const Actor& actor, Words game_facts,
                   std::vector<Word>& facts) {
  while (!game_facts.empty()) {
    const std::size_t size = cast.setting.vocabulary.variables()[game_facts.front()].fact_size();
    Append(facts, game_facts.first(size));
    if (!actor.domain->EncodeFact(&facts[facts.size() - size])) facts.resize(facts.size() - size);
    game_facts = game_facts.subspan(size);
  }
}

void Store(Cast& cast, Actor& actor, Words facts) {
  if (actor.live().ReplaceSensed(facts)) cast.replanner.Mark(actor.live());
  cast.Doubt(actor);
  cast.Note(actor, Actor::kSensed);
}

void Refresh(Cast& cast, Actor& actor, int stale) {
  LiveAgent& live = actor.live();
  ReadSet reads = actor.step_reads;
  reads |= actor.plan().reads;
  reads |= actor.asked;
  if (live.IsDone()) reads = {};
  std::vector<Word> known;
  std::vector<bool> are_stale;
  for (const FactView fact : FactList(actor.domain->domain(), live.sensed())) {
    ReadSet entry;
    entry.AddChange(fact.number(), fact.keys());
    const bool is_stale = IsStale(cast, actor, stale, fact.variable());
    if (is_stale && !entry.Overlaps(reads)) continue;
    Append(known, fact.words);
    are_stale.push_back(is_stale);
  }
  actor.domain->DecodeFacts(known);
  std::vector<Word> answers;
  bool is_answering = true;  // Those that it lacks are asked for when they are read.
  for (Words rest = known; const bool is_stale : are_stale) {
    const Vocabulary::VariableName& variable = cast.setting.vocabulary.variables()[rest.front()];
    const Words fact = rest.first(variable.fact_size());
    rest = rest.subspan(fact.size());
    if (!is_stale) {
      Append(answers, fact);
    } else if (is_answering) {
      is_answering = AskGame(cast, actor, fact.first(variable.entry_size()), answers);
    }
  }
  std::vector<Word> facts;
  AppendEncoded(cast, actor, answers, facts);
  // An agent whose sensor was missing or went wrong tries again.
  if (std::exchange(actor.lacks_sensor, false) || !std::ranges::equal(facts, live.sensed())) {
    Store(cast, actor, facts);
  }
  SchedulePoll(cast, actor);
}

}  // namespace

bool Sense(Cast& cast, Actor& actor, Words entries) {
  std::vector<Word> answers;
  const bool has_all = AskGame(cast, actor, entries, answers);
  if (has_all) {
    const Words known = actor.live().sensed();
    std::vector<Word> facts(known.begin(), known.end());
    AppendEncoded(cast, actor, answers, facts);
    for (const FactView fact :
         FactList(actor.domain->domain(), Words(facts).subspan(known.size()))) {
      actor.asked.AddRead(fact.number(), fact.keys());
    }
    Store(cast, actor, facts);
    if (actor.live().needs_facts()) cast.replanner.Hurry(actor.live());  // It has had its wait.
  }
  actor.lacks_sensor |= !has_all;
  SchedulePoll(cast, actor);
  return has_all;
}

void MarkSensesStale(Cast& cast, Actor& actor, int which) {
  if (which == 0 || (actor.live().sensed().empty() && !actor.lacks_sensor)) return;
  if (actor.stale_senses == 0) cast.with_stale_senses.push_back(actor.id);
  actor.stale_senses |= which;
}

void RefreshSenses(Cast& cast, bool stay_stale) {
  std::vector<AgentId> stale = std::exchange(cast.with_stale_senses, {});
  std::sort(stale.begin(), stale.end());
  for (const AgentId id : stale) {
    Actor* const actor = cast.Find(id);
    if (actor == nullptr || !actor->is_present()) continue;
    const int which = std::exchange(actor->stale_senses, 0);
    const int due = stay_stale ? which & ~kStalePolled : which;
    if (due != 0) Refresh(cast, *actor, due);
    if (stay_stale) MarkSensesStale(cast, *actor, which);
  }
}

void SchedulePoll(Cast& cast, Actor& actor) {
  Time next = actor.lacks_sensor ? NextPoll(actor, std::nullopt, cast.now) : kForever;
  Word last_variable = -1;
  for (const FactView fact : FactList(actor.domain->domain(), actor.live().sensed())) {
    if (std::exchange(last_variable, fact.number()) == fact.number()) continue;
    next = std::min(next, NextPoll(actor, fact.variable().every, cast.now));
  }
  if (next >= kForever || (actor.poll_at != Time{0} && actor.poll_at <= next)) return;
  actor.poll_at = next;
  cast.SetAlarm(actor, next - kPollLead);
}

}  // namespace htn::match
