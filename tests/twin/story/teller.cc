#include "tests/twin/story/teller.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "tests/property/generate/domain_writer.h"
#include "tests/property/generate/random.h"
#include "tests/twin/match/match.h"

namespace htn::twin {
namespace {

using Happening = Line::Kind;

constexpr int kMaxAgents = 4;

class Teller {
 public:
  Teller(std::span<const Release> releases, std::uint64_t seed)
      : random_(seed), story_{releases}, match_(story_) {}

  Telling Tell() && {
    SetScene();
    const int bustle = random_.Pick<int>({25, 45, 65});
    for (int ticks = random_.Between(8, 24); ticks > 0; --ticks) {
      const std::size_t events = match_.game().timeline().size();
      Add({.elapsed = Time(random_.Pick<int>({100, 100, 100, 100, 100, 50, 250, 0}))});
      if (match_.marks().contains(kGaveUp)) {
        story_.lines.pop_back();
        return End(events);
      }
      ReportExpects();
      for (const int agent : agents()) {
        const Match::Agent& idle = match_.agent(agent);
        if (idle.plan.StepsLeft().empty() && random_.Percent(idle.IsDone() ? 50 : 15)) Order(agent);
      }
      while (random_.Percent(bustle)) Happen();
    }
    Add({Happening::kCheck});
    return End(match_.game().timeline().size());
  }

 private:
  Telling End(std::size_t events) {
    Telling told{story_, match_.game().timeline(), match_.marks(), match_.restless_ticks()};
    told.timeline.resize(events);
    if (story_.releases[0].size() > 1) told.marks.insert("two domains");
    return told;
  }

  const Domain& domain() const { return story_.domain(); }
  bool has_map() const {
    return std::ranges::count(domain().variables, "spot", &Variable::name) > 0;
  }
  std::vector<int> agents() const { return match_.game().agents(); }
  std::vector<Word> Members(Type type) const {
    return reference::MembersOf(domain(), *match_.game().roster(), type);
  }

  void Add(const Line& line) { match_.Play(story_.lines.emplace_back(line)); }

  void SetScene() {
    story_.cooperative = random_.Percent(40);
    story_.first_backoff = Time(random_.Pick<int>({100, 100, 100, 300, 0}));
    story_.longest_backoff = Time(random_.Pick<int>({300, 5000}));
    for (const Version& version : story_.releases[0]) {
      for (const Action& action : version.domain->actions) {
        story_.takes[action.name] = Time(random_.Pick<int>({0, 0, 0, 100, 100, 200, 400, 9000}));
      }
    }
    for (int type = 0; type < std::ssize(domain().object_types); ++type) {
      const bool is_place = domain().object_types[type].name == "Place";
      const int places = has_map() ? random_.Between(7, 9) : random_.Between(2, 3);
      for (int count = is_place ? places : random_.Between(0, 1); count > 0; --count) {
        Spawn(type);
      }
    }
    Fill(kWorld);
    for (int count = random_.Between(story_.cooperative ? 2 : 1, story_.cooperative ? 3 : 2);
         count > 0; --count) {
      Join();
    }
  }

  void Happen() {
    const int kind = random_.Between(0, 99);
    if (agents().empty() || kind < 3) return Join();
    const int agent = random_.Pick(agents());
    if (kind < 6) return Add({Happening::kLeave, agent});
    if (kind < 10) return Order(agent);
    if (kind < 19) return ChooseFailures();
    if (kind < 24) return Add({.kind = Happening::kPush, .release = AnyOf(story_.releases)});
    if (kind < 29) return Add({Happening::kReload});
    if (kind < 32) return Add({Happening::kReconnect});
    if (kind < 33) return Add({Happening::kCheck});
    if (kind < 43 && !domain().object_types.empty()) {
      return kind < 37 ? Spawn(AnyOf(domain().object_types)) : Remove();
    }
    if (kind < 65 || !Reach(agent)) Upset(agent, kind < 75 ? 6 : 1);
  }

  // The plan that the agent would take up, leaving no mark on the story.
  std::optional<Plan> Foretell(const Match::Agent& agent, const Orders& orders,
                               const Fact* change) {
    Marks marks;
    Situation situation = match_.SituationOf(agent);
    situation.marks = &marks;
    if (change != nullptr) situation.state.Set(change->entry, change->value);
    return Judge(situation, orders, agent.plan).Look();
  }

  // Changes one value, and tries to find one that gets the agent another plan.
  void Upset(int number, int tries) {
    const Match::Agent& agent = match_.agent(number);
    for (; tries > 0; --tries) {
      const std::optional<Fact> fact = RandomFact(AnyOf(domain().variables));
      if (!fact) continue;
      const std::optional<Plan> plan =
          tries > 1 ? Foretell(agent, agent.orders, &*fact) : std::nullopt;
      if (tries == 1 || (plan && !plan->stalled)) return Set(number, *fact);
    }
  }

