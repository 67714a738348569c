#include "server/flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace htn::server {
namespace {

constexpr std::int64_t kHuge = std::int64_t{1} << 60;
constexpr int kMaxSeconds = 1'000'000;

// One section of the help.
class Group {
 public:
  Group(CLI::App& app, const char* name) : app_(app), name_(name) {}

  CLI::Option* Text(const char* flag, std::string& value, const char* type, const char* help) {
    return Finish(app_.add_option(flag, value, help), type)->capture_default_str();
  }

  template <typename Integer>
  CLI::Option* Count(const char* flag, Integer& value, const char* help, std::int64_t least = 1,
                     std::int64_t most = 1'000'000'000) {
    return Finish(app_.add_option(flag, value, help), "N")
        ->capture_default_str()
        ->check(CLI::Range(least, most).description(""));
  }

  template <typename Integer>
  void Bytes(const char* flag, Integer& value, const char* help, std::int64_t least = 1) {
    Count(flag, value, help, least, kHuge)
        ->type_name("BYTES")
        ->default_str(absl::StrCat(value >> 20, "MB"))
        ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""));
  }

  void Seconds(const char* flag, std::chrono::milliseconds& value, const char* help,
               double least = 0) {
    const auto check = [least](const std::string& text) -> std::string {
      double seconds = 0;
      if (absl::SimpleAtod(text, &seconds) && seconds >= least && seconds <= kMaxSeconds) return "";
      return absl::StrCat("'", text, "' is not a number of seconds from ", least, " to ",
                          kMaxSeconds);
    };
    const auto set = [&value](double seconds) {
      value = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
    };
    Finish(app_.add_option_function<double>(flag, set, help), "SECONDS")
        ->check(check)
        ->default_str(absl::StrCat(std::chrono::duration<double>(value).count()));
  }

  // `names` are in the order of the enum.
  template <typename Enum>
  void Choice(const char* flag, Enum& value, const std::vector<std::string>& names,
              const char* help) {
    const auto set = [&value, names](const std::string& name) {
      value = static_cast<Enum>(std::find(names.begin(), names.end(), name) - names.begin());
    };
    Finish(app_.add_option_function<std::string>(flag, set, help), "")
        ->check(CLI::IsMember(names))
        ->default_str(names[static_cast<int>(value)]);
  }

  // An empty path, as from an unset shell variable, must not quietly turn a protection off.
  void File(const char* flag, std::string& path, const char* help) {
    Text(flag, path, "FILE", help)->check([](const std::string& text) {
      return text.empty() ? "the path is empty" : "";
    });
  }

 private:
  CLI::Option* Finish(CLI::Option* option, const char* type) {
    return option->group(name_)->type_name(type)->take_last();
  }

  CLI::App& app_;
  const char* name_;
};

void AddListeners(CLI::App& app, ServerOptions& options) {
  Group group(app, "Listeners, at HOST:PORT or unix:PATH; 0.0.0.0 is IPv4, [::] is IPv6 and IPv4");
  group.Text("--listen", options.listen, "ADDR", "gRPC");
  group.Text("--http", options.http, "ADDR", "The calls in JSON, and the debugger; '' serves none");
  group.Text("--metrics", options.metrics, "ADDR",
             "/metrics, /healthz and /readyz; '' serves none");
}

void AddDomains(CLI::App& app, ServerOptions& options) {
  Group group(app, "Domains");
  group.Text("--store", options.store.location, "STORE",
             "An SQLite file, :memory:, or a postgresql:// URL");
  group.Seconds("--store-poll", options.store.poll, "How often to look for unannounced changes",
                0.01);
  group.Text("--watch", options.watch, "DIR", "Register the domains in a folder as they are saved");
}

void AddAccess(CLI::App& app, AccessOptions& options) {
  Group group(app, "Access");
  group.File("--plan-tokens", options.plan_tokens, "Bearer tokens that may plan, one a line");
  group.File("--manage-tokens", options.manage_tokens, "Those that may also manage domains");
  group.File("--tls-cert", options.tls_cert, "The server's certificate chain, in PEM");
  group.File("--tls-key", options.tls_key, "Its private key");
  group.File("--tls-client-ca", options.tls_client_ca,
             "Require client certificates signed by these");
  app.add_flag("--no-auth", options.no_auth, "Let anyone in, even beyond loopback")
      ->group("Access");
  app.add_flag("--no-reload", options.no_reload, "Read those files only at the start")
      ->group("Access");
  app.add_option("--allow-host", options.allowed_hosts, "Host names that --http answers to")
      ->group("Access")
      ->type_name("NAME")
      ->delimiter(',');
}

