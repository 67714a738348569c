#include "client/cli/story_player.h"

#include <algorithm>
#include <cmath>
#include <variant>

#include "absl/strings/str_join.h"
#include "client/cli/story_game.h"
#include "client/cli/story_host.h"
#include "client/cli/story_values.h"
#include "planner/base/text.h"
#include "planner/model/spelling.h"

namespace htn::cli {
namespace {

using StepTexts = std::vector<std::string>;

// Floats may differ by rounding, so that 0.1 + 0.2 is 0.3.
bool AreSame(Kind kind, const Datum& a, const Datum& b) {
  if (kind != Kind::kVec3 && !Type{kind}.is_float()) return a[0] == b[0];
  return std::ranges::equal(a, b, [](Word x, Word y) {
    const double size = std::max({1.0, std::abs(ToFloat(x)), std::abs(ToFloat(y))});
    return std::abs(ToFloat(x) - ToFloat(y)) <= 1e-9 * size;
  });
}

std::string Difference(const std::string& subject, const std::string& expected,
                       const std::string& actual) {
  return Cat(subject, "\n  expected: ", expected, "\n  actual:   ", actual, "\n");
}

// Empty if they are the same.
std::string CompareSteps(const std::string& subject, const StepTexts& expected,
                         const StepTexts& actual) {
  constexpr std::size_t kMostExtraSteps = 20;
  if (expected == actual) return "";
  const std::size_t most = expected.size() + kMostExtraSteps;
  return Difference(subject, SpellSteps(expected, most), SpellSteps(actual, most));
}

class StoryPlayer {
 public:
  StoryPlayer(const Story& story, const client::Endpoint& server,
              const client::SearchOptions& search, StoryObserver& observer)
      : story_(story),
        observer_(observer),
        game_(story),
        host_(story, server, search,
              [this](const Domain& domain) { game_.Bind(runner(), domain); }) {}

  absl::Status Run() && {
    Refuse(story_.location, host_.Open());
    for (const Story::Line& line : story_.lines) {
      if (ended_) break;
      line_ = &line;
      observer_.OnLine(game_.tick(), line);
      std::visit([this](const auto& command) { Play(command); }, line.command);
      PassEventsOn();
    }
    return status_;
  }

 private:
  client::Runner& runner() { return host_.runner(); }

  std::optional<client::AgentId> OwnerOf(const Story::Fact& fact) const {
    return fact.agent.empty() ? std::nullopt : std::optional(game_.id(fact.agent));
  }

  void PassEventsOn() {
    for (const StoryEvent& event : game_.TakeEvents()) observer_.OnEvent(event);
  }

  // Ends a story that cannot be played.
  void Refuse(Location location, const absl::Status& status) {
    if (status.ok()) return;
    ended_ = true;
    status_ = status;
    if (!absl::IsInvalidArgument(status)) return;
    status_ = absl::InvalidArgumentError(Cat(story_.file, ":", location.line, ":", location.column,
                                             ": error: ", std::string{status.message()}));
  }

  // An error from the runner fails the story, and ends it.
  void NoteError(const absl::Status& status) {
    if (status.ok()) return;
    ended_ = true;
    if (host_.has_lost_server()) {
      status_ = absl::UnavailableError(status.message());
    } else {
      observer_.OnFailure(game_.tick(), *line_,
                          Cat("the runner reports: ", std::string{status.message()}, "\n"));
    }
  }

  void NoteDifferences(const std::string& differences) {
    if (!differences.empty()) ended_ = !observer_.OnFailure(game_.tick(), *line_, differences);
  }

  void Play(const Story::Wait& wait) {
    for (std::int64_t i = 0; i < wait.ticks && !ended_; ++i) {
      game_.BeginTick();
      const absl::Status status = host_.Tick();
      game_.EndTick();
      PassEventsOn();
      NoteError(status);
    }
  }

  void Play(const Story::Set& set) {
    for (const Story::Fact& fact : set.facts) SetFact(runner(), OwnerOf(fact), fact);
  }

