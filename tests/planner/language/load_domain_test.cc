#include <filesystem>

#include "absl/strings/str_replace.h"
#include "planner/model/names.h"
#include "planner/model/spelling.h"
#include "tests/planner/language/support.h"

namespace htn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// In the order of `Op`, from `kNot`.
constexpr std::string_view kOps[] = {
    "not",      "and",   "or",        "if",  "==",    "!=",   "<",     "<=",  ">",
    ">=",       "float", "neg",       "+",   "-",     "*",    "/",     "//",  "%",
    "**",       "abs",   "min",       "max", "floor", "ceil", "sqrt",  "exp", "log",
    "distance", "vec3",  "component", "any", "all",   "sum",  "least", "most"};

std::string Show(const Domain& domain, const Expression& e) {
  if (e.op == Op::kConstant)
    return SpellValue(domain, {}, e.type, &e.value) + (e.type.is_float() ? "f" : "");
  if (e.op == Op::kLocal) return Cat("$", e.index);
  std::string text(e.op == Op::kVariable ? domain.variables[e.index].name
                   : e.op == Op::kDerived
                       ? domain.derived[e.index].name
                       : kOps[static_cast<int>(e.op) - static_cast<int>(Op::kNot)]);
  for (const Expression& operand : e.operands) text += " " + Show(domain, operand);
  for (const Loop& loop : e.loops) {
    text += Cat(" for $", loop.local.value_or(-1),
                loop.filter ? " if " + Show(domain, *loop.filter) : "");
  }
  return e.operands.empty() ? text : "(" + text + ")";
}

std::shared_ptr<const Domain> MustLoad(const std::string& text) {
  const LoadedDomain loaded = Load(text);
  EXPECT_NE(loaded.domain, nullptr) << FormatDiagnostics(loaded.diagnostics);
  return loaded.domain;
}

TEST(Expressions, HavePythonsPrecedenceAndExplicitTypes) {
  const std::pair<std::string, std::string> cases[] = {
      {"1 + 2 * 3 - 4", "int (- (+ 1 (* 2 3)) 4)"},
      {"-2 ** -ammo ** 2", "float (neg (** 2f (neg (** (float ammo) 2f))))"},
      {"-9223372036854775808", "int -9223372036854775808"},
      {"ammo / 2 + ammo // 2 % 3", "float (+ (/ (float ammo) 2f) (float (% (// ammo 2) 3)))"},
      {".5 + 1e-3 + 2.", "float (+ (+ 0.5f 0.001f) 2f)"},
      {"not ammo > 1 or alive and night and True",
       "bool (or (not (> ammo 1)) (and alive night true))"},
      {"0 < ammo <= speed", "bool (and (< 0 ammo) (<= (float ammo) speed))"},
      {"alert not in [calm, wary]", "bool (not (or (== alert calm) (== alert wary)))"},
      {"calm == mood", "bool (== calm mood)"},
      {"calm if alive else glad", "Mood (if alive calm glad)"},
      {"1 if alive else 2 if night else belief", "float (if alive 1f (if night 2f belief))"},
      {"null if alive else target", "Enemy (if alive null target)"},
      {"(2 * here - here / ammo).y", "float (component (- (* 2f here) (/ here (float ammo))))"},
      {"min(ammo, 1, speed)", "float (min (float ammo) 1f speed)"},
      {"floor(speed) + ceil(ammo) + abs(ammo)", "int (+ (+ (floor speed) ammo) (abs ammo))"},
      {"max(hp[s if alive else e] for s in Soldier if alive if night for e in Enemy)",
       "int (most (hp (if alive $0 $1)) for $0 if (and alive night) for $1)"},
      {"0 < sum(1 for u in Unit) < 3", "bool (and (< 0 (sum 1 for $0)) (< (sum 1 for $1) 3))"},
      {"later(ammo) + max", "float (+ (later (float ammo)) (float max))"},
  };
  for (const auto& [text, expected] : cases) {
    const auto domain =
        MustLoad(Cat(kGuard, "derived:\n  d: ", text, "\n  later(float x): x\n  max: max(1, 2)\n"));
    ASSERT_NE(domain, nullptr);
    const Expression& value = domain->derived[0].value;
    EXPECT_EQ(SpellType(*domain, value.type) + " " + Show(*domain, value), expected);
    EXPECT_EQ(value.text, text);
  }
}

