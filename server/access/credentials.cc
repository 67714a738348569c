#include "server/access/credentials.h"

#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/text.h"
#include "server/log/log.h"

namespace htn::server {
namespace {

constexpr std::chrono::milliseconds kPollInterval(400);

absl::Status CheckConsistent(const AccessOptions& options) {
  if (options.tls_cert.empty() != options.tls_key.empty()) {
    return absl::InvalidArgumentError("--tls-cert and --tls-key go together");
  }
  if (options.tls_cert.empty() && !options.tls_client_ca.empty()) {
    return absl::InvalidArgumentError("--tls-client-ca needs --tls-cert and --tls-key");
  }
  if (options.no_auth && (options.has_tokens() || !options.tls_client_ca.empty())) {
    return absl::InvalidArgumentError(
        "--no-auth contradicts --plan-tokens, --manage-tokens and --tls-client-ca");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckExposure(const AccessOptions& options, const Address& address) {
  if (address.IsLocal() || !options.tls_client_ca.empty()) return absl::OkStatus();
  if (options.has_tokens()) {
    if (options.tls_cert.empty()) {
      log::Warning("tokens travel unencrypted", {{"address", address.ToString()}});
    }
  } else if (options.no_auth) {
    log::Warning("authentication is off", {{"address", address.ToString()}});
  } else {
    return absl::InvalidArgumentError(
        Cat(address.flag, " ", address.ToString(),
            " would let anyone on the network in. Give --manage-tokens and --plan-tokens, or "
            "--tls-client-ca, or turn authentication off with --no-auth"));
  }
  return absl::OkStatus();
}

absl::Status Credentials::Start(const AccessOptions& options, std::function<void(bool)> on_reload) {
  if (absl::Status status = CheckConsistent(options); !status.ok()) return status;
  has_tokens_ = options.has_tokens();
  AddTokens(Right::kPlan, {"--plan-tokens", options.plan_tokens});
  AddTokens(Right::kManage, {"--manage-tokens", options.manage_tokens});
  AddCertificate(options);
  for (SecretFiles& files : files_) {
    absl::Status status = options.no_reload ? absl::OkStatus() : files.CheckReloadable();
    if (status.ok()) status = files.Load();
    if (!status.ok()) return status;
  }
  if (!files_.empty() && !options.no_reload) {
    reloader_.emplace(kPollInterval, [this, tell = std::move(on_reload)] { Reload(tell); });
  }
  return absl::OkStatus();
}

std::shared_ptr<const Certificate> Credentials::certificate() const {
  const std::lock_guard lock(mutex_);
  return certificate_;
}

void Credentials::AddTokens(Right right, const SecretFiles::File& file) {
  if (file.path.empty()) return;
  const auto replace = [this, right, flag = file.flag](const SecretFiles::Texts& texts) {
    const absl::Status status = tokens_.Replace(right, texts[0]);
    if (status.ok()) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(flag, ": ", status.message()));
  };
  // Whoever deleted or replaced the file may have done so to withdraw a token.
  const auto withdraw = [this, right, flag = file.flag] {
    tokens_.Replace(right, "").IgnoreError();
    log::Error("tokens withdrawn until their file can be read", {{"flag", flag}});
  };
  files_.emplace_back(std::vector{file}, replace, withdraw);
}

void Credentials::AddCertificate(const AccessOptions& options) {
  if (options.tls_cert.empty()) return;
  std::vector<SecretFiles::File> files = {{"--tls-cert", options.tls_cert},
                                          {"--tls-key", options.tls_key}};
  if (!options.tls_client_ca.empty()) files.push_back({"--tls-client-ca", options.tls_client_ca});
  files_.emplace_back(std::move(files), [this](const SecretFiles::Texts& texts) {
    const auto parsed =
        Certificate::Parse(texts[0], texts[1], texts.size() > 2 ? &texts[2] : nullptr);
    const std::lock_guard lock(mutex_);
    if (parsed.ok()) certificate_ = *parsed;
    return parsed.status();
  });
}

void Credentials::Reload(const std::function<void(bool)>& on_reload) {
  for (SecretFiles& files : files_) {
    const std::optional<absl::Status> result = files.Poll();
    if (!result) continue;
    on_reload(result->ok());
    if (result->ok()) {
      log::Info("credentials reloaded", {{"flag", files.flag()}});
    } else {
      log::Error("credentials not reloaded", {{"error", *result}});
    }
  }
}

}  // namespace htn::server
