// Each mistake must give exactly one error, at the right place, that says what to do.
#include <random>

#include "htn/document.h"
#include "tests/planner/language/support.h"

namespace htn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Mistake {
  std::string text;
  std::string message;
};

void ExpectOnlyError(const std::string& before, const std::vector<Mistake>& mistakes) {
  for (const Mistake& mistake : mistakes) {
    const LoadedDomain loaded = Load(before + mistake.text + "\n");
    EXPECT_EQ(loaded.domain, nullptr) << mistake.text;
    EXPECT_THAT(Messages(loaded), ElementsAre(HasSubstr(mistake.message))) << mistake.text;
  }
}

const std::string kAction = kGuard + "  act:\n    ";
const std::string kMethod = kGuard + "tasks:\n  job:\n    - method: m\n      ";

TEST(Mistakes, HabitsFromOtherLanguages) {
  ExpectOnlyError(
      kAction,
      {
          {"when: alive && night", "&& night => write 'and' instead of '&&'"},
          {"when: alive || night", "|| night => write 'or' instead of '||'"},
          {"when: night and !alive", "!alive => write 'not' instead of '!'"},
          {"when: ammo = 3", "= 3 => '=' assigns; write '==' to compare"},
          {"when: ammo => 3", "=> 3 => write '>=' instead of '=>'"},
          {"when: target is null", "after 'is', but found 'null'; write '==' to compare"},
          {"when: target is not null", "write '!=' to compare"},
          {"when: target is Enmy", "'Enmy'; did you mean 'Enemy'?"},
          {"when: speed is Enemy", "speed is Enemy => expected an object before 'is'"},
          {"cost: clamp(speed, 1)", "'clamp' takes 3 arguments, but is given 2"},
          {"cost: lerp(alive, 1, 2)", "expected a number or a vec3"},
          {"cost: length(speed)", "expected a vec3"},
          {"when: target != None", "None => 'None' is written 'null'"},
          {"when: ammo", "ammo => expected a bool, but 'ammo' is an int; compare it"},
          {"when: target", "is an Enemy; compare it, as in '!= null'"},
          {"when: target.hp > 0",
           "hp > 0 => objects have no fields; look it up in a table, as in 'hp[target]'"},
          {"when: alert == 'calm'", "'calm' => a domain has no text values"},
          {"when: hp(target) > 0", "'hp' is a variable; write it without parentheses, as hp[Unit]"},
          {"when: alert in (calm, wary)", "(calm, wary) => write a list as '[a, b]'"},
          {"effect: ammo == 3", "== 3 => '==' compares; write '=' to assign"},
          {"effect: ammo--", "-- => write '-= 1' instead of '--'"},
          {"effect: ammo /= 2", "write 'x = x / y' instead of '/='"},
          {"effect: ammo = 1; alive = true", "write ',' instead of ';'"},
          {"effect: alive = true and night = false", "= false => a second assignment starts here"},
          {"effect: ammo += 1 if speed = 2", "= 2 => '=' assigns; write '==' to compare"},
          {"effect: not alive", "not alive => write 'name = false'"},
          {"when: alert == Alert.wary", "Alert.wary => write the member alone, as 'wary'"},
          {"when: alert.bag > 0",
           "members have no fields; look it up in a table, as in 'bag[alert]'"},
          {"cost: round(speed)", "unknown function 'round'; the built-in ones are "},
          {"when: random() < 0.5", "at random, give it a 'weight'"},
          {"cost: speed ^ 2", "write '**' instead of '^'"},
          {"cost: 0,5", "5 => expected one expression, but a comma starts another"},
          {"timeout: 10s", "10s => '10s' is not a number"},
          {"when: alive，night", "，night => '，' is not allowed here"},
          {"precondition: alive", "unknown key 'precondition' in an action; did you mean 'when'?"},
      });
}

TEST(Mistakes, HabitsInCallsAndDeclarations) {
  ExpectOnlyError(kMethod,
                  {{"do: reload, ammo += 1", "+= 1 => only an action's 'effect' can assign"},
                   {"do: fire(e=target)", "=target) => arguments go by position"},
                   {"do: reload for i in range(3)", "range(3) => a loop ranges over an enum"}});
  ExpectOnlyError("domain: d\nstate:\n  hp: ",
                  {{"int[Unit]", "as in 'hp[Unit]: int'"}, {"list", "as in 'hp[Unit]: int'"}});
}

