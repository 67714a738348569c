#include "tests/twin/story/replay.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/property/generate/domain_writer.h"

namespace htn::twin {
namespace {

using client::ActiveStep;
using client::AgentId;
using client::Symbol;

constexpr std::int64_t kSearchSteps = 100'000;  // So that a search without end is soon over.

// Calls `use` with a value of the variable's C++ type, and the number of its keys as a constant.
template <typename Use>
void WithTypes(const Variable& variable, Use use) {
  const auto with_keys = [&](auto value) {
    if (variable.keys.empty()) return use(value, std::make_index_sequence<0>());
    if (variable.keys.size() == 1) return use(value, std::make_index_sequence<1>());
    if (variable.keys.size() == 2) return use(value, std::make_index_sequence<2>());
    return use(value, std::make_index_sequence<3>());
  };
  if (variable.type.kind == Kind::kBool) return with_keys(false);
  if (variable.type.kind == Kind::kInt) return with_keys(std::int64_t{0});
  if (variable.type.is_float()) return with_keys(0.0);
  if (variable.type.kind == Kind::kVec3) return with_keys(client::Vec3{});
  return with_keys(Symbol{});
}

class Player {
 public:
  Player(const Story& story, const Setup& setup) : story_(story), setup_(setup), game_(story) {}

  Replayed Play() && {
    OpenRunner();
    for (const Line& line : story_.lines) {
      game_.Apply(line);
      Play(line);
    }
    replayed_.timeline = game_.timeline();
    return std::move(replayed_);
  }

 private:
  // For one entry, since the game last had the agent's sensed values asked for again.
  struct Questions {
    Time first;
    int count = 0;
  };

  const Domain& domain() const { return story_.domain(); }

  void Expect(const absl::Status& status) {
    if (!status.ok()) game_.Note(kWorld, absl::StrCat("is refused: ", status.message()));
  }

  void OpenRunner() {
    const Release& release = story_.releases[release_];
    runner_.emplace(setup_.new_link(), release[0].files,
                    client::RunnerOptions{.cooperative = story_.cooperative,
                                          .first_backoff = story_.first_backoff,
                                          .longest_backoff = story_.longest_backoff,
                                          .budget = {.steps = kSearchSteps}});
    if (release.size() > 1) Expect(runner_->AddDomain(release[1].files));
    for (const Version& version : story_.releases[0]) {
      const std::vector<Action>& actions = version.domain->actions;
      for (Word callee = 0; callee < std::ssize(actions); ++callee) Bind(callee, actions[callee]);
    }
    for (Word variable = 0; variable < std::ssize(domain().variables); ++variable) {
      if (domain().variables[variable].scope == Scope::kSensed) BindSensor(variable);
    }
  }

  void Bind(Word callee, const Action& action) {
    const auto call_of = [=, this, &action](const ActiveStep& step) {
      Call call{callee};
      const Word* word = step.arguments.data();
      for (const Local& parameter : std::span(action.locals).first(action.parameter_count)) {
        Value value{};
        std::copy_n(word, parameter.type.width(), value.begin());
        word += parameter.type.width();
        call.arguments.push_back(ToStory(parameter.type, value));
      }
      return call;
    };
    runner_->BindAction(
        action.name,
        [=, this](const ActiveStep& step) {
          return game_.Run(NumberOf(step.agent), call_of(step), step.starting,
                           std::chrono::round<Time>(step.elapsed));
        },
        [=, this](const ActiveStep& step, StopCause cause) {
          game_.Stop(NumberOf(step.agent), call_of(step), cause);
        });
  }

  void BindSensor(Word position) {
    const Variable& variable = domain().variables[position];
    const auto sense = [=, this, &variable](AgentId agent, std::initializer_list<Symbol> keys) {
      Entry entry = {position};
      for (const Symbol key : keys)
        entry.push_back(ToStory(variable.keys[entry.size() - 1], {key.word})[0]);
      CountQuestion(NumberOf(agent), entry);
      const Values& values = game_.sensed(NumberOf(agent));
      return ToRunner(variable.type, values.contains(entry) ? values.at(entry) : Value{});
    };
    WithTypes(variable, [&]<typename T, std::size_t... Key>(T, std::index_sequence<Key...>) {
      runner_->BindSensed<T, sizeof...(Key)>(variable.name, [sense](AgentId agent, auto... keys) {
        return client::FromWords<T>(sense(agent, {keys...}).data());
      });
    });
  }

  void Break(int agent, const std::string& rule) {
    replayed_.broken_rules.push_back(
        absl::StrCat("tick ", game_.ticks(), ": ", NameOf(agent), " ", rule));
  }