  void Play(const Story::Sense& sense) {
    for (const Story::Fact& fact : sense.facts) game_.Sense(fact);
  }

  void Play(const Story::Add& add) {
    for (const Story::Object& object : add.objects) runner().AddObject(object.type, object.id);
  }

  void Play(const Story::Remove& remove) {
    for (const std::string& id : remove.ids) {
      runner().RemoveObject(runner().FindObject(id));
      game_.ForgetObject(id);
    }
  }

  void Play(const Story::Join& join) {
    for (const Story::Agent& agent : join.agents) {
      game_.Join(agent.name, host_.AddAgent(agent));
      for (const Story::Fact& fact : agent.state) SetFact(runner(), OwnerOf(fact), fact);
    }
  }

  void Play(const Story::Leave& leave) {
    for (const std::string& name : leave.agents) {
      runner().RemoveAgent(game_.id(name));
      game_.Leave(name);
    }
  }

  void Play(const Story::Order& order) {
    for (const auto& [agent, tasks] : order.orders) runner().SetTasks(game_.id(agent), tasks);
  }

  void Play(const Story::Fail& fail) { game_.FailOnly(fail.calls); }

  void Play(const Story::Push& push) { Refuse(line_->location, host_.Push(push)); }

  void Play(const Story::Reload&) {
    game_.ExpectRestarts();
    NoteError(host_.Reload());
  }

  void Play(const Story::Doing& doing) {
    std::string differences;
    for (const auto& [agent, expected] : doing.expected) {
      const StepTexts actual = game_.Doing(agent);
      if (std::ranges::is_permutation(expected, actual)) continue;
      differences += CompareSteps(Cat("what ", agent, " is doing"), expected, actual);
    }
    NoteDifferences(differences);
  }

  void Play(const Story::Began& began) {
    std::string differences;
    for (const auto& [agent, expected] : began.expected) {
      differences += CompareSteps(Cat("what ", agent, " began"), expected, game_.TakeBegun(agent));
    }
    NoteDifferences(differences);
  }

  void Play(const Story::Values& values) {
    std::string differences;
    for (const Story::Fact& fact : values.expected) {
      const Kind kind = fact.value.kind;
      const Datum expected = Resolve(runner(), fact.value);
      const Datum actual = GetFact(runner(), OwnerOf(fact), fact);
      if (AreSame(kind, expected, actual)) continue;
      StepTexts keys;
      for (const Story::Value& key : fact.keys) keys.push_back(key.name);
      const std::string subject =
          Cat(fact.variable, keys.empty() ? "" : Cat("[", absl::StrJoin(keys, ", "), "]"), " of ",
              fact.agent.empty() ? "the world" : fact.agent);
      differences += Difference(subject, Spell(kind, expected), Spell(kind, actual));
    }
    NoteDifferences(differences);
  }

  std::string Spell(Kind kind, const Datum& value) {
    if (kind == Kind::kEnum || kind == Kind::kObject)
      return runner().text(client::Symbol{value[0]});
    return SpellValue(*story_.domains.front(), {}, {kind}, value.data());
  }

  const Story& story_;
  StoryObserver& observer_;
  StoryGame game_;
  StoryHost host_;  // Its runner's callbacks use `game_`.
  const Story::Line* line_ = nullptr;
  bool ended_ = false;
  absl::Status status_;
};

}  // namespace

std::string SpellSteps(const StepTexts& steps, std::size_t most) {
  const std::size_t shown = std::min(steps.size(), most);
  return Cat("[", absl::StrJoin(steps.begin(), steps.begin() + shown, ", "),
             shown < steps.size() ? Cat(", and ", steps.size() - shown, " more]") : "]");
}

absl::Status PlayStory(const Story& story, const client::Endpoint& server,
                       const client::SearchOptions& search, StoryObserver& observer) {
  return StoryPlayer(story, server, search, observer).Run();
}

}  // namespace htn::cli
