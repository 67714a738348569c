// gRPC's own file watcher would serve whatever it read, a half-written certificate too. Its C
// interface can ask for the certificate instead, but the C++ one does not expose that.
#include "server/transport/grpc_tls.h"

#include <grpc/grpc_security.h>
#include <grpcpp/grpcpp.h>

#include <mutex>
#include <string>
#include <utility>

#if GRPC_CPP_VERSION_MINOR >= 64
#include <grpc/credentials.h>
#endif

namespace htn::server {
namespace {

class Fetcher {
 public:
  explicit Fetcher(const Credentials& credentials) : credentials_(credentials) {}

 protected:
  grpc_server_credentials* Create() {
    const bool mutual = !credentials_.certificate()->client_authorities.empty();
    return grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            mutual ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                   : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE,
            [](void* self, grpc_ssl_server_certificate_config** config) {
              return static_cast<Fetcher*>(self)->Fetch(*config);
            },
            this));
  }

 private:
  grpc_ssl_certificate_config_reload_status Fetch(grpc_ssl_server_certificate_config*& config) {
    const std::lock_guard lock(mutex_);
    const auto before = std::exchange(given_, credentials_.certificate());
    if (given_ == before) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const grpc_ssl_pem_key_cert_pair pair{given_->key.c_str(), given_->chain.c_str()};
    // gRPC insists on authorities here even if it asks no client for a certificate.
    const std::string& authorities =
        given_->client_authorities.empty() ? given_->chain : given_->client_authorities;
    config = grpc_ssl_server_certificate_config_create(authorities.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const Credentials& credentials_;
  std::mutex mutex_;
  std::shared_ptr<const Certificate> given_;  // Guarded by `mutex_`.
};

class FetchedCredentials final : private Fetcher, public grpc::ServerCredentials {
 public:
#if GRPC_CPP_VERSION_MINOR >= 64
  explicit FetchedCredentials(const Credentials& credentials)
      : Fetcher(credentials), ServerCredentials(Create()) {}
#else
  using Fetcher::Fetcher;

 private:
  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*processor*/) override {}

  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* const created = Create();
    const int port = grpc_server_add_http2_port(server, address.c_str(), created);
    grpc_server_credentials_release(created);
    return port;
  }
#endif
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> GrpcCredentials(const Credentials& credentials) {
  if (credentials.certificate() == nullptr) return grpc::InsecureServerCredentials();
  return std::make_shared<FetchedCredentials>(credentials);
}

}  // namespace htn::server
