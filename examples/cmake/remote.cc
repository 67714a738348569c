// Asks a server that has the blacksmith's domain: remote [ADDRESS].
#include <iostream>

#include "htn/client.h"

int main(int argc, char** argv) {
  const htn::client::Client client(argc > 1 ? argv[1] : "127.0.0.1:7420");
  const auto reply = client.Plan(
      "blacksmith", htn::client::ProblemBuilder("craft_sword").Set("ingots", 1).Build());
  if (!reply.ok()) {
    std::cerr << reply.status().message() << '\n';
    return 1;
  }
  for (const htn::Step& step : reply->steps) std::cout << step.text << '\n';
}
