// Saves that are not as they were written.
#include <gmock/gmock.h>

#include <limits>
#include <string_view>

#include "planner/live/token_bytes.h"
#include "planner/match/save.h"
#include "tests/client/runner/town.h"

namespace htn::client {
namespace {

using testing::HasSubstr;

// Saves and tokens are numbers throughout, for each character of an ASCII text reads as one.
using Numbers = std::vector<Word>;

constexpr std::size_t kFormatPlace = 1 + match::kSaveMark.size();

Numbers Unseal(std::string_view bytes) {
  Numbers numbers;
  TokenReader in(bytes);
  for (Word number = in.Number(); in.ok(); number = in.Number()) numbers.push_back(number);
  numbers.pop_back();
  return numbers;
}

std::string Seal(const Numbers& numbers) {
  std::string bytes;
  TokenWriter out(bytes);
  for (const Word number : numbers) out.Number(number);
  out.Seal();
  return bytes;
}

// Gives the numbers with each one in turn made wrong, in several ways.
void ForEachDamage(Numbers numbers, const std::function<void(const Numbers&)>& use) {
  for (Word& number : numbers) {
    const Word right = number;
    for (const Word wrong : {right ^ 1, Word{-1}, Word{63}, std::numeric_limits<Word>::max()}) {
      number = wrong;
      if (wrong != right && !testing::Test::HasFailure()) use(numbers);
    }
    number = right;
  }
}

class DamagedSaveTest : public testing::Test {
 protected:
  DamagedSaveTest() {
    town.Populate();
    town.Play(Town::kBusiestTick);
    save = town.runner.Save().value();
  }

  void ExpectRefusal(std::string_view damaged) {
    EXPECT_EQ(town.runner.Load(damaged).code(), absl::StatusCode::kInvalidArgument);
    EXPECT_EQ(town.runner.Save().value(), save);
  }

  // A wrong number may well describe another match. Then that one must play and save.
  void LoadOrRefuse(const std::string& damaged) {
    const std::string before = town.runner.Save().value();
    if (!town.runner.Load(damaged).ok()) {
      ++refused;
      EXPECT_EQ(town.runner.Save().value(), before);
      return;
    }
    ++accepted;
    for (int tick = 0; tick < 3; ++tick) {
      for (const AgentId agent : town.runner.agents()) town.runner.plan(agent);
      town.runner.Tick(Seconds(0.3)).IgnoreError();
    }
    EXPECT_EQ(town.runner.Load(town.runner.Save().value()), absl::OkStatus());
  }

  // A remote match does all that an embedded one does with a save, and sends it on too.
  Town town{{.cooperative = true}, std::make_shared<LocalLink>()};
  std::string save;
  int refused = 0;
  int accepted = 0;
};

TEST_F(DamagedSaveTest, EveryTruncationIsRefused) {
  for (std::size_t size = 0; size < save.size() && !HasFailure(); ++size) {
    ExpectRefusal(save.substr(0, size));
  }
  ExpectRefusal(save + '\0');
  ExpectRefusal(save + save);
}

TEST_F(DamagedSaveTest, EveryChangeOfOneByteIsRefused) {
  for (std::size_t at = 0; at < save.size() && !HasFailure(); ++at) {
    std::string damaged = save;
    for (int change = 1; change < 256; ++change) {
      damaged[at] = static_cast<char>(save[at] ^ change);
      if (town.runner.Load(damaged).ok()) FAIL() << "byte " << at << ", changed by " << change;
    }
    ExpectRefusal(damaged);
  }
}

TEST_F(DamagedSaveTest, EveryResealedTruncationIsRefused) {
  Numbers numbers = Unseal(save);
  ASSERT_EQ(Seal(numbers), save);
  while (numbers.size() > kFormatPlace + 1 && !HasFailure()) {
    numbers.pop_back();
    ExpectRefusal(Seal(numbers));
  }
}

TEST_F(DamagedSaveTest, ALaterFormatIsNamed) {
  Numbers numbers = Unseal(save);
  numbers[kFormatPlace] = 99;
  const absl::Status status = town.runner.Load(Seal(numbers));
  EXPECT_EQ(status.code(), absl::StatusCode::kFailedPrecondition);
  EXPECT_THAT(std::string(status.message()), HasSubstr("the save has format 99"));
}

TEST_F(DamagedSaveTest, AWrongNumberUnderAGoodSealIsRefusedOrHarmless) {
  ForEachDamage(Unseal(save), [this](const Numbers& numbers) { LoadOrRefuse(Seal(numbers)); });
  EXPECT_GT(refused, accepted);
  EXPECT_GT(accepted, 0);
}

// Each plan is a token, with a seal of its own.
TEST_F(DamagedSaveTest, AWrongNumberInAPlanIsRefusedOrHarmless) {
  const Numbers whole = Unseal(save);
  std::size_t tokens = 0;
  TokenReader in(save);
  for (auto next = whole.begin(); next != whole.end(); ++next, in.Number()) {
    const std::string_view token = TokenReader(in).Text();
    if (token.size() < 16 || !TokenReader(token).HasWholeSeal()) continue;
    ++tokens;
    const Numbers plan = Unseal(token);
    ForEachDamage(plan, [&](const Numbers& damaged) {
      const std::string text = Seal(damaged);
      Numbers numbers(whole.begin(), next);
      numbers.push_back(std::ssize(text));
      Append(numbers, Unseal(text + '\0'));
      numbers.insert(numbers.end(), next + std::ssize(plan) + 2, whole.end());
      LoadOrRefuse(Seal(numbers));
    });
  }
  EXPECT_EQ(tokens, town.runner.agents().size());
  EXPECT_GT(refused, 0);
  EXPECT_GT(accepted, 0);
}

}  // namespace
}  // namespace htn::client