TEST(Mistakes, ConstantsOutsideAProbabilityParameter) {
  ExpectOnlyError(kGuard + "  guess(probability p): {}\nderived:\n  doubt(probability p): 1 - p\n" +
                      "trees:\n  t:\n    ",
                  {{"do: guess(0), guess(1), guess(speed), guess(50)",
                    "50) => expected a probability from 0 to 1"},
                   {"condition: doubt(-1 / 2) > 0", "-1 / 2) > 0 => expected a probability"},
                   {"do: guess", "guess(probability p) takes 1 argument"}});
}

TEST(Mistakes, YamlTraps) {
  ExpectOnlyError(
      kAction,
      {
          {"when: ! alive",
           "! alive => YAML reads '!' as the start of a tag, and tags are not allowed; write "
           "'not'"},
          {"when: !alive and night", "!alive and night => YAML reads '!'"},
          {"when: [hp[target] > 0]", "YAML refuses an unquoted 'hp[e]' inside [...] or {...}"},
          {"when: alive\n    when: night",
           "when: night => duplicate key 'when'; it is already on line 30"},
          {"effect:\n      ammo: 3", "ammo: 3 => expected text, but found a map"},
          {"cost: alive ? 1 : 2", "write a choice as 'a if condition else b'"},
          {"when: alive\n\tcost: 2", "indent with spaces"},
          {"when: alive\n   cost: 2", "must start in the same column"},
          {"when: alive\n    cost:2\n    reward: 1", "with a space after the colon"},
          {"when:\u00a0alive\n    cost: 1", "retype this line's no-break or wide space"},
          {"// Why.\n    cost: 1", "a comment starts with '#'"},
          {"when: alive\u00a0and night", "'<U+00A0>' is not allowed here"},
          {"when: *nothing", "*nothing => no anchor '&nothing'"},
          {"when: alive\n---\ndomain: other", "a second starts here"},
      });
  ExpectOnlyError(
      kGuard + "tasks:\n  job:\n    ",
      {
          {"- {method: m, do: reload, reload}",
           "reload} => unknown key 'reload' in a method; inside {...} a comma ends the value"},
          {"- {method: m, do:reload}", "put a space after the colon"},
          {"method: m", "the task 'job' needs a list of methods"},
          {"- method: m\n    - do: reload", "do: reload => this method has no name"},
      });
}

TEST(Mistakes, NamesAndTypes) {
  ExpectOnlyError(
      kAction,
      {
          {"when: amo > 0", "amo > 0 => unknown name 'amo'; did you mean 'ammo'?"},
          {"when: Alive", "did you mean 'alive'?"},
          {"when: alert == hostil", "hostil => unknown name 'hostil'; did you mean 'hostile'?"},
          {"when: alert == furious",
           "'furious' is not a member of Alert; its members are calm, wary and hostile"},
          {"when: alert == glad", "glad => cannot compare 'alert', an Alert, with 'glad', a Mood"},
          {"when: alert < hostile", "< hostile => '<' compares numbers"},
          {"when: sees[target]", "sees[Enemy, Cover] has 2 keys, but is given 1"},
          {"when: hp[null] > 0", "null] > 0 => 'null' cannot be a key"},
          {"when: ammo == null", "'null' can only stand for an object, not for an int"},
          {"when: hp[Enemy] > 0", "'Enemy' is a type, not a value"},
          {"when: (ammo > 0", "(ammo > 0 => this '(' is never closed"},
          {"when: ammo >", " => expected a value after '>'"},
          {"when: hp[e] > 0 for e in Enemy", "a loop here belongs inside any(...)"},
          {"when: any(s == target for s in Soldier)",
           "cannot compare 's', a Soldier, with 'target', an Enemy"},
          {"cost: sum(hp[e] > 0 for e in Enemy)", "count with 'sum(1 for ... if ...)'"},
          {"cost: distanse(here, here)", "unknown function 'distanse'; did you mean 'distance'?"},
          {"cost: 1 if alive", "this 'if' needs an 'else'"},
          {"cost: -1", "-1 => 'cost' cannot be negative, but is -1"},
          {"chance: 75", "'chance' must be from 0 to 1, but is 75"},
          {"effect: ammo = ammo / 2",
           "ammo / 2 => expected an int, but 'ammo / 2' is a float; round it"},
          {"effect: ammo = 9223372036854775808", "does not fit in a 64-bit int"},
          {"effect: alive += 1", "'+=' needs a number or a vec3, but 'alive' is a bool"},
          {"effect: here.x = 1", "assign the whole vector"},
          {"effect: path[c] = 1 for c in Cover", "only the game gives a sensed value"},
          {"effect: target = u for u in Unit", "expected an Enemy, but 'u' is a Unit"},
          {"let: x = calm", "'calm' is a member of both Alert and Mood"},
          {"let: ammo = 1.5\n    effect: ammo = ammo", "'ammo' is already a variable"},
          {"let: n = 1\n    when: n > 0",
           "n > 0 => 'n' has no value yet: 'let' comes after 'when'"},
          {"by: who", "'by' must name a parameter of 'act'"},
      });
}

