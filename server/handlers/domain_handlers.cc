#include "server/handlers/domain_handlers.h"

#include <chrono>
#include <functional>
#include <utility>

#include "planner/language/load_domain.h"
#include "server/handlers/error_text.h"
#include "wire/domain_codec.h"

namespace htn::server {
namespace {

// Work of one slice, whose status finishes the call. It is skipped if the caller has gone.
class Errand final : public Job {
 public:
  Errand(CallPtr call, std::function<absl::Status()> work)
      : call_(std::move(call)), work_(std::move(work)) {}

  bool Advance() override {
    const absl::Status interruption = call_->Interruption();
    call_->Finish(interruption.ok() ? work_() : interruption);
    return true;
  }

  void Abandon(const absl::Status& reason) override { call_->Finish(reason); }

 private:
  CallPtr call_;
  std::function<absl::Status()> work_;
};

absl::StatusOr<LoadedDomain> Load(const wire::Repeated<v1::SourceFile>& files) {
  if (files.empty()) {
    return absl::InvalidArgumentError("files: send the domain's root file, then those it imports");
  }
  return LoadDomain(wire::DecodeSources(files));
}

void Describe(const History& history, v1::DomainInfo& info) {
  info.set_name(history.current()->domain().name);
  info.set_version(history.current()->id);
  for (const History::Entry& entry : history.entries()) {
    v1::VersionInfo& version = *info.add_history();
    version.set_version(entry.version->id);
    version.mutable_registered_at()->set_seconds(
        std::chrono::system_clock::to_time_t(entry.registered_at));
    version.set_rolled_back(entry.rolled_back);
  }
}

}  // namespace

void DomainHandlers::Register(const v1::RegisterDomainRequest& request,
                              v1::RegisterDomainReply& reply, CallPtr call) {
  executor_.Submit(std::make_unique<Errand>(std::move(call), [this, &request, &reply] {
    const absl::StatusOr<LoadedDomain> loaded = Load(request.files());
    if (!loaded.ok()) return loaded.status();
    if (!loaded->domain) return absl::InvalidArgumentError(RejectionMessage(loaded->diagnostics));
    const auto registered = registry_.Register(CompileVersion(loaded->domain));
    if (!registered.ok()) return registered.status();
    Describe(*registered->history, *reply.mutable_domain());
    wire::EncodeLayout(*loaded->domain, *reply.mutable_layout());
    wire::EncodeDiagnostics(loaded->diagnostics, *reply.mutable_diagnostics());
    reply.set_unchanged(registered->unchanged);
    return absl::OkStatus();
  }));
}

void DomainHandlers::Check(const v1::CheckDomainRequest& request, v1::CheckDomainReply& reply,
                           CallPtr call) {
  executor_.Submit(std::make_unique<Errand>(std::move(call), [&request, &reply] {
    const absl::StatusOr<LoadedDomain> loaded = Load(request.files());
    if (!loaded.ok()) return loaded.status();
    reply.set_valid(loaded->domain != nullptr);
    wire::EncodeDiagnostics(loaded->diagnostics, *reply.mutable_diagnostics());
    return absl::OkStatus();
  }));
}

void DomainHandlers::Get(const v1::GetDomainRequest& request, v1::GetDomainReply& reply,
                         CallPtr call) {
  const auto history = registry_.Find(request.name());
  if (!history.ok()) return call->Finish(history.status());
  const auto version = (*history)->Find(request.version());
  if (!version.ok()) return call->Finish(version.status());
  const Domain& domain = (*version)->domain();
  Describe(**history, *reply.mutable_domain());
  reply.set_version((*version)->id);
  wire::EncodeLayout(domain, *reply.mutable_layout());
  if (request.include_sources()) wire::EncodeSources(domain.files, *reply.mutable_files());
  call->Finish(absl::OkStatus());
}

void DomainHandlers::List(const v1::ListDomainsRequest& /*request*/, v1::ListDomainsReply& reply,
                          CallPtr call) {
  for (const auto& history : registry_.List()) Describe(*history, *reply.add_domains());
  call->Finish(absl::OkStatus());
}

void DomainHandlers::RollBack(const v1::RollBackDomainRequest& request,
                              v1::RollBackDomainReply& reply, CallPtr call) {
  executor_.Submit(std::make_unique<Errand>(std::move(call), [this, &request, &reply] {
    const auto history = registry_.RollBack(request.name(), request.version());
    if (!history.ok()) return history.status();
    Describe(**history, *reply.mutable_domain());
    wire::EncodeLayout((*history)->current()->domain(), *reply.mutable_layout());
    return absl::OkStatus();
  }));
}

void DomainHandlers::Delete(const v1::DeleteDomainRequest& request,
                            v1::DeleteDomainReply& /*reply*/, CallPtr call) {
  executor_.Submit(std::make_unique<Errand>(
      std::move(call), [this, &request] { return registry_.Delete(request.name()); }));
}

}  // namespace htn::server