TEST(Loading, ActionsKeepAllTheirKeys) {
  const auto domain = MustLoad(kGuard + R"(  act(int n, Soldier s):
    when: [alive and 0 < n < 5, night]
    let: a = n * 2, b = a / 2
    effect: ammo = 1 if alive else 2 if night, bag[k] -= a for k in Alert if k != calm, here *= 2
    expect: belief += b
    while: alive
    timeout: 2
    chance: belief
    by: s
    meta: {animation: 010}
)");
  ASSERT_NE(domain, nullptr);
  const Action& action = domain->actions.back();
  ASSERT_EQ(action.when.size(), 4);
  EXPECT_EQ(action.when[2].text, "n < 5");
  EXPECT_EQ(action.locals[action.lets[1].local].type, Type{Kind::kFloat});
  ASSERT_EQ(action.effects.size(), 3);
  EXPECT_EQ(Show(*domain, action.effects[0].value), "(if alive 1 2)");
  EXPECT_EQ(action.effects[0].loops.at(0).local, std::nullopt);
  EXPECT_EQ(action.effects[1].mode, Assignment::Mode::kSubtract);
  EXPECT_EQ(action.effects[1].loops.at(0).local, 4);
  EXPECT_EQ(Show(*domain, action.effects[2].value), "2f");
  EXPECT_EQ(action.expects.size() + action.holds_while.size(), 2);
  EXPECT_TRUE(action.timeout && action.chance && !action.cost);
  EXPECT_EQ(action.by, 1);
  EXPECT_EQ(action.meta.at("animation"), "010");
}

TEST(Loading, MethodsAndTreesKeepAllTheirKeys) {
  const auto domain = MustLoad(kGuard + R"(tasks:
  job:
    - &base {method: a, weight: 2, with: Enemy e, score: "hp[e]", limit: 3.0, margin: "0.5", on_abort: fire(e)}
    - <<: *base
      method: b
      do: [mix(1, 2, true, calm, e, here), pause, lead]
trees:
  lead:
    selector:
      - condition: alive
      - pick: {with: Enemy e, then: {do: fire(e)}}
)");
  ASSERT_NE(domain, nullptr);
  EXPECT_EQ(domain->tasks[0].order, Task::Order::kWeight);
  const Method& method = domain->tasks[0].methods.at(1);
  EXPECT_EQ(method.name, "b");
  EXPECT_THAT(method.choice.with, ElementsAre(1));
  EXPECT_EQ(method.choice.limit, 3);
  EXPECT_EQ(method.margin, 0.5);
  EXPECT_EQ(method.on_abort.size(), 1);
  ASSERT_EQ(method.subtasks.size(), 3);
  EXPECT_EQ(method.subtasks[1].callee, kPause);
  EXPECT_EQ(method.subtasks[2].callee, FindCallee(*domain, "lead"));
  const TreeNode pick = domain->tasks[1].tree.value_or(TreeNode{}).children.at(1);
  EXPECT_EQ(pick.form, TreeNode::Form::kPick);
  EXPECT_EQ(pick.children.at(0).subtasks.at(0).callee, FindCallee(*domain, "fire"));
}

TEST(Loading, SubtypesFollowTheirParentByName) {
  const auto domain = MustLoad(kGuard);
  EXPECT_THAT(NamesOf(domain->object_types), ElementsAre("Cover", "Unit", "Enemy", "Soldier"));
  EXPECT_EQ(domain->object_types[1].end, 4);
  EXPECT_EQ(domain->object_types[3].parent, 1);
}

TEST(Loading, FilesAsPeopleSaveThemMeanTheSame) {
  const std::string clean =
      "domain: d\ntypes:\n  Item: [no, 木材]\nstate:\n  épée: int = 3\n  on: bool = true\n"
      "  bag[Item]: int\ndefaults:\n  bag: {木材: 2}\n";
  for (const std::string& text :
       {clean, "\xef\xbb\xbf" + clean, "---\n" + clean + "world:\nactions: []\n...\n",
        absl::StrReplaceAll(clean, {{"\n", "\r\n"}}),
        absl::StrReplaceAll(clean, {{"3", "3.0"}, {"true", "True"}, {"2", "'2'"}}),
        std::string(
            "{\n\t\"domain\": \"d\",\n\t\"types\": {\"Item\": [\"no\", "
            "\"\\u6728材\"]},\n\t\"state\": {\n"
            "\t\t\"épée\":\t\"int = 3\", \"on\": \"bool = true\", \"bag[Item]\": \"int\"},\n"
            "\t\"defaults\": {\"bag\": {\"木材\": 2}}\n}")}) {
    const auto domain = MustLoad(text);
    ASSERT_NE(domain, nullptr) << text;
    EXPECT_THAT(domain->default_values, ElementsAre(3, 1));
    EXPECT_THAT(domain->default_facts, ElementsAre(2, 1, 2));
  }
}

TEST(Loading, TheExamplesHaveNoWarnings) {
  std::vector<std::string> messages;
  for (const char* folder : {"examples", "bench"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
      if (!file.path().string().ends_with(".htn.yaml")) continue;
      for (const std::string& message : Messages(LoadDomain(file.path(), ReadFile)))
        messages.push_back(message);
    }
  }
  EXPECT_THAT(messages, IsEmpty());
}

const SourceFile kBase = {"lib/base.yaml",
                          "state: {x: int = 1, spare: int}\nactions: {go: {cost: x}}"};

