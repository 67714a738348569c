#include "server/handlers/domain_handlers.h"

#include <chrono>
#include <string_view>
#include <utility>
#include <vector>

#include "htn/load.h"
#include "planner/base/input_limits.h"
#include "server/handlers/error_text.h"
#include "server/registry/estimate.h"
#include "server/scheduling/domain_memory.h"
#include "server/scheduling/one_slice.h"
#include "wire/domain_codec.h"

namespace htn::server {
namespace {

// Finishes the call with the status of `work`, which is skipped if the caller has gone.
template <typename Work>
void Submit(Executor& executor, CallPtr call, Work work) {
  SubmitOneSlice(executor, [call = std::move(call), work](absl::Status status) {
    if (status.ok()) status = call->Interruption();
    call->Finish(status.ok() ? work() : status);
  });
}

// Calls `read` once this replica has all that another has acknowledged, so that a client sees its
// own changes whichever replica it asks. While the store is down, what is in memory has to do.
template <typename Read>
void WhenFresh(const Registry& registry, Read read) {
  if (!registry.store_up()) return read();
  registry.CatchUp([read = std::move(read)](const absl::Status& /*status*/) mutable { read(); });
}

struct Upload {
  MemoryCharge charge;  // For loading it.
  LoadedDomain loaded;
};

absl::StatusOr<Upload> Load(const wire::Repeated<v1::SourceFile>& files, MemoryAccount& memory) {
  if (files.empty()) {
    return absl::InvalidArgumentError("files: send the domain's root file, then those it imports");
  }
  // Past the limit nothing is read, and the diagnostics say why.
  std::vector<std::string_view> texts;
  std::size_t room = kMaxDomainBytes;
  for (const v1::SourceFile& file : files) {
    room -= texts.emplace_back(std::string_view{file.text()}.substr(0, room)).size();
  }
  absl::StatusOr<MemoryCharge> charge = ChargeLoading(memory, texts);
  if (!charge.ok()) return charge.status();
  return Upload{*std::move(charge), LoadDomain(wire::DecodeSources(files))};
}

void Describe(const History& history, v1::DomainInfo& info) {
  info.set_name(history.name());
  info.set_version(history.current()->id);
  for (const History::Entry& entry : history.entries()) {
    v1::VersionInfo& version = *info.add_history();
    version.set_version(entry.record.id);
    version.mutable_registered_at()->set_seconds(
        std::chrono::system_clock::to_time_t(entry.record.registered_at));
    version.set_rolled_back(entry.record.rolled_back);
    version.set_error(std::string{entry.version->error.message()});
  }
}

void Describe(const WatchedFile& file, v1::WatchedFile& message) {
  message.set_path(file.path);
  message.set_domain(file.domain);
  message.set_version(file.version);
  wire::EncodeDiagnostics(file.diagnostics, *message.mutable_diagnostics());
}

void Describe(const History& history, const Version& version, bool include_sources,
              v1::GetDomainReply& reply) {
  Describe(history, *reply.mutable_domain());
  reply.set_version(version.id);
  if (version.program) wire::EncodeLayout(version.domain(), *reply.mutable_layout());
  if (include_sources) wire::EncodeSources(version.files(), *reply.mutable_files());
}

}  // namespace

void DomainHandlers::Register(const v1::RegisterDomainRequest& request,
                              v1::RegisterDomainReply& reply, CallPtr call) {
  Submit(executor_, std::move(call), [this, &request, &reply] {
    absl::StatusOr<Upload> upload = Load(request.files(), registry_.memory());
    if (!upload.ok()) return upload.status();
    const LoadedDomain& loaded = upload->loaded;
    if (!loaded.domain) return absl::InvalidArgumentError(RejectionMessage(loaded.diagnostics));
    // A short text may compile to much, and a version's own charge is never refused.
    absl::Status room = upload->charge.Resize(EstimateBytes(*loaded.domain));
    if (!room.ok()) return room;
    upload->charge.Force(0);
    const auto registered = registry_.Register(CompileVersion(loaded.domain, registry_.memory()),
                                               request.expected_version());
    if (!registered.ok()) return registered.status();
    Describe(*registered->history, *reply.mutable_domain());
    wire::EncodeLayout(*loaded.domain, *reply.mutable_layout());
    wire::EncodeDiagnostics(loaded.diagnostics, *reply.mutable_diagnostics());
    reply.set_unchanged(registered->unchanged);
    return absl::OkStatus();
  });
}

void DomainHandlers::Check(const v1::CheckDomainRequest& request, v1::CheckDomainReply& reply,
                           CallPtr call) {
  Submit(executor_, std::move(call), [this, &request, &reply] {
    const absl::StatusOr<Upload> upload = Load(request.files(), registry_.memory());
    if (!upload.ok()) return upload.status();
    reply.set_valid(upload->loaded.domain != nullptr);
    wire::EncodeDiagnostics(upload->loaded.diagnostics, *reply.mutable_diagnostics());
    return absl::OkStatus();
  });
}

void DomainHandlers::Get(const v1::GetDomainRequest& request, v1::GetDomainReply& reply,
                         CallPtr call) {
  const auto answer = [this, &request, &reply](const absl::StatusOr<Registry::Found>& found) {
    if (found.ok()) {
      Describe(*found->history, *found->version, request.include_sources(), reply);
      return absl::OkStatus();
    }
    // Sources that no longer compile must still be there to be fetched and mended.
    const absl::StatusOr<Registry::Snapshot> history = registry_.Find(request.name());
    if (!history.ok() || !request.include_sources()) return found.status();
    const auto version = (*history)->Lookup(request.version());
    if (!version) return found.status();
    Describe(**history, *version, /*include_sources=*/true, reply);
    return absl::OkStatus();
  };
  WhenFresh(registry_, [this, &request, answer, call = std::move(call)]() mutable {
    registry_.Resolve(
        request.name(), request.version(),
        [answer, call = std::move(call)](const absl::StatusOr<Registry::Found>& found) {
          call->Finish(answer(found));
        });
  });
}

void DomainHandlers::List(const v1::ListDomainsRequest& /*request*/, v1::ListDomainsReply& reply,
                          CallPtr call) {
  WhenFresh(registry_, [this, &reply, call = std::move(call)] {
    // The files come first, so that the domains are no older than what the files tell of.
    if (watcher_ != nullptr) {
      for (const WatchedFile& file : watcher_->files()) Describe(file, *reply.add_watched());
    }
    for (const auto& history : registry_.List()) Describe(*history, *reply.add_domains());
    call->Finish(absl::OkStatus());
  });
}

void DomainHandlers::RollBack(const v1::RollBackDomainRequest& request,
                              v1::RollBackDomainReply& reply, CallPtr call) {
  Submit(executor_, std::move(call), [this, &request, &reply] {
    const auto history = registry_.RollBack(request.name(), request.version());
    if (!history.ok()) return history.status();
    const auto current = (*history)->Find("");
    if (!current.ok()) return current.status();
    Describe(**history, *reply.mutable_domain());
    wire::EncodeLayout((*current)->domain(), *reply.mutable_layout());
    return absl::OkStatus();
  });
}

void DomainHandlers::Delete(const v1::DeleteDomainRequest& request,
                            v1::DeleteDomainReply& /*reply*/, CallPtr call) {
  Submit(executor_, std::move(call), [this, &request] { return registry_.Delete(request.name()); });
}

}  // namespace htn::server
