// The tokens that write_tokens.py has kept from the server of each format.
#pragma once

#include <fstream>
#include <iterator>
#include <map>
#include <string>

#include "absl/strings/escaping.h"
#include "htn/document.h"
#include "htn/domain.h"

namespace htn {

inline constexpr char kFrozenObjects[] = "objects: {Pile: [near, far], Worker: [ann, bo]}";

struct FrozenToken {
  std::string plan;  // The requested tasks.
  std::string version;
  std::string token;
  std::string steps;
};

inline std::string FrozenFile(const std::string& name) {
  std::ifstream file("tests/planner/live/tokens/" + name);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline SourceFile FrozenDomain() { return {"miner.htn.yaml", FrozenFile("miner.htn.yaml")}; }

// By the names of their cases.
inline std::map<std::string, FrozenToken> FrozenTokens(int format) {
  const std::string name = "format-" + std::to_string(format) + ".json";
  const Node cases = ParseDocument(name, FrozenFile(name)).value();
  std::map<std::string, FrozenToken> tokens;
  for (std::size_t i = 0; i < cases.items.size(); i += 2) {
    const auto field = [&](int position) {
      return cases.items[i + 1].items[2 * position + 1].text;
    };
    FrozenToken& frozen = tokens[cases.items[i].text] = {field(0), field(1), "", field(3)};
    absl::Base64Unescape(field(2), &frozen.token);
  }
  return tokens;
}

}  // namespace htn
