// What a probe is given: settings, a domain, and agents that share a world.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "htn/load.h"
#include "htn/problem.h"

namespace htn::bench {

// From arguments of the form NAME=VALUE. Asking for one that was not given ends the program.
class Settings {
 public:
  explicit Settings(std::span<char* const> arguments);

  bool Has(const std::string& name) const { return values_.contains(name); }
  const std::string& Text(const std::string& name) const;
  double Number(const std::string& name) const;
  std::size_t Count(const std::string& name) const {
    return static_cast<std::size_t>(Number(name));
  }

 private:
  std::map<std::string, std::string> values_;
};

// The first problem of a .jsonl file gives the world, the objective and the goal. The others may
// leave the objects out, unless they are to be sent by name.
struct Scene {
  // Reads the settings `domain`, and the one that `file` names.
  explicit Scene(const Settings& settings, const std::string& file = "problems");

  const Problem& first() const { return problems.front(); }
  // Goes round the problems, so that a few can stand for many agents.
  const Problem& operator[](std::size_t agent) const { return problems[agent % problems.size()]; }

  std::shared_ptr<const Domain> domain;
  std::vector<Node> nodes;
  std::vector<Problem> problems;
};

}  // namespace htn::bench
