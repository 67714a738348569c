// The keys of docs/behavior.md: how they load, their mistakes, and their warnings.
#include <algorithm>
#include <limits>
#include <utility>

#include "tests/planner/language/support.h"

namespace htn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kCamp = R"(domain: camp
types: {Place: [home, mine], Mob: object}
state:
  ammo: int
  hp: int
  gap: float
  at: Place
  armed: bool
  target: Mob
  bag[Place]: int
world:
  night: bool
  alive[Mob]: bool
  claimed[Mob]: bool
  deaths: int
sensed: {seen: bool}
derived:
  is_at(Place p): at == p
  is_weak: hp < 20
actions:
  work: {}
  rest: {}
  note: {instant: true}
  sleep: {while: night}
  use(Mob m): {}
)";

// Whatever a test leaves unused is no news.
std::vector<std::string> MessagesFor(const std::string& action, const std::string& tasks) {
  std::vector<std::string> messages =
      Messages(Load(Cat(kCamp, "  ", action, "\ntasks:\n  t: ", tasks, "\n")));
  std::erase_if(messages, [](const std::string& text) { return text.ends_with("never used"); });
  return messages;
}

std::vector<std::string> ForAction(const std::string& keys) {
  return MessagesFor(Cat("act: {", keys, "}"), "[{method: m, do: act}]");
}

std::vector<std::string> ForTasks(const std::string& tasks) { return MessagesFor("", tasks); }

std::vector<std::string> ForMethod(const std::string& keys) {
  return ForTasks(Cat("[{method: m, ", keys, "}, {method: last, do: 'rest, rest'}]"));
}

using Cases = std::vector<std::pair<std::string, std::string>>;

template <typename Check>
void ExpectEach(Check check, const Cases& cases) {
  for (const auto& [text, message] : cases) {
    if (message.empty()) {
      EXPECT_THAT(check(text), IsEmpty()) << text;
    } else {
      EXPECT_THAT(check(text), ElementsAre(HasSubstr(message))) << text;
    }
  }
}

TEST(BehaviorKeys, AreLoaded) {
  const LoadedDomain loaded = Load(R"(domain: d
types: {Mob: object}
world: {"claimed[Mob]": bool}
sensed: {near: {type: bool, every: 0.25}, far: {type: bool, every: never}}
actions:
  a: {until: near and far, optional: true, interruptible: false, retry_after: 2}
  b: {instant: true}
tasks:
  t:
    - {method: m, when: near, stay: far, interrupts: true, interruptible: false, cooldown: 3,
       resume: true, do: "a, b", alongside: a, holds: "claimed[m] for m in Mob"}
    - {method: plain}
)");
  ASSERT_THAT(Messages(loaded), IsEmpty());
  const Domain& domain = *loaded.domain;
  const auto every = [&](const char* name) {
    return std::ranges::find(domain.variables, name, &Variable::name)->every;
  };
  EXPECT_EQ(every("near"), 0.25);
  EXPECT_EQ(every("far"), std::numeric_limits<double>::infinity());
  const Action& a = domain.actions[0];
  EXPECT_EQ(a.until.size(), 2);
  EXPECT_TRUE(a.optional && !a.interruptible && a.retry_after && !a.instant);
  EXPECT_TRUE(domain.actions[1].instant);
  const Method& method = domain.tasks[0].methods[0];
  EXPECT_EQ(method.interrupts, true);
  EXPECT_TRUE(!method.interruptible && method.resume && method.cooldown);
  EXPECT_EQ(method.holds_while.at(0).text, "far");
  EXPECT_EQ(method.alongside.size(), 1);
  EXPECT_EQ(method.holds.at(0).loops.size(), 1);
  EXPECT_EQ(domain.tasks[0].methods[1].interrupts, std::nullopt);
}

