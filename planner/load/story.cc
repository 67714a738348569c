// Reads a story's lines in order, keeping track of which agents, objects and domain versions exist
// at each, so that every mistake is found before anything is played.
#include "planner/load/story.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/check/imports.h"
#include "planner/document/fields.h"
#include "planner/document/keys.h"
#include "planner/load/story_scope.h"
#include "planner/load/test_file.h"
#include "planner/model/names.h"

namespace htn {
namespace {

constexpr std::string_view kWorld = "world";
constexpr std::string_view kAgentsForm = "agents by name, as in {guard: {plan: patrol}}";
constexpr std::int64_t kMaxSeconds = Story::kMaxTicks / Story::kTicksPerSecond;

// The node on one line, in YAML's flow style.
std::string Spell(const Node& node) {
  if (!node.is_list() && !node.is_map()) return node.text;
  std::string text;
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    text += Cat(i == 0 ? "" : node.is_map() && i % 2 == 1 ? ": " : ", ", Spell(node.items[i]));
  }
  return node.is_map() ? Cat("{", text, "}") : Cat("[", text, "]");
}

class StoryReader {
 public:
  StoryReader(const std::string& file, const DomainLoader& load, Reporter& reporter)
      : load_(load), reporter_(reporter), scope_(reporter), story_{.file = file} {}

  Story Read(const Node& node, const StoryScope::Version& domain) && {
    const Fields fields(node, kStoryKeys, "a story", reporter_);
    const Node* lines = fields.Value("story");
    if (lines == nullptr || !lines->is_list() || lines->items.empty()) {
      reporter_.Error(lines == nullptr ? node : *lines,
                      "this case needs 'story', a list of lines such as '- wait: 1'");
      return {};
    }
    if (const Node* name = fields.Value("name")) story_.name = name->text;
    story_.location = reporter_.Locate(node);
    story_.cooperative = ReadFlag(fields.Value("cooperative"));
    if (const Node* objective = fields.Value("objective")) ReadObjective(*objective);

    AddDomain(domain);
    ForeseeAgents(fields.Value("agents"));
    scope_.ForeseeObjects(fields.Value("objects"));
    for (const Node& line : lines->items) Foresee(line);

    ReadTakes(fields.Value("takes"));
    const auto set_scene = [this](Story::Command command) {
      story_.lines.push_back({std::move(command), story_.location});
    };
    set_scene(Story::Add{scope_.AddObjects(fields.Value("objects"))});
    set_scene(Story::Set{ReadFacts(fields.Value("state"), {Scope::kWorld}, false)});
    set_scene(Story::Sense{ReadFacts(fields.Value("sensed"), {Scope::kSensed}, false)});
    set_scene(ReadJoin(fields.Value("agents")));
    for (const Node& line : lines->items) ReadLine(line);
    return std::move(story_);
  }

 private:
  struct KnownAgent {
    std::size_t domain = 0;
    bool present = true;
  };

  // The first pass finds the domains, versions and objects that come into the story later.

  void Foresee(const Node& line) {
    ForeseeAgents(ValueOf(line, "join"));
    scope_.ForeseeObjects(ValueOf(line, "add"));
    if (const Node* path = ValueOf(line, "push")) {
      if (const StoryScope::Version version = Load(*path)) scope_.ForeseeVersion(version);
    }
  }

  void ForeseeAgents(const Node* agents) {
    ForEachEntry(agents, kAgentsForm, reporter_, [this](const Node&, const Node& agent) {
      const Node* path = ValueOf(agent, "domain");
      const StoryScope::Version domain = path == nullptr || path->is_null() ? nullptr : Load(*path);
      if (domain == nullptr) return;
      if (!scope_.FindDomain(domain->name)) {
        AddDomain(domain);
      } else if (!scope_.IsForeseen(*domain)) {
        reporter_.Error(*path, Cat("the story already has another domain called ",
                                   Cite(domain->name), "; rename one, or use 'push'"));
      }
    });
  }

  void AddDomain(const StoryScope::Version& domain) {
    scope_.ForeseeVersion(domain);
    scope_.SetVersion(story_.domains.size(), domain);
    story_.domains.push_back(domain);
  }

