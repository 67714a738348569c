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
#include "server/scheduling/code_size.h"

namespace htn::server {
namespace {

constexpr std::size_t kCheckingFactor =
    20;  // Checking what aliases copy takes this times the copies.
constexpr std::int64_t kBytesPerVariant = 20 << 10;

// Charged with the version, and usually compiled with it.
constexpr Variants kPlain = VariantOf({});

class ChargedProgram {
 public:
  ChargedProgram(std::shared_ptr<const Program> program, MemoryCharge charge)
      : charge_(std::move(charge)),
        program_(std::move(program)),
        terms_(ExpandedSize(program_->domain())),
        largest_terms_(TermsOfLargestVariant(*program_)),
        compiled_(program_->domain().hddl ? 0 : kPlain) {}

  std::int64_t terms() const { return terms_; }

  bool IsSlow(const Options& options) const {
    return largest_terms_ > kSlowTerms && Lacking(options, SearchLength::kShort) != 0;
  }

  absl::Status Prepare(const Options& options, SearchLength length) {
    const Variants lacking = Lacking(options, length);
    if (lacking == 0) return absl::OkStatus();
    if (absl::Status status = Charge(lacking); !status.ok()) return status;
    for (Variants left = lacking; left != 0; left &= left - 1)
      program_->code(FeaturesOfVariant(std::countr_zero(left)));
    compiled_ |= lacking;
    return absl::OkStatus();
  }

 private:
  Variants Lacking(const Options& options, SearchLength length) const {
    return VariantsFor(*program_, options, length) & ~compiled_;
  }

  absl::Status Charge(Variants variants) {
    const std::lock_guard lock(mutex_);
    const std::int64_t each = VariantBytes(largest_terms_);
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
  const std::int64_t largest_terms_;
  std::atomic<Variants> compiled_;
};

// As the deleter of a pointer to the program, it can be found from any copy of that pointer.
struct Keeper {
  void operator()(const Program* /*program*/) { kept.reset(); }

  std::unique_ptr<ChargedProgram> kept;
};

}  // namespace

std::int64_t VariantBytes(std::int64_t terms) { return kBytesPerVariant + terms * kBytesPerTerm; }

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

absl::Status PrepareCode(const std::shared_ptr<const Program>& program, const Options& options,
                         SearchLength length) {
  const auto* const keeper = std::get_deleter<Keeper>(program);
  return keeper == nullptr ? absl::OkStatus() : keeper->kept->Prepare(options, length);
}

bool IsSlowToPrepare(const std::shared_ptr<const Program>& program, const Options& options) {
  const auto* const keeper = std::get_deleter<Keeper>(program);
  return keeper != nullptr && keeper->kept->IsSlow(options);
}

}  // namespace htn::server
