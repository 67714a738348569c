#include "server/http/protocol.h"

#include <httplib.h>
#include <sys/socket.h>

#include <chrono>
#include <cstdlib>
#include <limits>
#include <utility>

#include "planner/base/text.h"
#include "wire/endpoint.h"

namespace htn::server {
namespace {

constexpr std::size_t kMaxHeadBytes = 16 << 10;
constexpr std::size_t kMaxBodyBytes = wire::kMaxMessageBytes;
constexpr std::size_t kMaxFramingBytes = 1 << 20;  // Between two pieces of a chunked body.
constexpr std::chrono::seconds kHeadTime(10);
constexpr std::chrono::seconds kBodyTime(60);  // To read a request's, or write a response's.

// The library's releases differ in which of these they declare, so none says `override`.
// NOLINTBEGIN(modernize-use-override)
class Stream final : public httplib::Stream {
 public:
  explicit Stream(HttpConnection& connection) : connection_(connection) {}

  ssize_t read(char* data, size_t size) { return connection_.Read(data, size); }
  ssize_t write(const char* data, size_t size) { return connection_.Write(data, size); }
  socket_t socket() const { return connection_.socket(); }
  // Reads and writes do their own waiting.
  bool is_readable() const { return true; }
  bool is_writable() const { return true; }
  bool wait_readable() const { return true; }
  bool wait_writable() const { return true; }
  time_t duration() const { return 0; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}

 private:
  HttpConnection& connection_;
};
// NOLINTEND(modernize-use-override)

// One request, from its head to its response.
class Turn final : public HttpRequest {
 public:
  Turn(HttpConnection& connection, const HttpHandler& handler, const std::function<bool()>& is_last)
      : connection_(connection), handler_(handler), is_last_(is_last) {}

  const std::string& method() const override { return request_->method; }
  const std::string& path() const override { return path_; }
  std::string Header(const char* name) const override { return request_->get_header_value(name); }
  bool Gone() const override { return connection_.Gone(); }
  std::string Peer() const override { return connection_.Peer(); }

  absl::StatusOr<std::string> ReadBody(MemoryCharge& charge) override {
    std::string body;
    if (reader_ == nullptr) return body;
    if (request_->has_header("Content-Encoding") && Header("Content-Encoding") != "identity") {
      return absl::InvalidArgumentError("the body must not be compressed");
    }
    absl::Status status = CheckSize(std::strtoull(Header("Content-Length").c_str(), nullptr, 10));
    if (!status.ok()) return status;
    connection_.Allow(kMaxFramingBytes, kBodyTime);
    body_unread_ = !(*reader_)([&](const char* data, std::size_t size) {
      connection_.AllowBytes(kMaxFramingBytes);
      status = CheckSize(body.size() + size);
      if (status.ok()) status = charge.Resize(2 * static_cast<std::int64_t>(body.size() + size));
      if (status.ok()) body.append(data, size);
      return status.ok();
    });
    if (!status.ok()) return status;
    if (body_unread_) return absl::InvalidArgumentError("the body is incomplete or badly encoded");
    return body;
  }

  // Takes away what would have the library match patterns, parse forms, compress at great cost, or
  // repeat the body for each of many ranges.
  void Begin(httplib::Request& request) {
    request_ = &request;
    path_ = std::exchange(request.path, std::string("/"));
    request.ranges.clear();
    request.headers.erase("Accept-Encoding");
    request.headers.erase("Content-Type");
    const std::string length = Header("Content-Length");
    body_unread_ = request.has_header("Transfer-Encoding") || (!length.empty() && length != "0");
  }

  bool needs_reader() const { return body_unread_ && method() == "POST"; }

  void Answer(const httplib::ContentReader* reader, httplib::Response& out) {
    reader_ = reader;
    HttpResponse response = handler_(*this);
    out.status = response.status;
    out.body = std::move(response.body);
    out.set_header("Content-Type", response.content_type);
    for (const auto& [name, value] : response.headers) out.set_header(name, value);
    charge_ = std::move(response.charge);
    reusable_ = !body_unread_ && !is_last_();
  }

