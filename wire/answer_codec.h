// An answer, to and from the reply of `Plan`.
#pragma once

#include "absl/status/statusor.h"
#include "htn/answer.h"

namespace htn::v1 {
class PlanReply;
}  // namespace htn::v1

namespace htn::wire {

// Sets every field of an empty reply but `version`.
void EncodeAnswer(Answer answer, v1::PlanReply& reply);

// Fails on an outcome, a reason or a kind of argument that this release does not know.
absl::StatusOr<Answer> DecodeAnswer(const v1::PlanReply& reply);

}  // namespace htn::wire
