#include "server/transport/router.h"

#include <optional>

#include "planner/base/text.h"
#include "server/log/log.h"
#include "wire/endpoint.h"

namespace htn::server {

absl::Status Router::Admit(Rpc rpc, std::string_view authorization,
                           absl::FunctionRef<std::string()> peer) const {
  if (log::Enabled(log::Level::kDebug))
    log::Debug("call", {{"call", InfoOf(rpc).name}, {"peer", peer()}});
  const Tokens* tokens = credentials_.tokens();
  if (tokens == nullptr) return absl::OkStatus();
  const std::string_view token = BearerToken(authorization);
  const std::optional<Right> right = tokens->RightOf(token);
  if (right && *right >= InfoOf(rpc).right) return absl::OkStatus();

  absl::Status status;
  if (right) {
    metrics_.RecordRefusal(Refusal::kLacksRight);
    status = absl::PermissionDeniedError(Cat("the token may only plan, and ", InfoOf(rpc).name,
                                             " needs the right to manage domains"));
  } else if (token.empty()) {
    metrics_.RecordRefusal(Refusal::kMissingToken);
    status = absl::UnauthenticatedError(
        "the server needs a token, in the header 'Authorization: Bearer TOKEN'");
  } else {
    metrics_.RecordRefusal(Refusal::kWrongToken);
    status = absl::UnauthenticatedError("the server does not accept this token");
  }
  if (refusals_.Allow()) {
    log::Warning("call refused", {{"call", InfoOf(rpc).name}, {"peer", peer()}, {"error", status}});
  }
  return status;
}

absl::Status ChargeReply(Rpc rpc, std::size_t size, MemoryCharge& charge) {
  if (absl::Status status = CheckReplySize(size, wire::kMaxMessageBytes); !status.ok()) {
    return status;
  }
  // A manager's call may have made a change by now, and must not be told that it failed.
  if (InfoOf(rpc).right == Right::kPlan) return charge.Resize(static_cast<std::int64_t>(size));
  charge.Force(static_cast<std::int64_t>(size));
  return absl::OkStatus();
}

}  // namespace htn::server