  // The first poll may come at once, and so may the one that is due when the game refreshes.
  void CountQuestion(int agent, const Entry& entry) {
    asked_in_tick_.emplace(agent, entry);
    replayed_.sensing_ticks.insert(game_.ticks());
    const double every = domain().variables[entry[0]].every.value_or(0);
    Questions& asked = questions_[agent].try_emplace(entry, Questions{now_}).first->second;
    const double polls =
        std::isinf(every) ? 0 : 3 + client::Seconds(now_ - asked.first).count() / every;
    if (every > 0 && asked.count++ > polls) {
      Break(agent, "is asked too often for " + domain().variables[entry[0]].name);
    }
  }

  // The twin's agents know at once what their sensors would say. The runner need not be told if the
  // value's own poll has come in the last tick.
  void ChangeSensed(int agent, const Entry& entry) {
    const std::optional<double> every = domain().variables[entry[0]].every;
    if (every == 0.0 || (every && *every <= client::Seconds(last_tick_).count() &&
                         !asked_in_tick_.contains({agent, entry}))) {
      return;
    }
    questions_.erase(agent);
    runner_->RefreshSensed(agents_[agent]);
  }

  // `claimed[tool]` must be true just while one plan has a step that needs it. `claims` has those
  // steps of each agent.
  void CheckHolds(const std::vector<std::string>& claims) {
    const std::vector<Variable>& variables = domain().variables;
    const auto claimed = std::ranges::find(variables, "claimed", &Variable::name);
    if (claimed == variables.end()) return;
    const std::vector<std::string>& tools = domain().enums[claimed->keys[0].index].members;
    for (Word tool = 0; tool < std::ssize(tools); ++tool) {
      const auto holders = std::ranges::count_if(claims, [&](const std::string& own) {
        return absl::StrContains(own, absl::StrCat("(", tools[tool], ")"));
      });
      const bool is_held =
          Access(kWorld, {claimed - variables.begin(), tool}, std::nullopt)[0] != 0;
      if (holders > 1) Break(kWorld, "has two holders of " + tools[tool]);
      if (is_held && holders == 0)
        Break(kWorld, "has a hold that outlives its method: " + tools[tool]);
      if (!is_held && holders > 0) Break(kWorld, "has a method without its hold: " + tools[tool]);
      replayed_.holds_seen += is_held ? 1 : 0;
    }
  }

  // The plan goes on without an optional step that has failed.
  bool IsLeft(int agent, const client::PlannedStep& step) const {
    if (step.state != client::PlannedStep::State::kFailed) {
      return step.state != client::PlannedStep::State::kSucceeded;
    }
    return step.text != "(removed)" &&
           std::ranges::none_of(story_.domain(agent).actions, [&](const Action& action) {
             return action.optional && action.name == step.text.substr(0, step.text.find('('));
           });
  }

  int NumberOf(AgentId agent) const {
    return static_cast<int>(std::ranges::find(agents_, agent) - agents_.begin());
  }

  Value ToRunner(Type type, const Value& value) {
    if (type.kind == Kind::kObject) return {objects_[value[0]].word};
    if (type.kind != Kind::kEnum) return value;
    const EnumType& members = domain().enums[type.index];
    return {runner_->FindMember(members.name, members.members[value[0]]).word};
  }

  Value ToStory(Type type, const Value& value) {
    if (type.kind != Kind::kObject && type.kind != Kind::kEnum) return value;
    const auto count = type.kind == Kind::kObject ? std::ssize(objects_)
                                                  : std::ssize(domain().enums[type.index].members);
    for (Word word = 0; word < count; ++word) {
      if (ToRunner(type, {word}) == value) return {word};
    }
    game_.Note(kWorld, "gives an unknown symbol");
    return {};
  }

  // Writes the value if there is one, and otherwise reads it.
  Value Access(int agent, const Entry& entry, std::optional<Value> value) {
    const Variable& variable = domain().variables[entry[0]];
    Value read{};
    WithTypes(variable, [&]<typename T, std::size_t... Key>(T, std::index_sequence<Key...>) {
      const auto field = runner_->FindTable<T, sizeof...(Key)>(variable.name)(
          Symbol{ToRunner(variable.keys[Key], {entry[Key + 1]})[0]}...);
      if (!value) {
        read = client::ToDatum(agent == kWorld ? runner_->GetWorld(field)
                                               : runner_->Get(agents_[agent], field));
        return;
      }
      const T typed = client::FromWords<T>(ToRunner(variable.type, *value).data());
      agent == kWorld ? runner_->SetWorld(field, typed)
                      : runner_->Set(agents_[agent], field, typed);
    });
    return value ? *value : ToStory(variable.type, read);
  }

