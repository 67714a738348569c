#include "server/http/http_api.h"

#include <google/protobuf/arena.h>

#include <chrono>
#include <memory>
#include <optional>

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

absl::StatusOr<Clock::time_point> DeadlineOf(const HttpHead& head) {
  const std::string text = head.Header("Timeout-Seconds");
  if (text.empty()) return Clock::time_point::max();
  double seconds = 0;
  if (!absl::SimpleAtod(text, &seconds) || !(seconds > 0 && seconds <= kMaxTimeoutSeconds)) {
    return absl::InvalidArgumentError(Cat("Timeout-Seconds: ", Cite(text),
                                          " is not a number above 0 and up to ",
                                          kMaxTimeoutSeconds));
  }
  return Clock::now() + std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
}

void Answer(Metrics& metrics, HttpRequest& request, HttpResponse response) {
  response.headers.insert(response.headers.end(),
                          {{"Cache-Control", "no-store"},
                           {"X-Content-Type-Options", "nosniff"},
                           {"Cross-Origin-Resource-Policy", "same-origin"}});
  metrics.RecordHttpResponse(response.status);
  request.Respond(std::move(response));
}

// For a call that ends before its body is whole.
void RefuseCall(Metrics& metrics, Rpc rpc, HttpRequest& request, const absl::Status& status) {
  const bool too_large = absl::IsOutOfRange(status);
  metrics.RecordRequest(rpc, too_large ? StatusCode::kResourceExhausted : status.code(), {});
  Answer(metrics, request, Failure(status));
}

std::optional<Rpc> RpcAt(std::string_view path) {
  const std::string prefix = Cat("/", kServiceName, "/");
  if (!path.starts_with(prefix)) return std::nullopt;
  for (const CallInfo& call : kCalls) {
    if (path.substr(prefix.size()) == call.name) return call.rpc;
  }
  return std::nullopt;
}

HttpResponse AssetResponse(std::span<const Asset> assets, const HttpHead& head) {
  for (const Asset& asset : assets) {
    if (head.path != asset.path) continue;
    if (head.method != "GET" && head.method != "HEAD") return WrongMethod("GET, HEAD");
    return {.content_type = std::string(asset.content_type),
            .body = std::string(asset.body),
            .headers = {{"Content-Security-Policy", kContentSecurityPolicy}}};
  }
  return Failure(absl::NotFoundError(
      Cat("nothing is at ", Cite(head.path), "; calls are such as POST /", kServiceName, "/Plan")));
}

// A call whose body has arrived. It holds the two messages.
class HttpCall final : public Call {
 public:
  HttpCall(const Router& router, Rpc rpc, HttpRequest& request, Clock::time_point deadline,
           HttpBody body)
      : Call(router.metrics(), rpc),
        router_(router),
        request_(request),
        deadline_(deadline),
        body_(std::move(body)),
        message_(*router.route(rpc).request->New(&arena_)),
        reply_(*router.route(rpc).reply->New(&arena_)) {}

  // Reads the body, and hands the call to its handler.
  static void Start(std::unique_ptr<HttpCall> owned) {
    HttpCall& call = *owned;
    call.router_.WeighAndParse(
        call.rpc(), call.body_.text.size(), call.body_.charge,
        [&call] { return call.body_.charge.Resize(WeighJson(call.body_.text)); },
        [&call] { return call.Parse(); },
        [&call, owned = std::move(owned)](const absl::Status& status) mutable {
          if (!status.ok()) return call.Finish(status);
          call.router_.route(call.rpc()).handle(call.message_, call.reply_, std::move(owned));
        });
  }

  Clock::time_point deadline() const override { return deadline_; }
  Node TakeStructs() override { return std::move(structs_); }

  absl::Status Interruption() const override {
    if (Clock::now() >= deadline_) return absl::DeadlineExceededError("the deadline passed");
    return request_.Gone() ? absl::CancelledError("the call was cancelled") : absl::OkStatus();
  }

 private:
  absl::Status Parse() {
    absl::StatusOr<Node> structs = ReadJsonRequest(std::exchange(body_.text, {}), message_);
    if (!structs.ok()) return structs.status();
    structs_ = *std::move(structs);
    return absl::OkStatus();
  }

  absl::Status Seal() override {
    json_ = JsonOf(reply_) + '\n';
    return ChargeReply(rpc(), json_.size(), body_.charge);
  }

  void Send(const absl::Status& status) override {
    arena_.Reset();
    Answer(router_.metrics(), request_,
           status.ok() ? HttpResponse{.content_type = kJsonType,
                                      .body = std::move(json_),
                                      .charge = std::move(body_.charge)}
                       : Failure(status));
  }

  const Router& router_;
  HttpRequest& request_;
  const Clock::time_point deadline_;
  HttpBody body_;
  google::protobuf::Arena arena_;
  Message& message_;
  Message& reply_;
  Node structs_;
  std::string json_;  // Of the reply.
};

}  // namespace

void HttpApi::Serve(HttpRequest& request) const {
  const HttpHead& head = request.head();
  Metrics& metrics = router_.metrics();
  const absl::Status origin =
      CheckOrigin(head.Header("Host"), head.Header("Origin"),
                  router_.credentials().certificate() != nullptr, allowed_hosts_);
  if (!origin.ok()) return Answer(metrics, request, Failure(origin));
  const std::optional<Rpc> rpc = RpcAt(head.path);
  if (!rpc) return Answer(metrics, request, AssetResponse(assets_, head));
  if (head.method != "POST") return Answer(metrics, request, WrongMethod("POST"));
  Invoke(*rpc, request);
}

void HttpApi::Invoke(Rpc rpc, HttpRequest& request) const {
  Metrics& metrics = router_.metrics();
  const absl::Status admitted =
      router_.Admit(rpc, request.head().Header("Authorization"), [&] { return request.Peer(); });
  if (!admitted.ok()) return RefuseCall(metrics, rpc, request, admitted);
  if (router_.route(rpc).request == nullptr) {
    return Answer(metrics, request,
                  Failure(absl::UnimplementedError(Cat(InfoOf(rpc).name, " needs gRPC"))));
  }
  const absl::StatusOr<Clock::time_point> deadline = DeadlineOf(request.head());
  if (!deadline.ok()) return RefuseCall(metrics, rpc, request, deadline.status());
  auto start = [this, rpc, &request, until = *deadline](absl::StatusOr<HttpBody> body) {
    if (!body.ok()) return RefuseCall(router_.metrics(), rpc, request, body.status());
    HttpCall::Start(std::make_unique<HttpCall>(router_, rpc, request, until, *std::move(body)));
  };
  request.ReadBody(MemoryCharge(router_.memory()), std::move(start));
}

}  // namespace htn::server
