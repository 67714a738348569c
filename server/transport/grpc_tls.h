// TLS for gRPC, from the certificate that HTTP uses too.
#pragma once

#include <memory>

#include "server/access/credentials.h"

namespace grpc {
class ServerCredentials;
}  // namespace grpc

namespace htn::server {

// Each handshake takes the certificate of its moment; without one, connections are unencrypted.
// The argument and the result must outlive the server.
std::shared_ptr<grpc::ServerCredentials> GrpcCredentials(const Credentials& credentials);

}  // namespace htn::server