  void Play(const Line& line) {
    switch (line.kind) {
      case Line::Kind::kTick:
        return Tick(line.elapsed);
      case Line::Kind::kSet:
        if (domain().variables[line.fact.entry[0]].scope == Scope::kSensed) {
          return ChangeSensed(line.agent, line.fact.entry);
        }
        Access(line.agent, line.fact.entry, line.fact.value);
        return;
      case Line::Kind::kAdd:
        return objects_.push_back(
            runner_->AddObject(domain().object_types[story_.object_types[line.object - 1]].name,
                               story_.objects.ids[line.object - 1]));
      case Line::Kind::kRemove:
        return runner_->RemoveObject(objects_[line.object]);
      case Line::Kind::kJoin: {
        const Story::Agent& agent = story_.agents[line.agent];
        return agents_.push_back(
            runner_->AddAgent(story_.Spell(line.agent, line.tasks),
                              {agent.repeat, agent.seed, story_.domain(line.agent).name}));
      }
      case Line::Kind::kLeave:
        return runner_->RemoveAgent(agents_[line.agent]);
      case Line::Kind::kOrder:
        questions_.erase(line.agent);
        return runner_->SetTasks(agents_[line.agent], story_.Spell(line.agent, line.tasks));
      case Line::Kind::kPush:
        return Push(line.release);
      case Line::Kind::kReload:
        return Reload();
      case Line::Kind::kReconnect:
        if (setup_.break_stream) setup_.break_stream();
        return;
      case Line::Kind::kCheck:
        return game_.NoteValues(
            [&](int agent, const Entry& entry) { return Access(agent, entry, std::nullopt); });
      default:
        return;
    }
  }

  void Push(int release) {
    release_ = release;
    std::vector<std::vector<SourceFile>> domains;
    for (const Version& version : story_.releases[release]) domains.push_back(version.files);
    Expect(runner_->UpdateDomains(domains));
  }

  // Into a new runner, or on some ticks into the same one.
  void Reload() {
    const absl::StatusOr<std::string> save = runner_->Save();
    if (!save.ok()) return Expect(save.status());
    if (game_.ticks() % 4 == 0) OpenRunner();
    Expect(runner_->Load(*save));
  }

  // Objects that come and go at once change nothing, but they use up a type's room. So the others
  // get new numbers.
  void Churn(int count) {
    if (domain().object_types.empty() || story_.lines.size() % 2 == 0) return;
    for (; count > 0; --count) runner_->RemoveObject(runner_->AddObject("Place", "passing"));
  }

  void Tick(Time elapsed) {
    Churn(game_.ticks() == 3 ? 40 : game_.ticks() == 8 ? 200 : 0);
    const std::int64_t steps = runner_->search_steps();
    if (setup_.syncs) Hear(runner_->Sync());
    asked_in_tick_.clear();
    Hear(runner_->Tick(elapsed));
    now_ += last_tick_ = elapsed;
    replayed_.most_search_steps =
        std::max(replayed_.most_search_steps, runner_->search_steps() - steps);
    std::vector<std::string> claims;
    for (const int agent : game_.agents()) {
      std::vector<std::string> left;
      claims.emplace_back();
      for (client::PlannedStep& step : runner_->plan(agents_[agent])) {
        if (!IsLeft(agent, step)) continue;
        if (step.text.starts_with(property::kClaimingAction)) claims.back() += step.text;
        left.push_back(std::move(step.text));
      }
      game_.NoteOutlook(agent, left, runner_->activity(agents_[agent]) == client::Activity::kDone);
    }
    CheckHolds(claims);
    game_.NoteHoldable([&](const Entry& entry) { return Access(kWorld, entry, std::nullopt); });
    game_.EndTick();
  }

  void Hear(const absl::Status& status) {
    if (replayed_.error.empty()) replayed_.error = std::string(status.message());
  }

  const Story& story_;
  const Setup& setup_;
  Game game_;
  std::optional<client::Runner> runner_;
  int release_ = 0;
  std::vector<AgentId> agents_;
  std::vector<Symbol> objects_ = {Symbol{}};
  Time now_{0};
  Time last_tick_{0};
  std::map<int, std::map<Entry, Questions>> questions_;  // By agent.
  std::set<std::pair<int, Entry>> asked_in_tick_;
  Replayed replayed_;
};

}  // namespace

Replayed Replay(const Story& story, const Setup& setup) { return Player(story, setup).Play(); }

}  // namespace htn::twin
