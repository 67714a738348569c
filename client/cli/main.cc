// htn: checks, tests and times domains, plans with them, and manages those of a server.
#include <openssl/crypto.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/synchronization/mutex.h"
#include "client/cli/commands.h"
#include "client/cli/server_flags.h"
#include "planner/document/keys.h"
#include "planner/search/plan_list.h"
#include "wire/endpoint.h"

namespace htn::cli {
namespace {

constexpr const char* kAccessGroup = "Access to a server";
constexpr const char* kDomainHelp = "A domain file; with --server, a registered name";

// CLI11's own checks let "nan" through, and print their bounds in 309 digits.
CLI::Validator PositiveUpTo(std::int64_t most) {
  return {[most](const std::string& text) -> std::string {
            double value = 0;
            if (absl::SimpleAtod(text, &value) && value > 0 && value <= most) return "";
            return "'" + text + "' is not a number above 0 and up to " + std::to_string(most);
          },
          ""};
}

// An empty value, as from an unset shell variable, must not quietly mean the default.
std::string NotEmpty(const std::string& text) { return text.empty() ? "the value is empty" : ""; }

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "htn " HTN_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Exit status: 0 success; 1 no plan, an invalid plan or a failed test; 2 bad input, missing "
        "facts or an error; 3 out of budget.");
    AddDomainCommands();
    AddRegistryCommands();
  }

  ExitStatus Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? ExitStatus::kSuccess : ExitStatus::kBadInput;
    }
    if (!arguments_.server.address.empty()) {
      const absl::Status status = ReadCredentials(access_, arguments_.server);
      if (!status.ok()) return Fail(status);
    }
    if (run_ != nullptr) return run_(arguments_);
    std::cerr << app_.help();
    return ExitStatus::kBadInput;
  }

 private:
  using Command = ExitStatus (*)(const Arguments&);

  void AddDomainCommands() {
    CLI::App& init = Add("init", "Write a starter domain and its test file", RunInit);
    init.add_option("NAME", arguments_.domain, "The domain's name, after any folder; or a folder");

    CLI::App& check = Add("check", "Report the errors and warnings in domains", RunCheck);
    check.add_option("DOMAIN", arguments_.files, kDomainHelp)->required();
    AddServer(check);

    CLI::App& plan = Add("plan", "Find the plan for a problem, or for each of many", RunPlan);
    AddProblems(plan, {"text", "json", "ipc"});
    plan.add_flag("--explain", arguments_.explain, "Show what the search tried, and why it failed");
    plan.add_option("--plans", arguments_.plans, "Find up to this many different plans")
        ->type_name("N")
        ->check(PositiveUpTo(kMaxPlans));
    plan.add_option_function<double>(
            "--time-limit",
            [this](double seconds) { arguments_.search.time_limit = client::Seconds(seconds); },
            "Time for each problem, in place of the default step budget")
        ->type_name("SECONDS")
        ->check(PositiveUpTo(1'000'000));
    AddSearch(plan);
    AddServer(plan);

    CLI::App& verify = Add("verify", "Check that a plan solves an HDDL problem", RunVerify);
    verify.add_option("DOMAIN", arguments_.domain, "An HDDL domain file")->required();
    verify.add_option("PROBLEM", arguments_.problems, "A problem file")->required();
    verify
        .add_option("PLAN", arguments_.plan, "A plan as --format ipc writes it; or - to read one")
        ->required();

    CLI::App& test = Add("test", "Run the cases in test files", RunTest);
    test.add_option("TEST_FILE", arguments_.files, "A file of cases")->required();
    AddSearch(test);
    AddServer(test);

    CLI::App& play = Add("play", "Print the timelines of a test file's stories", RunPlay);
    play.add_option("TEST_FILE", arguments_.test_file, "A file of cases")->required();
    play.add_option("--case", arguments_.case_name, "Play only the story of this name")
        ->type_name("NAME")
        ->check(NotEmpty);
    AddFormat(play, {"text", "json"});
    AddSearch(play);
    AddServer(play);

    CLI::App& bench = Add("bench", "Time the planning of problems", RunBench);
    AddProblems(bench, {"text", "json"});
    AddSearch(bench);
    CLI::Option* server = AddServer(bench);
    bench.add_option("--batch", arguments_.batch, "Send this many agents in each call")
        ->type_name("N")
        ->check(PositiveUpTo(1'000'000))
        ->needs(server);
  }

  void AddRegistryCommands() {
    CLI::App& push =
        AddRegistry("push", "Register a domain, with the files that it imports", RunPush);
    push.add_option("FILE", arguments_.domain, "The domain's root file")->required();
    push.add_option("--expect", arguments_.version,
                    "Refuse unless this version is current; 'none' for a new domain")
        ->type_name("VERSION")
        ->check(NotEmpty);
    AddRegistry("list", "List the registered domains", RunList);
    CLI::App& get = AddRegistry("get", "Print a registered domain's versions and sources", RunGet);
    AddName(get);
    get.add_option("--version", arguments_.version, "A kept version (default: the current one)")
        ->type_name("VERSION")
        ->check(NotEmpty);
    CLI::App& rollback = AddRegistry("rollback", "Go back to an earlier version", RunRollBack);
    AddName(rollback);
    rollback.add_option("--to", arguments_.version, "A kept version (default: the previous one)")
        ->type_name("VERSION")
        ->check(NotEmpty);
    AddName(AddRegistry("delete", "Remove a domain and all its versions", RunDelete));
  }

  CLI::App& Add(const char* name, const char* description, Command run) {
    return *app_.add_subcommand(name, description)->callback([this, run] { run_ = run; });
  }

  CLI::App& AddRegistry(const char* name, const char* description, Command run) {
    CLI::App& command = Add(name, description, run);
    command.preparse_callback(
        [this](std::size_t) { arguments_.server.address = wire::kDefaultAddress; });
    AddServer(command)->description(std::string("The server (default ") + wire::kDefaultAddress +
                                    ")");
    return command;
  }

  void AddName(CLI::App& command) {
    command.add_option("NAME", arguments_.domain, "A registered domain")->required();
  }

  CLI::Option* AddServer(CLI::App& command) {
    const auto add = [&command](const char* flag, const char* variable, std::string& value,
                                const char* help) {
      return command.add_option(flag, value, help)
          ->envname(variable)
          ->group(kAccessGroup)
          ->type_name("FILE")
          ->check(NotEmpty);
    };
    add("--token-file", "HTN_TOKEN_FILE", access_.token_file, "The bearer token; or set HTN_TOKEN");
    command.add_flag("--tls", access_.tls, "Use TLS; the flags below imply it")
        ->envname("HTN_TLS")
        ->group(kAccessGroup);
    add("--tls-ca", "HTN_TLS_CA", access_.tls_ca, "Trust these authorities, not the system's");
    add("--tls-cert", "HTN_TLS_CERT", access_.tls_cert, "This client's certificate");
    add("--tls-key", "HTN_TLS_KEY", access_.tls_key, "Its private key");
    add("--tls-server-name", "HTN_TLS_SERVER_NAME", access_.tls_server_name,
        "The name in the server's certificate")
        ->type_name("NAME");
    return command
        .add_option("--server", arguments_.server.address,
                    "Use this server, as HOST:PORT or unix:PATH")
        ->type_name("ADDR")
        ->check(NotEmpty);
  }

  // `formats` are in the order of `Format`.
  void AddFormat(CLI::App& command, const std::vector<std::string>& formats) {
    command
        .add_option_function<std::string>(
            "--format",
            [this, formats](const std::string& format) {
              arguments_.format =
                  static_cast<Format>(std::ranges::find(formats, format) - formats.begin());
            },
            "How to write the result (default text)")
        ->check(CLI::IsMember(formats));
  }

  void AddProblems(CLI::App& command, const std::vector<std::string>& formats) {
    command.add_option("DOMAIN", arguments_.domain, kDomainHelp)->required();
    command
        .add_option("PROBLEM", arguments_.problems,
                    "A YAML, JSON or HDDL file; a .jsonl file with one a line; or - for such lines")
        ->required();
    AddFormat(command, formats);
    command.add_option("--objective", arguments_.objective, "In place of each problem's own")
        ->check(CLI::IsMember(
            std::vector<std::string>(std::begin(kObjectiveNames), std::end(kObjectiveNames))));
  }

  void AddSearch(CLI::App& command) {
    client::SearchOptions& search = arguments_.search;
    const auto add_limit = [&command](const char* name, std::int64_t& limit, const char* help,
                                      std::int64_t preset) {
      command.add_option(name, limit, help + (" (default " + std::to_string(preset) + ")"))
          ->type_name("N")
          ->check(PositiveUpTo(1'000'000'000'000'000));
    };
    command.add_flag("--no-cache", search.no_cache, "Search afresh for every problem");
    add_limit("--max-steps", search.max_steps, "Search steps for each problem", Budget().steps);
    add_limit("--max-depth", search.max_depth, "Unfinished recursive tasks", Budget().depth);
    add_limit("--max-bytes", search.max_bytes, "Memory for each search", Budget().bytes);
  }

  CLI::App app_{"Plans with hierarchical task networks, in-process or through htnd.", "htn"};
  Arguments arguments_;
  ServerFlags access_;
  Command run_ = nullptr;
};

}  // namespace
}  // namespace htn::cli

int main(int argc, char** argv) {
  // Debian's Abseil checks the order of every lock, which slows each gRPC call.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  // gRPC's threads outlive `main`, so OpenSSL must not free its state when the process exits.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  std::ios::sync_with_stdio(false);
  htn::cli::ExitStatus status = htn::cli::CommandLine().Run(argc, argv);
  if (!std::cout.flush()) {
    status = htn::cli::Fail(absl::DataLossError("cannot write to standard output"));
  }
  return static_cast<int>(status);
}
