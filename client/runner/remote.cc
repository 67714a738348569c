// A stream to a server. A thread of the link's own does all the waiting, and the game's thread only
// swaps ticks and events with it under a lock that is never held across a call.
#include <algorithm>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "client/runner/link.h"
#include "htn/client.h"
#include "htn/stream.h"

namespace htn::client {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kFirstRetry = 10ms;
constexpr std::chrono::milliseconds kLongestRetry = 1s;

class RemoteLink : public StreamLink {
 public:
  RemoteLink(Client client, const SearchOptions& search)
      : client_(std::move(client)), search_(search), thread_([this] { Work(); }) {}

  ~RemoteLink() override {
    Interrupt([this] { closing_ = true; });
    thread_.join();
  }

  void Open(std::vector<Wanted> domains, const MatchOptions& options) override {
    Interrupt([&] {
      // What was to be published, and has not been yet, still is.
      for (std::size_t i = 0; i < std::min(domains.size(), order_.domains.size()); ++i) {
        domains[i].publish |= order_.domains[i].publish;
      }
      order_ = {std::move(domains), options};
      event_.kind = Event::Kind::kNone;
      has_tick_ = false;
    });
  }

  void Send(Tick& tick) override {
    {
      const std::lock_guard lock(mutex_);
      std::swap(tick_, tick);
      has_tick_ = true;
    }
    changed_.notify_all();
  }

  void Poll(Clock::time_point deadline, Event& event) override {
    const auto has_event = [this] { return event_.kind != Event::Kind::kNone; };
    event.kind = Event::Kind::kNone;
    Lock lock(mutex_);
    if (!has_event() && Clock::now() < deadline) changed_.wait_until(lock, deadline, has_event);
    if (has_event()) std::swap(event, event_);
  }

  absl::Status status() const override {
    const std::lock_guard lock(mutex_);
    return status_;
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Order {
    std::vector<Wanted> domains;
    MatchOptions options;
  };

  template <typename Change>
  void Interrupt(Change change) {
    const std::lock_guard lock(mutex_);
    change();
    interrupted_ = true;
    if (cancel_ != nullptr) cancel_();
    changed_.notify_all();
  }

  // The rest run on the link's thread, with the lock held.

  void Work() {
    Lock lock(mutex_);
    changed_.wait(lock, [this] { return interrupted_; });
    while (!closing_) {
      interrupted_ = false;
      Event opened{Event::Kind::kOpened};
      absl::Status status;
      while (status.ok() && opened.programs.size() < order_.domains.size()) {
        status = FindNextDomain(lock, opened);
      }
      if (status.ok()) status = Serve(lock, std::move(opened));
      if (interrupted_) continue;
      status_ = std::move(status);
      changed_.wait_for(lock, retry_, [this] { return interrupted_; });
      retry_ = std::min(2 * retry_, kLongestRetry);
    }
  }

  template <typename Function>
  static auto Unlocked(Lock& lock, Function function) {
    lock.unlock();
    const auto relock = absl::MakeCleanup([&lock] { lock.lock(); });
    return function();
  }

  // Runs `work` without the lock, unless the link has been interrupted.
  template <typename Cancellable, typename Job>
  auto Await(Lock& lock, Cancellable& call, Job work) -> decltype(work()) {
    if (interrupted_) return absl::CancelledError();
    cancel_ = [&call] { call.Cancel(); };
    auto result = Unlocked(lock, work);
    cancel_ = nullptr;
    if (interrupted_) return absl::CancelledError();
    return result;
  }

  template <typename Start>
  auto Ask(Lock& lock, Start start) {
    auto pending = Unlocked(lock, start);
    return Await(lock, pending, [&] { return pending.Take(); });
  }

  // The order changes only with an interruption, which makes every call here fail.
  absl::Status FindNextDomain(Lock& lock, Event& opened) {
    const std::size_t index = opened.programs.size();
    const bool publish = order_.domains[index].publish;
    const std::shared_ptr<const Program> own = order_.domains[index].program;
    const Domain& domain = DomainOf(*own);
    if (!publish) {
      const auto remote = Ask(lock, [&] { return client_.GetDomainAsync(domain.name); });
      if (remote.ok()) {
        const bool is_own = HaveSameSources(domain, *remote->domain);
        opened.programs.push_back(is_own ? own
                                         : Unlocked(lock, [&] { return Compile(remote->domain); }));
        opened.versions.push_back(remote->version);
        if (interrupted_) return absl::CancelledError();
        order_.domains[index].program = opened.programs.back();
      }
      if (!absl::IsNotFound(remote.status())) return remote.status();
    }
    // A domain that was only missing must not replace one that has been pushed since.
    const std::string expected = publish ? "" : kNoVersion;
    const auto registered =
        Ask(lock, [&] { return client_.RegisterDomainAsync(domain.files, expected); });
    if (!registered.ok()) return registered.status();
    opened.programs.push_back(own);
    opened.versions.push_back(registered->info.version);
    order_.domains[index].publish = false;
    return absl::OkStatus();
  }

  // Returns why the stream ended.
  absl::Status Serve(Lock& lock, Event event) {
    const MatchOptions options = order_.options;
    std::unique_ptr<TickStream> stream =
        Unlocked(lock, [&] { return client_.OpenStream(options, search_); });
    Tick tick;
    absl::Status status;
    while (status.ok() && !interrupted_) {
      std::swap(event_, event);
      Unlocked(lock, [this] { changed_.notify_all(); });
      changed_.wait(lock, [this] { return has_tick_ || interrupted_; });
      if (interrupted_) break;
      std::swap(tick_, tick);
      has_tick_ = false;
      event.kind = Event::Kind::kReply;
      status = Await(lock, *stream, [&] { return stream->Exchange(tick, event.reply); });
      if (!status.ok()) break;
      status_ = absl::OkStatus();
      retry_ = kFirstRetry;
    }
    Unlocked(lock, [&] { stream.reset(); });
    return status;
  }

  const Client client_;
  const SearchOptions search_;

  mutable std::mutex mutex_;  // Guards this group.
  std::condition_variable changed_;
  Order order_;
  bool interrupted_ = false;  // By an order, or to close.
  bool closing_ = false;
  std::function<void()> cancel_;  // Ends the call that the thread is waiting for.
  Tick tick_;
  bool has_tick_ = false;
  Event event_;
  absl::Status status_;

  std::chrono::milliseconds retry_ = kFirstRetry;  // The thread's own.

  std::thread thread_;
};

}  // namespace

std::shared_ptr<PlannerLink> RemotePlanner(const Client& client, const SearchOptions& options) {
  return std::make_shared<RemoteLink>(client, options);
}

}  // namespace htn::client
