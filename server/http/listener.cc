#include "server/http/listener.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "server/log/log.h"
#include "server/log/throttle.h"

namespace htn::server {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::seconds kIdleTime(75);  // Longer than most proxies keep an idle connection.

}  // namespace

absl::StatusOr<Address> HttpListener::Listen(Address address, const Options& options) {
  const absl::StatusOr<int> socket = protocol_.Bind(address);
  if (!socket.ok()) return socket.status();
  socket_ = *socket;
  address_ = address;
  options_ = options;
  acceptor_ = std::thread(&HttpListener::Accept, this);
  return address;
}

void HttpListener::Accept() {
  log::Throttle throttle;
  while (!draining_) {
    const int socket = accept4(socket_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));  // As when out of descriptors.
      continue;
    }
    const auto certificate = options_.tls == nullptr ? nullptr : options_.tls->certificate();
    auto connection = std::make_unique<HttpConnection>(
        socket, certificate == nullptr ? nullptr : certificate->context.get());
    const std::lock_guard lock(mutex_);
    if (!MakeRoom()) {
      if (throttle.Allow()) log::Warning("too many HTTP connections", {{"open", clients_.size()}});
      continue;
    }
    const auto client = clients_.insert(clients_.end(), Client{std::move(connection)});
    try {
      client->thread = std::thread(&HttpListener::Serve, this, client);
    } catch (const std::system_error& error) {
      if (throttle.Allow()) log::Warning("cannot start a thread", {{"error", error.what()}});
      clients_.erase(client);
    }
  }
}

bool HttpListener::MakeRoom() {
  if (clients_.size() < options_.max_connections) return true;
  const auto waiting = std::find_if(clients_.begin(), clients_.end(), [](const Client& client) {
    return client.phase == Phase::kWaiting;
  });
  if (waiting == clients_.end()) return false;
  Cut(*waiting);
  return true;
}

void HttpListener::Cut(Client& client) {
  client.phase = Phase::kCut;
  client.connection->Interrupt();
}

bool HttpListener::Enter(Clients::iterator client, Phase phase) {
  const std::lock_guard lock(mutex_);
  if (client->phase == Phase::kCut) return false;
  client->phase = phase;
  clients_.splice(clients_.end(), clients_, client);
  return true;
}

void HttpListener::Serve(Clients::iterator client) {
  HttpConnection& connection = *client->connection;
  const steady_clock::time_point opened = steady_clock::now();
  const std::function<bool()> is_last = [&] {
    const auto age = options_.max_connection_age;
    return draining_ || (age.count() > 0 && steady_clock::now() - opened >= age);
  };
  const HttpHandler handler = [&](HttpRequest& request) {
    return Enter(client, Phase::kServing) ? handler_(request) : HttpResponse{.status = 503};
  };
  for (bool reusable = true; reusable;) {
    connection.Allow(0, kIdleTime);
    reusable = connection.AwaitInput() && protocol_.Exchange(connection, handler, is_last);
    reusable = Enter(client, Phase::kWaiting) && reusable && !draining_;
  }
  connection.Linger();

  std::unique_lock lock(mutex_);
  std::thread earlier = std::exchange(departed_, std::move(client->thread));
  clients_.erase(client);
  client_left_.notify_all();
  lock.unlock();
  if (earlier.joinable()) earlier.join();
}

void HttpListener::Drain() {
  if (!acceptor_.joinable()) return;
  draining_ = true;
  shutdown(socket_, SHUT_RDWR);
  acceptor_.join();
  close(socket_);
  if (address_.is_unix()) unlink(address_.path.c_str());
  const std::lock_guard lock(mutex_);
  for (Client& client : clients_) {
    if (client.phase == Phase::kWaiting) Cut(client);
  }
}

bool HttpListener::idle() const {
  const std::lock_guard lock(mutex_);
  return std::none_of(clients_.begin(), clients_.end(),
                      [](const Client& client) { return client.phase == Phase::kServing; });
}

void HttpListener::Close(steady_clock::time_point deadline) {
  Drain();
  std::unique_lock lock(mutex_);
  const auto empty = [this] { return clients_.empty(); };
  client_left_.wait_until(lock, deadline, empty);
  for (Client& client : clients_) Cut(client);
  client_left_.wait(lock, empty);
  if (departed_.joinable()) departed_.join();
}

}  // namespace htn::server
