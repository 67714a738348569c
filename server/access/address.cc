#include "server/access/address.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "absl/strings/numbers.h"
#include "planner/base/text.h"
#include "wire/endpoint.h"

namespace htn::server {
namespace {

constexpr std::size_t kMaxSocketPathBytes = sizeof(sockaddr_un::sun_path) - 1;

bool IsAbandoned(const std::string& socket_path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  socket_path.copy(address.sun_path, kMaxSocketPathBytes);
  const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const bool refused =
      connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
      errno == ECONNREFUSED;
  close(descriptor);
  return refused;
}

}  // namespace

absl::StatusOr<Address> Address::Parse(const char* flag, const std::string& text) {
  if (text.starts_with("unix:")) {
    const std::string path = text.substr(text.starts_with("unix://") ? 7 : 5);
    if (path.empty() || path.size() > kMaxSocketPathBytes) {
      return absl::InvalidArgumentError(
          Cat(flag, ": the path of a Unix socket has 1 to ", kMaxSocketPathBytes, " bytes"));
    }
    return Address{.flag = flag, .path = path};
  }
  const std::size_t colon = text.rfind(':');
  std::string host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  std::uint32_t port = 0;
  if (colon == std::string::npos || host.empty() ||
      !absl::SimpleAtoi(text.substr(colon + 1), &port) || port > 65535 ||
      (host.find_first_of(":/") != std::string::npos && !bracketed)) {
    return absl::InvalidArgumentError(Cat(flag, ": ", Cite(text), " is not HOST:PORT, such as ",
                                          wire::kDefaultAddress, " or [::1]:7420, or unix:PATH"));
  }
  // The name has two addresses, and a second server would be content with the other.
  if (EqualIgnoringCase(host, "localhost")) host = "127.0.0.1";
  return Address{.flag = flag, .host = host, .port = static_cast<int>(port)};
}

bool Address::IsLocal() const {
  if (in_addr four{}; inet_pton(AF_INET, host.c_str(), &four) == 1) {
    return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  in6_addr six{};
  return is_unix() || (inet_pton(AF_INET6, host.c_str(), &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six));
}

std::string Address::ToString() const {
  if (is_unix()) return "unix:" + path;
  return host.find(':') == std::string::npos ? Cat(host, ":", port) : Cat("[", host, "]:", port);
}

absl::Status Address::Vacate() const {
  std::error_code error;
  if (!is_unix() || !std::filesystem::exists(path, error)) return absl::OkStatus();
  const bool removed = std::filesystem::is_socket(path, error) && IsAbandoned(path) &&
                       std::filesystem::remove(path, error);
  return removed ? absl::OkStatus() : CannotListen();
}

absl::Status Address::CannotListen() const {
  return absl::UnavailableError(Cat("cannot listen on ", ToString(), ": ",
                                    is_unix()
                                        ? "the path is in use, or its folder is not writable"
                                        : "the port is in use, or the host is not this machine",
                                    "; see ", flag));
}

bool IsIpAddress(const std::string& host) {
  in6_addr either{};
  return inet_pton(AF_INET, host.c_str(), &either) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &either) == 1;
}

}  // namespace htn::server
