// htn push, list, get, rollback and delete.
#include <iostream>

#include "absl/strings/match.h"
#include "absl/time/time.h"
#include "client/cli/commands.h"
#include "client/domain_files.h"

namespace htn::cli {
namespace {

using client::Client;

void PrintCurrent(const client::DomainInfo& info) {
  std::cout << info.name << ' ' << info.version << '\n';
}

void WarnOfBrokenVersions(const client::DomainInfo& info) {
  for (const client::VersionInfo& kept : info.history) {
    if (!kept.error.empty()) std::cerr << "warning: " << kept.error << '\n';
  }
}

}  // namespace

ExitStatus RunPush(const Arguments& arguments) {
  const auto files = client::ReadDomainFiles(arguments.domain);
  if (!files.ok()) return Fail(files.status());
  const auto registration = Client(arguments.server).RegisterDomain(*files, arguments.version);
  if (!registration.ok()) return Fail(registration.status());
  std::cerr << FormatDiagnostics(registration->warnings);
  if (registration->unchanged) std::cerr << "unchanged: this version was already current\n";
  PrintCurrent(registration->info);
  return ExitStatus::kSuccess;
}

ExitStatus RunList(const Arguments& arguments) {
  const auto domains = Client(arguments.server).ListDomains();
  if (!domains.ok()) return Fail(domains.status());
  for (const client::DomainInfo& info : *domains) {
    WarnOfBrokenVersions(info);
    PrintCurrent(info);
  }
  return ExitStatus::kSuccess;
}

// The result is a stream of YAML documents, one for each file, with the rest in comments.
ExitStatus RunGet(const Arguments& arguments) {
  const auto remote = Client(arguments.server).GetSources(arguments.domain, arguments.version);
  if (!remote.ok()) return Fail(remote.status());
  WarnOfBrokenVersions(remote->info);
  for (const client::VersionInfo& kept : remote->info.history) {
    const char* standing = kept.rolled_back ? "rolled back" : "earlier";
    std::cout << "# version " << kept.version << ' '
              << absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromChrono(kept.registered_at),
                                  absl::UTCTimeZone())
              << ' ' << (kept.version == remote->info.version ? "current" : standing) << '\n';
  }
  for (const SourceFile& file : remote->files) {
    std::cout << "--- # " << file.path << '\n'
              << file.text << (absl::EndsWith(file.text, "\n") ? "" : "\n");
  }
  return ExitStatus::kSuccess;
}

ExitStatus RunRollBack(const Arguments& arguments) {
  const auto info = Client(arguments.server).RollBackDomain(arguments.domain, arguments.version);
  if (!info.ok()) return Fail(info.status());
  PrintCurrent(*info);
  return ExitStatus::kSuccess;
}

ExitStatus RunDelete(const Arguments& arguments) {
  const absl::Status status = Client(arguments.server).DeleteDomain(arguments.domain);
  return status.ok() ? ExitStatus::kSuccess : Fail(status);
}

}  // namespace htn::cli
