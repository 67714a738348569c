// How the commands that use a server are let in.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "htn/client.h"

namespace htn::cli {

// The strings but for `tls_server_name` are the names of files. Empty is not given.
struct ServerFlags {
  std::string token_file;
  bool tls = false;  // Any of those below implies it.
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_server_name;
};

// Reads the files into `endpoint`. Without a token file, the token is the variable HTN_TOKEN.
absl::Status ReadCredentials(const ServerFlags& flags, client::Endpoint& endpoint);

}  // namespace htn::cli
