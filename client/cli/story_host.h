// The runner that one story is played on, and where its plans come from: this process, or a server.
//
// On a server each domain is registered under a private name, and deleted at the end. So a story
// neither sees nor changes the domains that games use there.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "htn/client.h"
#include "htn/runner.h"
#include "planner/load/story.h"

namespace htn::cli {

class StoryHost {
 public:
  // An empty address plans in-process. `bind` is called whenever the game's callbacks have to be
  // bound: to a new runner, and to a new version of a domain.
  StoryHost(const Story& story, const client::Endpoint& server, const client::SearchOptions& search,
            std::function<void(const Domain&)> bind);
  ~StoryHost();

  // These two give INVALID_ARGUMENT for domains that cannot be used, or cannot be used together.
  // Any other error is trouble with the server.
  absl::Status Open();
  absl::Status Push(const Story::Push& push);

  // Saves the match, and loads it into a new runner.
  absl::Status Reload();
  // With a server, it first waits for the answer to every change.
  absl::Status Tick();
  bool has_lost_server() const { return lost_server_; }

  client::Runner& runner() { return *runner_; }
  client::AgentId AddAgent(const Story::Agent& agent);

 private:
  struct Version {
    std::shared_ptr<const Domain> domain;
    std::string name;  // As the runner knows it.
    std::vector<SourceFile> files;
  };

  absl::Status Prepare(const std::shared_ptr<const Domain>& domain, Version& version);
  absl::Status MakeRunner();
  absl::Status Sync();

  const Story& story_;
  client::SearchOptions search_;
  std::function<void(const Domain&)> bind_;
  std::optional<client::Client> client_;
  std::vector<Version> versions_;       // The current one of each of the story's domains.
  std::vector<std::string> to_delete_;  // From the server.
  std::optional<client::Runner> runner_;
  bool has_pushed_ = false;
  bool lost_server_ = false;
};

}  // namespace htn::cli
