// The text of a problem file or a test file, as requests that a form can hold.
#pragma once

#include "absl/status/status.h"
#include "htn/domain.h"

namespace htn::v1 {
class ReadProblemsReply;
class SourceFile;
}  // namespace htn::v1

namespace htn::server {

// INVALID_ARGUMENT, with the place, for a file that is neither.
absl::Status ReadProblemFile(const Domain& domain, const v1::SourceFile& file,
                             v1::ReadProblemsReply& reply);

}  // namespace htn::server
