// Ticks and their replies, to and from the messages of `PlanStream`.
#pragma once

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "htn/stream.h"

namespace htn::v1 {
class PlanStreamReply;
class PlanStreamRequest;
class StreamOptions;
}  // namespace htn::v1

namespace htn::wire {

// Neither touches the budget.
void EncodeStreamOptions(const MatchOptions& options, v1::StreamOptions& message);
absl::StatusOr<MatchOptions> DecodeStreamOptions(const v1::StreamOptions& message);

// Replaces all of `request`, which leaves it without options.
void EncodeTick(const Tick& tick, v1::PlanStreamRequest& request);
// Checks the shape of every array, and leaves the programs null; the match checks the words.
absl::StatusOr<Tick> DecodeTick(const v1::PlanStreamRequest& request);

// Fills an empty message.
void EncodeTickReply(const TickReply& reply, Objective objective, v1::PlanStreamReply& message);
// Replaces `reply`, reusing its memory. Fails if the message is malformed.
absl::Status DecodeTickReply(const v1::PlanStreamReply& message, TickReply& reply);

}  // namespace htn::wire
