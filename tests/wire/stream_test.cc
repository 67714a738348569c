// A stream's messages.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>

#include "htn/v1/stream.pb.h"
#include "wire/stream_codec.h"

namespace htn::wire {
namespace {

TEST(StreamCodec, EveryFieldOfATickArrives) {
  constexpr std::array kLists = {&Changes::world,  &Changes::added,    &Changes::tasks,
                                 &Changes::values, &Changes::facts,    &Changes::sensed,
                                 &Changes::bars,   &Changes::progress, &Changes::under_way};
  Changes changes{.domain = "d",
                  .version = "v",
                  .edits = {{3, ""}, {4, "b"}},
                  .objects = Objects{{2}, {"a", ""}},
                  .restored = {{5, 6, "token"}}};
  for (Word word = 1; const auto list : kLists) changes.*list = {word *= -100, 1};
  v1::PlanStreamRequest request;
  EncodeTick({.removed = {-7}, .changes = {changes}, .reset = true, .lockstep = true}, request);

  const absl::StatusOr<Tick> tick = DecodeTick(request);
  ASSERT_EQ(tick.status(), absl::OkStatus());
  EXPECT_TRUE(tick->reset && tick->lockstep);
  EXPECT_THAT(tick->removed, testing::ElementsAre(-7));
  const Changes& read = tick->changes.at(0);
  EXPECT_EQ(read.domain + read.version, "dv");
  EXPECT_THAT(read.edits,
              testing::ElementsAre(testing::FieldsAre(3, ""), testing::FieldsAre(4, "b")));
  EXPECT_THAT(read.objects.value_or(Objects()).ids, testing::ElementsAre("a", ""));
  EXPECT_THAT(read.restored, testing::ElementsAre(testing::FieldsAre(5, 6, "token")));
  for (const auto list : kLists) EXPECT_EQ(read.*list, changes.*list);
}

TEST(StreamCodec, EachOptionArrivesByItself) {
  constexpr std::array kFlags = {&MatchOptions::cooperative, &MatchOptions::tokens,
                                 &MatchOptions::runner, &MatchOptions::allow_subnormals};
  for (const auto set : kFlags) {
    MatchOptions options;
    options.*set = true;
    v1::StreamOptions message;
    EncodeStreamOptions(options, message);
    const MatchOptions read = DecodeStreamOptions(message).value();
    for (const auto flag : kFlags) EXPECT_EQ(read.*flag, flag == set);
  }
}

}  // namespace
}  // namespace htn::wire
