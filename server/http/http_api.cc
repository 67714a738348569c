#include "server/http/http_api.h"

#include <google/protobuf/arena.h>

#include <chrono>
#include <future>
#include <memory>

#include "absl/strings/numbers.h"
#include "planner/base/text.h"
#include "server/handlers/error_text.h"
#include "server/http/json_reader.h"
#include "server/http/json_writer.h"
#include "server/http/origin.h"
#include "server/log/quote.h"

namespace htn::server {
namespace {

using absl::StatusCode;

constexpr const char* kJsonType = "application/json";
constexpr const char* kContentSecurityPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
constexpr int kMaxTimeoutSeconds = 1'000'000;

int HttpStatusOf(StatusCode code) {
  switch (code) {
    case StatusCode::kInvalidArgument:
      return 400;
    case StatusCode::kUnauthenticated:
      return 401;
    case StatusCode::kPermissionDenied:
      return 403;
    case StatusCode::kNotFound:
      return 404;
    case StatusCode::kAborted:
    case StatusCode::kFailedPrecondition:
      return 409;
    case StatusCode::kResourceExhausted:
      return 429;
    case StatusCode::kCancelled:
      return 499;
    case StatusCode::kUnimplemented:
      return 501;
    case StatusCode::kUnavailable:
      return 503;
    case StatusCode::kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

HttpResponse Failure(const absl::Status& status) {
  // A body that is too large has the code that gRPC gives such a message.
  const bool too_large = absl::IsOutOfRange(status);
  const StatusCode code = too_large ? StatusCode::kResourceExhausted : status.code();
  HttpResponse response{
      too_large ? 413 : HttpStatusOf(code), kJsonType,
      Cat(R"({"code":")", absl::StatusCodeToString(code), R"(","message":)",
          Quoted(FitMessage({status.message().data(), status.message().size()})), "}\n")};
  if (response.status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

HttpResponse WrongMethod(const char* allowed) {
  HttpResponse response = Failure(absl::UnimplementedError(Cat("this path takes ", allowed)));
  response.status = 405;
  response.headers.emplace_back("Allow", allowed);
  return response;
}

absl::StatusOr<Clock::time_point> DeadlineOf(const HttpRequest& request) {
  const std::string text = request.Header("Timeout-Seconds");
  if (text.empty()) return Clock::time_point::max();
  double seconds = 0;
  if (!absl::SimpleAtod(text, &seconds) || !(seconds > 0 && seconds <= kMaxTimeoutSeconds)) {
    return absl::InvalidArgumentError(Cat("Timeout-Seconds: ", Cite(text),
                                          " is not a number above 0 and up to ",
                                          kMaxTimeoutSeconds));
  }
  return Clock::now() + std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
}

absl::StatusOr<Node> ReadMessage(HttpRequest& request, Message& message, MemoryCharge& charge) {
  const absl::StatusOr<std::string> json = request.ReadBody(charge);
  if (!json.ok()) return json.status();
  return ReadJsonRequest(*json, message, charge);
}

class HttpCall final : public Call {
 public:
  HttpCall(Metrics& metrics, Rpc rpc, const HttpRequest& request, Clock::time_point deadline,
           Node structs)
      : Call(metrics, rpc), request_(request), deadline_(deadline), structs_(std::move(structs)) {}

  std::future<absl::Status> result() { return result_.get_future(); }
  Clock::time_point deadline() const override { return deadline_; }
  Node TakeStructs() override { return std::move(structs_); }

  absl::Status Interruption() const override {
    if (Clock::now() >= deadline_) return absl::DeadlineExceededError("the deadline passed");
    return request_.Gone() ? absl::CancelledError("the call was cancelled") : absl::OkStatus();
  }

 private:
  void Send(const absl::Status& status) override { result_.set_value(status); }

  const HttpRequest& request_;
  const Clock::time_point deadline_;
  Node structs_;
  std::promise<absl::Status> result_;
};

}  // namespace

HttpResponse HttpApi::Answer(HttpRequest& request) const {
  const absl::Status origin =
      CheckOrigin(request.Header("Host"), request.Header("Origin"),
                  router_.credentials().certificate() != nullptr, allowed_hosts_);
  HttpResponse response = origin.ok() ? Route(request) : Failure(origin);
  response.headers.insert(response.headers.end(),
                          {{"Cache-Control", "no-store"},
                           {"X-Content-Type-Options", "nosniff"},
                           {"Cross-Origin-Resource-Policy", "same-origin"}});
  router_.metrics().RecordHttpResponse(response.status);
  return response;
}

HttpResponse HttpApi::Route(HttpRequest& request) const {
  const std::string prefix = Cat("/", kServiceName, "/");
  if (const std::string_view path = request.path(); path.starts_with(prefix)) {
    for (const CallInfo& call : kCalls) {
      if (path.substr(prefix.size()) != call.name) continue;
      return request.method() == "POST" ? Invoke(call.rpc, request) : WrongMethod("POST");
    }
  }
  for (const Asset& asset : assets_) {
    if (request.path() != asset.path) continue;
    if (request.method() != "GET" && request.method() != "HEAD") return WrongMethod("GET, HEAD");
    return {.content_type = std::string(asset.content_type),
            .body = std::string(asset.body),
            .headers = {{"Content-Security-Policy", kContentSecurityPolicy}}};
  }
  return Failure(absl::NotFoundError(
      Cat("nothing is at ", Cite(request.path()), "; calls are such as POST ", prefix, "Plan")));
}

HttpResponse HttpApi::Invoke(Rpc rpc, HttpRequest& request) const {
  const auto refuse = [&](const absl::Status& status) {
    const StatusCode code =
        absl::IsOutOfRange(status) ? StatusCode::kResourceExhausted : status.code();
    router_.metrics().RecordRequest(rpc, code, {});
    return Failure(status);
  };
  const absl::Status admitted =
      router_.Admit(rpc, request.Header("Authorization"), [&] { return request.Peer(); });
  if (!admitted.ok()) return refuse(admitted);
  const Router::Route& route = router_.route(rpc);
  if (route.request == nullptr) {
    return Failure(absl::UnimplementedError(Cat(InfoOf(rpc).name, " needs gRPC")));
  }
  const absl::StatusOr<Clock::time_point> deadline = DeadlineOf(request);
  if (!deadline.ok()) return refuse(deadline.status());
  MemoryCharge charge(router_.memory());
  google::protobuf::Arena arena;
  Message& message = *route.request->New(&arena);
  absl::StatusOr<Node> structs = ReadMessage(request, message, charge);
  if (!structs.ok()) return refuse(structs.status());

  Message& reply = *route.reply->New(&arena);
  auto call =
      std::make_unique<HttpCall>(router_.metrics(), rpc, request, *deadline, *std::move(structs));
  std::future<absl::Status> result = call->result();
  router_.Dispatch(rpc, message, reply, charge, std::move(call));
  if (const absl::Status status = result.get(); !status.ok()) return Failure(status);
  std::string json = JsonOf(reply) + '\n';
  if (const absl::Status status = ChargeReply(rpc, json.size(), charge); !status.ok()) {
    return Failure(status);
  }
  return {.content_type = kJsonType, .body = std::move(json), .charge = std::move(charge)};
}

}  // namespace htn::server
