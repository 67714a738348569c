#include "client/cli/story_host.h"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>
#include <random>
#include <utility>

#include "absl/strings/str_format.h"
#include "client/cli/backend.h"
#include "planner/base/text.h"
#include "wire/domain_files.h"

namespace htn::cli {
namespace {

constexpr client::Seconds kTickTime{1.0 / Story::kTicksPerSecond};

std::string PrivateName() {
  std::random_device random;
  return absl::StrFormat("story-%08x%08x", random(), random());
}

// A root file that imports the real one, which keeps its path and its lines for messages.
SourceFile RenamingRoot(const std::string& name, const std::string& real_root) {
  const nlohmann::json root = {{"domain", name}, {"import", real_root}};
  return {name + ".json", root.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
}

}  // namespace

StoryHost::StoryHost(const Story& story, const client::Endpoint& server,
                     const client::SearchOptions& search, std::function<void(const Domain&)> bind)
    : story_(story), search_(search), bind_(std::move(bind)), versions_(story.domains.size()) {
  if (!server.address.empty()) client_.emplace(server);
}

StoryHost::~StoryHost() {
  // A version that the runner is still sending must not arrive after the deletion.
  if (client_ && has_pushed_ && !lost_server_) runner_->Sync().IgnoreError();
  runner_.reset();  // Or it would register its domains again.
  for (const std::string& name : to_delete_) {
    const absl::Status status = client_->DeleteDomain(name);
    if (status.ok() || absl::IsNotFound(status)) continue;
    std::cerr << "htn: warning: cannot delete the story's domain " << name
              << " from the server: " << status.message() << '\n';
  }
}

absl::Status StoryHost::Open() {
  for (std::size_t i = 0; i < versions_.size(); ++i) {
    if (absl::Status status = Prepare(story_.domains[i], versions_[i]); !status.ok()) return status;
  }
  return MakeRunner();
}

absl::Status StoryHost::Push(const Story::Push& push) {
  has_pushed_ = true;
  Version& version = versions_[push.domain];
  absl::Status status = Prepare(push.version, version);
  if (status.ok()) status = runner_->UpdateDomain(version.files);
  if (status.ok()) bind_(*version.domain);
  return status;
}

absl::Status StoryHost::Reload() {
  const absl::StatusOr<std::string> save = runner_->Save();
  if (!save.ok()) return save.status();
  const absl::Status status = MakeRunner();
  return status.ok() ? runner_->Load(*save) : status;
}

absl::Status StoryHost::Tick() {
  const absl::Status status = client_ ? Sync() : absl::OkStatus();
  return status.ok() ? runner_->Tick(kTickTime) : status;
}

client::AgentId StoryHost::AddAgent(const Story::Agent& agent) {
  return runner_->AddAgent(
      agent.tasks,
      {.repeat = agent.repeat, .seed = agent.seed, .domain = versions_[agent.domain].name});
}

absl::Status StoryHost::Prepare(const std::shared_ptr<const Domain>& domain, Version& version) {
  if (!client_) {
    version = {domain, domain->name, domain->files};
    return absl::OkStatus();
  }
  if (domain->hddl) {
    return absl::InvalidArgumentError("a story of an HDDL domain can be played only in-process");
  }
  absl::StatusOr<std::vector<SourceFile>> files = wire::PortableFiles(*domain);
  if (!files.ok()) return files.status();
  const bool is_new = version.name.empty();
  const std::string name = is_new ? PrivateName() : version.name;
  files->insert(files->begin(), RenamingRoot(name, files->front().path));
  const auto registered = client_->RegisterDomain(*files, is_new ? client::kNoVersion : "");
  if (!registered.ok()) return registered.status();
  if (is_new) to_delete_.push_back(name);
  version = {domain, name, *std::move(files)};
  return absl::OkStatus();
}

absl::Status StoryHost::MakeRunner() {
  runner_.emplace(client_ ? client::RemotePlanner(client_->WithTimeout(kSearchTimeout), search_)
                          : client::EmbeddedPlanner(),
                  versions_.front().files,
                  client::RunnerOptions{.cooperative = story_.cooperative,
                                        .objective = story_.objective,
                                        .budget = BudgetOf(search_)});
  for (const Version& version : std::span(versions_).subspan(1)) {
    if (absl::Status status = runner_->AddDomain(version.files); !status.ok()) return status;
  }
  for (const Version& version : versions_) bind_(*version.domain);
  return absl::OkStatus();
}

// A long search is waited for, but a server that cannot be reached only for one `Sync`.
absl::Status StoryHost::Sync() {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  absl::Status status;
  do {
    status = runner_->Sync();
  } while (absl::IsDeadlineExceeded(status) && runner_->connection().ok() &&
           Clock::now() - start < kSearchTimeout);
  lost_server_ = absl::IsDeadlineExceeded(status) || (!status.ok() && !runner_->connection().ok());
  return status;
}

}  // namespace htn::cli
