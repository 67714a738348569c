// A batch's searches, in slices and over as many threads as are idle.
#pragma once

#include <cstddef>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "server/scheduling/scheduler.h"
#include "wire/batch.h"
#include "wire/packed_results.h"

namespace htn::server {

using BatchDone = absl::AnyInvocable<void(const absl::StatusOr<wire::PackedResults>&)>;

// Calls `done` once, before returning or later on another thread. The memory that `batch` points
// into must live until then. `done` gets a status if the world is invalid, the caller has gone, the
// executor abandoned the job, or the results came to more than `max_bytes` even if packed.
void ScheduleBatch(const Scheduler& scheduler, Order order, wire::PackedBatch batch,
                   std::size_t max_bytes, BatchDone done);

}  // namespace htn::server
