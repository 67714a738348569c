#include "server/access/certificate.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <string_view>
#include <vector>

#include "planner/base/text.h"

namespace htn::server {
namespace {

template <typename T, auto Free>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;
using Certificates = std::vector<Owned<X509, X509_free>>;

Owned<BIO, BIO_free> Open(const std::string& text) {
  return Owned<BIO, BIO_free>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

// OpenSSL would otherwise ask for one at the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

absl::Status Failure(const char* flag, std::string_view problem) {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  return absl::InvalidArgumentError(
      reason == nullptr ? Cat(flag, ": ", problem) : Cat(flag, ": ", problem, " (", reason, ")"));
}

absl::StatusOr<Certificates> ReadCertificates(const char* flag, const std::string& text) {
  ERR_clear_error();
  const auto input = Open(text);
  Certificates certificates;
  while (X509* next = PEM_read_bio_X509(input.get(), nullptr, NoPassword, nullptr)) {
    certificates.emplace_back(next);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return Failure(flag, "a certificate is damaged or cut short");
  }
  ERR_clear_error();
  if (certificates.empty()) return Failure(flag, "the file holds no PEM certificate");
  return certificates;
}

absl::Status UseIdentity(SSL_CTX* context, const std::string& chain, const std::string& key) {
  const absl::StatusOr<Certificates> certificates = ReadCertificates("--tls-cert", chain);
  if (!certificates.ok()) return certificates.status();
  const Owned<EVP_PKEY, EVP_PKEY_free> parsed(
      PEM_read_bio_PrivateKey(Open(key).get(), nullptr, NoPassword, nullptr));
  ERR_clear_error();
  if (!parsed) return Failure("--tls-key", "the file holds no whole, unencrypted PEM private key");
  X509* const own = certificates->front().get();
  if (X509_check_private_key(own, parsed.get()) != 1) {
    return Failure("--tls-key", "it is not the key of the first certificate in --tls-cert");
  }
  bool used = SSL_CTX_use_certificate(context, own) == 1 &&
              SSL_CTX_use_PrivateKey(context, parsed.get()) == 1;
  for (std::size_t i = 1; used && i < certificates->size(); ++i) {
    used = SSL_CTX_add1_chain_cert(context, (*certificates)[i].get()) == 1;
  }
  return used ? absl::OkStatus() : Failure("--tls-cert", "OpenSSL will not use it");
}

absl::Status RequireClients(SSL_CTX* context, const std::string& authorities) {
  const absl::StatusOr<Certificates> certificates =
      ReadCertificates("--tls-client-ca", authorities);
  if (!certificates.ok()) return certificates.status();
  for (const auto& authority : *certificates) {
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get());
    SSL_CTX_add_client_CA(context, authority.get());
  }
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Certificate>> Certificate::Parse(
    const std::string& chain, const std::string& key, const std::string* client_authorities) {
  const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // Sessions can be resumed only with this context, so a reload checks every client afresh.
  constexpr unsigned char kSessionContext[] = "htnd";
  SSL_CTX_set_session_id_context(context.get(), kSessionContext, sizeof kSessionContext);
  absl::Status status = UseIdentity(context.get(), chain, key);
  if (status.ok() && client_authorities != nullptr) {
    status = RequireClients(context.get(), *client_authorities);
  }
  if (!status.ok()) return status;
  return std::make_shared<const Certificate>(
      Certificate{chain, key, client_authorities == nullptr ? "" : *client_authorities, context});
}

}  // namespace htn::server
