#include "server/http/sockets.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <cstring>

namespace htn::server {
namespace {

using asio::ip::tcp;

bool IsIp(const Endpoint& endpoint) {
  return endpoint.protocol().family() == AF_INET || endpoint.protocol().family() == AF_INET6;
}

tcp::endpoint AsTcp(const Endpoint& endpoint) {
  tcp::endpoint ip;
  std::memcpy(ip.data(), endpoint.data(), endpoint.size());
  return ip;
}

error_code ListenAt(Acceptor& acceptor, const Endpoint& endpoint) {
  try {
    acceptor.open(endpoint.protocol());
    if (IsIp(endpoint)) acceptor.set_option(asio::socket_base::reuse_address(true));
    if (endpoint.protocol().family() == AF_INET6) acceptor.set_option(asio::ip::v6_only(false));
    acceptor.bind(endpoint);
    acceptor.listen();
    return {};
  } catch (const boost::system::system_error& failure) {
    acceptor.close();
    return failure.code();
  }
}

}  // namespace

std::vector<Endpoint> EndpointsOf(const Address& address) {
  if (address.is_unix()) return {asio::local::stream_protocol::endpoint(address.path)};
  std::vector<Endpoint> endpoints;
  asio::io_context io;
  error_code unknown;
  for (const auto& found : tcp::resolver(io).resolve(address.host, std::to_string(address.port),
                                                     tcp::resolver::numeric_service, unknown)) {
    endpoints.emplace_back(found.endpoint());
  }
  return endpoints;
}

absl::Status OpenAcceptor(Acceptor& acceptor, Address& address) {
  if (absl::Status status = address.Vacate(); !status.ok()) return status;
  for (const Endpoint& endpoint : EndpointsOf(address)) {
    error_code error = ListenAt(acceptor, endpoint);
    // On a kernel without IPv6, every address is every IPv4 address.
    if (error == asio::error::address_family_not_supported && address.host == "::") {
      error = ListenAt(acceptor, tcp::endpoint(tcp::v4(), address.port));
    }
    // A second server with the same flags must not settle for the name's next address.
    if (error == asio::error::address_in_use) break;
    if (error) continue;
    if (!address.is_unix()) address.port = AsTcp(acceptor.local_endpoint()).port();
    return absl::OkStatus();
  }
  return address.CannotListen();
}

std::string PeerOf(const Socket& socket) {
  error_code error;
  const Endpoint peer = socket.remote_endpoint(error);
  return !error && IsIp(peer) ? AsTcp(peer).address().to_string() : "";
}

}  // namespace htn::server
