#include "server/http/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <array>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <optional>
#include <utility>

#include "planner/base/text.h"
#include "server/http/byte_stream.h"
#include "server/http/protocol.h"
#include "wire/endpoint.h"

namespace htn::server {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::seconds kIdleTime(75);  // Longer than most proxies keep an idle connection.
constexpr std::chrono::seconds kHeadTime(10);
constexpr std::chrono::seconds kBodyTime(60);  // To read a request's, or write a response's.
constexpr std::chrono::seconds kLingerTime(5);

absl::Status CheckBodySize(std::uint64_t size) {
  if (size <= wire::kMaxMessageBytes) return absl::OkStatus();
  return absl::OutOfRangeError(
      Cat("the body passes the limit of ", wire::kMaxMessageBytes, " bytes"));
}

absl::Status BrokenBody() {
  return absl::InvalidArgumentError("the body is incomplete or badly encoded");
}

// It is kept alive by the one read or write that is under way, or else by the handler's request.
class Connection final : public HttpRequest, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, SSL* tls, std::unique_ptr<OpenConnections::Slot> slot,
             const HttpHandler& handler, steady_clock::time_point retirement)
      : descriptor_(socket.native_handle()),
        stream_(std::move(socket), tls),
        slot_(std::move(slot)),
        handler_(handler),
        retirement_(retirement),
        timer_(stream_.get_executor()) {}

  void Start() { asio::dispatch(stream_.get_executor(), Then(&Connection::Greet, nullptr)); }

  const HttpHead& head() const override { return reader_->head(); }
  std::string Peer() const override { return PeerOf(stream_.socket()); }

  bool Gone() const override {
    pollfd wanted{descriptor_, POLLRDHUP, 0};
    return poll(&wanted, 1, 0) > 0;
  }

  void ReadBody(MemoryCharge charge, BodyDone done) override {
    const std::string coding = head().Header("Content-Encoding");
    if (!coding.empty() && !EqualIgnoringCase(coding, "identity")) {
      return done(absl::InvalidArgumentError("the body must not be compressed"));
    }
    if (absl::Status status = CheckBodySize(reader_->content_length()); !status.ok()) {
      return done(std::move(status));
    }
    body_ = {.charge = std::move(charge)};
    body_done_ = std::move(done);
    AllowTime(kBodyTime);
    if (reader_->state() == State::kDone || !reader_->awaits_continue()) return TakeBody();
    Write(kContinueResponse, "", Then(&Connection::TakeBody, &Connection::LoseBody));
  }

  void Respond(HttpResponse response) override {
    response_ = std::move(response);
    asio::dispatch(stream_.get_executor(),
                   Next{std::move(for_handler_), &Connection::WriteResponse, nullptr});
  }

 private:
  using Phase = OpenConnections::Phase;
  using State = RequestReader::State;
  using Step = void (Connection::*)();

  // What follows an operation. They all share this type, since Asio is compiled anew for each.
  struct Next {
    void operator()(const error_code& error = {}, std::size_t bytes = 0) const {
      self->bytes_moved_ = bytes;
      (*self.*(error ? on_failure : on_success))();
    }

    std::shared_ptr<Connection> self;
    Step on_success;
    Step on_failure;
  };

  Next Then(Step on_success, Step on_failure) {
    return {shared_from_this(), on_success, on_failure};
  }

  // Cuts the connection after `time`, unless this or `StopClock` is called again first.
  void AllowTime(std::chrono::seconds time) {
    timer_.expires_after(time);
    timer_.async_wait([weak = weak_from_this()](const error_code& cancelled) {
      const std::shared_ptr<Connection> self = cancelled ? nullptr : weak.lock();
      // A wait that has just ended is not cancelled by a new time.
      if (self && self->timer_.expiry() <= steady_clock::now()) self->slot_->Cut();
    });
  }

  void StopClock() { timer_.expires_at(steady_clock::time_point::max()); }

  // It does nothing on a Unix socket.
  void TurnOn(int tcp_option) const {
    const int on = 1;
    setsockopt(descriptor_, IPPROTO_TCP, tcp_option, &on, sizeof on);
  }

  void Receive(Step on_failure) {
    // A client may be holding the rest of its request until the start is acknowledged, which the
    // kernel would put off for 40 ms.
    if (reader_->state() != State::kIdle) TurnOn(TCP_QUICKACK);
    stream_.async_read_some(asio::buffer(received_), Then(&Connection::TakeInput, on_failure));
  }

  void Write(std::string_view first, std::string_view second, Next next) {
    const std::array buffers = {asio::const_buffer(first.data(), first.size()),
                                asio::const_buffer(second.data(), second.size())};
    asio::async_write(stream_, buffers, std::move(next));
  }

  void Greet() {
    TurnOn(TCP_NODELAY);
    if (stream_.tls() == nullptr) return AwaitRequest();
    AllowTime(kIdleTime);
    stream_.tls()->async_handshake(asio::ssl::stream_base::server,
                                   Then(&Connection::AwaitRequest, &Connection::Linger));
  }

  void AwaitRequest() {
    reader_.emplace();
    AllowTime(kIdleTime);
    TakeHead();
  }

  void TakeInput() {
    input_.append(received_.data(), bytes_moved_);
    reader_->state() == State::kInBody ? TakeBody() : TakeHead();
  }

  void TakeHead() {
    const bool was_idle = reader_->state() == State::kIdle;
    reader_->ReadHead(input_);
    const State state = reader_->state();
    if (state == State::kInHead && was_idle) AllowTime(kHeadTime);
    if (state == State::kIdle || state == State::kInHead) return Receive(&Connection::End);
    if (!slot_->Enter(Phase::kServing)) return;
    StopClock();
    for_handler_ = shared_from_this();
    state == State::kRefused ? Respond({.status = reader_->refusal()}) : handler_(*this);
  }

  void TakeBody() {
    // A string that grows holds up to twice its size.
    absl::Status status = body_.charge.Resize(2 * (std::ssize(body_.text) + std::ssize(input_)));
    if (status.ok()) reader_->ReadBody(input_, body_.text);
    status.Update(CheckBodySize(body_.text.size()));
    if (reader_->state() == State::kRefused) status.Update(BrokenBody());
    if (status.ok() && reader_->state() == State::kInBody) return Receive(&Connection::LoseBody);
    HandOverBody(status);
  }

  void LoseBody() { HandOverBody(BrokenBody()); }

  void HandOverBody(const absl::Status& status) {
    StopClock();
    absl::StatusOr<HttpBody> body = std::move(body_);
    if (!status.ok()) body = status;
    std::exchange(body_done_, nullptr)(std::move(body));
  }

  void WriteResponse() {
    // The rest of a body that was not read must not be taken for the next request.
    const bool keep_alive = reader_->state() == State::kDone && reader_->keep_alive() &&
                            !slot_->draining() && steady_clock::now() < retirement_;
    response_head_ = ResponseHead(*response_, keep_alive);
    AllowTime(kBodyTime);
    Write(response_head_, head().method == "HEAD" ? std::string_view() : response_->body,
          Then(keep_alive ? &Connection::Reuse : &Connection::End, &Connection::Drop));
  }

  // Returns false if the connection has been cut.
  bool Rest() {
    response_.reset();
    return slot_->Enter(Phase::kWaiting);
  }

  void Reuse() { Rest() && !slot_->draining() ? AwaitRequest() : End(); }

  void End() {
    if (!Rest()) return;
    if (stream_.tls() == nullptr) return Linger();
    AllowTime(kLingerTime);
    stream_.tls()->async_shutdown(Then(&Connection::Linger, &Connection::Linger));
  }

  // Ends the output, and discards input for a moment. Closing a socket with unread input would
  // reset it, and the client might lose the response.
  void Linger() {
    shutdown(descriptor_, SHUT_WR);
    AllowTime(kLingerTime);
    Discard();
  }

  void Discard() {
    stream_.socket().async_read_some(asio::buffer(received_),
                                     Then(&Connection::Discard, &Connection::Drop));
  }

  void Drop() {}  // With no operation under way, the connection is destroyed.

  const int descriptor_;
  ByteStream stream_;
  const std::unique_ptr<OpenConnections::Slot> slot_;
  const HttpHandler& handler_;
  const steady_clock::time_point retirement_;
  asio::steady_timer timer_;

  std::array<char, 16 << 10> received_;
  std::size_t bytes_moved_ = 0;  // By the last operation.
  std::string input_;            // Received, and not yet read.

  std::optional<RequestReader> reader_;
  std::shared_ptr<Connection> for_handler_;  // Set until the handler responds.
  HttpBody body_;
  BodyDone body_done_;
  std::optional<HttpResponse> response_;
  std::string response_head_;
};

}  // namespace

void ServeConnection(Socket socket, SSL_CTX* tls, std::unique_ptr<OpenConnections::Slot> slot,
                     const HttpHandler& handler, steady_clock::time_point retirement) {
  SSL* const session = tls == nullptr ? nullptr : SSL_new(tls);
  if (tls != nullptr && session == nullptr) return slot.reset();
  std::make_shared<Connection>(std::move(socket), session, std::move(slot), handler, retirement)
      ->Start();
}

}  // namespace htn::server