TEST(BehaviorKeys, Mistakes) {
  ExpectEach(ForAction, {
                            {"until: ammo", "ammo} => expected a bool"},
                            {"optional: maybe", "maybe} => expected true or false"},
                            {"instant: 2", "2} => expected true or false"},
                            {"interruptible: [false]", "expected true or false"},
                            {"interruptable: false", "did you mean 'interruptible'?"},
                            {"retry_after: -1", "'retry_after' cannot be negative, but is -1"},
                            {"retry_after: armed", "expected a float"},
                            {"cooldown: 1", "unknown key 'cooldown'"},
                            {"cost: 'random(1, 2)'", "'random'"},
                            {"let: 'r = random(1)'", "'random' takes 2 arguments"},
                        });
  ExpectEach(ForMethod,
             {
                 {"interrupts: hp < 3", "expected true or false"},
                 {"resume: always", "expected true or false"},
                 {"stay: hp", "expected a bool"},
                 {"let: x = hp, stay: x > 1", "'stay' stands in for 'when', so it cannot use"},
                 {"cooldown: -2", "'cooldown' cannot be negative, but is -2"},
                 {"alongside: t", "'alongside' takes only actions, but 't' is a task"},
                 {"alongside: pause", "'pause' cannot stand in 'alongside'"},
                 {"alongside: wrok", "did you mean 'work'?"},
                 {"holds: armed", "cannot hold 'armed': 'holds' takes bool entries of 'world'"},
                 {"holds: deaths", "cannot hold 'deaths'"},
                 {"holds: not night", "cannot hold 'not night'"},
                 {"when: 'random(0, 1) > 0'", "'random'"},
                 {"until: night", "unknown key 'until'"},
             });
  const auto for_value = [](const std::string& text) {
    return Messages(Load("domain: d\n" + text));
  };
  ExpectEach(for_value, {
                            {"sensed: {a: {type: bool, every: -1}}", "-1}} => expected"},
                            {"sensed: {a: {type: bool, every: soon}}", "'never'"},
                            {"sensed: {a: {type: bool, evry: 1}}", "did you mean 'every'?"},
                            {"sensed: {a: {every: 1}}", "type"},
                            {"state: {a: {type: bool, every: 1}}", "type"},
                        });
}

TEST(BehaviorKeys, CopiesOfAWhenAlongsideCountTowardsTheLimitOnTerms) {
  const std::string action = Cat("act: {when: '", Repeat("hp > 0, ", 1000), "'}");
  const auto with_calls = [&](int count) {
    return MessagesFor(action,
                       Cat("[{method: m, do: work, alongside: '", Repeat("act, ", count), "'}]"));
  };
  EXPECT_THAT(with_calls(600), IsEmpty());
  EXPECT_THAT(with_calls(700), ElementsAre(HasSubstr("more terms than the limit of 2000000")));
}

TEST(Warnings, KeysThatCanHaveNoEffect) {
  ExpectEach(
      ForAction,
      {
          {"instant: true, timeout: 1", "timeout: 1} => 'timeout' has no effect on an instant"},
          {"instant: true, interruptible: false", "'interruptible' has no effect"},
          {"instant: true, until: night", "'until' can never end an instant action"},
          {"instant: true, while: night", "'while' can never stop an instant action"},
          {"instant: true, optional: true, retry_after: 1, interruptible: true", ""},
          {"until: hp > 3 and hp < 2", "the 'until' of 'act' has no effect"},
          {"until: night, while: armed, timeout: 1, interruptible: false", ""},
      });
  ExpectEach(ForMethod,
             {
                 {"margin: 1", "'margin' has no effect"},
                 {"cooldown: 1", "'cooldown' has no effect on a method with nothing to do"},
                 {"cooldown: 1, do: pause", "'cooldown' has no effect"},
                 {"cooldown: 0, do: work", "'cooldown' of 0 seconds has no effect"},
                 {"cooldown: 1, do: note", ""},
                 {"alongside: work", "'alongside' has no effect on a method with nothing to do"},
                 {"alongside: work, do: note", "whose only step is instant"},
                 {"interruptible: false", "'interruptible' has no effect"},
                 {"interruptible: false, do: 'note, note'", ""},
                 {"resume: true", "'resume' has no effect"},
                 {"resume: true, do: work if armed", "fewer than two calls"},
                 {"resume: true, do: use(m) for m in Mob", ""},
                 {"resume: false, interruptible: true, holds: night", ""},
                 {"stay: armed, do: work", "this method has none"},
                 {"when: armed, stay: armed, while: night, do: work", "'stay' has no effect"},
                 {"when: armed, stay: armed, do: work", ""},
                 {"when: armed, stay: night and not night", "'m' can never stay"},
             });
  const auto only_alongside = [](const std::string& keys) {
    return MessagesFor(Cat("act: {", keys, "}"), "[{method: m, do: work, alongside: act}]");
  };
  ExpectEach(only_alongside, {
                                 {"optional: true", "'optional' has no effect on 'act'"},
                                 {"retry_after: 1", "'retry_after' has no effect on 'act'"},
                                 {"interruptible: false", "'interruptible' has no effect on 'act'"},
                                 {"until: night, timeout: 1", ""},
                             });
}

