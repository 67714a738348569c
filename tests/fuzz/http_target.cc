// The requests of one HTTP connection. An input is a byte that sets the size of the pieces in which
// they arrive, and then their bytes.
#include <algorithm>
#include <string>
#include <vector>

#include "planner/base/text.h"
#include "server/http/protocol.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/target.h"

namespace htn::fuzz {
namespace {

using server::RequestReader;
using State = RequestReader::State;

// Describes each whole request that the server would take from `bytes`.
std::vector<std::string> ReadAll(std::string_view bytes, std::size_t piece) {
  std::vector<std::string> requests;
  std::string input;
  while (true) {
    RequestReader reader;
    std::string body;
    while (true) {
      if (reader.state() != State::kInBody) reader.ReadHead(input);
      if (reader.state() == State::kInBody) reader.ReadBody(input, body);
      if (reader.state() == State::kDone) break;
      if (reader.state() == State::kRefused || bytes.empty()) return requests;
      Require(input.size() < server::kMaxHeadBytes, "unread input is bounded");
      input += bytes.substr(0, piece);
      bytes.remove_prefix(std::min(piece, bytes.size()));
    }
    const server::HttpHead& head = reader.head();
    const bool chunked = !head.Header("Transfer-Encoding").empty();
    Require(
        chunked ? head.Header("Content-Length").empty() : body.size() == reader.content_length(),
        "a body has one length");
    Require(head.path.starts_with('/') || head.path == "*", "a path starts at the root");
    std::string& text = requests.emplace_back(Cat(head.method, " ", head.path, "\n"));
    for (const auto& [name, value] : head.headers) text += Cat(name, ": ", value, "\n");
    text += body;
  }
}

}  // namespace

std::vector<Seed> Seeds() {
  const std::string post = "POST /htn.v1.PlanService/Plan HTTP/1.1\r\nHost: localhost:7422\r\n";
  const std::string chunked = post + "Transfer-Encoding: chunked\r\n\r\n";
  const std::vector<std::string> requests = {
      "GET /%72eadyz?a=b HTTP/1.0\r\nConnection: keep-alive\r\n\r\n",
      "\r\nHEAD http://[::1]:1/a HTTP/1.1\r\nHost: b\r\nFolded: a\r\n b\r\n\r\n",
      post + "Expect: 100-continue\r\nContent-Length: 2\r\n\r\n{}",
      post + "Long: " + std::string(16'000, 'a') + "\r\n\r\n",
      chunked + "1;a=\"b\"\r\n{\r\n01\r\n}\r\n0\r\nTrailer: c\r\n\r\n",
      chunked + "0\r\n\r\n"};
  std::vector<Seed> seeds;
  for (const std::string& request : requests) {
    for (const char piece : {'\0', '\6'}) seeds.push_back({piece + request + requests[2]});
  }
  return seeds;
}

bool Run(std::string_view input) {
  const std::size_t piece = TakeByte(input) + 1;
  const std::vector<std::string> requests = ReadAll(input, input.size());
  Require(ReadAll(input, piece) == requests, "requests do not depend on how their bytes arrive");
  return requests.size() > 1;
}

}  // namespace htn::fuzz
