// A real htnd for each test, in a process of its own on free loopback ports.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <optional>
#include <string>

#include "examples/support/htnd_process.h"
#include "htn/client.h"

namespace htn::client {

class LiveServerTest : public testing::Test {
 protected:
  void SetUp() override;
  void StartServer();  // On the same port as before.
  void StopServer() { server_ = nullptr; }

  const std::string& address() const { return address_; }
  pid_t server_id() const { return server_->id(); }
  const Client& client() const { return client_.value(); }
  // Registers a domain of one file, and fetches it back.
  RemoteDomain Register(const std::string& text) const;

 private:
  std::unique_ptr<examples::HtndProcess> server_;
  std::string address_ = "127.0.0.1:0";
  std::optional<Client> client_;
};

// One task for each outcome and each kind of value.
inline constexpr const char* kCamp = R"(domain: camp
types:
  Mood: [calm, angry]
  Unit: object
state:
  n: int
  ratio: float
  flag: bool
  here: vec3
  mood: Mood
  friend: Unit
  likes[Unit, Mood]: int
world:
  price[Unit]: int = 1
sensed:
  far[Unit]: float
actions:
  report(vec3 p, int i, float f, bool b, Mood m): {}
  greet(Unit u, int i):
    by: u
    meta: {clip: wave}
  buy(Unit u):
    cost: price[u]
  spend:
    when: n > 0
  turn(int by_how_much):
    effect: n = n * 2 + by_how_much
  heads: {}
  tails: {}
tasks:
  echo:
    - method: all
      do: report(here, n, ratio, flag, mood)
  visit:
    - method: friend
      when: friend != null
      do: greet(friend, likes[friend, mood] + price[friend])
  shop:
    - method: somewhere
      with: Unit u
      do: buy(u)
  scout:
    - method: nearest
      with: Unit u
      score: -far[u]
      do: buy(u)
  rest:
    - method: twice
      do: heads, pause, tails
  toss:
    - {method: heads, weight: 1, do: heads}
    - {method: tails, weight: 1, do: tails}
  endless(int left):
    - method: done
      when: left == 0 and n < 0
    - method: turn
      with: Mood m
      when: left > 0
      do: turn(1 if m == calm else 0), endless(left - 1)
)";

}  // namespace htn::client