TEST(Mistakes, MethodsAndTrees) {
  ExpectOnlyError(
      kMethod,
      {
          {"do: relaod", "relaod => unknown action or task 'relaod'; did you mean 'reload'?"},
          {"do: fire", "fire(Enemy e) takes 1 argument, but is given 0"},
          {"do: reload fire(target)",
           "fire(target) => expected an operator or a comma after 'reload'"},
          {"do: reload and reload", "separate calls with commas"},
          {"do: reload if alive else job", "a call has no 'else'"},
          {"when: reload", "it is an action, which only 'do' can call"},
          {"with: e in Enemy\n      do: fire(e)",
           "expected a type and then a name, as in 'Cover c'"},
          {"with: Enemi e\n      do: fire(e)", "unknown type 'Enemi'; did you mean 'Enemy'?"},
          {"wiht: Enemy e\n      do: fire(e)", "did you mean 'with'?"},
          {"with: int n", "expected an enum or an object type"},
          {"score: ammo", "'score' orders the bindings of 'with', but there is no 'with'"},
          {"with: Enemy e\n      limit: 0", "expected a whole number of at least 1, but found '0'"},
          {"with: Enemy e\n      utility: hp[e]", "e] => 'e' is not bound yet"},
          {"utility: 1\n    - method: other",
           "other => this method has no 'utility' or 'weight', but an earlier one has 'utility'"},
          {"any_order: yes", "expected true or false, but found 'yes'"},
          {"any_order: true\n      do: reload, pause",
           "pause => 'pause' cannot stand in an 'any_order' method"},
          {"on_abort: job", "'on_abort' takes only actions"},
      });
  ExpectOnlyError(kGuard + "trees:\n  lead:\n    ",
                  {
                      {"do: pause", "'pause' cannot stand in a tree"},
                      {"sequence:\n      - condition: alive\n        do: reload",
                       "a tree node has exactly one of the keys"},
                      {"pick: {with: Enemy e}", "a 'pick' needs 'then'"},
                      {"selecter: [{do: reload}]", "did you mean 'selector'?"},
                  });
}

