// The server's side of TLS, checked once and then used by both transports. Immutable.
#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace htn::server {

struct Certificate {
  // Fails unless every block is whole and the key is the certificate's. The texts are PEM.
  static absl::StatusOr<std::shared_ptr<const Certificate>> Parse(
      const std::string& chain, const std::string& key, const std::string* client_authorities);

  std::string chain;
  std::string key;
  std::string client_authorities;    // If there are any, a client needs a certificate from one.
  std::shared_ptr<SSL_CTX> context;  // The same, for OpenSSL.
};

}  // namespace htn::server
