// The flat arrays that hold many agents and their results, as they travel between a client and the
// server. `Batch` and `BatchPlans` (htn/batch.h) fill and read them for you, and a `TickReply`
// (htn/stream.h) holds a `BatchResults`. htn/domain.h describes the lists of words.
//
// They are plain data, and check nothing: the server validates every word.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "htn/planner.h"
#include "htn/problem.h"
#include "htn/value.h"

namespace htn::wire {

// The expected version of a domain that must not exist yet.
inline constexpr char kNoVersion[] = "none";

// A list of words for each agent, end to end. Agents past the last one set have empty lists, so
// lists that nobody uses cost nothing.
struct WordLists {
  std::vector<Word> words;
  std::vector<std::size_t> ends;  // Where each agent's list ends in `words`.

  // `agent` must come after every agent set so far.
  void Set(std::size_t agent, Words list) {
    if (!list.empty()) SetNotEmpty(agent, list);
  }

  // Copies the lists of `later`, whose agents are numbered from `first_agent` here.
  void Append(std::size_t first_agent, const WordLists& later);

  Words operator[](std::size_t agent) const {
    if (agent >= ends.size()) return {};
    const std::size_t begin = agent == 0 ? 0 : ends[agent - 1];
    return {words.data() + begin, ends[agent] - begin};
  }

  void clear() {
    words.clear();
    ends.clear();
  }

 private:
  void SetNotEmpty(std::size_t agent, Words list);
};

// A view of words that are stored as little-endian signed integers of 1, 2, 4 or 8 bytes each.
struct PackedWords {
  std::string_view bytes;
  int width = 1;

  std::size_t size() const { return bytes.size() / width; }
  bool empty() const { return bytes.empty(); }
  // Replaces `words` by those from `begin` up to `end`.
  void Unpack(std::size_t begin, std::size_t end, std::vector<Word>& words) const;
  void Unpack(std::vector<Word>& words) const { Unpack(0, size(), words); }
};

// Words are packed about this many at a time, while they are still in the nearest cache.
inline constexpr std::size_t kPackedAtOnce = 1024;

// Stores the words that are appended to it, at the narrowest width that holds them all.
class Packer {
 public:
  void Reserve(std::size_t bytes) { bytes_.reserve(bytes); }
  void Append(Words words);
  void Append(PackedWords words);

  Packer With(Words last) const;  // A copy, with those appended.
  PackedWords packed() const { return {bytes_, width_}; }
  std::string TakeBytes() && { return std::move(bytes_); }
  // Keeps the memory.
  void clear() {
    bytes_.clear();
    width_ = 1;
  }

 private:
  void WidenTo(int width);

  std::string bytes_;
  int width_ = 1;
};

// What a client says of an agent's running plan when the server does not hold it.
struct Running {
  std::string token;  // From the latest answer that had one. Empty before the first.
  Progress progress;
  bool repeat = false;
};

// What differs from agent to agent.
struct Agents {
  std::size_t count = 0;
  std::vector<Word> values;  // Of all agents, end to end. Empty if all take the defaults.
  WordLists facts;
  WordLists calls;               // Empty if the agents share their tasks.
  std::vector<Word> seeds;       // Agents past its end have the seed 0.
  std::vector<Running> running;  // For `Batch::running`. Agents past its end have no plan yet.

  // Copies all but the script and the running plan. Give every agent values, or none; likewise
  // calls.
  void Add(const Agent& agent) {
    values.insert(values.end(), agent.values.begin(), agent.values.end());
    facts.Set(count, agent.facts);
    calls.Set(count, agent.calls);
    if (agent.seed != 0) {
      seeds.resize(count);
      seeds.push_back(static_cast<Word>(agent.seed));
    }
    ++count;
  }
  // Keeps the memory, for the next tick's batch.
  void clear();
};

// What a client sends. Give the tasks in one way: `plan`, `shared.calls` or `agents.calls`.
struct Batch {
  Problem shared;    // Only its world, calls, goal and objective are sent. Ids are optional.
  std::string plan;  // As in a problem file. This is the way to send a script.
  Agents agents;
  Packer earlier_values;  // Those that come before `agents.values`.
  bool running = false;   // The agents carry their plans out and ask again. Needs the objects' ids.
  bool cooperative = false;
  std::chrono::nanoseconds time{0};  // On the game's clock, for cooldowns.