void AddLimits(CLI::App& app, ServerOptions& options) {
  Group group(app, "Limits, with sizes such as 64MB");
  PlanLimits& plans = options.plan_limits;
  Registry::Limits& registry = options.registry_limits;
  group.Count("--threads", options.threads, "Threads for long searches and large batches", 1, 1024);
  group.Count("--max-queue", options.max_queue, "Requests that may wait for such a thread", 0);
  group.Bytes("--memory-limit", options.memory_limit, "Memory for the whole server");
  group.Bytes("--cache-size", options.cache_bytes, "The plan cache; 0 turns it off", 0);
  group.Count("--max-steps", plans.budget.steps, "Search steps that a request may ask for", 1,
              kHuge);
  group.Count("--max-depth", plans.budget.depth, "Recursion that a request may ask for");
  group.Bytes("--max-search-memory", plans.budget.bytes, "Memory that one search may ask for");
  group.Count("--max-batch", plans.batch_agents, "Agents in a batch");
  group.Count("--max-streams", plans.streams, "Open streams");
  group.Count("--max-stream-agents", plans.stream_agents, "Agents in a stream");
  group.Bytes("--max-stream-memory", plans.stream_bytes, "Memory that one stream keeps");
  group.Count("--max-domains", registry.domains, "Domains");
  group.Count("--max-versions", registry.versions, "Versions kept of each domain");
  group.Bytes("--max-domain-memory", registry.bytes, "Memory for all kept versions");
  group.Count("--max-http-connections", options.max_http_connections, "Connections to --http");
}

void AddOperation(CLI::App& app, Flags& flags) {
  Group group(app, "Operation");
  group.Seconds("--max-connection-age", flags.server.max_connection_age,
                "Then a client reconnects, though its streams go on; 0 is never");
  group.Seconds("--drain-delay", flags.server.drain_delay, "To serve on after SIGTERM, not ready");
  group.Seconds("--shutdown-grace", flags.server.shutdown_grace, "Then, for the calls under way");
  group.Choice("--log-level", flags.log_level, {"debug", "info", "warning", "error"},
               "The least that is written to standard error");
  group.Choice("--log-format", flags.log_format, {"text", "json"}, "Of each line");
}

// A small container gets a smaller cache, and not an error about two flags that nobody gave.
void FitDefaultCache(const CLI::App& app, ServerOptions& options) {
  if (app.count("--memory-limit") > 0 || app.count("--cache-size") > 0) return;
  while (options.cache_bytes > 0 && !ShareMemory(options.memory_limit, options.cache_bytes).ok()) {
    options.cache_bytes /= 2;
  }
}

// Returns any error. CLI11's own reading passes over an empty value, and in some releases an
// invalid one.
std::string ReadEnvironment(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    if (option->count() > 0 || option->get_group() == app.get_help_ptr()->get_group()) continue;
    const std::string variable =
        "HTND_" + absl::AsciiStrToUpper(absl::StrReplaceAll(option->get_lnames()[0], {{"-", "_"}}));
    const char* value = std::getenv(variable.c_str());
    if (value == nullptr) continue;
    try {
      option->add_result(std::string(value))->run_callback();
    } catch (const CLI::ParseError& error) {
      return variable + ": " + error.what();
    }
  }
  return "";
}

}  // namespace

std::optional<int> ReadFlags(int argc, char** argv, Flags& flags) {
  CLI::App app("Plans for game agents, over gRPC and HTTP.", "htnd");
  app.set_version_flag("--version", "htnd " HTN_VERSION);
  app.add_flag("--probe", flags.probe, "Only ask the server at --metrics whether it is ready");
  app.footer("The other flags can also be set in the environment: --max-queue is HTND_MAX_QUEUE.");
  app.allow_extras();
  AddListeners(app, flags.server);
  AddDomains(app, flags.server);
  AddAccess(app, flags.server.access);
  AddLimits(app, flags.server);
  AddOperation(app, flags);
  std::string error;
  try {
    app.parse(argc, argv);
    error = ReadEnvironment(app);
    FitDefaultCache(app, flags.server);
  } catch (const CLI::ParseError& thrown) {
    if (thrown.get_exit_code() == 0) return app.exit(thrown);
    error = thrown.what();
  }
  // CLI11 would repeat them all, and the value of a misspelt --store may hold a password.
  if (const std::vector<std::string> extra = app.remaining(); !extra.empty()) {
    error = extra[0].starts_with('-') ? "unknown flag " + extra[0].substr(0, extra[0].find('='))
                                      : "an argument belongs to no flag";
  }
  if (error.empty()) return std::nullopt;
  std::cerr << "htnd: " << error << "; see --help\n";
  return kBadInputExitStatus;
}

}  // namespace htn::server
