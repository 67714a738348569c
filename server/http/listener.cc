#include "server/http/listener.h"

#include <unistd.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <future>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include "planner/base/text.h"
#include "server/http/connection.h"
#include "server/http/sockets.h"
#include "server/log/log.h"
#include "server/log/throttle.h"

namespace htn::server {

using std::chrono::steady_clock;

// The listening socket, and the threads that run it and its connections.
class HttpListener::Loop {
 public:
  Loop(HttpListener& listener, const Options& options) : listener_(listener), options_(options) {}
  ~Loop() { io_.stop(); }

  absl::Status Start(Address& address) {
    if (absl::Status status = OpenAcceptor(acceptor_, address); !status.ok()) return status;
    address_ = address;
    for (int i = 0; i < options_.threads; ++i) threads_.emplace_back([this] { io_.run(); });
    asio::post(acceptor_.get_executor(), [this] { Accept(); });
    return absl::OkStatus();
  }

  void StopAccepting() {
    std::promise<void> closed;
    std::future<void> done = closed.get_future();
    asio::post(acceptor_.get_executor(), [this, closed = std::move(closed)]() mutable {
      acceptor_.close();
      closed.set_value();
    });
    done.wait();
    if (address_.is_unix()) unlink(address_.path.c_str());
  }

 private:
  static constexpr std::chrono::milliseconds kRetryTime{20};

  void Accept() {
    acceptor_.async_accept(asio::make_strand(io_), [this](const error_code& error, Socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) return AcceptLater(error);
      Serve(std::move(socket));
      Accept();
    });
  }

  // As when the process is out of descriptors. Clients wait in the socket's backlog meanwhile.
  void AcceptLater(const error_code& error) {
    if (throttle_.Allow()) {
      log::Warning("cannot accept an HTTP connection",
                   {{"address", address_.ToString()}, {"error", error.message()}});
    }
    retry_.expires_after(kRetryTime);
    retry_.async_wait([this](const error_code& /*cancelled*/) { Accept(); });
  }

  void Serve(Socket socket) {
    auto slot = listener_.connections_.Add(socket.native_handle(), options_.max_connections);
    if (slot == nullptr) {
      if (throttle_.Allow()) {
        log::Warning("too many HTTP connections", {{"open", options_.max_connections}});
      }
      return;
    }
    const auto certificate = options_.tls == nullptr ? nullptr : options_.tls->certificate();
    const std::chrono::milliseconds age = options_.max_connection_age;
    ServeConnection(std::move(socket),
                    certificate == nullptr ? nullptr : certificate->context.get(), std::move(slot),
                    listener_.handler_,
                    age.count() > 0 ? steady_clock::now() + age : steady_clock::time_point::max());
  }

  HttpListener& listener_;
  const Options options_;
  Address address_;
  log::Throttle throttle_;
  asio::io_context io_;
  // The threads stay while every connection is waiting for its handler.
  asio::executor_work_guard<asio::io_context::executor_type> work_{io_.get_executor()};
  Acceptor acceptor_{asio::make_strand(io_)};
  asio::steady_timer retry_{acceptor_.get_executor()};
  std::vector<std::jthread> threads_;
};

HttpListener::HttpListener(HttpHandler handler) : handler_(std::move(handler)) {}

HttpListener::~HttpListener() { Close(steady_clock::now()); }

absl::StatusOr<Address> HttpListener::Listen(Address address, const Options& options) {
  try {
    auto loop = std::make_unique<Loop>(*this, options);
    if (absl::Status status = loop->Start(address); !status.ok()) return status;
    loop_ = std::move(loop);
    return address;
  } catch (const std::runtime_error& error) {  // There are too few descriptors or threads.
    return absl::UnavailableError(Cat("cannot listen on ", address.ToString(), ": ", error.what()));
  }
}

void HttpListener::Drain() {
  if (loop_ == nullptr || connections_.draining()) return;
  loop_->StopAccepting();
  connections_.Drain();
}

void HttpListener::Close(steady_clock::time_point deadline) {
  Drain();
  connections_.AwaitEnd(deadline);
  loop_.reset();
}

}  // namespace htn::server
