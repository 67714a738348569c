// What the --http listener serves: the router's calls as POST /htn.v1.PlanService/<Call> with JSON
// bodies, and static files. Safe to share between threads.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "server/http/asset.h"
#include "server/http/exchange.h"
#include "server/transport/router.h"

namespace htn::server {

class HttpApi {
 public:
  // The router and the assets must outlive this.
  HttpApi(const Router& router, std::span<const Asset> assets,
          std::vector<std::string> allowed_hosts)
      : router_(router), assets_(assets), allowed_hosts_(std::move(allowed_hosts)) {}

  // Returns at once, and responds when the call is finished.
  void Serve(HttpRequest& request) const;

 private:
  void Invoke(Rpc rpc, HttpRequest& request) const;

  const Router& router_;
  const std::span<const Asset> assets_;
  const std::vector<std::string> allowed_hosts_;
};

}  // namespace htn::server
