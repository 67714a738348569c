// What a game tells a `Match`, and what it hears back. domain.h describes values, facts and calls.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "htn/planner.h"
#include "htn/problem.h"

namespace htn {

// The game chooses these, any that it likes. They are unique in a match, across its domains.
using AgentId = Word;
// An agent's plans are numbered upwards. 0 stands for having none.
using PlanNumber = Word;

// The changes in one domain. Each domain of a match has its own objects and its own world.
// They take effect in the order of the fields, and later entries win.
struct Changes {
  // Replaces an agent's running plan, as by one from an earlier match. An empty token leaves none.
  struct Restored {
    AgentId agent = 0;
    PlanNumber plan = 1;  // What progress will call it.
    std::string token;
  };

  std::string domain;
  std::string version;                     // Whose layout the words follow.
  std::shared_ptr<const Program> program;  // Of that version. It is not sent: the server sets it.

  // If any have come or gone: all of them, with ids. Every word of this tick, of its updates and of
  // later ones uses their numbers.
  std::optional<Objects> objects;
  std::vector<Word> world;  // Facts.
  std::vector<Word> added;
  std::vector<Restored> restored;
  std::vector<Word> tasks;
  std::vector<Word> values;
  std::vector<Word> facts;
  std::vector<Word> progress;

  // The agent starts with the default values and no tasks. One that is in another domain moves to
  // this one, and brings only its plan, which is outdated.
  void Add(AgentId agent, std::uint64_t seed = 0) {
    added.insert(added.end(), {agent, static_cast<Word>(seed)});
  }
  // A call with null as an argument is passed over, as is one whose object is removed later.
  void SetTasks(AgentId agent, Words calls, bool repeat = false) {
    Append(tasks, {agent, repeat, std::ssize(calls)}, calls);
  }
  void SetValues(AgentId agent, Words all) { Append(values, {agent}, all); }
  // Of any `state` variables, and of `sensed` ones, which last until the agent has its answer.
  void SetFacts(AgentId agent, Words some) { Append(facts, {agent, std::ssize(some)}, some); }
  void SetProgress(AgentId agent, PlanNumber plan, Progress made) {
    progress.insert(progress.end(), {agent, plan, made.finished, static_cast<Word>(made.next),
                                     static_cast<Word>(made.early)});
  }

 private:
  static void Append(std::vector<Word>& list, std::initializer_list<Word> head, Words rest) {
    list.insert(list.end(), head);
    list.insert(list.end(), rest.begin(), rest.end());
  }
};

struct Tick {
  std::vector<AgentId> removed;  // These go first, so the same tick may add them afresh.
  std::vector<Changes> changes;  // At most one for each domain.
};

// News for one agent, valid during the call that reports it.
//
//   a new plan     `plan` is set. If the search failed, its steps are only `on_abort` actions.
//   needs facts    the agent goes on as it is, and a later tick should supply `result.missing`
//   done           `kKept` with `Reason::kDone`
//   trouble        an error or the budget, without a plan: the agent goes on as it is
//   all is well    `kKept` with `Reason::kStillRight`, only after needing facts or such trouble
struct Update {
  AgentId agent = 0;
  PlanNumber plan = 0;
  const Result& result;
  std::string_view token;  // Of a new plan, if the match makes tokens.
};

}  // namespace htn
