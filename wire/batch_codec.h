// Batches and their results, to and from the messages of `PlanBatch`.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "htn/arrays.h"
#include "htn/domain.h"
#include "wire/batch.h"
#include "wire/packed_results.h"

namespace htn::v1 {
class PlanBatchReply;
class PlanBatchRequest;
}  // namespace htn::v1

namespace htn::wire {

// The field `objective` of a request.
absl::StatusOr<Objective> DecodeObjective(const std::string& name);

// Sets every field but `domain`, `version`, `budget` and `no_cache`. `request` may be reused.
void EncodeBatch(const Batch& batch, v1::PlanBatchRequest& request);

// Checks the shape of every array; the planner checks the words. INVALID_ARGUMENT names the field.
// The result points into `request`.
absl::StatusOr<PackedBatch> DecodeBatch(const Domain& domain, const v1::PlanBatchRequest& request);

// Sets every field of an empty reply but the versions.
void EncodeResults(const BatchResults& results, Objective objective, v1::PlanBatchReply& reply);
void EncodeResults(const PackedResults& results, Objective objective, v1::PlanBatchReply& reply);

// Replaces `results`, reusing its memory. Fails if the reply is malformed or has another size.
absl::Status DecodeResults(const v1::PlanBatchReply& reply, std::size_t agent_count,
                           BatchResults& results);

}  // namespace htn::wire
