#include "server/http/origin.h"

#include <algorithm>

#include "planner/base/text.h"
#include "server/access/address.h"

namespace htn::server {
namespace {

// Without its port, brackets or final dot.
std::string NameOf(const std::string& host) {
  if (host.starts_with('[')) return host.substr(1, host.find(']') - 1);
  std::string name(Trim(host.substr(0, host.find(':'))));
  if (name.ends_with('.')) name.pop_back();
  return name;
}

}  // namespace

absl::Status CheckOrigin(const std::string& host, const std::string& origin, bool encrypted,
                         std::span<const std::string> allowed) {
  const std::string name = NameOf(host);
  const auto is_name = [&](const std::string& other) {
    return EqualIgnoringCase(name, NameOf(other));
  };
  if (!host.empty() && !IsIpAddress(name) && !is_name("localhost") &&
      std::none_of(allowed.begin(), allowed.end(), is_name)) {
    return absl::PermissionDeniedError(
        Cat("the server does not answer to the host name ", Cite(name), "; see --allow-host"));
  }
  // A proxy in front of an unencrypted listener may have served the page over TLS.
  if (origin.empty() || EqualIgnoringCase(origin, "https://" + host) ||
      (!encrypted && EqualIgnoringCase(origin, "http://" + host))) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      Cat("a web page from ", Cite(origin), " may not use this server"));
}

}  // namespace htn::server
