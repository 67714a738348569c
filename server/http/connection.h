// Serves the requests of one HTTP connection, one after another. Every wait for the client has a
// time limit, so that none can hold memory or a connection for as long as it likes.
#pragma once

#include <openssl/types.h>

#include <chrono>
#include <memory>

#include "server/http/exchange.h"
#include "server/http/open_connections.h"
#include "server/http/sockets.h"

namespace htn::server {

// Returns at once, and goes on in the socket's strand until the connection ends. `handler` must
// last until then. A null `tls` leaves it unencrypted. A response after `retirement` is the last.
void ServeConnection(Socket socket, SSL_CTX* tls, std::unique_ptr<OpenConnections::Slot> slot,
                     const HttpHandler& handler, std::chrono::steady_clock::time_point retirement);

}  // namespace htn::server
