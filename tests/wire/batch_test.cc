#include <cstdint>
#include <functional>
#include <random>

#include "gmock/gmock.h"
#include "htn/v1/batch.pb.h"
#include "tests/server/shop_domain.h"
#include "wire/batch_codec.h"

namespace htn::wire {
namespace {

using shop::Callee;
using shop::Copy;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using List = std::vector<Word>;

TEST(Words, TakeTheNarrowestWidthAndComeBackExactly) {
  const std::vector<std::pair<Word, int>> cases = {
      {0, 1},         {127, 1},       {-128, 1},         {128, 2},
      {-129, 2},      {32767, 2},     {-32768, 2},       {32768, 4},
      {-32769, 4},    {INT32_MAX, 4}, {INT32_MIN, 4},    {Word{INT32_MAX} + 1, 8},
      {INT64_MAX, 8}, {INT64_MIN, 8}, {FromFloat(2), 8}, {Word{INT32_MIN} - 1, 8}};
  for (const auto& [word, width] : cases) {
    for (const int position : {0, 17, 36}) {
      List words(37, -1);
      words[position] = word;
      std::string bytes;
      ASSERT_EQ(Pack(words, bytes), width) << word;
      List back;
      PackedWords{bytes, width}.Unpack(back);
      EXPECT_EQ(back, words);
    }
  }
}

TEST(Words, AreLittleEndian) {
  std::string bytes;
  Pack(List{0x0102, -2}, bytes);
  EXPECT_EQ(bytes, "\x02\x01\xfe\xff");
}

TEST(Words, PackedInPiecesAreAsIfPackedAtOnce) {
  Packer packer;
  List all;
  for (const List& piece : {List{}, {1, -2}, {300}, {-3}, {-70000, 4}, {INT64_MIN}, {5}}) {
    packer.Append(piece);
    all.insert(all.end(), piece.begin(), piece.end());
    std::string bytes;
    EXPECT_EQ(packer.packed().width, Pack(all, bytes));
    EXPECT_EQ(packer.packed().bytes, bytes);
  }
  packer.clear();
  packer.Append(List{7});
  EXPECT_EQ(packer.packed().bytes, "\x07");
}

TEST(Words, ListsPackedInPartsAreAsIfPackedAtOnce) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 100; ++round) {
    ListPacker all;
    List sizes;
    List words;
    for (int part = 0; part < 3; ++part) {
      ListPacker lists;
      const int shift = 63 - static_cast<int>(random() % 40);
      for (int count = static_cast<int>(random() % 600); count > 0; --count) {
        List list(random() % (random() % 200 == 0 ? 3000 : 6));
        for (Word& word : list) word = static_cast<Word>(random()) >> shift;
        lists.Add(list);
        sizes.push_back(std::ssize(list));
        words.insert(words.end(), list.begin(), list.end());
      }
      all.Add(lists);
    }
    EXPECT_EQ(all.word_count(), words.size());
    for (const auto& [packer, expected] : {std::pair(all.sizes(), sizes), {all.words(), words}}) {
      std::string bytes;
      ASSERT_EQ(packer.packed().width, Pack(expected, bytes));
      ASSERT_TRUE(packer.packed().bytes == bytes) << round;
    }
  }
}

class BatchCodec : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(domain, nullptr);
    batch.shared.world = {.objects = {.counts = {2}, .ids = {"ann", "bob"}}, .facts = {2, 300}};
    batch.shared.objective = Objective::kCheapest;
    batch.shared.goal = {0, 1};
    batch.agents.Add({.values = List{1, 2}, .calls = List{7}});
    batch.agents.Add(
        {.values = List{3, 4}, .facts = List{3, 1, 9}, .calls = List{8, 8}, .seed = ~0ULL});
    batch.agents.Add({.values = List{5, 6}, .calls = List{9}});
    EncodeBatch(batch, request);
  }

  const std::shared_ptr<const Domain> domain = shop::LoadShop();
  Batch batch;
  v1::PlanBatchRequest request;
};

