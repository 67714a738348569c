#include "server/http/protocol.h"

#include <algorithm>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <charconv>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "planner/base/text.h"

namespace htn::server {
namespace {

namespace http = boost::beast::http;
using boost::beast::error_code;

// Beast's own `string_body` would reserve the whole of a length that the client has only claimed.
// NOLINTBEGIN(readability-identifier-naming)
struct GrowingBody {
  using value_type = std::string*;

  struct reader {
    template <typename Header>
    reader(Header& /*header*/, value_type& body) : text(body) {}

    static void init(const boost::optional<std::uint64_t>& /*size*/, error_code& /*error*/) {}
    static void finish(error_code& /*error*/) {}
    std::size_t put(boost::asio::const_buffer bytes, error_code& /*error*/) const {
      text->append(static_cast<const char*>(bytes.data()), bytes.size());
      return bytes.size();
    }

    value_type& text;
  };
};
// NOLINTEND(readability-identifier-naming)

bool IsHostAndPort(std::string_view text) {
  return std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) ||
           std::string_view("-._~%!$&'()*+,;=:[]").find(c) != std::string_view::npos;
  });
}

// Makes a target such as "http://host/path" relative, and returns the host if it had one.
std::optional<std::string_view> TakeAuthority(std::string_view& target) {
  for (const std::string_view scheme : {"http://", "https://"}) {
    if (!EqualIgnoringCase(target.substr(0, scheme.size()), scheme)) continue;
    target.remove_prefix(scheme.size());
    const std::string_view authority = target.substr(0, target.find_first_of("/?"));
    target.remove_prefix(authority.size());
    if (!target.starts_with('/')) target = "/";
    return authority;
  }
  return std::nullopt;
}

std::string PathOf(std::string_view target) {
  target = target.substr(0, target.find('?'));
  std::string path;
  for (std::size_t i = 0; i < target.size(); ++i) {
    const char* const digits = target.data() + i + 1;
    std::uint8_t byte = 0;
    const bool escaped = target[i] == '%' && i + 2 < target.size() &&
                         std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    path += escaped ? static_cast<char>(byte) : target[i];
    if (escaped) i += 2;
  }
  return path;
}

// The status that refuses the request's Transfer-Encoding, or 0. Beast itself would take an unknown
// coding to mean no body, and then the body for the next request.
int CheckCoding(const http::request_header<>& header, bool chunked) {
  const std::size_t count = header.count(http::field::transfer_encoding);
  if (count == 0) return 0;
  if (!chunked || header.version() < 11) return 400;
  const bool alone =
      count == 1 && boost::beast::iequals(header[http::field::transfer_encoding], "chunked");
  return alone ? 0 : 501;
}

}  // namespace

std::string HttpHead::Header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (EqualIgnoringCase(key, name)) return value;
  }
  return "";
}

class RequestReader::Parser : public http::request_parser<GrowingBody> {
 public:
  Parser() {
    header_limit(kMaxHeadBytes);
    body_limit(std::numeric_limits<std::uint64_t>::max());  // The connection has the limit.
    on_chunk_header(check_extensions_);
  }

  // Returns how many of `bytes` it took, or nothing if they are malformed.
  std::optional<std::size_t> Put(std::string_view bytes, error_code& error) {
    const std::size_t used = put(boost::asio::buffer(bytes.data(), bytes.size()), error);
    return !error || error == http::error::need_more ? std::optional(used) : std::nullopt;
  }

 private:
  // Beast allows a line feed between quotes, where a proxy may have seen the end of the line.
  struct {
    void operator()(std::uint64_t /*size*/, boost::beast::string_view extensions,
                    error_code& error) const {
      if (extensions.find('\n') != extensions.npos) error = http::error::bad_chunk_extension;
    }
  } check_extensions_;
};

RequestReader::RequestReader() : parser_(std::make_unique<Parser>()) {}

RequestReader::~RequestReader() = default;

void RequestReader::Refuse(int status) {
  state_ = State::kRefused;
  refusal_ = status;
}