TEST(Warnings, InterruptsOnAMethodThatIsNeverBetter) {
  const std::string last = "[{method: a, when: armed}, {method: b, interrupts: true, do: work";
  ExpectEach(
      ForTasks,
      {
          {"[{method: a, interrupts: true}]", "it is its task's only method"},
          {last + "}]", "no method comes after it"},
          {last + ", with: Mob m, score: 1}]", ""},
          {"[{method: a, weight: 1, interrupts: true}, {method: b, weight: 1}]", "another draw"},
          {"[{method: a, utility: 1}, {method: b, utility: hp, interrupts: true}]", ""},
      });
  EXPECT_THAT(MessagesFor("act: {cost: 2}", last + "}]"), IsEmpty());
}

TEST(Warnings, AskWhetherAMethodInterruptsOnlyIfALaterOneCanEnableIt) {
  struct Case {
    const char* effect;
    const char* enabled;
    const char* not_enabled;
  };
  for (const auto& [effect, enabled, not_enabled] : std::vector<Case>{
           {"ammo -= 1", "ammo < 5", "ammo > 0"},
           {"ammo -= 1", "ammo == 0", "ammo != 0"},
           {"ammo -= 1", "not ammo >= 1", "0 < ammo"},
           {"ammo += -1", "hp > ammo", "ammo > hp"},
           {"ammo = ammo + 1", "ammo - hp > 0", "hp - 2 * ammo > 0"},
           {"ammo = max(ammo - 1, 0)", "-ammo > -3", "ammo / 2 > 1"},
           {"ammo = 30", "ammo > 10", "ammo > 30"},
           {"ammo = hp", "ammo > 10", "hp > 10"},
           {"ammo -= 1", "(mine if ammo > 9 else home) == home",
            "(mine if ammo > 9 else home) == mine"},
           {"gap *= 0.5", "gap < 1", "gap > 1"},
           {"hp -= ammo", "is_weak", "not is_weak"},
           {"armed = false", "not armed", "armed"},
           {"armed = true", "armed != false or night", "armed == false"},
           {"at = p", "at == mine", "at == home"},
           {"at = p", "is_at(mine)", "not is_at(mine)"},
           {"bag[p] += 1", "bag[at] > 0", "bag[home] > 0"},
           {"target = null", "target == null", "target != null"},
           {"target = m", "target != null", "target == null"},
           {"target = m", "alive[target]", "night"},
           {"alive[m] = false", "all(not alive[e] for e in Mob)", "any(alive[e] for e in Mob)"},
           {"alive[m] = false", "sum(1 for e in Mob if alive[e]) < 2",
            "sum(1 for e in Mob if alive[e]) > 2"},
       }) {
    const auto check = [action = Cat("act(Place p, Mob m): {effect: '", effect, "'}")](
                           const std::string& when, const char* keys = "") {
      return MessagesFor(action, Cat("[{method: early, when: '", when, "', do: rest", keys,
                                     "}, {method: late, do: 'u(mine), work'}]\n"
                                     "  u(Place p): [{method: m, do: 'act(p, m) for m in Mob'}]"));
    };
    EXPECT_THAT(check(enabled),
                ElementsAre(HasSubstr("'act' in the later method 'late' can make 'early' apply")))
        << effect << " and " << enabled;
    EXPECT_THAT(check(not_enabled), IsEmpty()) << effect << " and " << not_enabled;
    EXPECT_THAT(check(enabled, ", interrupts: true"), IsEmpty());
    EXPECT_THAT(check(enabled, ", interrupts: false"), IsEmpty());
  }
}

