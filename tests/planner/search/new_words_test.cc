// No key or function is a reserved word, so a domain may use each for a name of its own.
#include "absl/strings/str_replace.h"
#include "tests/planner/search/support.h"

namespace htn {
namespace {

TEST(Names, MayBeAnyKeyOrFunction) {
  const std::pair<const char*, const char*> uses[] = {
      {"state: {WORD: int = 3}", "when: WORD > 2, do: say(WORD)"},
      {"state: {'WORD[Side]': int = 3}", "do: 'say(WORD[left])'"},
      {"derived: {WORD: 3}", "do: say(WORD)"},
      {"derived: {'WORD(int a, int b)': a + b}", "when: 'WORD(1, 1) == 2', do: 'say(WORD(1, 2))'"},
      {"", "let: WORD = 3, do: say(WORD)"},
      {"", "with: Side WORD, when: WORD == right, do: say(3)"},
      {"trees: {WORD: {do: say(3)}}", "do: WORD"},
      {"trees: {'u(int WORD)': {do: say(WORD)}}", "do: u(3)"},
      {"state: {mood: Mood = WORD}", "when: mood == WORD, do: say(3)"},
  };
  for (const char* word :
       {"interrupts", "interruptible", "stay",     "cooldown", "resume",      "alongside",
        "holds",      "until",         "optional", "instant",  "retry_after", "every",
        "never",      "type",          "random",   "is",       "clamp",       "lerp",
        "dot",        "length",        "normalize"}) {
    for (const auto& [declaration, method] : uses) {
      const bool is_member = std::string_view(declaration).find("Mood") != std::string::npos;
      const std::string text = absl::StrReplaceAll(
          Cat("types: {Side: [left, right]", is_member ? ", Mood: [calm, WORD]" : "", "}\n",
              declaration, "\nactions: {say(int n): {}}\ntasks: {t: [{method: WORD, ", method,
              "}]}"),
          {{"WORD", word}});
      EXPECT_EQ(StepsOf(Solve(ProgramFrom(text), "plan: t")), "say(3)") << text;
    }
    const std::string text = absl::StrReplaceAll(
        "types: {Mob: object}\nsensed: {WORD: bool}\nactions: {WORD(Mob m): {when: WORD}}",
        {{"WORD", word}});
    const std::string problem = absl::StrReplaceAll(
        "{plan: WORD(WORD), objects: {Mob: [WORD]}, sensed: {WORD: true}}", {{"WORD", word}});
    EXPECT_EQ(StepsOf(Solve(ProgramFrom(text), problem)), Cat(word, "(", word, ")"));
  }
}

}  // namespace
}  // namespace htn
