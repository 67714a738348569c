// Plays a match in text: it gathers changes by name, and spells what a tick brings.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "htn/answer.h"
#include "planner/live/stream_match.h"
#include "planner/model/spelling.h"
#include "tests/planner/search/npc.h"

namespace htn {

inline constexpr const char* kYard = R"yaml(
types:
  Worker: object
  Pile: object
state:
  tired: bool
  noise: float
  coins: int = 1
  favourite: Pile
  liked[Pile]: bool
world:
  raining: bool
  hour: int
  wind: float
  taken[Pile]: bool
  size[Pile]: int = 1
  marked: Pile
sensed:
  far[Pile]: int
  glare: float
actions:
  walk: {}
  work: {}
  rest: {}
  shelter: {}
  pay(int n): {}
  look(Pile p): {}
  claim(Pile p): {when: "not taken[p]", effect: "taken[p] = true"}
  haul(Pile p): {when: "size[p] > 0"}
  release(Pile p): {effect: "taken[p] = false"}
  leave: {}
  doze(float hours): {}
  mark(int digit): {effect: coins = coins * 2 + digit}
tasks:
  day:
    - {method: tired, when: tired, do: rest}
    - {method: wet, when: raining, do: shelter}
    - {method: usual, do: "walk, work"}
  fetch:
    - method: free
      with: Pile p
      when: size[p] > 0 and not tired
      do: claim(p), haul(p), release(p)
      on_abort: release(p)
  visit(Pile p):
    - {method: only, do: "walk, look(p)", on_abort: leave}
  nearest:
    - {method: only, with: Pile p, score: "-far[p]", do: look(p)}
  remember:
    - {method: favourite, when: favourite != null, do: look(favourite)}
    - {method: marked, when: marked != null, do: look(marked)}
    - {method: liked, with: Pile p, when: "liked[p]", do: look(p)}
    - {method: none, do: rest}
  share:
    - {method: only, do: pay(12 // coins)}
  idle:
    - {method: sleepy, when: tired, do: rest}
    - {method: nothing}
  whim:
    - {method: walk, weight: 1, do: walk}
    - {method: work, weight: 1, do: work}
  shift:
    - {method: only, do: "walk, pause, day"}
  grind(int n):  # Fails after 2^n tries.
    - {method: left, when: n > 0, do: "mark(0), grind(n - 1)"}
    - {method: right, when: n > 0, do: "mark(1), grind(n - 1)"}
    - {method: never, when: coins == -1 - n}
)yaml";

class Game {
 public:
  explicit Game(const MatchOptions& options = {}, AdmitSize admit = AdmitAnySize)
      : match(options, std::move(admit)) {
    Use("yard", kYard);
  }

  // Later changes are for this domain.
  void Use(const std::string& name, const std::string& text, const std::string& version = "1") {
    for (const AgentId agent : std::exchange(added_, {})) elsewhere_[agent] = {program_, objects_};
    program_ = ProgramFrom(text);
    blank_ = {.domain = name, .version = version, .program = program_};
    tick.changes.push_back(blank_);
  }
  Changes& changes() { return tick.changes.back(); }

  void SetObjects(const std::string& text) {
    NameObjects(text);
    changes().objects = objects_;
  }
  // Says what the numbers stand for, without telling the match.
  void NameObjects(const std::string& text) {
    objects_text_ = text;
    objects_ = Read("plan: rest").world.objects;
  }
  void Add(AgentId agent, const std::string& tasks, bool repeat = false) {
    changes().Add(agent);
    added_.push_back(agent);
    elsewhere_.erase(agent);
    SetTasks(agent, tasks, repeat);
  }
  void SetTasks(AgentId agent, const std::string& tasks, bool repeat = false) {
    changes().SetTasks(agent, Calls(tasks), repeat);
  }
  void Set(AgentId agent, const std::string& state) { changes().SetFacts(agent, Facts(state)); }
  void SetWorld(const std::string& state) { changes().world = Facts(state); }
  void Sense(AgentId agent, const std::string& sensed) {
    changes().SetFacts(agent, Sensed(sensed));
  }
  // With the agent's latest plan.
  void Report(AgentId agent, Progress progress) {
    changes().SetProgress(agent, plans[agent], progress);
  }

  Problem Read(const std::string& text) const {
    return ProblemFrom(*program_, text + "\nobjects: {" + objects_text_ + "}");
  }
  std::vector<Word> Facts(const std::string& state) const {
    return Read("plan: rest\ngoal: {" + state + "}").goal;
  }
  std::vector<Word> Sensed(const std::string& sensed) const {
    return Read("plan: rest\nsensed: {" + sensed + "}").facts;
  }
  std::vector<Word> Calls(const std::string& calls) const { return Read("plan: " + calls).calls; }

  absl::Status Start() {
    news_.clear();
    absl::Status status = match.Start(tick);
    tick = {.changes = {blank_}};
    return status;
  }
  // The news so far, by agent: "1: walk, work; 2: done".
  std::string News() const { return absl::StrJoin(news_, "; ", absl::PairFormatter(": ")); }
  // Runs a tick, by default in the smallest slices.
  std::string Play(std::int64_t slice = 1) {
    const absl::Status status = Start();
    if (!status.ok()) return status.ToString();
    while (!match.Advance(slice, *this)) continue;
    return News();
  }
  std::size_t looked_at() const { return match.effort().looked_at; }

  void operator()(const Update& update) const {
    const auto other = elsewhere_.find(update.agent);
    const auto [program, objects] = other == elsewhere_.end()
                                        ? std::tie(program_, objects_)
                                        : std::tie(other->second.first, other->second.second);
    const Answer answer = MakeAnswer(DomainOf(*program), objects, Objective::kFirst, update.result);
    std::string text = StepsOf(answer);
    if (answer.reason == Reason::kDone) {
      text = "done";
    } else if (answer.outcome != Outcome::kFound) {
      text = std::string(OutcomeName(answer.outcome)) + (text.empty() ? "" : " after " + text);
    }
    EXPECT_TRUE(news_.emplace(update.agent, text).second) << "reported twice: " << update.agent;
    answers[update.agent] = answer;
    if (update.plan == 0) return;
    plans[update.agent] = update.plan;
    tokens[update.agent] = update.token;
  }

  StreamMatch match;
  Tick tick;
  // The latest of each agent.
  mutable std::map<AgentId, Answer> answers;
  mutable std::map<AgentId, PlanNumber> plans;
  mutable std::map<AgentId, std::string> tokens;

 private:
  std::shared_ptr<const Program> program_;
  Changes blank_;
  std::string objects_text_;
  Objects objects_;
  std::vector<AgentId> added_;  // To this domain.
  std::map<AgentId, std::pair<std::shared_ptr<const Program>, Objects>> elsewhere_;
  mutable std::map<AgentId, std::string> news_;
};

}  // namespace htn
