// The registry calls, for any transport. call.h has the rules that handlers follow.
#pragma once

#include "htn/v1/domain.pb.h"
#include "server/handlers/call.h"
#include "server/registry/registry.h"
#include "server/scheduling/executor.h"
#include "server/watch/watcher.h"

namespace htn::server {

class DomainHandlers {
 public:
  // Compiling and every change run on `executor`. The arguments must outlive this.
  DomainHandlers(Registry& registry, Executor& executor, const Watcher* watcher = nullptr)
      : registry_(registry), executor_(executor), watcher_(watcher) {}

  void Register(const v1::RegisterDomainRequest& request, v1::RegisterDomainReply& reply,
                CallPtr call);
  void Check(const v1::CheckDomainRequest& request, v1::CheckDomainReply& reply, CallPtr call);
  void Get(const v1::GetDomainRequest& request, v1::GetDomainReply& reply, CallPtr call);
  void List(const v1::ListDomainsRequest& request, v1::ListDomainsReply& reply, CallPtr call);
  void RollBack(const v1::RollBackDomainRequest& request, v1::RollBackDomainReply& reply,
                CallPtr call);
  void Delete(const v1::DeleteDomainRequest& request, v1::DeleteDomainReply& reply, CallPtr call);

 private:
  Registry& registry_;
  Executor& executor_;
  const Watcher* const watcher_;
};

}  // namespace htn::server
