#include "server/transport/grpc_transport.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>

#include <chrono>

#include "absl/strings/str_cat.h"
#include "htn/v1/service.grpc.pb.h"
#include "server/transport/arena_allocator.h"
#include "server/transport/grpc_status.h"
#include "server/transport/stream_reactor.h"
#include "wire/endpoint.h"

namespace htn::server {
namespace {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

// gRPC's default, one in five minutes, cuts off game clients that ping to keep a connection open.
constexpr int kMinPingIntervalMs = 5000;
// By default, a stream whose client has vanished would keep its match for two hours.
constexpr int kKeepaliveMs = 60'000;
// Without a deadline, one open health watch would hold a shutdown for ever.
constexpr std::chrono::milliseconds kFlushTime(500);

// The default reactor finishes without a hop to another thread. It has no hook for cancellation, so
// jobs ask between slices.
class GrpcCall final : public Call {
 public:
  GrpcCall(Metrics& metrics, Rpc rpc, Context& context, Reactor& reactor)
      : Call(metrics, rpc), context_(context), reactor_(reactor) {}

  absl::Status Interruption() const override { return InterruptionOf(context_); }

 private:
  void Send(const absl::Status& status) override { reactor_.Finish(ToGrpc(status)); }

  Context& context_;
  Reactor& reactor_;
};

}  // namespace

class GrpcTransport::Service final : public v1::PlanService::CallbackService {
 public:
  Service(DomainHandlers& domains, PlanHandlers& plans, StreamHandlers& streams, Metrics& metrics)
      : domains_(domains), plans_(plans), streams_(streams), metrics_(metrics) {
    SetMessageAllocatorFor_Plan(&plan_allocator_);
  }

  Reactor* RegisterDomain(Context* context, const v1::RegisterDomainRequest* request,
                          v1::RegisterDomainReply* reply) override {
    return Serve(Rpc::kRegisterDomain, domains_, &DomainHandlers::Register, context, request,
                 reply);
  }

  Reactor* CheckDomain(Context* context, const v1::CheckDomainRequest* request,
                       v1::CheckDomainReply* reply) override {
    return Serve(Rpc::kCheckDomain, domains_, &DomainHandlers::Check, context, request, reply);
  }

  Reactor* GetDomain(Context* context, const v1::GetDomainRequest* request,
                     v1::GetDomainReply* reply) override {
    return Serve(Rpc::kGetDomain, domains_, &DomainHandlers::Get, context, request, reply);
  }

  Reactor* ListDomains(Context* context, const v1::ListDomainsRequest* request,
                       v1::ListDomainsReply* reply) override {
    return Serve(Rpc::kListDomains, domains_, &DomainHandlers::List, context, request, reply);
  }

  Reactor* RollBackDomain(Context* context, const v1::RollBackDomainRequest* request,
                          v1::RollBackDomainReply* reply) override {
    return Serve(Rpc::kRollBackDomain, domains_, &DomainHandlers::RollBack, context, request,
                 reply);
  }

  Reactor* DeleteDomain(Context* context, const v1::DeleteDomainRequest* request,
                        v1::DeleteDomainReply* reply) override {
    return Serve(Rpc::kDeleteDomain, domains_, &DomainHandlers::Delete, context, request, reply);
  }

  Reactor* Plan(Context* context, const v1::PlanRequest* request, v1::PlanReply* reply) override {
    return Serve(Rpc::kPlan, plans_, &PlanHandlers::Plan, context, request, reply);
  }

  Reactor* PlanBatch(Context* context, const v1::PlanBatchRequest* request,
                     v1::PlanBatchReply* reply) override {
    return Serve(Rpc::kPlanBatch, plans_, &PlanHandlers::PlanBatch, context, request, reply);
  }

  StreamReactor* PlanStream(Context* context) override {
    return new StreamReactor(streams_, metrics_, *context, open_streams_);
  }

  void EndStreams() { open_streams_.EndAll(); }

 private:
  template <typename Handlers, typename Request, typename Reply>
  Reactor* Serve(Rpc rpc, Handlers& handlers,
                 void (Handlers::*handler)(const Request&, Reply&, CallPtr), Context* context,
                 const Request* request, Reply* reply) {
    Reactor* reactor = context->DefaultReactor();
    (handlers.*handler)(*request, *reply,
                        std::make_unique<GrpcCall>(metrics_, rpc, *context, *reactor));
    return reactor;
  }

  DomainHandlers& domains_;
  PlanHandlers& plans_;
  StreamHandlers& streams_;
  StreamReactor::Set open_streams_;
  Metrics& metrics_;
  ArenaAllocator<v1::PlanRequest, v1::PlanReply> plan_allocator_;
};

GrpcTransport::GrpcTransport(DomainHandlers& domains, PlanHandlers& plans, StreamHandlers& streams,
                             Metrics& metrics)
    : service_(std::make_unique<Service>(domains, plans, streams, metrics)) {}

GrpcTransport::~GrpcTransport() { Close(); }

absl::StatusOr<int> GrpcTransport::Listen(const std::string& address) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();

  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(service_.get());
  builder.SetMaxReceiveMessageSize(wire::kMaxMessageBytes);
  builder.SetMaxSendMessageSize(wire::kMaxMessageBytes);
  // By default a second server would share the port in silence, and take some of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kMinPingIntervalMs);
  server_ = builder.BuildAndStart();
  if (!server_) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", address,
                     ": the port is in use, or the host is not this machine; see --listen"));
  }
  server_->GetHealthCheckService()->SetServingStatus(v1::PlanService::service_full_name(), true);
  return port;
}

void GrpcTransport::ReportUnhealthy() {
  if (server_) server_->GetHealthCheckService()->Shutdown();
}

void GrpcTransport::Close() {
  service_->EndStreams();
  if (server_) server_->Shutdown(std::chrono::system_clock::now() + kFlushTime);
  server_.reset();
}

}  // namespace htn::server