  // Null after a mistake.
  StoryScope::Version Load(const Node& path) {
    if (!path.is_scalar() || path.text.empty()) Mismatch(path, "a domain file's path", reporter_);
    if (reporter_.failed()) return nullptr;
    StoryScope::Version& known = loaded_[path.text];
    if (known != nullptr) return known;
    const auto domain = load_(JoinPath(story_.file, path.text));
    if (domain.ok()) return known = *domain;
    reporter_.Error(path, Cat("cannot use the domain ", Cite(path.text), ":\n",
                              std::string{domain.status().message()}));
    return nullptr;
  }

  // The second pass reads everything.

  bool ReadFlag(const Node* node) {
    if (node == nullptr) return false;
    const std::optional<bool> flag = ParseBool(Trim(node->text));
    return flag ? *flag : Mismatch(*node, "true or false", reporter_);
  }

  void ReadObjective(const Node& node) {
    const auto* found = std::ranges::find(kObjectiveNames, node.text);
    if (found != std::end(kObjectiveNames)) {
      story_.objective = static_cast<Objective>(found - kObjectiveNames);
    } else {
      reporter_.Error(node, Cat("expected one of ", ListOf(kObjectiveNames), ", but found ",
                                Describe(node), DidYouMean(node.text, kObjectiveNames)));
    }
  }

  // Part of a tick counts as a whole one.
  std::int64_t ReadTicks(const Node& node, bool may_be_forever) {
    static constexpr std::string_view kForever[] = {"forever"};
    if (may_be_forever && node.text == kForever[0]) return Story::kForever;
    const double seconds = ParseFloat(Trim(node.text)).value_or(-1);
    if (seconds >= 0 && seconds <= kMaxSeconds) {
      return static_cast<std::int64_t>(std::ceil(seconds * Story::kTicksPerSecond - 1e-6));
    }
    reporter_.Error(node,
                    Cat("expected a number of seconds from 0 to ", kMaxSeconds,
                        may_be_forever ? ", or 'forever'" : "", ", but found ", Describe(node),
                        may_be_forever ? DidYouMean(node.text, kForever) : ""));
    return 0;
  }

  void ReadTakes(const Node* takes) {
    ForEachEntry(takes, "seconds for each action, as in {reload: 1.5, patrol: forever}", reporter_,
                 [this](const Node& key, const Node& seconds) {
                   const std::string action = scope_.ReadActionName(key);
                   story_.takes[action] = std::max<std::int64_t>(ReadTicks(seconds, true), 1);
                 });
  }

  void ReadLine(const Node& line) {
    if (reporter_.failed()) return;
    if (line.is_null() || (line.is_map() && line.items.empty())) {
      return reporter_.Error(line, "this line is empty; write one such as '- wait: 1'");
    }
    if (line.is_map() && line.items.size() > 2) RefuseCommaInNumber(line, line.items[2], reporter_);
    const Fields fields(line, kStoryLineKeys, "a line of a story", reporter_);
    if (reporter_.failed()) return;
    const Node& key = line.items[0];
    if (line.items.size() > 2) {
      return reporter_.Error(line.items[2],
                             Cat("a line has one key, and this one has ", Cite(key.text),
                                 " already; start another with '- ", line.items[2].text, ":'"));
    }
    story_.lines.push_back({ReadCommand(key, line.items[1]), reporter_.Locate(key),
                            Cat(key.text, ": ", Spell(line.items[1]))});
  }

  Story::Command ReadCommand(const Node& key, const Node& value) {
    const std::string& kind = key.text;
    if (kind == "wait") return ReadWait(value);
    if (kind == "set") return Story::Set{ReadOwnedFacts(value)};
    if (kind == "sense") return Story::Sense{ReadFacts(&value, {Scope::kSensed}, true)};
    if (kind == "add") return Story::Add{scope_.AddObjects(&value)};
    if (kind == "remove") return ReadRemove(value);
    if (kind == "join") return ReadJoin(&value);
    if (kind == "leave") return ReadLeave(value);
    if (kind == "order") return ReadOrder(value);
    if (kind == "fail") return Story::Fail{scope_.ReadSteps(value, std::nullopt)};
    if (kind == "push") return ReadPush(value);
    if (kind == "reload") {
      if (ParseBool(Trim(value.text)) != true) Mismatch(value, "true", reporter_);
      return Story::Reload{};
    }
    if (kind == "doing") return Story::Doing{NeedSome(key, ReadExpectedSteps(value))};
    if (kind == "began") return Story::Began{NeedSome(key, ReadExpectedSteps(value))};
    return Story::Values{NeedSome(key, ReadOwnedFacts(value))};
  }