void RequestReader::ReadHead(std::string& input) {
  // Beast's own limit starts again with each piece that arrives.
  std::string_view rest = std::string_view(input).substr(0, kMaxHeadBytes - head_bytes_);
  const std::size_t offered = rest.size();
  const bool at_limit = head_bytes_ + offered == kMaxHeadBytes;
  if (state_ == State::kIdle) {
    while (rest.starts_with("\r\n")) rest.remove_prefix(2);  // Some clients end a body with one.
    if (!rest.empty() && rest != "\r") state_ = State::kInHead;
  }
  if (state_ == State::kInHead) {
    error_code error;
    const std::optional<std::size_t> used = parser_->Put(rest, error);
    if (!used && error != http::error::header_limit) return Refuse(400);
    if (!used && !at_limit) return Refuse(431);
    rest.remove_prefix(used.value_or(0));
  }
  if (at_limit && !parser_->is_header_done()) {
    const bool in_first_line = parser_->get().target().empty() && rest.find('\n') == rest.npos;
    return Refuse(in_first_line ? 414 : 431);
  }
  head_bytes_ += offered - rest.size();
  input.erase(0, offered - rest.size());
  if (parser_->is_header_done()) AcceptHead();
}

void RequestReader::AcceptHead() {
  http::request_header<>& header = parser_->get();
  head_.method = std::string(header.method_string());
  if (const int status = CheckCoding(header, parser_->chunked())) return Refuse(status);
  const std::size_t hosts = header.count(http::field::host);
  if (hosts > 1 || (hosts == 0 && header.version() >= 11)) return Refuse(400);

  std::string_view target(header.target().data(), header.target().size());
  const std::optional<std::string_view> authority = TakeAuthority(target);
  if (authority) head_.headers.emplace_back("Host", *authority);  // It overrules the header.
  for (const auto& field : header) {
    head_.headers.emplace_back(std::string(field.name_string()), std::string(field.value()));
  }
  if (!IsHostAndPort(head_.Header("Host")) || authority == "" ||
      (!target.starts_with('/') && target != "*")) {
    return Refuse(400);
  }
  head_.path = PathOf(target);
  content_length_ = parser_->content_length().value_or(0);
  keep_alive_ = parser_->keep_alive();
  awaits_continue_ =
      header.version() >= 11 && EqualIgnoringCase(head_.Header("Expect"), "100-continue");
  state_ = parser_->is_done() ? State::kDone : State::kInBody;
}

void RequestReader::ReadBody(std::string& input, std::string& body) {
  parser_->get().body() = &body;
  std::string_view rest = input;
  while (state_ == State::kInBody && !rest.empty()) {
    // Beast has no limit on a chunk's size line, or on trailers.
    const std::string_view piece = rest.substr(0, kMaxHeadBytes);
    error_code error;
    const std::optional<std::size_t> used = parser_->Put(piece, error);
    if (!used || (*used == 0 && piece.size() == kMaxHeadBytes)) return Refuse(400);
    if (parser_->is_done()) state_ = State::kDone;
    if (*used == 0) break;
    rest.remove_prefix(*used);
  }
  input.erase(0, input.size() - rest.size());
}

std::string ResponseHead(const HttpResponse& response, bool keep_alive) {
  http::fields fields;
  fields.set(http::field::date,
             absl::FormatTime("%a, %d %b %Y %H:%M:%S GMT", absl::Now(), absl::UTCTimeZone()));
  fields.set(http::field::content_type, response.content_type);
  fields.set(http::field::content_length, std::to_string(response.body.size()));
  // An HTTP/1.0 client that is not told waits for the connection to close.
  fields.set(http::field::connection, keep_alive ? "keep-alive" : "close");
  for (const auto& [name, value] : response.headers) fields.insert(name, value);
  return boost::beast::buffers_to_string(http::fields::writer(fields, 11, response.status).get());
}

std::optional<int> ResponseStatus(std::string_view bytes) {
  http::response_parser<http::empty_body> parser;
  error_code error;
  parser.put(boost::asio::buffer(bytes.data(), bytes.size()), error);
  if (error || !parser.is_header_done()) return std::nullopt;
  return static_cast<int>(parser.get().result_int());
}

}  // namespace htn::server
