// The rules for changing a domain's kept versions. Each is given all that the store holds, inside
// the transaction that writes its result, so the rules hold whichever replica applies them.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "server/registry/registry.h"
#include "server/store/record.h"

namespace htn::server {

absl::Status NotRegistered(const std::string& name, const std::vector<std::string>& registered);
absl::Status NotKept(const std::string& name, const std::string& id, const std::string& current);

// These give the versions that the domain `name` has afterwards, as `Registry` describes.
absl::StatusOr<VersionRecords> AfterRegistering(const DomainRecords& all, const std::string& name,
                                                const VersionRecord& added,
                                                const std::string& expected,
                                                const Registry::Limits& limits);
absl::StatusOr<VersionRecords> AfterRollingBack(const DomainRecords& all, const std::string& name,
                                                const std::string& id);
absl::StatusOr<VersionRecords> AfterDeleting(const DomainRecords& all, const std::string& name);

}  // namespace htn::server
