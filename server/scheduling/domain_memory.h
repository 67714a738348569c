// What domains are charged on the memory account.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "planner/compiler/compiler.h"
#include "server/scheduling/memory_account.h"

namespace htn::server {

// To be held while source files of that size in all are read, checked and compiled.
absl::StatusOr<MemoryCharge> ChargeLoading(MemoryAccount& account, std::size_t source_bytes);

// Likewise for these texts, with what their aliases copy. Any of them may be YAML.
absl::StatusOr<MemoryCharge> ChargeLoading(MemoryAccount& account,
                                           std::span<const std::string_view> texts);

// The same program, which now holds `charge` until its last user lets go.
std::shared_ptr<const Program> WithCharge(std::shared_ptr<const Program> program,
                                          MemoryCharge charge);

}  // namespace htn::server