  template <typename Checks>
  Checks NeedSome(const Node& key, Checks checks) {
    if (checks.empty()) reporter_.Error(key, Cat("this ", Cite(key.text), " checks nothing"));
    return checks;
  }

  Story::Wait ReadWait(const Node& seconds) {
    const std::int64_t ticks = ReadTicks(seconds, false);
    if ((ticks_ += ticks) > Story::kMaxTicks) {
      reporter_.Error(seconds, Cat("the story is longer than the limit of ", kMaxSeconds,
                                   " seconds; split it into several"));
    }
    return {ticks};
  }

  std::vector<Story::Fact> ReadFacts(const Node* values, const StoryScope::Owner& owner,
                                     bool needs_entries) {
    std::vector<Story::Fact> facts;
    scope_.ReadFacts(values, owner, needs_entries, facts);
    return facts;
  }

  std::vector<Story::Fact> ReadOwnedFacts(const Node& owners) {
    std::vector<Story::Fact> facts;
    ForEachEntry(
        &owners, "values for agents or the world, as in {guard: {ammo: 3}}", reporter_,
        [&](const Node& name, const Node& values) {
          if (name.text == kWorld) {
            scope_.ReadFacts(&values, {Scope::kWorld}, true, facts);
          } else if (const KnownAgent* agent = FindAgent(name, {kWorld})) {
            scope_.ReadFacts(&values, {Scope::kState, name.text, agent->domain}, true, facts);
          }
        });
    return facts;
  }

  // The items of a list of names, or one name alone.
  std::span<const Node> NamesIn(const Node& node) {
    for (const Node& name : ItemsOf(&node)) {
      if (!name.is_scalar()) Mismatch(name, "a list of names, as in [orc, troll]", reporter_);
    }
    return ItemsOf(&node);
  }

  Story::Remove ReadRemove(const Node& ids) {
    Story::Remove remove;
    for (const Node& id : NamesIn(ids)) {
      scope_.RemoveObject(id);
      remove.ids.push_back(id.text);
    }
    return remove;
  }

  Story::Join ReadJoin(const Node* agents) {
    Story::Join join;
    ForEachEntry(agents, kAgentsForm, reporter_, [&](const Node& name, const Node& agent) {
      const auto known = agents_.find(name.text);
      if (name.text == kWorld || name.text.empty()) {
        reporter_.Error(name, Cat("an agent cannot be called ", Cite(name.text)));
      } else if (known != agents_.end() && known->second.present) {
        reporter_.Error(name, Cat("there is already an agent ", Cite(name.text)));
      }
      join.agents.push_back(ReadAgent(name, agent));
      agents_[name.text] = {join.agents.back().domain};
    });
    return join;
  }

  Story::Agent ReadAgent(const Node& name, const Node& node) {
    const Fields fields(node, kStoryAgentKeys, "an agent", reporter_);
    Story::Agent agent{.name = name.text};
    if (fields.Key("plan") == nullptr) {
      reporter_.Error(name, "this agent needs 'plan': its tasks, or [] for none");
    }
    if (reporter_.failed()) return agent;
    if (const Node* path = fields.Value("domain")) {
      agent.domain = *scope_.FindDomain(Load(*path)->name);
    }
    if (const Node* plan = fields.Value("plan"))
      agent.tasks = scope_.ReadTasks(*plan, agent.domain);
    agent.repeat = ReadFlag(fields.Value("repeat"));
    if (const Node* seed = fields.Value("seed")) {
      agent.seed = ParseWhole<std::uint64_t>(Trim(seed->text));
      if (!agent.seed) Mismatch(*seed, "a whole number from 0 to 2^64 - 1", reporter_);
    }
    agent.state = ReadFacts(fields.Value("state"), {Scope::kState, name.text, agent.domain}, false);
    return agent;
  }

