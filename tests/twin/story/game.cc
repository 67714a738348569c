#include "tests/twin/story/game.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace htn::twin {

using absl::StrCat;

void Forget(const Domain& domain, Word object, Values& values) {
  std::erase_if(values, [&](const auto& fact) {
    const std::vector<Type>& keys = domain.variables[fact.first[0]].keys;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (keys[i].kind == Kind::kObject && fact.first[i + 1] == object) return true;
    }
    return false;
  });
  for (auto& [entry, value] : values) {
    if (domain.variables[entry[0]].type.kind == Kind::kObject && value[0] == object)
      value = {kNull};
  }
}

Game::Game(const Story& story) : story_(story) { ListObjects(); }

void Game::Apply(const Line& line) {
  switch (line.kind) {
    case Line::Kind::kSet:
      if (story_.domain().variables[line.fact.entry[0]].scope != Scope::kSensed) return;
      sensed_[line.agent][line.fact.entry] = line.fact.value;
      return;
    case Line::Kind::kAdd:
      objects_.push_back(line.object);
      return ListObjects();
    case Line::Kind::kRemove:
      std::erase(objects_, line.object);
      for (auto& [agent, values] : sensed_) Forget(story_.domain(), line.object, values);
      return ListObjects();
    case Line::Kind::kJoin:
      return agents_.push_back(line.agent);
    case Line::Kind::kLeave:
      std::erase(agents_, line.agent);
      return;
    case Line::Kind::kFail:
      failing_ = line.steps;
      return;
    default:
      return;
  }
}

void Game::ListObjects() {
  const std::vector<ObjectType>& types = story_.domain().object_types;
  reference::Roster roster(types.size());
  for (int type = 0; type < std::ssize(types); ++type) {
    for (int subtype = type; subtype < types[type].end; ++subtype) {
      for (const Word object : objects_) {
        if (story_.object_types[object - 1] == subtype) roster[type].push_back(object);
      }
    }
  }
  roster_ = std::make_shared<reference::Roster>(std::move(roster));
}

StepStatus Game::Run(int agent, const Call& step, bool starting, Time elapsed) {
  const bool is_over = elapsed >= story_.takes.at(story_.domain(agent).callee(step.callee).name);
  if (!starting && !is_over) return StepStatus::kRunning;
  const std::string text = story_.Spell(agent, {&step, 1});
  if (starting) Note(agent, "starts " + text);
  if (!is_over) return StepStatus::kRunning;
  const bool fails = std::ranges::count(failing_, text) > 0;
  Note(agent,
       StrCat(fails ? "fails in " : "succeeds in ", text, " after ", elapsed.count(), " ms"));
  return fails ? StepStatus::kFailed : StepStatus::kSucceeded;
}

void Game::Stop(int agent, const Call& step, StopCause cause) {
  constexpr const char* kCauses[] = {"replaced", "broken",  "timed out",
                                     "removed",  "reached", "method ended"};
  Note(agent,
       StrCat("stops ", story_.Spell(agent, {&step, 1}), ": ", kCauses[static_cast<int>(cause)]));
}

void Game::Note(int agent, const std::string& event) {
  timeline_.push_back(StrCat("tick ", ticks_, ": ", NameOf(agent), " ", event));
}

void Game::NoteOutlook(int agent, const std::vector<std::string>& steps, bool done) {
  std::string outlook = !steps.empty() ? "has yet to do " + absl::StrJoin(steps, ", ")
                        : done         ? "is done"
                                       : "has no step left";
  if (outlook == outlooks_[agent]) return;
  Note(agent, outlook);
  outlooks_[agent] = std::move(outlook);
}

void Game::NoteValues(absl::FunctionRef<Value(int agent, const Entry&)> read) {
  const auto note = [&](int agent, Scope scope) {
    std::string text = "has";
    for (Word variable = 0; variable < std::ssize(story_.domain().variables); ++variable) {
      if (story_.domain().variables[variable].scope != scope) continue;
      ForEachEntry({variable}, [&](const Entry& entry) {
        const Value value = read(agent, entry);
        if (value != Value{}) text += StrCat(" ", story_.Spell({entry, value}), ";");
      });
    }
    Note(agent, text);
  };
  note(kWorld, Scope::kWorld);
  for (const int agent : agents_) note(agent, Scope::kState);
}

void Game::NoteHoldable(absl::FunctionRef<Value(const Entry&)> read) {
  const std::vector<Variable>& variables = story_.domain().variables;
  if (std::ranges::count(variables, "claimed", &Variable::name) == 0) return;
  std::string text;
  for (Word variable = 0; variable < std::ssize(variables); ++variable) {
    const Variable& own = variables[variable];
    if (own.scope != Scope::kWorld || own.type.kind != Kind::kBool) continue;
    ForEachEntry({variable}, [&](const Entry& entry) {
      if (read(entry) != Value{}) text += StrCat(" ", story_.Spell({entry, {1}}), ";");
    });
  }
  if (std::exchange(holdable_, text) != text) Note(kWorld, "now has" + text);
}

// `entry` has the variable and the keys so far.
void Game::ForEachEntry(Entry entry, absl::FunctionRef<void(const Entry&)> visit) const {
  const std::vector<Type>& keys = story_.domain().variables[entry[0]].keys;
  if (entry.size() > keys.size()) return visit(entry);
  entry.push_back(kNull);
  for (const Word key : reference::MembersOf(story_.domain(), *roster_, keys[entry.size() - 2])) {
    entry.back() = key;
    ForEachEntry(entry, visit);
  }
}

}  // namespace htn::twin
