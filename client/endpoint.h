// Where a server is, and how to be let in.
#pragma once

#include <optional>
#include <string>

#include "client/values.h"

namespace htn::client {

// The texts are PEM, not the names of files.
struct Tls {
  std::string authorities;  // That may have signed the server's certificate. Empty: the system's.
  std::string certificate;  // This client's and its key, for a server that asks for one.
  std::string key;
  std::string server_name;  // Expected in the server's certificate. Empty: the address's host.
};

struct Endpoint {
  // "host:port", "unix:PATH" or any other gRPC target. Calls take turns over all the addresses of
  // a host name, or over a list such as "10.0.0.1:7420,10.0.0.2:7420".
  std::string address;
  std::string token;       // Empty sends none.
  std::optional<Tls> tls;  // Without it, calls and the token travel unencrypted.
  // For how long after its first UNAVAILABLE a call is tried again, within its timeout. Zero
  // never does. A rollback or a deletion is never repeated.
  Seconds retry_for{1};
};

}  // namespace htn::client
