#include "planner/model/subnormals.h"

#include <limits>

#include "planner/model/name_table.h"
#include "planner/model/names.h"
#include "tests/planner/language/support.h"

namespace htn {
namespace {

using testing::HasSubstr;
using List = std::vector<Word>;

class Subnormals : public testing::Test {
 protected:
  Word Number(std::string_view variable) const { return FindVariable(*domain, variable).value(); }

  absl::Status WithValue(std::string_view variable, Word word, int position = 0) const {
    List values = domain->default_values;
    values[domain->names->value_offsets[Number(variable)] + position] = word;
    return check.CheckValues("values", values);
  }

  const std::shared_ptr<const Domain> domain = Load(kGuard).domain;
  const SubnormalCheck check{*domain};
};

TEST_F(Subnormals, AnIntegerSentForAFloatIsRefusedWithItsLikelyCause) {
  EXPECT_THAT(WithValue("speed", 100).ToString(),
              HasSubstr("values: `speed` has the word 100, which as a float is subnormal (almost "
                        "zero); probably an integer was sent where the bits of a double belong"));
  EXPECT_THAT(WithValue("speed", -100).ToString(), HasSubstr("not a number; probably an integer"));
  EXPECT_THAT(WithValue("belief", 1).ToString(), HasSubstr("`belief`"));
  EXPECT_THAT(WithValue("here", 7, 2).ToString(), HasSubstr("`here`"));
  EXPECT_THAT(check.CheckFacts("facts", List{Number("hp"), 1, 5, Number("path"), 1, 5}).ToString(),
              HasSubstr("facts: `path` has the word 5"));
  const Word mix = FindCallee(*domain, "mix").value();
  EXPECT_THAT(check.CheckCalls("calls", List{kPause, mix, 1, 0, 1, 1, 1, 0, 0, 9}).ToString(),
              HasSubstr("calls: `v` of `mix` has the word 9"));
}

TEST_F(Subnormals, EndAtTheLeastNormalFloat) {
  constexpr Word kLeastNormal = FromFloat(std::numeric_limits<double>::min());
  constexpr Word kSign = std::numeric_limits<Word>::min();
  for (const Word sign : {Word{0}, kSign}) {
    EXPECT_TRUE(WithValue("speed", sign).ok());
    EXPECT_FALSE(WithValue("speed", sign | 1).ok());
    EXPECT_FALSE(WithValue("speed", sign | (kLeastNormal - 1)).ok());
    EXPECT_TRUE(WithValue("speed", sign | kLeastNormal).ok());
    EXPECT_TRUE(WithValue("speed", sign | FromFloat(std::numeric_limits<double>::max())).ok());
  }
  EXPECT_TRUE(WithValue("ammo", 100).ok());
}

TEST_F(Subnormals, MalformedListsAreLeftToThePlanner) {
  EXPECT_TRUE(check.CheckValues("values", List{1}).ok());
  for (const List& facts : {List{-1, 1}, {99, 1}, {Number("here"), 1, 1}}) {
    EXPECT_TRUE(check.CheckFacts("facts", facts).ok());
  }
  for (const List& calls : {List{-2, 1}, {99, 1}, {FindCallee(*domain, "mix").value(), 1}}) {
    EXPECT_TRUE(check.CheckCalls("calls", calls).ok());
  }
}

}  // namespace
}  // namespace htn
