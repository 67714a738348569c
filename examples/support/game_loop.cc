#include "examples/support/game_loop.h"

#include <iostream>
#include <thread>
#include <utility>

#include "CLI/CLI.hpp"

namespace htn::examples {

int GameLoop::Main(int argc, char** argv, const Program& program) {
  GameLoop loop;
  std::string planner = program.planner;
  CLI::App app(program.description);
  if (program.add_options) program.add_options(app);
  app.add_option("--planner", planner, "Plan in this process, or through a private htnd")
      ->check(CLI::IsMember({"embedded", "server"}))
      ->capture_default_str();
  app.add_flag("--sync", loop.sync_, "Wait for the planner before each tick");
  app.add_option("--speed", loop.speed_, "Game seconds a second, with a server and no --sync")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  absl::Status status = planner == "server" ? loop.StartServer() : absl::OkStatus();
  if (status.ok()) status = program.run(loop);
  if (!status.ok()) std::cerr << "error: " << status.message() << '\n';
  return status.ok() ? 0 : 1;
}

absl::Status GameLoop::StartServer() {
  auto server = HtndProcess::StartSibling();
  if (!server.ok()) return server.status();
  server_ = *std::move(server);
  client_.emplace(server_->address());
  return absl::OkStatus();
}

std::shared_ptr<client::PlannerLink> GameLoop::NewPlanner() const {
  return client_ ? client::RemotePlanner(*client_) : client::EmbeddedPlanner();
}

absl::Status GameLoop::Tick(client::Runner& runner, double seconds) const {
  // A real game spends this time drawing the frame, and the server answers meanwhile.
  if (!is_repeatable()) std::this_thread::sleep_for(client::Seconds(seconds / speed_));
  const absl::Status status = sync_ ? runner.Sync() : absl::OkStatus();
  return status.ok() ? runner.Tick(client::Seconds(seconds)) : status;
}

}  // namespace htn::examples
