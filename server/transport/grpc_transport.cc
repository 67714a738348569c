#include "server/transport/grpc_transport.h"

#include <grpc/grpc.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/codegen/server_callback_handlers.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>

#include <array>
#include <functional>
#include <string>
#include <utility>

#include "planner/base/text.h"
#include "server/transport/grpc_tls.h"
#include "server/transport/grpc_unary.h"
#include "server/transport/stream_reactor.h"
#include "wire/callback_pulse.h"
#include "wire/endpoint.h"

namespace htn::server {
namespace {

using Context = grpc::CallbackServerContext;
using grpc::ByteBuffer;

// gRPC's default, one in five minutes, cuts off game clients that ping to keep a connection open.
constexpr int kMinPingIntervalMs = 5000;
// By default, a stream whose client has vanished would keep its match for two hours.
constexpr int kKeepaliveMs = 60'000;
constexpr int kKeepaliveTimeoutMs = 20'000;
// On one connection. A client's further calls wait on its own side.
constexpr int kMaxOpenCalls = 4096;

// Returns the function that gives a connection to the server that `builder` goes on to start.
std::function<void(int)> AddEntrance(grpc::ServerBuilder& builder, [[maybe_unused]] int listener,
                                     const std::shared_ptr<grpc::ServerCredentials>& credentials) {
#if GRPC_CPP_VERSION_MINOR >= 65
  // In these releases the older interface can abort on a connection that was reset.
  std::unique_ptr<grpc::experimental::PassiveListener> passive;
  builder.experimental().AddPassiveListener(credentials, passive);
  return [entrance = std::shared_ptr(std::move(passive))](int connection) {
    entrance->AcceptConnectedFd(connection).IgnoreError();
  };
#else
  using grpc::experimental::ExternalConnectionAcceptor;
  const std::shared_ptr<ExternalConnectionAcceptor> entrance =
      builder.experimental().AddExternalConnectionAcceptor(
          grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials);
  return [entrance, listener](int connection) {
    ExternalConnectionAcceptor::NewConnectionParameters parameters;
    parameters.listener_fd = listener;
    parameters.fd = connection;
    entrance->HandleNewConnection(&parameters);
  };
#endif
}

}  // namespace

// Declares the methods as gRPC's generated code does, but from the table of calls. So no call can
// be served without its right being checked.
class GrpcTransport::Service final : public grpc::Service {
 public:
  Service(const Router& router, StreamHandlers& streams) {
    using grpc::internal::RpcMethod;
    int index = 0;
    for (const CallInfo& call : kCalls) {
      const bool is_stream = call.rpc == Rpc::kPlanStream;
      if (!is_stream && router.route(call.rpc).request == nullptr) continue;
      paths_[index] = Cat("/", kServiceName, "/", call.name);
      AddMethod(new grpc::internal::RpcServiceMethod(
          paths_[index].c_str(), is_stream ? RpcMethod::BIDI_STREAMING : RpcMethod::NORMAL_RPC,
          nullptr));
      MarkMethodRawCallback(index++, is_stream ? NewStreamHandler(router, streams)
                                               : NewUnaryHandler(router, call.rpc));
    }
  }

  void EndStreams() { open_streams_.EndAll(); }
  bool idle() const { return allocator_.idle(); }

 private:
  grpc::internal::MethodHandler* NewUnaryHandler(const Router& router, Rpc rpc) {
    auto* handler = new grpc::internal::CallbackUnaryHandler<ByteBuffer, ByteBuffer>(
        [&router, rpc](Context* context, const ByteBuffer* /*request*/, ByteBuffer* /*reply*/) {
          return UnaryState::Serve(router, rpc, *context);
        });
    handler->SetMessageAllocator(&allocator_);
    return handler;
  }

  grpc::internal::MethodHandler* NewStreamHandler(const Router& router, StreamHandlers& streams) {
    return new grpc::internal::CallbackBidiHandler<ByteBuffer, ByteBuffer>(
        [this, &router, &streams](Context* context) {
          return new StreamReactor(streams, router, *context, open_streams_);
        });
  }

  std::array<std::string, kCalls.size()> paths_;
  UnaryState::Allocator allocator_;
  StreamReactor::Set open_streams_;
};

GrpcTransport::GrpcTransport(const Router& router, StreamHandlers& streams)
    : router_(router), streams_(streams) {}

GrpcTransport::~GrpcTransport() { Close(Clock::now()); }

absl::StatusOr<Address> GrpcTransport::Listen(const Address& address, const Options& options) {
  auto acceptor = GrpcAcceptor::Open(address, kKeepaliveTimeoutMs);
  if (!acceptor.ok()) return acceptor.status();
  acceptor_ = *std::move(acceptor);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  service_ = std::make_unique<Service>(router_, streams_);
  credentials_ = GrpcCredentials(router_.credentials());

  grpc::ServerBuilder builder;
  std::function<void(int)> entrance = AddEntrance(builder, acceptor_->socket(), credentials_);
  builder.RegisterService(service_.get());
  builder.SetMaxReceiveMessageSize(wire::kMaxMessageBytes);
  builder.SetMaxSendMessageSize(wire::kMaxMessageBytes);
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(options.buffer_bytes));
  // gRPC inflates a message before it looks at its size, and before anyone has seen its token.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kMaxOpenCalls);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveTimeoutMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kMinPingIntervalMs);
  // The grace after that age is endless by default, so a stream keeps its connection.
  if (const auto age = static_cast<int>(options.max_connection_age.count()); age > 0) {
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, age);
  }
  server_ = builder.BuildAndStart();
  if (!server_) return absl::InternalError("gRPC did not start");
  server_->GetHealthCheckService()->SetServingStatus(kServiceName, true);
  pulse_ = std::make_unique<wire::CallbackPulse>();
  acceptor_->Start(std::move(entrance));
  return acceptor_->address();
}

void GrpcTransport::ReportUnhealthy() {
  if (server_) server_->GetHealthCheckService()->Shutdown();
}

void GrpcTransport::Drain() {
  if (!server_ || drained_.valid()) return;
  acceptor_.reset();
  drained_ = std::async(std::launch::async, [this] { server_->Shutdown(); });
  service_->EndStreams();
}

bool GrpcTransport::idle() const { return !server_ || service_->idle(); }

// `Shutdown` waits for every open call, and a health watch never ends by itself.
void GrpcTransport::Close(Clock::time_point deadline) {
  if (!server_) return;
  Drain();
  while (drained_.wait_until(deadline) != std::future_status::ready) {
    grpc_server_cancel_all_calls(server_->c_server());
    deadline = Clock::now() + std::chrono::milliseconds(100);
  }
  drained_.get();
  server_.reset();
  pulse_.reset();
}

}  // namespace htn::server
