// The command line and the frames that all three simulations share: where plans come from, whether
// a tick waits for them, and how fast the game runs.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "examples/support/htnd_process.h"
#include "htn/client.h"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own name.
class App;
}

namespace htn::examples {

class GameLoop {
 public:
  struct Program {
    std::string description;
    std::string planner;  // The default: "embedded" or "server".
    std::function<absl::Status(const GameLoop&)> run;
    std::function<void(CLI::App&)> add_options = nullptr;
  };

  // Reads the command line, starts a server if one is wanted, and runs the program. Returns the
  // exit status.
  static int Main(int argc, char** argv, const Program& program);

  std::shared_ptr<client::PlannerLink> NewPlanner() const;  // For one runner.
  absl::Status Tick(client::Runner& runner, double seconds) const;
  // Otherwise it matters in which tick each of the server's replies arrives.
  bool is_repeatable() const { return !client_ || sync_; }

 private:
  absl::Status StartServer();

  bool sync_ = false;
  int speed_ = 50;
  std::unique_ptr<HtndProcess> server_;
  std::optional<client::Client> client_;
};

}  // namespace htn::examples