  // As `Agents::Add`, but packs the values of earlier agents.
  // So `agents.values` holds only the latest, always with this agent's.
  void Add(const Agent& agent) {
    if (agents.values.size() > kPackedAtOnce) {
      earlier_values.Append(agents.values);
      agents.values.clear();
    }
    agents.Add(agent);
  }
  void ClearAgents() {
    agents.clear();
    earlier_values.clear();
  }
};

// The results of a batch or of a tick, with an entry for each agent.
struct BatchResults {
  struct Message {
    std::size_t agent = 0;
    std::string text;
  };

  std::vector<Outcome> outcomes;  // One for each agent.
  WordLists steps;
  WordLists tasks_left;
  WordLists waits;
  WordLists missing;
  WordLists alongside;
  WordLists holds;
  std::vector<double> totals;         // `Result::value`. Agents past its end have 0.
  std::vector<std::size_t> unproven;  // The agents whose plan is not proven best, ascending.
  std::vector<Message> messages;      // By agent, ascending.
  std::int64_t search_steps = 0;      // Of all agents together.
  std::size_t message_bytes = 0;      // Of the messages that `Add` has copied.

  // For running plans.
  std::vector<Reason> reasons;          // Empty, or one for each agent.
  std::vector<std::size_t> continuing;  // The agents whose new plan `continues`, ascending.
  std::string tokens;                   // End to end.
  std::vector<std::size_t> token_ends;  // Agents past its end have none.
  std::vector<Word> aborts;             // `Answer::abort_steps`. Agents past its end have 0.

  std::size_t size() const { return outcomes.size(); }

  // The least that a reply can take to carry these results.
  std::size_t least_bytes() const {
    return size() + steps.words.size() + tasks_left.words.size() + waits.words.size() +
           missing.words.size() + alongside.words.size() + holds.words.size() + message_bytes +
           tokens.size();
  }

  // The memory that they fill.
  std::size_t bytes() const;

  // Views into this object, without `cached`, `search_steps`, `running`, `reads` or an explanation.
  Result operator[](std::size_t agent) const;
  // Of the agent's new plan, or of a kept one that has changed. In a batch, an agent without one is
  // to go on as it is.
  std::string_view token(std::size_t agent) const {
    if (agent >= token_ends.size()) return {};
    const std::size_t begin = agent == 0 ? 0 : token_ends[agent - 1];
    return {tokens.data() + begin, token_ends[agent] - begin};
  }
  int abort_steps(std::size_t agent) const {
    return agent < aborts.size() ? static_cast<int>(aborts[agent]) : 0;
  }

  // Copies the next agent's result.
  void Add(const Result& result) {
    steps.Set(size(), result.steps);
    AddBesidesSteps(result);
  }
  void AddBesidesSteps(const Result& result);
  // Likewise, with what it says of a running plan. Use this for every agent, or for none.
  void AddRunning(const Result& result, std::string_view token);
  void AddRunning(const Result& result, std::string_view token, int abort_count);
  // Copies the results of the agents that follow.
  void Add(const BatchResults& later);
};

// Inline, because the planner library reads replies too and does not link the wire one.
inline Result BatchResults::operator[](std::size_t agent) const {
  Result result{.outcome = outcomes[agent],
                .proven_best = !std::binary_search(unproven.begin(), unproven.end(), agent),
                .steps = steps[agent],
                .tasks_left = tasks_left[agent],
                .waits = waits[agent],
                .missing = missing[agent],
                .value = agent < totals.size() ? totals[agent] : 0,
                .alongside = alongside[agent],
                .holds = holds[agent]};
  if (!reasons.empty()) {
    result.reason = reasons[agent];
    result.continues = std::binary_search(continuing.begin(), continuing.end(), agent);
  }
  const auto message = std::partition_point(messages.begin(), messages.end(),
                                            [&](const Message& m) { return m.agent < agent; });
  if (message != messages.end() && message->agent == agent) result.message = message->text;
  return result;
}

}  // namespace htn::wire
