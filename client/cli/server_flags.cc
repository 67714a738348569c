#include "client/cli/server_flags.h"

#include <cstdlib>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "client/domain_files.h"
#include "planner/base/text.h"

namespace htn::cli {
namespace {

// The error leaves the path out, in case the secret itself was given for it.
absl::Status ReadInto(const char* flag, const std::string& path, std::string& text) {
  if (path.empty()) return absl::OkStatus();
  const absl::StatusOr<std::string> read = client::ReadFile(path);
  if (read.ok()) text = read->starts_with("\xef\xbb\xbf") ? read->substr(3) : *read;
  if (!text.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      flag, ": cannot use the file: ", read.ok() ? "it is empty" : read.status().message()));
}

// The first token of a file as htnd reads it.
absl::Status ReadToken(const std::string& path, std::string& token) {
  std::string text;
  if (absl::Status status = ReadInto("--token-file", path, text); !status.ok()) return status;
  for (const std::string_view line : SplitLines(text)) {
    token = Trim(line.substr(0, line.find('#')));
    if (!token.empty()) return absl::OkStatus();
  }
  return absl::InvalidArgumentError("--token-file: the file holds no token");
}

}  // namespace

absl::Status ReadCredentials(const ServerFlags& flags, client::Endpoint& endpoint) {
  absl::Status status;
  if (!flags.token_file.empty()) {
    status = ReadToken(flags.token_file, endpoint.token);
  } else if (const char* token = std::getenv("HTN_TOKEN")) {
    endpoint.token = token;
  }
  if (flags.tls_cert.empty() != flags.tls_key.empty()) {
    return absl::InvalidArgumentError("--tls-cert and --tls-key go together");
  }
  if (!flags.tls && (flags.tls_ca + flags.tls_cert + flags.tls_server_name).empty()) return status;
  client::Tls& tls = endpoint.tls.emplace(client::Tls{.server_name = flags.tls_server_name});
  status.Update(ReadInto("--tls-ca", flags.tls_ca, tls.authorities));
  status.Update(ReadInto("--tls-cert", flags.tls_cert, tls.certificate));
  status.Update(ReadInto("--tls-key", flags.tls_key, tls.key));
  return status;
}

}  // namespace htn::cli
