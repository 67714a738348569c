#include "server/watch/watcher.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "planner/base/text.h"
#include "server/log/log.h"
#include "server/watch/root_file.h"

namespace htn::server {
namespace {

namespace fs = std::filesystem;
using SteadyClock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPollInterval{100};
constexpr int kPauseToScanRatio = 20;  // So that a huge folder is looked at less often.
constexpr std::chrono::seconds kRetryInterval{2};

// Hidden files and folders are editors' and tools' own. A path must be UTF-8 to travel.
std::vector<std::string> FindFiles(const std::string& folder, std::error_code& error) {
  std::vector<std::string> paths;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied,
                                         error);
  for (; !error && entry != fs::end(entry); entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (MayBeRootFile(name)) {
      std::string path = entry->path().lexically_normal().string();
      if (ValidLength(path) == path.size()) paths.push_back(std::move(path));
    }
  }
  return paths;
}

void LogDiagnostics(const WatchedFile& state) {
  for (const Diagnostic& diagnostic : state.diagnostics) {
    const bool error = diagnostic.severity == Diagnostic::Severity::kError;
    log::Write(error ? log::Level::kError : log::Level::kWarning,
               error ? "a watched file was rejected" : "a watched file has a warning",
               {{"at", Cat(diagnostic.file, ":", diagnostic.line, ":", diagnostic.column)},
                {"problem", diagnostic.message}});
  }
}

struct Watched {
  explicit Watched(const std::string& path) : file(path), state{.path = path} {}

  RootFile file;
  WatchedFile state;
  bool shown = false;
  std::string name;  // Of the domain in its latest save, even one with errors.
  // A good save that is yet to be registered, and why the last attempt failed.
  std::shared_ptr<const Version> pending;
  absl::Status refusal;
  SteadyClock::time_point next_attempt;
};

}  // namespace

struct Watcher::Parts {
  explicit Parts(Registry& given) : registry(given) {}

  // Adds the files that are new. Those that have gone find that out for themselves.
  std::error_code Discover() {
    std::error_code error;
    for (const std::string& path : FindFiles(folder, error)) watched.try_emplace(path, path);
    return error;
  }

  void Poll() {
    bool changed = false;
    for (auto entry = watched.begin(); entry != watched.end();) {
      Watched& one = entry->second;
      const bool settled = one.file.HasSettledChange();
      changed |= settled;
      if (settled && !one.file.exists()) {
        entry = watched.erase(entry);
        continue;
      }
      if (settled) Load(one);
      ++entry;
    }
    for (auto& entry : watched) {
      Watched& one = entry.second;
      if (!one.pending || (!changed && SteadyClock::now() < one.next_attempt)) continue;
      Offer(one);
      changed = true;
    }
    if (changed) Publish();
  }

  void Load(Watched& one) const {
    RootFile::Loaded loaded = one.file.Load();
    // A root that loses its name has a mistake in it, and has not become a file for importing.
    one.shown = loaded.is_root || !one.state.domain.empty();
    one.pending = loaded.domain ? CompileVersion(loaded.domain, registry.memory()) : nullptr;
    one.refusal = absl::OkStatus();
    one.name = std::move(loaded.name);
    one.state.diagnostics = std::move(loaded.diagnostics);
    if (one.shown) LogDiagnostics(one.state);
  }

  // A name stays with the file that registered it. If none has yet, as after a restart, nothing
  // tells a domain's file from a stale copy. So of several, only one that changes nothing gets it.
  absl::Status Register(const Watched& one) const {
    const std::string& name = one.name;
    const absl::StatusOr<Registry::Snapshot> stored = registry.Find(name);
    const auto is_current = [&stored](const Watched& file) {
      return stored.ok() && file.pending && file.pending->id == (*stored)->current()->id;
    };
    const std::string* rival = nullptr;
    for (const auto& [path, other] : watched) {
      if (&other == &one || one.state.domain == name) continue;
      if (other.state.domain == name ||
          (other.name == name && is_current(other) && !is_current(one))) {
        return absl::AlreadyExistsError(
            Cat("the domain ", Cite(name), " already comes from ", path));
      }
      if (other.name == name && (!is_current(one) || is_current(other))) rival = &path;
    }
    if (rival != nullptr) {
      return absl::AlreadyExistsError(Cat("the domain ", Cite(name), " is in ", *rival,
                                          " too; neither is registered until one of them goes"));
    }
    return registry.Register(one.pending).status();
  }

  // A refusal, whose cause may pass, is the last of the diagnostics for as long as it lasts.
  void Offer(Watched& one) const {
    const absl::Status status = Register(one);
    if (!one.refusal.ok()) one.state.diagnostics.pop_back();
    if (status.ok()) {
      one.state.domain = one.pending->domain().name;
      one.state.version = std::exchange(one.pending, nullptr)->id;
    } else {
      one.state.diagnostics.push_back(
          {.file = one.state.path, .message = std::string{status.message()}});
      if (status != one.refusal) {
        log::Error("a watched file was not registered",
                   {{"file", one.state.path}, {"error", status}});
      }
    }
    one.refusal = status;
    one.next_attempt = SteadyClock::now() + kRetryInterval;
  }

  void Publish() {
    std::vector<WatchedFile> now;
    for (const auto& entry : watched) {
      if (entry.second.shown) now.push_back(entry.second.state);
    }
    const std::lock_guard lock(mutex);
    published.swap(now);
  }

  void Run() {
    SteadyClock::duration pause = kPollInterval;
    std::unique_lock lock(mutex);
    while (!stop_asked.wait_for(lock, pause, [this] { return stopping; })) {
      lock.unlock();
      const SteadyClock::time_point start = SteadyClock::now();
      Discover();  // A folder that is away for a moment is found again later.
      pause = std::max<SteadyClock::duration>(kPollInterval,
                                              kPauseToScanRatio * (SteadyClock::now() - start));
      Poll();
      lock.lock();
    }
  }

  Registry& registry;
  std::string folder;
  std::map<std::string, Watched> watched;  // By path. For `Start`, and then the thread.

  std::mutex mutex;
  std::condition_variable stop_asked;
  bool stopping = false;               // Guarded by `mutex`.
  std::vector<WatchedFile> published;  // Guarded by `mutex`.
  std::thread thread;
};

Watcher::Watcher(Registry& registry) : parts_(std::make_unique<Parts>(registry)) {}

Watcher::~Watcher() { Stop(); }

absl::Status Watcher::Start(const std::string& folder) {
  Parts& parts = *parts_;
  parts.folder = folder;
  if (const std::error_code error = parts.Discover()) {
    return absl::InvalidArgumentError(
        Cat("--watch: cannot read the folder ", folder, ": ", error.message()));
  }
  parts.Poll();
  parts.Poll();  // It takes two that agree.
  log::Info("watching", {{"folder", folder}, {"domains", files().size()}});
  if (files().empty()) {
    log::Warning("the watched folder has no domain in a .htn.yaml, .htn.json or .hddl file yet");
  }
  parts.thread = std::thread([&parts] { parts.Run(); });
  return absl::OkStatus();
}

void Watcher::Stop() {
  {
    const std::lock_guard lock(parts_->mutex);
    parts_->stopping = true;
  }
  parts_->stop_asked.notify_one();
  if (parts_->thread.joinable()) parts_->thread.join();
}

std::vector<WatchedFile> Watcher::files() const {
  const std::lock_guard lock(parts_->mutex);
  return parts_->published;
}

}  // namespace htn::server
