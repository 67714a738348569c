#include "client/target.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "planner/base/text.h"

namespace htn::client {
namespace {

struct HostAndPort {
  std::string host;  // An IPv6 address has no brackets.
  std::string port;  // With its colon. Empty if there is none.
};

HostAndPort SplitAddress(const std::string& address) {
  if (const std::size_t end = address.find(']'); address.starts_with('[') && end != address.npos) {
    return {address.substr(1, end - 1), address.substr(end + 1)};
  }
  if (std::ranges::count(address, ':') != 1) return {address, ""};
  return {address.substr(0, address.find(':')), address.substr(address.find(':'))};
}

// The usual spelling of an IP address, without its zone. Empty for anything else.
std::string SpellIpAddress(const std::string& host) {
  const std::string bare = host.substr(0, host.find('%'));
  for (const int family : {AF_INET, AF_INET6}) {
    in6_addr bytes{};
    std::array<char, INET6_ADDRSTRLEN> text{};
    if (inet_pton(family, bare.c_str(), &bytes) == 1) {
      return inet_ntop(family, &bytes, text.data(), text.size());
    }
  }
  return "";
}

bool IsThisMachine(const std::string& host) {
  std::string ip = SpellIpAddress(host);
  if (ip.starts_with("::ffff:")) ip.erase(0, 7);
  std::string name = "." + absl::AsciiStrToLower(host);
  if (name.ends_with('.')) name.pop_back();
  return ip.starts_with("127.") || ip == "::1" || ip == "0.0.0.0" || ip == "::" ||
         name.ends_with(".localhost");
}

// What follows the scheme, and any name server, in a target such as dns://SERVER/HOST:PORT.
std::string WithoutScheme(const std::string& address) {
  if (const std::size_t slash = address.rfind('/'); slash != address.npos) {
    return address.substr(slash + 1);
  }
  for (const std::string_view scheme : {"dns:", "ipv4:", "ipv6:"}) {
    if (address.starts_with(scheme)) return address.substr(scheme.size());
  }
  return address;
}

}  // namespace

absl::StatusOr<Target> Target::Parse(const std::string& address) {
  if (address.starts_with("unix:") || address.starts_with("unix-abstract:")) {
    return Target{.uri = address, .is_local = true};
  }
  const std::vector<std::string> items = absl::StrSplit(WithoutScheme(address), ',');
  if (items.size() == 1) {
    return Target{.uri = address, .is_local = IsThisMachine(SplitAddress(items[0]).host)};
  }

  // gRPC takes a list only of one family, after its name. IPv4 addresses have an IPv6 form.
  const bool has_ipv6 = address.find('[') != address.npos;
  Target list{.first_address = std::string(Trim(items[0]))};
  std::vector<std::string> addresses;
  for (const std::string& item : items) {
    const std::string& listed = addresses.emplace_back(Trim(item));
    const auto [host, port] = SplitAddress(listed);
    if (list.listed_hosts.emplace_back(SpellIpAddress(host)).empty() || port.empty()) {
      return absl::InvalidArgumentError(
          Cat("a list of servers holds IP addresses with ports, such as 10.0.0.1:7420, and not ",
              Cite(listed)));
    }
    if (has_ipv6 && !listed.starts_with('[')) addresses.back() = Cat("[::ffff:", host, "]", port);
  }
  list.uri = (has_ipv6 ? "ipv6:" : "ipv4:") + absl::StrJoin(addresses, ",");
  return list;
}

}  // namespace htn::client