  // Tries to change a value so that the `until` of a step under way holds.
  bool Reach(int number) {
    for (const auto& [agent, step] : Steps()) {
      if (agent != number || !step.running()) continue;
      Marks marks;
      Situation now = match_.SituationOf(match_.agent(agent));
      now.marks = &marks;
      if (now.ActionOf(step.call).until.empty() || !now.Exists(step.call)) continue;
      for (int tries = 30; tries > 0; --tries) {
        const std::optional<Fact> fact = RandomFact(AnyOf(domain().variables));
        if (!fact) continue;
        Situation then = now;
        then.state.Set(fact->entry, fact->value);
        if (then.MayGoOn(step.call) != Answer::kReached) continue;
        Set(agent, *fact);
        return true;
      }
    }
    return false;
  }

  template <typename List>
  int AnyOf(const List& list) {
    return random_.Between(0, static_cast<int>(list.size()) - 1);
  }

  // Empty for an object type that has no objects.
  std::optional<Value> RandomValue(Type type) {
    const auto real = [&] { return FromFloat(random_.Between(-1, 6) / 2.0); };
    const auto coordinate = [&] { return FromFloat(random_.Between(-10, 10)); };
    switch (type.kind) {
      case Kind::kBool:
        return Value{random_.Percent(55)};
      case Kind::kInt:
        return Value{random_.Between(random_.Percent(10) ? -2 : 0, 4)};
      case Kind::kFloat:
        return Value{real()};
      case Kind::kProbability:
        return Value{FromFloat(random_.Between(0, 4) / 4.0)};
      case Kind::kVec3:
        if (has_map()) return Value{coordinate(), FromFloat(0), coordinate()};
        return Value{real(), real(), real()};
      default:
        const std::vector<Word> members = Members(type);
        return members.empty() ? std::nullopt : std::optional(Value{random_.Pick(members)});
    }
  }

  void Set(int agent, const Fact& fact) {
    const bool is_shared = domain().variables[fact.entry[0]].scope == Scope::kWorld;
    Add({.kind = Happening::kSet, .agent = is_shared ? kWorld : agent, .fact = fact});
  }

  std::optional<Fact> RandomFact(Word variable) {
    if (domain().variables[variable].name == "claimed") return std::nullopt;
    Entry entry = {variable};
    for (const Type type : domain().variables[variable].keys) {
      const std::optional<Value> key = RandomValue(type);
      if (!key) return std::nullopt;
      entry.push_back((*key)[0]);
    }
    const std::optional<Value> value = RandomValue(domain().variables[variable].type);
    return value ? std::optional(Fact{entry, *value}) : std::nullopt;
  }

  // Gives first values, above all to the variables that would otherwise be null.
  void Fill(int agent, bool only_objects = false) {
    for (Word position = 0; position < std::ssize(domain().variables); ++position) {
      const Variable& variable = domain().variables[position];
      const bool holds_object = variable.type.kind == Kind::kObject;
      if ((variable.scope == Scope::kWorld) != (agent == kWorld)) continue;
      if (!holds_object && (only_objects || variable.name == "taken" || variable.name == "manned" ||
                            random_.Percent(30)))
        continue;
      const int entries = variable.name == "spot" ? 20 : random_.Between(3, 8);
      for (int count = variable.keys.empty() ? 1 : entries; count > 0; --count) {
        if (const std::optional<Fact> fact = RandomFact(position)) Set(agent, *fact);
      }
    }
  }

  // An id is used again as soon as it is free.
  void Spawn(int type) {
    const std::vector<Word> others = Members({Kind::kObject, type});
    std::string id = domain().object_types[type].name + "1";
    const auto has_id = [&](Word other) { return story_.objects.ids[other - 1] == id; };
    while (std::ranges::any_of(others, has_id)) ++id.back();
    if (id.back() > (has_map() ? '9' : '4')) return;
    story_.objects.ids.push_back(id);
    story_.object_types.push_back(type);
    Add({.kind = Happening::kAdd, .object = std::ssize(story_.object_types)});
  }

  void Remove() {
    const std::optional<Value> object = RandomValue({Kind::kObject, AnyOf(domain().object_types)});
    if (!object) return;
    Add({.kind = Happening::kRemove, .object = (*object)[0]});
    if (random_.Percent(50)) Spawn(story_.object_types[(*object)[0] - 1]);
    if (random_.Percent(40)) return;
    Fill(kWorld, /*only_objects=*/true);
    for (const int agent : agents()) Fill(agent, /*only_objects=*/true);
  }

