// The functions that the checker composes of others, and `is`.
#include "tests/planner/search/support.h"

namespace htn {
namespace {

// What `show` is given when the expression is its argument.
std::string ValueShown(const std::string& type, const std::string& expression) {
  const auto program = ProgramFrom(
      "types: {Mob: object}\nstate: {v: vec3, n: int = 7, \"hp[Mob]\": int = 2}\n"
      "actions: {show(" +
      type + " x): {}}\ntasks: {t: [{method: m, do: \"show(" + expression + ")\"}]}");
  return StepsOf(Solve(program, "{plan: t, objects: {Mob: [a, b]}, state: {v: [3, 0, 4]}}"));
}

TEST(Functions, ClampKeepsIntsWhole) {
  EXPECT_EQ(ValueShown("int", "clamp(n, 0, 5)"), "show(5)");
  EXPECT_EQ(ValueShown("int", "clamp(-n, 0, 5)"), "show(0)");
  EXPECT_EQ(ValueShown("int", "clamp(n, 0, 9)"), "show(7)");
  EXPECT_EQ(ValueShown("float", "clamp(n, 0, 2.5)"), "show(2.5)");
}

TEST(Functions, LerpIsExactAtItsEnds) {
  EXPECT_EQ(ValueShown("float", "lerp(n, 8, 0.5)"), "show(7.5)");
  EXPECT_EQ(ValueShown("float", "lerp(1e20, 0.1, 1)"), "show(0.1)");
  EXPECT_EQ(ValueShown("float", "lerp(0.1, 1e20, 0)"), "show(0.1)");
  EXPECT_EQ(ValueShown("vec3", "lerp(v, vec3(4, 1, 5), 2)"), "show(vec3(5, 2, 6))");
}

TEST(Functions, MeasureVectors) {
  EXPECT_EQ(ValueShown("float", "length(v) + 0.5"), "show(5.5)");
  EXPECT_EQ(ValueShown("float", "dot(v + vec3(0, 1, 0), vec3(1, 0.5, 10))"), "show(43.5)");
  EXPECT_EQ(ValueShown("vec3", "normalize(v)"), "show(vec3(0.6, 0, 0.8))");
  EXPECT_EQ(ValueShown("vec3", "normalize(v - v)"), "show(vec3(0, 0, 0))");
  EXPECT_EQ(ValueShown("vec3", "normalize(sum(v * hp[m] for m in Mob))"),
            "show(vec3(0.6, 0, 0.8))");
}

TEST(Functions, LeaveTheirNamesFree) {
  const auto program = ProgramFrom(R"(
state: {length: int = 2, is: int = 3}
derived: {clamp(int x): x + 100}
actions: {
  show(int dot) : {}
}
tasks: {t: [{method: m, when: is > length, do: show(clamp(length + is))}]})");
  EXPECT_EQ(StepsOf(Solve(program, "{plan: t}")), "show(105)");
}

constexpr char kArmoury[] = R"(
types: {Item: object, Gun: Item, Rifle: Gun, Axe: Item}
state: {hand: Item, spare: Gun, "rounds[Gun]": int}
actions:
  idle: {}
  reload(Gun g): {}
  swap(Item i): {when: hand is Gun, effect: "hand = i, rounds[hand] = 1"}
tasks:
  ready:
    - {method: reload, when: "hand is Gun and rounds[hand] == 0", do: reload(hand)}
    - {method: idle, do: idle}
  either: [{method: m, do: reload(hand if hand is Gun else spare)}]
  unless: [{method: m, when: "hand is not Gun or rounds[hand] > 0", do: idle}]
  each: [{method: m, do: reload(i) for i in Item if i is Gun}]
)";

Answer InArmoury(const std::string& plan, const std::string& hand) {
  return Solve(ProgramFrom(kArmoury),
               "{plan: \"" + plan +
                   "\", objects: {Item: [rope], Gun: [colt], Rifle: [enfield], Axe: "
                   "[axe]}, state: {spare: colt, hand: " +
                   hand + "}}");
}

TEST(TypeTests, HoldForSubtypesAndNeverForNull) {
  EXPECT_EQ(StepsOf(InArmoury("ready", "colt")), "reload(colt)");
  EXPECT_EQ(StepsOf(InArmoury("ready", "enfield")), "reload(enfield)");
  for (const char* other : {"rope", "axe", "null"}) {
    EXPECT_EQ(StepsOf(InArmoury("ready", other)), "idle");
    EXPECT_EQ(StepsOf(InArmoury("either, unless", other)), "reload(colt), idle");
  }
  EXPECT_EQ(StepsOf(InArmoury("either", "enfield")), "reload(enfield)");
  EXPECT_EQ(InArmoury("unless", "colt").outcome, Outcome::kNoPlan);
  EXPECT_EQ(StepsOf(InArmoury("each", "null")), "reload(colt), reload(enfield)");
}

TEST(TypeTests, NeverLetAValueThatHasChangedBeAKey) {
  EXPECT_EQ(InArmoury("swap(enfield)", "colt").outcome, Outcome::kFound);
  EXPECT_EQ(InArmoury("swap(axe)", "colt").outcome, Outcome::kError);
}

TEST(TypeTests, CountOnlyWhereTheyMustHaveHeld) {
  for (const char* method : {
           "when: \"hand is Gun or rounds[hand] == 0\"",
           "when: \"rounds[hand] == 0 and hand is Gun\"",
           "when: hand is not Gun, do: reload(hand)",
           "when: hand is Axe, do: reload(hand)",
           "when: hand is Gun, while: \"rounds[hand] > 0\"",
           "do: reload(spare if hand is Gun else hand)",
           "do: \"idle if hand is Gun, reload(hand)\"",
           "when: hand is Gun}, {method: n, do: reload(hand)",
       }) {
    const LoadedDomain loaded =
        Load(std::string("domain: d") + kArmoury + "  bad: [{method: m, " + method + "}]");
    EXPECT_EQ(loaded.domain, nullptr) << method;
    EXPECT_THAT(FormatDiagnostics(loaded.diagnostics), testing::HasSubstr("expected a Gun"))
        << method;
  }
}

TEST(Libraries, MayNameAParameterAsTheirUserNamesAVariable) {
  const auto load = [](const std::string& own_action) {
    const std::vector<SourceFile> files = {
        {"d.yaml", "domain: d\nimport: [lib.yaml]\nstate: {amount: int = 5}\nactions: {" +
                       own_action +
                       ": {}}\ntasks: {t: [{method: m, do: \"pay(amount + 1), u\"}], u: [{method: "
                       "m, do: show(gold)}]}"},
        {"lib.yaml", "state: {gold: int}\nactions: {pay(int amount): {effect: gold += amount}}"}};
    return LoadDomain(files);
  };
  EXPECT_EQ(StepsOf(Solve(ProgramOf(load("show(int n)")), "{plan: t}")), "pay(6), show(6)");
  for (const char* clash : {"show(int amount)", "show(int gold)"}) {
    EXPECT_THAT(FormatDiagnostics(load(clash).diagnostics),
                testing::HasSubstr("is already a variable"));
  }
}

TEST(Warnings, NameAMarginWithoutEffect) {
  const auto warnings = [](const std::string& keys) {
    return FormatDiagnostics(
        Load("domain: d\nactions: {a: {}}\ntasks: {t: [{method: m, do: a, " + keys + "}]}")
            .diagnostics);
  };
  EXPECT_THAT(warnings("margin: 2"), testing::HasSubstr("warning: 'margin' has no effect"));
  EXPECT_EQ(warnings("margin: 2, utility: 1"), "");
}

}  // namespace
}  // namespace htn
