// The round of a batch that is cooperative or whose domain has `holds`, in slices. Each agent
// depends on those before it, so it has one thread at a time.
#pragma once

#include <cstddef>

#include "server/scheduling/batch_job.h"

namespace htn::server {

// As `ScheduleBatch`.
void ScheduleCooperativeBatch(const Scheduler& scheduler, Order order, wire::PackedBatch batch,
                              std::size_t max_bytes, BatchDone done);

}  // namespace htn::server