TEST(Warnings, AskAboutInterruptsOnlyInTasksThatNoOtherCalls) {
  const auto check = [](const std::string& tasks) {
    return MessagesFor("arm: {expect: armed = true}\n  fire: {when: armed}", tasks);
  };
  const std::string early = "[{method: a, when: armed, do: rest}, ";
  ExpectEach(check, {
                        {early + "{method: b, do: 'arm, work'}]", "can make 'a' apply"},
                        {early + "{method: b, do: 'arm, t'}]", "can make 'a' apply"},
                        {"[{method: a, do: fire}, {method: b, do: 'arm, work'}]", "can make 'a'"},
                        {early + "{method: b, do: 'arm, work'}]\n  u: [{method: m, do: t}]", ""},
                        {early + "{method: b, do: work, alongside: arm, on_abort: arm}]", ""},
                        {"[{method: b, do: 'arm, work'}, {method: a, when: armed}]", ""},
                    });
}

// Each task's constant would take the whole chain again, and the chain is too deep for recursion.
TEST(Warnings, AHugeDomainIsLookedAtOnlyInPart) {
  constexpr int kCount = 8000;
  std::string text = Cat("domain: d\nstate: {x: int}\nactions: {a: {effect: x += 1}}\ntasks:\n  c",
                         kCount, "(int n): [{method: m, do: a}]\n");
  for (int i = 0; i < kCount; ++i) {
    text += Cat("  c", i, "(int n): [{method: m, do: c", i + 1, "(n)}]\n  t", i,
                ": [{method: e, when: x > 0}, {method: m, do: c0(", i, ")}]\n");
  }
  const std::vector<std::string> messages = Messages(Load(text));
  ASSERT_THAT(messages, testing::Each(HasSubstr("can make 'e' apply")));
  EXPECT_THAT(messages.size(), testing::AllOf(testing::Gt(0), testing::Lt(200)));
}

TEST(Warnings, ALaterStepsWhileThatNothingTests) {
  const auto check = [](const std::string& tasks) {
    return MessagesFor(
        "wait: {expect: night = true}\n  nap: {while: night, optional: true}\n  aim: {while: seen}",
        tasks);
  };
  ExpectEach(check,
             {
                 {"[{method: m, do: 'work, sleep'}]", "sleep'}] => 'sleep' needs 'night' for its"},
                 {"[{method: m, when: night, do: 'work, sleep'}]", ""},
                 {"[{method: a, when: not night}, {method: m, do: 'work, sleep'}]", ""},
                 {"[{method: m, do: 'work, sleep if night'}]", ""},
                 {"[{method: m, do: 'sleep, work'}]", ""},
                 {"[{method: m, do: 'wait, sleep'}]", ""},
                 {"[{method: m, do: 'work, pause, sleep'}]", ""},
                 {"[{method: m, do: 'work, nap, aim'}]", ""},
                 {"[{method: m, do: 'work, sleep'}]\n  u: [{method: m, when: night, do: t}]", ""},
             });
}

TEST(Warnings, AMethodIsNoCopyOfOneThatTheKeysSetApart) {
  const auto check = [](const std::string& first, const std::string& second) {
    return ForTasks(Cat("[{method: a, when: armed, do: 'work, work', ", first,
                        "}, {method: b, when: armed, do: 'work, work', ", second,
                        "}, {method: c}]"));
  };
  for (const char* key : {"cooldown: 1", "resume: true", "stay: night"}) {
    EXPECT_THAT(check(key, ""), IsEmpty()) << key;
    EXPECT_THAT(check(key, key), IsEmpty()) << key;
  }
  for (const char* key :
       {"alongside: rest", "holds: night", "interrupts: true", "interruptible: false"}) {
    EXPECT_THAT(check(key, ""), IsEmpty()) << key;
    EXPECT_THAT(check(key, key), ElementsAre(HasSubstr("it is the same as 'a'"))) << key;
  }
  EXPECT_THAT(MessagesFor("act: {let: 'r = random(0, 1)', effect: hp = r}",
                          "[{method: a, do: act}, {method: b, do: act}]"),
              IsEmpty());
}

TEST(Warnings, CurlyQuotes) {
  EXPECT_THAT(ForTasks("[{method: “flee”}]"),
              ElementsAre(HasSubstr("“flee”}] => the curly quotes in '“flee”' become part of it")));
  ExpectEach(ForAction, {
                            {"meta: {clip: ‘wave’}", "the curly quotes in"},
                            {"meta: {bark: “Over there!”, shout: '“Halt!”', of: Ann’s}", ""},
                        });
}

}  // namespace
}  // namespace htn
