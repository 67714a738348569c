// Who may use the server. An empty path is not used.
#pragma once

#include <string>
#include <vector>

namespace htn::server {

struct AccessOptions {
  std::string plan_tokens;
  std::string manage_tokens;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  bool no_auth = false;    // Listen beyond loopback with neither tokens nor client certificates.
  bool no_reload = false;  // Read the files only at the start.
  std::vector<std::string> allowed_hosts;  // For HTTP, besides localhost and IP addresses.

  bool has_tokens() const { return !plan_tokens.empty() || !manage_tokens.empty(); }
};

}  // namespace htn::server
