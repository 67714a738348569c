// A match on a server. A thread of the link's own does all the waiting, and the game's thread only
// swaps ticks and events with it under a lock that is never held across a call.
#include <algorithm>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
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

class RemoteLink : public PlannerLink {
 public:
  RemoteLink(Client client, const SearchOptions& search)
      : client_(std::move(client)), search_(search), thread_([this] { Work(); }) {}

  ~RemoteLink() override {
    Interrupt([this] { closing_ = true; });
    thread_.join();
  }

  void Open(std::shared_ptr<const Program> program, bool publish,
            const MatchOptions& options) override {
    Interrupt([&] {
      order_ = {std::move(program), publish || (order_ && order_->publish), options};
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
    std::shared_ptr<const Program> program;
    bool publish = false;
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
      if (std::exchange(interrupted_, false)) current_ = *std::exchange(order_, std::nullopt);
      absl::Status status = FindDomain(lock);
      if (status.ok()) status = Serve(lock);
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

  absl::Status FindDomain(Lock& lock) {
    const Domain& own = DomainOf(*current_.program);
    if (!current_.publish) {
      const auto remote = Ask(lock, [&] { return client_.GetDomainAsync(own.name); });
      if (remote.ok()) {
        version_ = remote->version;
        if (HaveSameSources(own, *remote->domain)) return absl::OkStatus();
        current_.program = Unlocked(lock, [&] { return Compile(remote->domain); });
      }
      if (!absl::IsNotFound(remote.status())) return remote.status();
    }
    // A domain that was only missing must not replace one that has been pushed since.
    const std::string expected = current_.publish ? "" : kNoVersion;
    const auto registered =
        Ask(lock, [&] { return client_.RegisterDomainAsync(own.files, expected); });
    if (!registered.ok()) return registered.status();
    version_ = registered->info.version;
    current_.publish = false;
    return absl::OkStatus();
  }

  // Returns why the stream ended.
  absl::Status Serve(Lock& lock) {
    std::unique_ptr<TickStream> stream =
        Unlocked(lock, [&] { return client_.OpenStream(current_.options, search_); });
    Event event{Event::Kind::kOpened, current_.program, version_};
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
  std::optional<Order> order_;
  bool interrupted_ = false;  // By an order, or to close.
  bool closing_ = false;
  std::function<void()> cancel_;  // Ends the call that the thread is waiting for.
  Tick tick_;
  bool has_tick_ = false;
  Event event_;
  absl::Status status_;

  Order current_;  // This group is the thread's own.
  std::string version_;
  std::chrono::milliseconds retry_ = kFirstRetry;

  std::thread thread_;
};

}  // namespace

std::shared_ptr<PlannerLink> RemotePlanner(const Client& client, const SearchOptions& options) {
  return std::make_shared<RemoteLink>(client, options);
}

}  // namespace htn::client
