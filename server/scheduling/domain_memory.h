// What domains are charged on the memory account: while they load, and for the code that a program
// compiles only when a request first needs it. The figures are estimates that err upwards.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "htn/planner.h"
#include "planner/compiler/variants.h"
#include "server/scheduling/memory_account.h"

namespace htn::server {

// Of text that is being read and checked.
inline constexpr std::int64_t kBytesPerSourceByte = 260;
// Of one variant of the code, for each term that `ExpandedSize` counts.
inline constexpr std::int64_t kBytesPerTerm = 220;
// Compiling more terms than this takes longer than a slice.
inline constexpr std::int64_t kSlowTerms = 2000;

// What one variant of a program is charged, if its code has that many terms.
std::int64_t VariantBytes(std::int64_t terms);

// To be held while these texts are read and checked. It counts what their aliases copy.
absl::StatusOr<MemoryCharge> ChargeLoading(MemoryAccount& account,
                                           std::span<const std::string_view> texts);

// The same program, which now holds `charge` until its last user lets go.
std::shared_ptr<const Program> WithCharge(std::shared_ptr<const Program> program,
                                          MemoryCharge charge);

// The `ExpandedSize` of a program from `WithCharge`, at once. Of any other, 0.
std::int64_t TermsOf(const std::shared_ptr<const Program>& program);

// Compiles whatever code a search with these options lacks, and adds it to the program's charge.
// It does nothing unless the program came from `WithCharge`. Safe on any thread.
absl::Status PrepareCode(const std::shared_ptr<const Program>& program, const Options& options,
                         SearchLength length = SearchLength::kShort);
// Whether that would take too long for the thread where a request arrives.
bool IsSlowToPrepare(const std::shared_ptr<const Program>& program, const Options& options);

}  // namespace htn::server
