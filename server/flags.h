// htnd's command line and environment.
#pragma once

#include <optional>

#include "server/log/log.h"
#include "server/server.h"

namespace htn::server {

inline constexpr int kBadInputExitStatus = 2;

struct Flags {
  ServerOptions server;
  log::Level log_level = log::Level::kInfo;
  log::Format log_format = log::Format::kText;
  bool probe = false;
};

// A flag that is not given takes the value of HTND_<ITS_NAME>, if that is set. Returns an exit
// status if the program should end, having written its help or an error.
std::optional<int> ReadFlags(int argc, char** argv, Flags& flags);

}  // namespace htn::server
