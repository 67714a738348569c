#include "client/channel.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/tls_credentials_options.h>

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "client/target.h"
#include "wire/endpoint.h"

namespace htn::client {
namespace {

namespace tls_api = grpc::experimental;

// A replica that is draining fails its health check, and so gets no more calls.
constexpr const char* kServiceConfig = R"({"loadBalancingConfig": [{"round_robin": {}}],
                                          "healthCheckConfig": {"serviceName": ""}})";

// Accepts a certificate for any address of a list, since a call may go to any of them. gRPC has
// checked the chain by then.
class ListVerifier final : public tls_api::ExternalCertificateVerifier {
 public:
  explicit ListVerifier(std::vector<std::string> hosts) : hosts_(std::move(hosts)) {}

  bool Verify(tls_api::TlsCustomVerificationCheckRequest* request,
              std::function<void(grpc::Status)> /*later*/, grpc::Status* status) override {
    const bool listed = std::ranges::any_of(request->ip_names(), [this](const auto& name) {
      return std::ranges::count(hosts_, std::string(name.begin(), name.end())) > 0;
    });
    *status = listed ? grpc::Status::OK
                     : grpc::Status(grpc::UNAUTHENTICATED,
                                    "the server's certificate is for none of the listed addresses");
    return true;  // It has decided already.
  }

  void Cancel(tls_api::TlsCustomVerificationCheckRequest* /*request*/) override {}

 private:
  const std::vector<std::string> hosts_;
};

// Current releases of gRPC deprecate these names, but 1.51 has no others.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
std::shared_ptr<grpc::ChannelCredentials> ListCredentials(const Tls& tls, const Target& target) {
  tls_api::TlsChannelCredentialsOptions options;
  std::vector<tls_api::IdentityKeyCertPair> identity;
  if (!tls.key.empty()) identity.push_back({tls.key, tls.certificate});
  if (!tls.authorities.empty() || !identity.empty()) {
    options.set_certificate_provider(
        std::make_shared<tls_api::StaticDataCertificateProvider>(tls.authorities, identity));
  }
  if (!tls.authorities.empty()) options.watch_root_certs();
  if (!identity.empty()) options.watch_identity_key_cert_pairs();
  options.set_certificate_verifier(
      tls_api::ExternalCertificateVerifier::Create<ListVerifier>(target.listed_hosts));
  options.set_check_call_host(false);
  return tls_api::TlsCredentials(options);
}
#pragma GCC diagnostic pop

std::shared_ptr<grpc::ChannelCredentials> CredentialsFor(const std::optional<Tls>& tls,
                                                         const Target& target) {
  if (!tls) return grpc::InsecureChannelCredentials();
  if (target.is_list() && tls->server_name.empty()) return ListCredentials(*tls, target);
  return grpc::SslCredentials({tls->authorities, tls->key, tls->certificate});
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const Endpoint& endpoint) {
  const absl::StatusOr<Target> target = Target::Parse(endpoint.address);
  if (!target.ok()) return target.status();

  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(wire::kMaxMessageBytes);
  arguments.SetServiceConfigJSON(kServiceConfig);
  // By default gRPC waits from one second to two minutes before it tries a lost server again, and
  // 30 seconds before it looks a name up again, in which time every replica may have been replaced.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  // gRPC's own layer for retries slows every call, so it is on only where the SDK's is off.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, endpoint.retry_for > Seconds(0) ? 0 : 1);
  // Gives up on a host that has vanished, in time for a call to be tried on another.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 20'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 5000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // gRPC would send everything through a proxy that the environment names. That proxy could read
  // unencrypted calls and their token, and can reach neither this machine nor a list.
  if (!endpoint.tls || target->is_local || target->is_list()) {
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  }
  if (endpoint.tls && !endpoint.tls->server_name.empty()) {
    arguments.SetSslTargetNameOverride(endpoint.tls->server_name);
  } else if (target->is_list()) {
    arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, target->first_address);
  }
  return grpc::CreateCustomChannel(target->uri, CredentialsFor(endpoint.tls, *target), arguments);
}

}  // namespace htn::client
