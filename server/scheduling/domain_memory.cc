#include "server/scheduling/domain_memory.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <mutex>
#include <utility>

#include "htn/document.h"
#include "planner/base/input_limits.h"
#include "planner/check/expanded_size.h"
#include "planner/compiler/program.h"
#include "planner/document/alias_bytes.h"

namespace htn::server {
namespace {

constexpr std::size_t kCheckingFactor =
    20;  // Checking what aliases copy takes this times the copies.
constexpr std::int64_t kBytesPerVariant = 20 << 10;

// A set of a program's variants has a bit for each. The first three are its plain code for `first`,
// for an optimising objective, and for `best_utility`.
using Variants = unsigned;
constexpr int kTiers = 3;
constexpr int kFirstTraced = kTiers;
constexpr int kFirstRecorded = 2 * kTiers;
constexpr int kObserved = 3 * kTiers;
constexpr Variants kPlain = 1;  // Charged with the version, and usually compiled with it.

Variants VariantsFor(const Program& program, const Options& options) {
  const bool is_watched = options.explain || options.running;
  if (program.domain().hddl && options.objective == Objective::kAny && !is_watched)
    return 0;  // No code runs.
  const int tier = Optimizes(options.objective) + (options.objective == Objective::kBestUtility);
  Variants variants = 1U << ((options.running || options.decompose ? kFirstRecorded : 0) + tier);
  // A running plan is reviewed in the first tier, and a tick that remembers failures needs the
  // next.
  if (options.running) variants |= 3U << kFirstRecorded;
  if (options.explain) variants |= 1U << (kFirstTraced + tier);
  if (program.analysis().has_teams) variants |= 1U << kObserved;
  return variants;
}

Features FeaturesOf(int variant) {
  if (variant == kObserved) return {.observed = true};
  const int tier = variant % kTiers;
  return {.valued = tier > 0,
          .utility = tier > 1,
          .traced = variant - tier == kFirstTraced,
          .recorded = variant - tier == kFirstRecorded};
}

class ChargedProgram {
 public:
  ChargedProgram(std::shared_ptr<const Program> program, MemoryCharge charge)
      : charge_(std::move(charge)),
        program_(std::move(program)),
        terms_(ExpandedSize(program_->domain())),
        compiled_(program_->domain().hddl ? 0 : kPlain) {}

  std::int64_t terms() const { return terms_; }

  bool IsSlow(const Options& options) const { return terms_ > kSlowTerms && Lacking(options) != 0; }

  absl::Status Prepare(const Options& options) {
    const Variants lacking = Lacking(options);
    if (lacking == 0) return absl::OkStatus();
    if (absl::Status status = Charge(lacking); !status.ok()) return status;
    for (Variants left = lacking; left != 0; left &= left - 1)
      program_->code(FeaturesOf(std::countr_zero(left)));
    compiled_ |= lacking;
    return absl::OkStatus();
  }

 private:
  Variants Lacking(const Options& options) const {
    return VariantsFor(*program_, options) & ~compiled_;
  }

  absl::Status Charge(Variants variants) {
    const std::lock_guard lock(mutex_);
    const std::int64_t each = kBytesPerVariant + terms_ * kBytesPerTerm;
    absl::Status status =
        charge_.Resize(charge_.bytes() + std::popcount(variants & ~charged_) * each);
    if (status.ok()) charged_ |= variants;
    return status;
  }

  std::mutex mutex_;
  MemoryCharge charge_;        // Guarded by `mutex_`.
  Variants charged_ = kPlain;  // Guarded by `mutex_`.
  const std::shared_ptr<const Program> program_;
  const std::int64_t terms_;
  std::atomic<Variants> compiled_;
};

// As the deleter of a pointer to the program, it can be found from any copy of that pointer.
struct Keeper {
  void operator()(const Program* /*program*/) { kept.reset(); }

  std::unique_ptr<ChargedProgram> kept;
};

}  // namespace

// Counting the aliases parses the texts, which the first charge pays for.
absl::StatusOr<MemoryCharge> ChargeLoading(MemoryAccount& account,
                                           std::span<const std::string_view> texts) {
  MemoryCharge charge(account, MemoryUse::kDomains);
  const auto add = [&](std::size_t bytes) {
    return charge.Resize(charge.bytes() + static_cast<std::int64_t>(bytes) * kBytesPerSourceByte);
  };
  std::size_t written = 0;
  for (const std::string_view text : texts) written += text.size();
  if (absl::Status status = add(written); !status.ok()) return status;
  std::size_t copied = 0;
  for (const std::string_view text : texts) {
    const std::size_t bytes = AliasBytes(text);
    if (bytes == kMaxAliasBytes) {
      // It is nearly sure to be refused as it is parsed, which costs far less and says where.
      if (absl::Status status = add(bytes / kCheckingFactor); !status.ok()) return status;
      if (!ParseDocument("", text).ok()) continue;
    }
    copied += bytes;
  }
  if (absl::Status status = add(std::min(copied, kMaxAliasBytes)); !status.ok()) return status;
  return charge;
}

std::shared_ptr<const Program> WithCharge(std::shared_ptr<const Program> program,
                                          MemoryCharge charge) {
  const Program* const pointer = program.get();
  return {pointer, Keeper{std::make_unique<ChargedProgram>(std::move(program), std::move(charge))}};
}

std::int64_t TermsOf(const std::shared_ptr<const Program>& program) {
  const auto* const keeper = std::get_deleter<Keeper>(program);
  return keeper == nullptr ? 0 : keeper->kept->terms();
}

absl::Status PrepareCode(const std::shared_ptr<const Program>& program, const Options& options) {
  const auto* const keeper = std::get_deleter<Keeper>(program);
  return keeper == nullptr ? absl::OkStatus() : keeper->kept->Prepare(options);
}

bool IsSlowToPrepare(const std::shared_ptr<const Program>& program, const Options& options) {
  const auto* const keeper = std::get_deleter<Keeper>(program);
  return keeper != nullptr && keeper->kept->IsSlow(options);
}

}  // namespace htn::server
