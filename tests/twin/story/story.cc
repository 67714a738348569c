#include "tests/twin/story/story.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/model/spelling.h"

namespace htn::twin {
namespace {

using absl::StrCat;

std::string DescribeLine(const Story& story, const Line& line, int& ticks) {
  const std::string name = NameOf(line.agent);
  switch (line.kind) {
    case Line::Kind::kTick:
      return StrCat("tick ", ticks++, ", of ", line.elapsed.count(), " ms");
    case Line::Kind::kSet:
      return StrCat("  set ", name, ": ", story.Spell(line.fact));
    case Line::Kind::kAdd:
      return StrCat("  add ", story.objects.ids[line.object - 1]);
    case Line::Kind::kRemove:
      return StrCat("  remove ", story.objects.ids[line.object - 1]);
    case Line::Kind::kJoin:
      return StrCat("  join ", name, " of ", story.domain(line.agent).name,
                    story.agents[line.agent].repeat ? ", repeating: " : ": ",
                    story.Spell(line.agent, line.tasks));
    case Line::Kind::kLeave:
      return StrCat("  leave ", name);
    case Line::Kind::kOrder:
      return StrCat("  order ", name, ": ", story.Spell(line.agent, line.tasks));
    case Line::Kind::kFail:
      return StrCat("  fail: ", absl::StrJoin(line.steps, ", "));
    case Line::Kind::kPush:
      return StrCat("  push release ", line.release);
    case Line::Kind::kReload:
      return "  reload";
    case Line::Kind::kReconnect:
      return "  reconnect";
    default:
      return "  check";
  }
}

}  // namespace

std::string NameOf(int agent) { return agent == kWorld ? "world" : StrCat("a", agent); }

std::string Story::Spell(int agent, std::span<const Call> calls) const {
  return absl::StrJoin(calls, ", ", [&](std::string* text, const Call& call) {
    std::vector<Word> words;
    reference::AppendCall(domain(agent), call, words);
    *text += SpellCall(domain(agent), objects, words.data());
  });
}

std::string Story::Spell(const Fact& fact) const {
  const Type type = domain().variables[fact.entry[0]].type;
  return StrCat(SpellEntry(domain(), objects, fact.entry.data()), " = ",
                SpellValue(domain(), objects, type, fact.value.data()));
}

std::string Story::Describe() const {
  std::set<int> used = {0};
  for (const Line& line : lines) used.insert(line.release);
  std::string text;
  for (const int release : used) {
    for (const Version& version : releases[release]) {
      text += StrCat("--- release ", release, "\n", version.files[0].text);
    }
  }
  text += StrCat("--- story\n", cooperative ? "cooperative" : "independent", "; bars last from ",
                 first_backoff.count(), " to ", longest_backoff.count(), " ms\ntakes:");
  for (const auto& [action, time] : takes) text += StrCat(" ", action, "=", time.count());
  int ticks = 0;
  for (const Line& line : lines) text += "\n" + DescribeLine(*this, line, ticks);
  return text + "\n";
}

}  // namespace htn::twin