TEST_F(BatchCodec, CarriesEveryPartOfABatch) {
  const PackedBatch packed = DecodeBatch(*domain, request).value();
  EXPECT_EQ(packed.agent_count, 3);
  EXPECT_THAT(packed.shared.world.objects.ids, ElementsAre("ann", "bob"));
  EXPECT_THAT(packed.shared.world.facts, ElementsAre(2, 300));
  EXPECT_THAT(packed.shared.goal, ElementsAre(0, 1));
  EXPECT_EQ(packed.shared.objective, Objective::kCheapest);

  Agents last_two;
  packed.Unpack(1, 3, last_two);
  const Agent second = AgentOf(packed.shared, last_two, 0);
  EXPECT_THAT(Copy(second.values), ElementsAre(3, 4));
  EXPECT_THAT(Copy(second.facts), ElementsAre(3, 1, 9));
  EXPECT_THAT(Copy(second.calls), ElementsAre(8, 8));
  EXPECT_EQ(second.seed, ~0ULL);
  const Agent third = AgentOf(packed.shared, last_two, 1);
  EXPECT_THAT(Copy(third.values), ElementsAre(5, 6));
  EXPECT_THAT(Copy(third.facts), IsEmpty());
  EXPECT_THAT(Copy(third.calls), ElementsAre(9));
  EXPECT_EQ(third.seed, 0);
}

TEST_F(BatchCodec, CarriesTheValuesOfManyAgentsAsTheyGrowWider) {
  Batch many{.shared = {.world = batch.shared.world}, .plan = "buy"};
  List sent;
  for (Word agent = 0; agent < 3000; ++agent) {
    const List values = {agent / 20, agent < 2900 ? -agent : agent << 40};
    many.Add({.values = values});
    sent.insert(sent.end(), values.begin(), values.end());
  }
  EncodeBatch(many, request);
  Agents got;
  DecodeBatch(*domain, request).value().Unpack(0, 3000, got);
  EXPECT_EQ(got.values, sent);
}

TEST_F(BatchCodec, AReusedRequestKeepsNothingAndAgentsTakeTheDefaults) {
  Batch next{.shared = {.world = batch.shared.world}, .plan = "bow(bob)"};
  next.agents.Add({});
  EncodeBatch(next, request);
  const PackedBatch packed = DecodeBatch(*domain, request).value();
  Agents agents;
  packed.Unpack(0, 1, agents);
  const Agent agent = AgentOf(packed.shared, agents, 0);
  EXPECT_EQ(Copy(agent.values), domain->default_values);
  EXPECT_THAT(Copy(agent.facts), IsEmpty());
  EXPECT_THAT(Copy(agent.calls), ElementsAre(Callee(*domain, "bow"), 2));
  EXPECT_EQ(agent.seed, 0);
  EXPECT_THAT(packed.shared.goal, IsEmpty());
}

TEST_F(BatchCodec, NamesTheFieldOfAMalformedRequest) {
  using Request = v1::PlanBatchRequest;
  const std::vector<std::pair<std::function<void(Request&)>, std::string>> cases = {
      {[](Request& r) { r.mutable_values()->set_width(3); }, "values: the width is 3"},
      {[](Request& r) { r.mutable_values()->set_width(0); }, "values: the width is 0"},
      {[](Request& r) { r.mutable_values()->set_width(4); }, "values: 6 bytes do not make whole"},
      {[](Request& r) { r.mutable_values()->set_width(2); }, "values: has 3 words, but 3 agents"},
      {[](Request& r) { r.set_agent_count(0); }, "values: has 6 words, but 0 agents"},
      {[](Request& r) { r.mutable_seeds()->set_data("ab"); }, "seeds: has 2 words"},
      {[](Request& r) { r.mutable_goal()->set_width(16); }, "goal: the width is 16"},
      {[](Request& r) { r.mutable_world_facts()->set_data("abc"); }, "world_facts: 3 bytes"},
      {[](Request& r) { r.mutable_facts()->clear_sizes(); }, "facts: the sizes add up to 0"},
      {[](Request& r) { r.mutable_facts()->mutable_sizes()->set_data("\1\1"); },
       "facts.sizes: has 2 words"},
      {[](Request& r) { r.mutable_facts()->mutable_sizes()->set_data("\1\1\2"); },
       "facts.sizes: agent 2 has the size 2, but 1 words are left"},
      {[](Request& r) { r.mutable_facts()->mutable_sizes()->set_data("\2\xff\2"); },
       "facts.sizes: agent 1 has the size -1"},
      {[](Request& r) { r.add_object_counts(1); }, "object_counts: has 2 counts"},
      {[](Request& r) { r.add_object_ids("cy"); }, "object_ids: has 3 ids"},
      {[](Request& r) { r.set_objective("cheepest"); }, "objective: 'cheepest' is not"},
      {[](Request& r) { r.set_plan("buy"); }, "give exactly one of"},
      {[](Request& r) { r.clear_agent_calls(); }, "give exactly one of"},
      {[](Request& r) {
         r.clear_agent_calls();
         r.set_plan("biy");
       },
       "did you mean 'buy'"},
  };
  for (const auto& [damage, message] : cases) {
    Request damaged = request;
    damage(damaged);
    const absl::Status status = DecodeBatch(*domain, damaged).status();
    EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument) << message;
    EXPECT_THAT(status.ToString(), HasSubstr(message));
  }
}

