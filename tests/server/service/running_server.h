// A fixture with a real server in this process, and the shop domain registered.
#pragma once

#include <google/protobuf/util/json_util.h>
#include <grpcpp/grpcpp.h>

#include <array>
#include <cstdio>
#include <memory>
#include <string>

#include "gmock/gmock.h"
#include "htn/v1/service.grpc.pb.h"
#include "server/server.h"
#include "tests/server/shop_domain.h"
#include "wire/batch_codec.h"
#include "wire/domain_codec.h"
#include "wire/endpoint.h"

namespace htn::server {

using Stub = v1::PlanService::Stub;

// A call's status and reply.
template <typename Reply>
struct Response {
  grpc::Status status;
  Reply reply;
};

MATCHER_P2(FailsWith, code, text, "") {
  *result_listener << "status " << arg.error_code() << ": " << arg.error_message();
  return arg.error_code() == code && arg.error_message().find(text) != std::string::npos;
}

class RunningServer : public testing::Test {
 protected:
  void SetUp() override { Restart({}); }

  void Restart(ServerOptions options) {
    options.listen = "127.0.0.1:0";
    options.metrics = "127.0.0.1:0";
    options.http = "";
    options.store.location = kMemoryStore;
    options.drain_delay = {};
    server = Server::Start(options).value();
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(wire::kMaxMessageBytes);
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    channel = grpc::CreateCustomChannel(server->grpc_address(), grpc::InsecureChannelCredentials(),
                                        arguments);
    stub = v1::PlanService::NewStub(channel);
    version = Register({shop::ShopSource()}).reply.domain().version();
    ASSERT_NE(version, "");
  }

  // Whether `condition` comes to hold. Each try makes a request, which paces the loop.
  template <typename Condition>
  static bool Eventually(Condition condition) {
    for (int tries = 0; tries < 5000; ++tries) {
      if (condition()) return true;
    }
    return false;
  }

  template <typename Request, typename Reply>
  Response<Reply> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*),
                       const Request& request) const {
    grpc::ClientContext context;
    Response<Reply> response;
    response.status = (*stub.*method)(&context, request, &response.reply);
    return response;
  }

  template <typename Request>
  static Request FromJson(const std::string& json) {
    Request request;
    EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(json, &request).ok()) << json;
    return request;
  }

  template <typename Request, typename Reply>
  Response<Reply> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*),
                       const char* json) const {
    return Call(method, FromJson<Request>(json));
  }

  Response<v1::RegisterDomainReply> Register(const std::vector<SourceFile>& files) const {
    v1::RegisterDomainRequest request;
    wire::EncodeSources(files, *request.mutable_files());
    return Call(&Stub::RegisterDomain, request);
  }

  // `fields` are JSON, without the domain.
  static v1::PlanRequest PlanRequest(const std::string& fields) {
    return FromJson<v1::PlanRequest>(R"({"domain": "shop", )" + fields + "}");
  }

  Response<v1::PlanReply> Plan(const std::string& fields) const {
    return Call(&Stub::Plan, PlanRequest(fields));
  }

  v1::PlanBatchRequest BatchRequest(const wire::Batch& batch) const {
    v1::PlanBatchRequest request;
    request.set_domain("shop");
    request.set_version(version);
    wire::EncodeBatch(batch, request);
    return request;
  }

  // The value of one series on the /metrics page, or -1.
  double Metric(const std::string& series) const {
    const std::string command = "curl -s --noproxy '*' " + server->metrics_address() + "/metrics";
    FILE* page = popen(command.c_str(), "r");
    double value = -1;
    for (std::array<char, 512> line{}; std::fgets(line.data(), line.size(), page) != nullptr;) {
      const std::string text = line.data();
      if (text.starts_with(series + " ")) value = std::stod(text.substr(series.size()));
    }
    pclose(page);
    return value;
  }

  double Requests(const std::string& method, const std::string& code) const {
    return Metric("htn_requests_total{code=\"" + code + "\",method=\"" + method + "\"}");
  }

  const std::shared_ptr<const Domain> domain = shop::LoadShop();
  std::unique_ptr<Server> server;
  std::shared_ptr<grpc::Channel> channel;
  std::unique_ptr<Stub> stub;
  std::string version;
};

}  // namespace htn::server