  // Also for the library's own answer to a malformed request.
  void BeforeWriting(httplib::Response& out) {
    connection_.Allow(0, kBodyTime);
    out.headers.erase("Keep-Alive");
    if (!reusable_ && !out.has_header("Connection")) out.set_header("Connection", "close");
  }

  bool reusable() const { return reusable_; }

 private:
  static absl::Status CheckSize(std::size_t size) {
    if (size <= kMaxBodyBytes) return absl::OkStatus();
    return absl::OutOfRangeError(Cat("the body passes the limit of ", kMaxBodyBytes, " bytes"));
  }

  HttpConnection& connection_;
  const HttpHandler& handler_;
  const std::function<bool()>& is_last_;
  const httplib::Request* request_ = nullptr;
  const httplib::ContentReader* reader_ = nullptr;
  std::string path_;
  MemoryCharge charge_;
  bool body_unread_ = false;
  bool reusable_ = false;
};

thread_local Turn* current_turn = nullptr;  // The library's handlers are not told the connection.

}  // namespace

class HttpProtocol::Library final : public httplib::Server {
 public:
  Library() {
    // The default is SO_REUSEPORT, with which a second server would share the port in silence.
    set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    set_payload_max_length(std::numeric_limits<std::size_t>::max());  // `ReadBody` has the limit.
    set_pre_routing_handler([](const httplib::Request& /*request*/, httplib::Response& response) {
      if (current_turn->needs_reader()) return HandlerResponse::Unhandled;
      current_turn->Answer(nullptr, response);
      return HandlerResponse::Handled;
    });
    Post("/",
         [](const httplib::Request& /*request*/, httplib::Response& response,
            const httplib::ContentReader& reader) { current_turn->Answer(&reader, response); });
    set_post_routing_handler([](const httplib::Request& /*request*/, httplib::Response& response) {
      current_turn->BeforeWriting(response);
    });
  }

  int TakeSocket() { return svr_sock_.exchange(INVALID_SOCKET); }

  // Whether the client wants the connection kept. A template, to choose between releases.
  template <typename Self>
  static bool Process(Self& self, Stream& stream, Turn& turn) {
    bool closed = false;
    const auto begin = [&turn](httplib::Request& request) { turn.Begin(request); };
    if constexpr (requires { self.process_request(stream, false, closed, begin); }) {
      return self.process_request(stream, false, closed, begin) && !closed;
    } else {
      return self.process_request(stream, "", 0, "", 0, false, closed, begin) && !closed;
    }
  }

  using Server::process_request;
};

HttpProtocol::HttpProtocol() : library_(std::make_unique<Library>()) {}

HttpProtocol::~HttpProtocol() = default;

absl::StatusOr<int> HttpProtocol::Bind(Address& address) {
  if (absl::Status status = address.Vacate(); !status.ok()) return status;
  if (address.is_unix()) {
    library_->set_address_family(AF_UNIX).bind_to_port(address.path, 1);
  } else if (address.port != 0) {
    library_->bind_to_port(address.host, address.port);
  } else if (const int port = library_->bind_to_any_port(address.host); port > 0) {
    address.port = port;
  }
  const int socket = library_->TakeSocket();
  if (socket == INVALID_SOCKET) return address.CannotListen();
  listen(socket, SOMAXCONN);  // The library's backlog is 5.
  return socket;
}

bool HttpProtocol::Exchange(HttpConnection& connection, const HttpHandler& handler,
                            const std::function<bool()>& is_last) {
  Stream stream(connection);
  Turn turn(connection, handler, is_last);
  connection.Allow(kMaxHeadBytes, kHeadTime);
  current_turn = &turn;
  const bool wanted = Library::Process(*library_, stream, turn);
  current_turn = nullptr;
  return wanted && turn.reusable();
}

absl::StatusOr<int> HttpGetStatus(const Address& address, const std::string& path) {
  httplib::Client client(address.is_unix() ? address.path : address.host,
                         address.is_unix() ? 80 : address.port);
  if (address.is_unix()) client.set_address_family(AF_UNIX);
  client.set_connection_timeout(kHeadTime);
  const httplib::Result result = client.Get(path);
  if (!result) return absl::UnavailableError(Cat("no answer from ", address.ToString()));
  return result->status;
}

}  // namespace htn::server