TEST(Mistakes, DeclarationsDoNotCascadeToTheirUses) {
  const std::string uses = "\ntasks:\n  job: [{method: m, when: x > 0, do: go(x)}]";
  const std::string go = "\nactions:\n  go(int n): {when: n > 0}" + uses;
  ExpectOnlyError(
      "domain: d\n",
      {
          {"state:\n  x: 30" + go,
           "30 => a variable needs a type before its value; write 'int = 30'"},
          {"state:\n  x: integer" + go, "unknown type 'integer'; write 'int'"},
          {"state:\n  x: int = 2.5" + go, "2.5 => expected a whole number"},
          {"state:\n  x: probability = 2\nactions:\n  a: {}", "expected a probability from 0 to 1"},
          {"state:\n  - x: int" + go,
           "expected lines such as 'ammo: int' under 'state', without dashes"},
          {"stat:\n  x: int" + go, "did you mean 'state'?"},
          {"state:\n  x: int\n  hit points: int" + go, "'hit points' is not a name"},
          {"state:\n  x: int\n  in: int" + go, "'in' is a reserved word"},
          {"state:\n  x: int\nworld:\n  x: int" + go,
           "'x' is already defined under 'state' at d.yaml:3"},
          {"types:\n  T: [x]\nstate:\n  x: int" + go, "'x' is already a member of T"},
          {"types:\n  T: a, b\nstate:\n  x: T = a" + go,
           "members in brackets such as [calm, wary]"},
          {"types:\n  A: B\n  B: A", "'A' is its own ancestor"},
          {"types:\n  A: Object", "did you mean 'object'?"},
          {"sensed:\n  x: int = 1" + go, "a sensed value has no default"},
          {"derived:\n  x: y + 1\n  y: x" + go, "'x' uses itself through 'y'"},
          {"derived:\n  x: 1 +" + go, "expected a value after '+'"},
          {"state:\n  x: int\nactions:\n  go(n): {when: n > 0}" + uses,
           "n): {when: n > 0} => expected a type and then a name"},
          {"state:\n  x: int\ndefaults:\n  xx: 1" + go, "unknown variable 'xx'; did you mean 'x'?"},
      });
  ExpectOnlyError(
      "", {{"state:\n  x: int", "the domain has no name"}, {"# Nothing.", "the file is empty"}});
}

TEST(Places, AreExactInsideEveryStyleOfScalar) {
  ExpectOnlyError(
      kAction + "when: ",
      {
          {"alive and\n      night and\n\n        oops or alive", "oops or alive => unknown name"},
          {">\n      alive and\n\n        night and oops\n      and alive", "oops => unknown name"},
          {"|-  # why\n      alive,\n      night, oops, alive", "oops, alive => unknown name"},
          {"'alive and\n      oops'", "oops' => unknown name"},
          {R"("\u0061live\tand\n\x6eight and oops")", "oops\" => unknown name"},
          {"\"alive and \\\n      oops\"", "oops\" => unknown name"},
          {"[alive, 'night', \"max(1\", 2) > oops]", "oops] => unknown name"},
          {"\n      - alive\n      - night or oops\n      - alive", "oops => unknown name"},
          {"any(木材 == target for 木材 in Enemy)\tand oops", "oops => unknown name"},
          {"alive and\r\n      oops\r", "oops => unknown name"},
      });
}

TEST(Places, AllErrorsComeAtOnceInFileOrder) {
  EXPECT_THAT(
      Messages(Load(kAction + "effect: a = 1, ammo ==\n    when: b and c\nderived:\n  d: e\n")),
      ElementsAre(HasSubstr("'a'"), HasSubstr("'=='"), HasSubstr("'b'"), HasSubstr("'c'"),
                  HasSubstr("'e'")));
}

TEST(Places, TheCaretAllowsForTabsAndWideCharacters) {
  EXPECT_EQ(FormatDiagnostics(Load("domain: d\nderived:\n  木é:\t1 + x\n").diagnostics),
            "d.yaml:3:11: error: unknown name 'x'\n"
            "  木é:\t1 + x\n"
            "      \t    ^\n");
}

