// htn check: every diagnostic of each domain.
#include <iostream>

#include "client/cli/commands.h"
#include "client/domain_files.h"
#include "planner/base/text.h"

namespace htn::cli {
namespace {

absl::StatusOr<LoadedDomain> Load(const std::string& domain, const client::Endpoint& server) {
  if (server.address.empty()) return client::LoadDomainFile(domain);
  const absl::StatusOr<client::RemoteDomain> remote = client::Client(server).GetDomain(domain);
  if (!remote.ok()) return remote.status();
  return LoadDomain(remote->domain->files);
}

ExitStatus Check(const std::string& domain, const client::Endpoint& server) {
  const absl::StatusOr<LoadedDomain> loaded = Load(domain, server);
  if (!loaded.ok()) return Fail(loaded.status());
  std::cerr << FormatDiagnostics(loaded->diagnostics);
  if (loaded->domain == nullptr) return ExitStatus::kBadInput;
  std::cout << domain << ": ok";
  if (!loaded->diagnostics.empty())
    std::cout << ", " << Count(loaded->diagnostics.size(), "warning");
  std::cout << '\n';
  return ExitStatus::kSuccess;
}

}  // namespace

ExitStatus RunCheck(const Arguments& arguments) {
  ExitStatus status = ExitStatus::kSuccess;
  for (const std::string& domain : arguments.files) {
    status = Worst(status, Check(domain, arguments.server));
  }
  return status;
}

}  // namespace htn::cli
