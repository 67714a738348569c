#include "server/registry/changes.h"

#include <algorithm>
#include <cstdint>

#include "htn/arrays.h"
#include "planner/base/text.h"
#include "planner/model/names.h"

namespace htn::server {
namespace {

absl::StatusOr<VersionRecords> VersionsOf(const DomainRecords& all, const std::string& name) {
  if (const auto found = all.find(name); found != all.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& domain : all) names.push_back(domain.first);
  return NotRegistered(name, names);
}

std::int64_t BytesOf(const VersionRecords& versions) {
  std::int64_t bytes = 0;
  for (const VersionRecord& version : versions) bytes += version.bytes;
  return bytes;
}

absl::Status CheckExpected(const std::string& name, const VersionRecords& versions,
                           const std::string& expected) {
  if (expected.empty() || expected == (versions.empty() ? kNoVersion : versions.front().id)) {
    return absl::OkStatus();
  }
  return absl::AbortedError(
      Cat("expected_version: domain ", Cite(name), " was expected to be ",
          expected == kNoVersion ? "new" : Cat("at version ", Cite(expected)), ", but ",
          versions.empty() ? "is not registered" : Cat("is at ", versions.front().id),
          "; nothing has changed"));
}

}  // namespace

absl::Status NotRegistered(const std::string& name, const std::vector<std::string>& registered) {
  if (name.empty()) return absl::InvalidArgumentError("the request names no domain");
  return absl::NotFoundError(
      Cat("no domain named ", Cite(name), " is registered", DidYouMean(name, registered)));
}

absl::Status NotKept(const std::string& name, const std::string& id, const std::string& current) {
  return absl::FailedPreconditionError(Cat("version: domain '", name, "' keeps no version ",
                                           Cite(id), "; its current version is ", current));
}

absl::StatusOr<VersionRecords> AfterRegistering(const DomainRecords& all, const std::string& name,
                                                const VersionRecord& added,
                                                const std::string& expected,
                                                const Registry::Limits& limits) {
  VersionRecords versions = all.contains(name) ? all.at(name) : VersionRecords();
  if (!versions.empty() && versions.front().id == added.id) return versions;
  if (absl::Status status = CheckExpected(name, versions, expected); !status.ok()) return status;
  if (versions.empty() && all.size() >= limits.domains) {
    return absl::ResourceExhaustedError(Cat("the server already holds its limit of ",
                                            Count(limits.domains, "domain"),
                                            "; delete one, or raise --max-domains"));
  }

  // What the domain takes now it may keep, so it can be corrected even in a store that is too full.
  std::int64_t others = 0;
  for (const auto& domain : all) others += domain.first == name ? 0 : BytesOf(domain.second);
  const std::int64_t room = std::max(limits.bytes - others, BytesOf(versions));

  std::erase_if(versions, [&](const VersionRecord& kept) { return kept.id == added.id; });
  versions.insert(versions.begin(), added);
  if (versions.size() > limits.versions) versions.resize(limits.versions);
  // Its oldest versions make room, but not the one to which a rollback would return.
  while (BytesOf(versions) > room && versions.size() > 2) versions.pop_back();
  if (BytesOf(versions) <= room) return versions;
  return absl::ResourceExhaustedError(
      Cat("the kept versions of all domains would take ", others + BytesOf(versions),
          " bytes, over the limit of ", limits.bytes,
          "; delete a domain, or raise --max-domain-memory and --memory-limit"));
}

absl::StatusOr<VersionRecords> AfterRollingBack(const DomainRecords& all, const std::string& name,
                                                const std::string& id) {
  absl::StatusOr<VersionRecords> versions = VersionsOf(all, name);
  if (!versions.ok()) return versions;
  const auto first = versions->begin();
  const auto to =
      id.empty() ? std::ranges::find(first + 1, versions->end(), false, &VersionRecord::rolled_back)
                 : std::ranges::find(*versions, id, &VersionRecord::id);
  if (to == versions->end()) {
    if (!id.empty()) return NotKept(name, id, first->id);
    return absl::FailedPreconditionError(
        Cat("domain '", name, "' has no earlier version to roll back to"));
  }
  // Going back withdraws the versions passed over. Undoing a rollback withdraws none.
  if (!to->rolled_back) std::for_each(first, to, [](VersionRecord& v) { v.rolled_back = true; });
  to->rolled_back = false;
  std::rotate(first, to, to + 1);
  return versions;
}

absl::StatusOr<VersionRecords> AfterDeleting(const DomainRecords& all, const std::string& name) {
  if (const auto versions = VersionsOf(all, name); !versions.ok()) return versions.status();
  return VersionRecords();
}

}  // namespace htn::server