TEST(Imports, MergeOnceAndHonourOverrides) {
  const LoadedDomain loaded = LoadDomain(std::vector<SourceFile>{
      {"./game/root.yaml",
       "domain: d\nimport: [../lib/a.yaml, ..\\lib\\base.yaml]\ndefaults: {x: 5}\ntasks: {t: "
       "[{method: m, do: go}]}"},
      {"lib/a.yaml", "import: base.yaml\noverride: [go]\ntasks: {go: [{method: m}]}"},
      kBase});
  ASSERT_THAT(Messages(loaded), IsEmpty());
  EXPECT_EQ(loaded.domain->files.size(), 3);
  EXPECT_THAT(loaded.domain->actions, IsEmpty());
  EXPECT_THAT(loaded.domain->default_values, ElementsAre(5, 0));
  EXPECT_EQ(SpellLocation(*loaded.domain, loaded.domain->tasks[0].location), "lib/a.yaml:3:9");
}

TEST(Imports, ExplainTheirMistakes) {
  const std::pair<std::string, std::string> cases[] = {
      {"import: [lib/base.yaml]\nactions: {go: {}}",
       "at lib/base.yaml:2; to replace it, list it in 'override'"},
      {"import: [lib/base.yaml]\noverride: [go]", "but this file does not redefine it"},
      {"import: [lib/base.yaml]\noverride: [goo]",
       "no imported file defines it; did you mean 'go'?"},
      {"import: [lib/bsae.yaml]\nderived: {d: x}", "did you mean 'lib/base.yaml'?"},
      {"import: [d.yaml]", "imports form a cycle: d.yaml -> d.yaml"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(
        Messages(LoadDomain(std::vector<SourceFile>{{"d.yaml", "domain: d\n" + text}, kBase})),
        ElementsAre(HasSubstr(message)));
  }
  const auto endless = [](const std::string&) { return "import: deeper/d.yaml"; };
  EXPECT_THAT(Messages(LoadDomain("d.yaml", endless)),
              ElementsAre(HasSubstr("more files than the limit of 256")));
}

std::vector<std::string> WarningsFor(const std::string& tasks) {
  const LoadedDomain loaded = Load(kGuard + "tasks:\n  t: " + tasks);
  EXPECT_NE(loaded.domain, nullptr) << FormatDiagnostics(loaded.diagnostics);
  std::vector<std::string> messages = Messages(loaded);
  std::erase_if(messages,
                [](const std::string& message) { return message.ends_with("never used"); });
  return messages;
}

TEST(Warnings, ConditionsThatCannotHold) {
  for (const char* when :
       {"false", "1 > 2", "alive and not alive", "3 < ammo < 4", "belief > 1",
        "speed < -2 and speed > -1", "alert not in [calm, wary, hostile]",
        "hp[target] > ammo and hp[target] <= ammo", "target == null and target != null"}) {
    EXPECT_THAT(WarningsFor(Cat("\n  - method: m\n    when: ", when)),
                ElementsAre(HasSubstr("the method 'm' can never be chosen")))
        << when;
  }
  for (const char* when : {"true", "alive or not alive", "3 < speed < 4", "belief >= 1",
                           "-2 < speed < -1", "alert not in [calm, wary]",
                           "bag[calm] > 1 and bag[wary] < 1", "not (alive and night) and alive"}) {
    EXPECT_THAT(WarningsFor(Cat("\n  - method: m\n    when: ", when)), IsEmpty()) << when;
  }
}

TEST(Warnings, AllowForBacktracking) {
  EXPECT_THAT(WarningsFor("[{method: a, do: reload}, {method: b, when: alive}]"), IsEmpty());
  EXPECT_THAT(
      WarningsFor(
          "[{method: a, with: Enemy e, do: fire(e)}, {method: b, with: Enemy f, do: fire(f)}]"),
      ElementsAre(HasSubstr("'b' can never be chosen: it is the same as 'a'")));
  EXPECT_THAT(WarningsFor("[{method: a, do: [t, reload]}, {method: b}]"),
              ElementsAre(HasSubstr("it starts by calling 't' again with nothing changed")));
}

TEST(Warnings, RecursionThatCannotEnd) {
  EXPECT_THAT(WarningsFor("[{method: m, do: u}]\n  u: [{method: m, do: [reload, u]}]"),
              ElementsAre(HasSubstr("'u' can never finish")));
  EXPECT_THAT(WarningsFor("[{method: m, do: [reload, t if alive]}]"), IsEmpty());
  EXPECT_THAT(WarningsFor("[{method: m, do: [u, t]}]\n  u: [{method: m, do: [reload, pause]}]"),
              IsEmpty());
}

TEST(Warnings, UnusedDeclarations) {
  EXPECT_THAT(Messages(Load("domain: d\nstate: {x: int}\nderived: {y: 1}\nactions: {a: {}}\ntasks: "
                            "{t: [{method: m}]}")),
              ElementsAre(HasSubstr("the variable 'x' is never used"),
                          HasSubstr("the derived value 'y' is never used"),
                          HasSubstr("the action 'a' is never used")));
}

}  // namespace
}  // namespace htn
