// The commands of htn. Each writes its result, and nothing else, to standard output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "client/cli/exit_status.h"
#include "htn/client.h"

namespace htn::cli {

enum class Format : std::uint8_t { kText, kJson, kIpc };

// The command line. Each command reads only what it declares.
struct Arguments {
  std::string domain;              // A file, or with a server a registered name.
  std::string problems;            // A file, or "-" for standard input.
  std::vector<std::string> files;  // The domains to check, or the test files.
  std::string test_file;           // The one to play.
  std::string case_name;           // Empty for every story.
  client::Endpoint server;         // An empty address works in-process.
  std::string version;
  std::string plan;       // A file, or "-" for standard input.
  std::string objective;  // In place of the problems' own, unless it is empty.
  Format format = Format::kText;
  bool explain = false;
  int plans = 1;
  client::SearchOptions search;
  std::size_t batch = 0;  // Agents in a call of `PlanBatch`; 0 calls `Plan`.
};

ExitStatus RunCheck(const Arguments& arguments);
ExitStatus RunPlan(const Arguments& arguments);
ExitStatus RunVerify(const Arguments& arguments);
ExitStatus RunTest(const Arguments& arguments);
ExitStatus RunPlay(const Arguments& arguments);
ExitStatus RunBench(const Arguments& arguments);
ExitStatus RunInit(const Arguments& arguments);

ExitStatus RunPush(const Arguments& arguments);
ExitStatus RunList(const Arguments& arguments);
ExitStatus RunGet(const Arguments& arguments);
ExitStatus RunRollBack(const Arguments& arguments);
ExitStatus RunDelete(const Arguments& arguments);

}  // namespace htn::cli