TEST(ResultsCodec, CarriesEachAgentsOwnResult) {
  BatchResults later;
  later.Add(Result{.outcome = Outcome::kError, .search_steps = 2, .message = "division by zero"});
  later.Add(Result{.outcome = Outcome::kFound,
                   .proven_best = false,
                   .steps = List{1, 500},
                   .tasks_left = List{kPause, 7},
                   .waits = List{0},
                   .value = 2.5});
  later.Add(Result{.outcome = Outcome::kNeedsFacts, .missing = List{3, 1}});
  BatchResults sent;
  sent.Add(Result{.outcome = Outcome::kFound, .steps = List{3}, .search_steps = 5});
  sent.Add(later);
  v1::PlanBatchReply reply;
  EncodeResults(sent, Objective::kCheapest, reply);
  EXPECT_EQ(reply.outcomes(), std::string({v1::OUTCOME_FOUND, v1::OUTCOME_ERROR, v1::OUTCOME_FOUND,
                                           v1::OUTCOME_NEEDS_FACTS}));
  EXPECT_THAT(reply.totals(), ElementsAre(0, 0, 2.5, 0));

  BatchResults got;
  ASSERT_TRUE(DecodeResults(reply, 4, got).ok());
  EXPECT_EQ(got.search_steps, 7);
  EXPECT_THAT(Copy(got[0].steps), ElementsAre(3));
  EXPECT_TRUE(got[0].proven_best);
  EXPECT_EQ(got[0].message, "");
  EXPECT_EQ(got[1].message, "division by zero");
  EXPECT_THAT(Copy(got[1].steps), IsEmpty());
  EXPECT_THAT(Copy(got[2].steps), ElementsAre(1, 500));
  EXPECT_THAT(Copy(got[2].tasks_left), ElementsAre(kPause, 7));
  EXPECT_THAT(Copy(got[2].waits), ElementsAre(0));
  EXPECT_EQ(got[2].value, 2.5);
  EXPECT_FALSE(got[2].proven_best);
  EXPECT_THAT(Copy(got[3].missing), ElementsAre(3, 1));

  EXPECT_FALSE(DecodeResults(reply, 5, got).ok());
  reply.mutable_steps()->clear_words();
  EXPECT_THAT(DecodeResults(reply, 4, got).ToString(), HasSubstr("steps.sizes"));
}

TEST(ResultsCodec, JoinedPartsGiveTheReplyOfOnePart) {
  constexpr int kAgents = 12;
  const auto add = [](int agent, BatchResults& results) {
    const auto sometimes = [agent](int period) { return List(agent % period == 1 ? 2 : 0, agent); };
    results.AddRunning({.outcome = static_cast<Outcome>(agent % 3),
                        .proven_best = agent % 4 != 2,
                        .steps = sometimes(2),
                        .search_steps = agent,
                        .tasks_left = sometimes(3),
                        .waits = sometimes(4),
                        .missing = sometimes(5),
                        .value = agent % 5 == 3 ? 0.5 : 0,
                        .message = agent % 6 == 2 ? "why" : "",
                        .reason = static_cast<Reason>(agent % 7),
                        .continues = agent % 4 == 3},
                       std::string(agent % 3, 't'), agent % 5 / 4);
  };
  const auto reply_of = [&](int cut) {
    BatchResults first;
    BatchResults second;
    for (int agent = 0; agent < kAgents; ++agent) add(agent, agent < cut ? first : second);
    first.Add(second);
    v1::PlanBatchReply reply;
    EncodeResults(first, Objective::kCheapest, reply);
    return std::pair(reply.SerializeAsString(), first.least_bytes());
  };
  for (int cut = 0; cut < kAgents; ++cut) EXPECT_EQ(reply_of(cut), reply_of(kAgents)) << cut;
}

TEST(ResultsCodec, LeavesOutWhatNoAgentHas) {
  BatchResults results;
  results.Add(Result{.outcome = Outcome::kFound, .steps = List{3}});
  v1::PlanBatchReply reply;
  EncodeResults(results, Objective::kFirst, reply);
  reply.clear_outcomes();
  reply.clear_steps();
  EXPECT_EQ(reply.ByteSizeLong(), 0);
}

}  // namespace
}  // namespace htn::wire
