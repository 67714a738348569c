#include "planner/load/calls.h"

#include "planner/model/names.h"
#include "tests/planner/language/support.h"

namespace htn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Calls : public testing::Test {
 protected:
  static constexpr Word kOrc = (Word{1} << 61) + 7;

  absl::StatusOr<std::vector<Word>> Read(std::string_view text) const {
    return ReadCalls(*domain, text, [&](std::string_view id) -> std::optional<FoundObject> {
      if (id == "orc" || id == "orc, 7") return FoundObject{kOrc, *FindType(*domain, "Enemy")};
      if (id == "wall") return FoundObject{3, *FindType(*domain, "Cover")};
      return std::nullopt;
    });
  }
  std::string Mistake(std::string_view text) const { return Read(text).status().ToString(); }
  Word Callee(std::string_view name) const { return FindCallee(*domain, name).value(); }

  const std::shared_ptr<const Domain> domain = Load(kGuard).domain;
};

TEST_F(Calls, TakeTheirObjectsFromTheFinder) {
  EXPECT_THAT(Read("fire(orc), pause, reload, fire('orc, 7')").value(),
              ElementsAre(Callee("fire"), kOrc, kPause, Callee("reload"), Callee("fire"), kOrc));
  EXPECT_THAT(Read("mix(-2, 3, true, wary, orc, vec3(0, 1, 0))").value(),
              ElementsAre(Callee("mix"), -2, FromFloat(3), 1, 1, kOrc, 0, FromFloat(1), 0));
  EXPECT_THAT(Read(" \n").value(), IsEmpty());
}

TEST_F(Calls, NeedLiteralsOfTheRightType) {
  EXPECT_THAT(Mistake("fire(target)"), HasSubstr("literal arguments and no loop: 'fire(target)'"));
  EXPECT_THAT(Mistake("fire(e) for e in Enemy"), HasSubstr("literal arguments and no loop"));
  EXPECT_THAT(Mistake("fire(troll)"), HasSubstr("plan: unknown object 'troll'"));
  EXPECT_THAT(Mistake("fire(wall)"), HasSubstr("Cover"));
  EXPECT_THAT(Mistake("relaod"), HasSubstr("did you mean 'reload'?"));
}

TEST_F(Calls, AmongListedObjectsMayBeAScript) {
  const Node node = ParseDocument("", "{plan: reload, objects: {Enemy: [orc, imp]}}").value();
  Objects objects = ReadProblem(*domain, node).value().world.objects;
  const auto mistake = [&](std::string_view text) {
    return ReadTasks(*domain, text, objects).status().ToString();
  };
  EXPECT_THAT(ReadTasks(*domain, "fire(imp)", objects)->calls, ElementsAre(Callee("fire"), 2));
  EXPECT_NE(ReadTasks(*domain, "fire(e) for e in Enemy", objects)->script, nullptr);
  EXPECT_THAT(mistake("fire(orcs)"), HasSubstr("did you mean 'orc'?"));
  EXPECT_THAT(mistake(""), HasSubstr("nothing to plan"));
  objects.ids[1] = "orc";
  EXPECT_THAT(mistake("reload"), HasSubstr("'orc' is already listed under Enemy"));
}

}  // namespace
}  // namespace htn
