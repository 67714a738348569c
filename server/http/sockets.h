// Boost.Asio's sockets, in the form that serves TCP and Unix addresses alike. This header is slow
// to compile, so only the files that read and write sockets include it.
#pragma once

#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/strand.hpp>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "server/access/address.h"

namespace htn::server {

namespace asio = boost::asio;
using boost::system::error_code;

using Strand = asio::strand<asio::io_context::executor_type>;  // Runs one handler at a time.
using Socket = asio::basic_stream_socket<asio::generic::stream_protocol, Strand>;
using Acceptor = asio::basic_socket_acceptor<asio::generic::stream_protocol, Strand>;
using Endpoint = asio::generic::stream_protocol::endpoint;

// What `address` stands for. It is empty for an unknown host.
std::vector<Endpoint> EndpointsOf(const Address& address);

// Makes `acceptor` listen, and sets the port if that was 0. `0.0.0.0` is IPv4 alone, and `::` is
// IPv6 and IPv4, whatever the system's default.
absl::Status OpenAcceptor(Acceptor& acceptor, Address& address);

// The IP address at the other end. It is empty for a Unix socket.
std::string PeerOf(const Socket& socket);

}  // namespace htn::server
