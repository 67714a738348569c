// The least that a gRPC server can do for `Plan`: it parses the request into an arena, and sends a
// reply of four steps that it serialised at the start. Prints its address, and serves until killed.
#include <google/protobuf/arena.h>
#include <grpcpp/grpcpp.h>

#include <array>
#include <iostream>
#include <memory>
#include <string>

#include "absl/synchronization/mutex.h"
#include "htn/v1/service.grpc.pb.h"

namespace htn::bench {
namespace {

class FixedService final
    : public v1::PlanService::WithRawCallbackMethod_Plan<v1::PlanService::Service> {
 public:
  FixedService() {
    v1::PlanReply reply;
    reply.set_version(std::string(64, '0'));
    reply.set_outcome(v1::OUTCOME_FOUND);
    for (const char* action : {"stand", "walk", "scan", "idle"}) {
      v1::Step& step = *reply.add_steps();
      step.set_action(action);
      step.set_text(action);
    }
    const grpc::Slice bytes(reply.SerializeAsString());
    reply_ = grpc::ByteBuffer(&bytes, 1);
  }

  grpc::ServerUnaryReactor* Plan(grpc::CallbackServerContext* context,
                                 const grpc::ByteBuffer* request,
                                 grpc::ByteBuffer* reply) override {
    alignas(8) std::array<char, 8192> block;
    google::protobuf::Arena arena(block.data(), block.size());
    grpc::ByteBuffer bytes = *request;
    const grpc::Status status = grpc::SerializationTraits<v1::PlanRequest>::Deserialize(
        &bytes, v1::PlanRequest::default_instance().New(&arena));
    *reply = reply_;
    grpc::ServerUnaryReactor* const reactor = context->DefaultReactor();
    reactor->Finish(status);
    return reactor;
  }

 private:
  using WithRawCallbackMethod_Plan::Plan;

  grpc::ByteBuffer reply_;
};

}  // namespace
}  // namespace htn::bench

int main() {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  grpc::EnableDefaultHealthCheckService(true);  // The SDK asks for it.
  htn::bench::FixedService service;
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(&service);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) return 1;
  std::cout << "127.0.0.1:" << port << std::endl;
  server->Wait();
}
