// The tokens and the certificate, as their files last held them whole. A thread of its own reads
// the files again. Safe to share between threads.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "server/access/access_options.h"
#include "server/access/address.h"
#include "server/access/certificate.h"
#include "server/access/secret_files.h"
#include "server/access/tokens.h"
#include "wire/repeater.h"

namespace htn::server {

// Refuses a listener that strangers could use, unless the options ask for just that.
absl::Status CheckExposure(const AccessOptions& options, const Address& address);

class Credentials {
 public:
  // Call it once, before anything else. `on_reload` is told whether each later change was taken.
  absl::Status Start(const AccessOptions& options, std::function<void(bool)> on_reload);

  // Null if none is needed.
  const Tokens* tokens() const { return has_tokens_ ? &tokens_ : nullptr; }
  std::shared_ptr<const Certificate> certificate() const;  // Null without TLS.

 private:
  void AddTokens(Right right, const SecretFiles::File& file);
  void AddCertificate(const AccessOptions& options);
  void Reload(const std::function<void(bool)>& on_reload);

  bool has_tokens_ = false;
  Tokens tokens_;
  std::vector<SecretFiles> files_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Certificate> certificate_;  // Guarded by `mutex_`.
  std::optional<wire::Repeater> reloader_;
};

}  // namespace htn::server