  std::vector<Call> RandomTasks(int agent) {
    const Domain& own = story_.domain(agent);
    std::vector<Call> tasks;
    for (int count = random_.Pick<int>({1, 1, 1, 2, 2, 3}); count > 0; --count) {
      if (!tasks.empty() && random_.Percent(5)) tasks.emplace_back();
      const int task = static_cast<int>(own.actions.size()) + AnyOf(own.tasks);
      Call call{random_.Percent(10) ? AnyOf(own.actions) : task};
      const Definition& callee = own.callee(call.callee);
      if (callee.name.starts_with(property::kClaimingAction)) continue;
      for (const Local& parameter : std::span(callee.locals).first(callee.parameter_count)) {
        if (const auto value = RandomValue(parameter.type)) call.arguments.push_back(*value);
      }
      if (std::ssize(call.arguments) == callee.parameter_count) tasks.push_back(call);
    }
    return tasks;
  }

  void Join() {
    if (agents().size() == kMaxAgents) return;
    const int agent = static_cast<int>(story_.agents.size());
    story_.agents.push_back({AnyOf(story_.releases[0]), random_.Percent(60),
                             static_cast<std::uint64_t>(random_.Between(0, 999))});
    // Agents with the same tasks get in each other's way.
    const std::optional<std::vector<Call>> shared =
        random_.Percent(50) ? TasksOfPeer(agent) : std::nullopt;
    Add({.kind = Happening::kJoin, .agent = agent, .tasks = shared ? *shared : RandomTasks(agent)});
    Fill(agent);
    if (!shared && random_.Percent(70)) Order(agent);
  }

  void Order(int agent) {
    std::optional<std::vector<Call>> tasks =
        random_.Percent(25) ? TasksOfPeer(agent) : std::nullopt;
    if (random_.Percent(6)) tasks.emplace();
    for (int tries = 4; !tasks; --tries) {  // Most random tasks have no plan, or a trivial one.
      const Orders orders{RandomTasks(agent), false, true};
      const std::optional<Plan> plan = Foretell(match_.agent(agent), orders, nullptr);
      if (tries == 0 || (plan && plan->step_count() > 1)) tasks = orders.tasks;
    }
    Add({.kind = Happening::kOrder, .agent = agent, .tasks = *tasks});
  }

  // Those of an agent of the same domain, which may be this one.
  std::optional<std::vector<Call>> TasksOfPeer(int agent) {
    if (agents().empty()) return std::nullopt;
    const int peer = random_.Pick(agents());
    const std::vector<Call>& tasks = match_.agent(peer).orders.tasks;
    const bool fits =
        story_.agents[peer].domain == story_.agents[agent].domain &&
        std::ranges::all_of(tasks, [&](const Call& call) { return Now(agent).Exists(call); });
    return fits ? std::optional(tasks) : std::nullopt;
  }

  // Good only for asking what exists.
  Situation Now(int agent) const {
    return {&story_.domain(agent), match_.game().roster(), State(domain())};
  }

  // Each agent's unfinished steps.
  std::vector<std::pair<int, PlanNode>> Steps() const {
    std::vector<std::pair<int, PlanNode>> steps;
    for (const int agent : agents()) {
      for (const PlanNode& side : match_.agent(agent).sides) steps.emplace_back(agent, side);
      for (const PlanNode& node : match_.agent(agent).plan.nodes) {
        if (node.is_step() && !node.succeeded()) steps.emplace_back(agent, node);
      }
    }
    return steps;
  }

  void ChooseFailures() {
    Line line{Happening::kFail};
    for (const auto& [agent, step] : Steps()) {
      if (random_.Percent(step.running() || step.tidies_up ? 60 : 25)) {
        line.steps.push_back(story_.Spell(agent, {&step.call, 1}));
      }
    }
    Add(line);
  }

  // Most of those of the steps that have just succeeded, and some of the steps under way.
  void ReportExpects() {
    for (const int agent : agents()) {
      const std::vector<PlanNode>& nodes = match_.agent(agent).plan.nodes;
      for (const PlanNode& node : nodes) {
        const bool is_due = node.succeeded() && node.run.ended_in == match_.game().ticks() - 1;
        if (!random_.Percent(is_due ? 85 : node.running() ? 30 : 0)) continue;
        for (const Write& write : node.writes) {
          if (write.expected && Exists(write)) Set(agent, {write.entry, write.after});
        }
      }
    }
  }

  bool Exists(const Write& write) const {
    const Situation now = Now(kWorld);
    return now.Exists(write.entry) &&
           now.Exists(domain().variables[write.entry[0]].type, write.after);
  }

  property::Random random_;
  Story story_;
  Match match_;
};

}  // namespace

Telling Tell(std::span<const Release> releases, std::uint64_t seed) {
  return Teller(releases, seed).Tell();
}

}  // namespace htn::twin