TEST(Limits, AreNamedWhenPassed) {
  std::string doubling = "derived:\n  d0: 1\n";
  std::string chain = doubling;
  std::string aliases = "a0: &a0 [x, x]\n";
  std::string membership = "true";
  std::string parameters;
  for (int i = 1; i <= 500; ++i) chain += Cat("  d", i, ": d", i - 1, "\n");
  for (int i = 1; i <= 40; ++i) {
    doubling += Cat("  d", i, ": d", i - 1, " + d", i - 1, "\n");
    aliases += Cat("a", i, ": &a", i, " [*a", i - 1, ", *a", i - 1, "]\n");
    membership = Cat("(", membership, " in [true, false])");
    parameters += Cat("T p", i, ", ");
  }
  ExpectOnlyError(
      "domain: d\ntypes: {T: object}\n",
      {
          {"#" + std::string(4 << 20, 'x'), "larger than the limit of 4 MiB"},
          {"state: " + std::string(200, '['), "nest deeper than the limit of 128"},
          {"state: " + std::string(1'000'000, '['), "nest deeper than the limit of 128"},
          {"state: [[" + Repeat("1,", 600'000) + "]]", "1 MiB for one piece of YAML"},
          {"state: {\n" + Repeat("[\n", 600'000), "1 MiB for one piece of YAML"},
          {"state: x" + std::string(1000, '\n'), "more blank lines in a row than the limit of 256"},
          {"state:\n  " + std::string(300, 'x') + ": int", "longer than the limit of 256 bytes"},
          {"state:\n  t[" + Repeat("T, ", 9) + "]: int", "more keys than the limit of 8"},
          {"actions:\n  a(" + parameters + "): {}", "more parameters than the limit of 32"},
          {"derived:\n  d: " + Repeat("(", 5000) + "1", "nests deeper than the limit of 200"},
          {"derived:\n  d: " + Repeat("not ", 5000) + "true", "nests deeper than the limit of 200"},
          {"derived:\n  d: " + Repeat("1 + ", 5000) + "1", "nests deeper than the limit of 200"},
          {"derived:\n  d: " + Repeat("1 if true else ", 5000) + "1",
           "nests deeper than the limit of 200"},
          {"derived:\n  d: " + membership, "copy more terms than the limit of 10000"},
          {doubling, "more terms than the limit of 2000000"},
          {chain, "nests deeper than the limit of 400"},
          {aliases, "aliases expand to more than the limit of 8 MiB"},
      });
}

TEST(Limits, ALongLineOfShortPiecesIsRead) {
  const std::string list = Repeat(std::string(1000, 'x') + ", ", 1500);
  EXPECT_EQ(ParseDocument("p.yaml", "ids: [" + list + "]").value().items[1].items.size(), 1500);
}

TEST(Limits, ErrorsStopAtTwoHundred) {
  const LoadedDomain loaded = Load(kAction + "when: " + Repeat("oops, ", 1000));
  ASSERT_EQ(loaded.diagnostics.size(), 200);
  EXPECT_THAT(loaded.diagnostics.back().message, HasSubstr("too many errors"));
}

TEST(Encodings, LookalikeNamesAreToldApart) {
  ExpectOnlyError("domain: d\ntypes:\n  Item: ",
                  {{"[\u00e9p\u00e9e]\nstate:\n  x: Item = e\u0301pe\u0301e",
                    "'e<U+0301>pe<U+0301>e' is not a member"},
                   {"[e\u0301pe\u0301e]\nstate:\n  x: Item = \u00e9p\u00e9e",
                    "members are e<U+0301>pe<U+0301>e"}});
  EXPECT_EQ(Cite("a\x1b\n"), "'a<U+001B> '");
}

TEST(Encodings, OtherThanUtf8AreNamed) {
  ExpectOnlyError("", {{std::string("\xff\xfe"
                                    "d\0o\0",
                                    6),
                        "the file is UTF-16"},
                       {std::string("d\0o\0", 4), "the file is UTF-16"},
                       {"domain: d\n# \xe9p\xe9\nstate: {}", "the file is not UTF-8"},
                       {"domain: d\x01", "the control character with code 1"}});
}

TEST(DamagedFiles, LoadOrGiveLocatedErrors) {
  const std::string texts[] = {*ReadFile("examples/domains/squad.htn.yaml"),
                               *ReadFile("examples/domains/semantics.htn.yaml")};
  const std::string_view marks = "()[]{},:-=<>|!&*#'\"\\. \n\t";
  std::mt19937 random(1);
  for (int i = 0; i < 1000; ++i) {
    std::string text = texts[i % 2];
    for (int edits = 1 + i % 3; edits > 0; --edits) {
      const std::string added = random() % 2 == 0
                                    ? std::string(1, marks[random() % marks.size()])
                                    : text.substr(random() % text.size(), random() % 12);
      text.replace(random() % text.size(), random() % 6, added);
    }
    const LoadedDomain loaded = Load(text);
    ASSERT_TRUE(loaded.domain != nullptr || !loaded.diagnostics.empty()) << text;
    for (const Diagnostic& diagnostic : loaded.diagnostics) {
      ASSERT_GE(diagnostic.line, 1) << text;
      ASSERT_GE(diagnostic.column, 1) << text;
    }
  }
}

}  // namespace
}  // namespace htn