  // Null after a mistake. `others` are the further words that could stand there.
  KnownAgent* FindAgent(const Node& name, std::vector<std::string_view> others = {}) {
    const auto found = agents_.find(name.text);
    if (found != agents_.end() && found->second.present) return &found->second;
    if (found != agents_.end()) {
      reporter_.Error(name, Cat("the agent ", Cite(name.text), " has left"));
    } else if (!reporter_.failed()) {
      for (const auto& [known, agent] : agents_) others.push_back(known);
      const std::string hint = DidYouMean(name.text, others);
      reporter_.Error(
          name, Cat("unknown agent ", Cite(name.text),
                    hint.empty() && !others.empty() ? Cat("; here you can name ", ListOf(others))
                                                    : hint));
    }
    return nullptr;
  }

  // Calls `visit(name, value)` for each entry of a map from agents to calls.
  template <typename Visit>
  void ForEachAgent(const Node& map, std::string_view expected, Visit visit) {
    ForEachEntry(&map, expected, reporter_, [&](const Node& name, const Node& value) {
      if (!agents_.contains(name.text) && IsCutOff(map, name)) {
        reporter_.Error(name, "inside {...} a comma ends the value; put the calls in [...]");
      }
      visit(name, value);
    });
  }

  Story::Leave ReadLeave(const Node& names) {
    Story::Leave leave;
    for (const Node& name : NamesIn(names)) {
      if (KnownAgent* agent = FindAgent(name)) agent->present = false;
      leave.agents.push_back(name.text);
    }
    return leave;
  }

  Story::Order ReadOrder(const Node& orders) {
    Story::Order order;
    ForEachAgent(orders, "tasks for each agent, as in {guard: attack(orc)}",
                 [&](const Node& name, const Node& tasks) {
                   if (const KnownAgent* agent = FindAgent(name)) {
                     order.orders.push_back({name.text, scope_.ReadTasks(tasks, agent->domain)});
                   }
                 });
    return order;
  }

  std::vector<Story::AgentSteps> ReadExpectedSteps(const Node& agents) {
    std::vector<Story::AgentSteps> expected;
    ForEachAgent(
        agents, "steps for each agent, as in {guard: [reload, fire(orc)]}",
        [&](const Node& name, const Node& steps) {
          if (!agents_.contains(name.text) && FindAgent(name) == nullptr) return;
          expected.push_back({name.text, scope_.ReadSteps(steps, agents_[name.text].domain)});
        });
    return expected;
  }

  Story::Push ReadPush(const Node& path) {
    const StoryScope::Version version = Load(path);
    if (const std::optional<std::size_t> domain = scope_.FindDomain(version->name)) {
      scope_.SetVersion(*domain, version);
      return {*domain, version};
    }
    std::vector<std::string_view> names;
    names.reserve(story_.domains.size());
    for (const StoryScope::Version& domain : story_.domains) names.push_back(domain->name);
    reporter_.Error(path, Cat("this file's domain is called ", Cite(version->name),
                              ", but a new version keeps its name; the story has ", ListOf(names)));
    return {};
  }

  const DomainLoader& load_;
  Reporter& reporter_;
  StoryScope scope_;
  Story story_;
  std::map<std::string, StoryScope::Version> loaded_;  // By the path as written.
  std::map<std::string, KnownAgent> agents_;           // All that have joined so far.
  std::int64_t ticks_ = 0;
};

}  // namespace

absl::StatusOr<Story> ReadStory(const std::string& file, const Node& node,
                                const std::shared_ptr<const Domain>& domain,
                                const DomainLoader& load) {
  Reporter reporter;  // One mistake only, since each line depends on those before it.
  Story story = StoryReader(file, load, reporter).Read(node, domain);
  if (reporter.failed()) return reporter.AsStatus(file, node);
  return story;
}

}  // namespace htn
