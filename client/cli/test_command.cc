// htn test: each case's answer against the expected one, and the methods that no case chose.
#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/backend.h"
#include "client/cli/commands.h"
#include "client/cli/method_coverage.h"
#include "client/cli/problem_files.h"
#include "client/cli/step_diff.h"
#include "client/domain_files.h"
#include "htn/answer.h"
#include "planner/load/test_file.h"

namespace htn::cli {
namespace {

bool SameSources(const Domain& a, const Domain& b) {
  return std::equal(a.files.begin(), a.files.end(), b.files.begin(), b.files.end(),
                    [](const SourceFile& x, const SourceFile& y) { return x.text == y.text; });
}

// With a server, the file at `path` only gives the domain's name.
absl::StatusOr<std::unique_ptr<Backend>> OpenTested(const std::string& path,
                                                    const client::Endpoint& server) {
  if (server.address.empty()) return OpenBackend(path, server);
  const auto local = client::DomainOrErrors(client::LoadDomainFile(path));
  if (!local.ok()) return local.status();
  absl::StatusOr<std::unique_ptr<Backend>> backend = OpenBackend((*local)->name, server);
  if (backend.ok() && !SameSources(**local, (*backend)->domain())) {
    std::cerr << path << ": warning: testing the server's version of '" << (*local)->name
              << "', which differs from these files; htn push registers them\n";
  }
  return backend;
}

// Empty if the answer is the expected one.
std::string Compare(const TestCase& test, const Answer& answer) {
  std::vector<std::string> steps;
  steps.reserve(answer.steps.size());
  for (const Step& step : answer.steps) steps.push_back(NormalizeStep(step.text));
  const std::string outcome(OutcomeName(answer.outcome));
  if (outcome == test.outcome && steps == test.steps) return "";

  std::string text;
  if (outcome != test.outcome) {
    const auto describe = [](const std::string& name) { return name == "found" ? "a plan" : name; };
    absl::StrAppend(&text, "  expected ", describe(test.outcome), ", got ", describe(outcome),
                    "\n");
  }
  return text + DiffSteps(test.steps, steps);
}

class TestCommand {
 public:
  explicit TestCommand(const Arguments& arguments) : arguments_(arguments) {}

  ExitStatus Run() {
    for (const std::string& file : arguments_.files) Note(RunFile(file));
    for (const auto& [path, subject] : subjects_) std::cout << subject.coverage.Report();
    if (passed_ + failed_ > 0) std::cout << passed_ << " passed, " << failed_ << " failed\n";
    return failed_ > 0 ? Worst(status_, ExitStatus::kFailure) : status_;
  }

 private:
  // A domain, shared by all the files that test it.
  struct Subject {
    std::unique_ptr<Backend> backend;
    MethodCoverage coverage{backend->domain()};
  };

  void Note(const absl::Status& status) {
    if (!status.ok()) status_ = Fail(status);
  }

  absl::StatusOr<Subject*> FindSubject(const std::string& path) {
    std::error_code ignored;  // Opening the file reports what is wrong with it.
    const std::filesystem::path key = std::filesystem::canonical(path, ignored);
    if (const auto found = subjects_.find(key); found != subjects_.end()) return &found->second;
    absl::StatusOr<std::unique_ptr<Backend>> backend = OpenTested(path, arguments_.server);
    if (!backend.ok()) return backend.status();
    return &subjects_.emplace(key, Subject{*std::move(backend)}).first->second;
  }

  absl::Status RunFile(const std::string& file) {
    absl::StatusOr<Node> document = ReadDocument(file);
    if (!document.ok()) return document.status();
    const absl::StatusOr<TestFile> tests = ReadTestFile(file, *std::move(document));
    if (!tests.ok()) return tests.status();
    const absl::StatusOr<Subject*> subject = FindSubject(tests->domain);
    if (!subject.ok()) return subject.status();
    for (const TestCase& test : tests->cases) {
      absl::Status status = RunCase(file, test, **subject);
      if (status.ok()) continue;
      ++failed_;
      if (!absl::IsInvalidArgument(status)) return status;
      Note(status);
    }
    return absl::OkStatus();
  }

  // A case is judged by a plain search, as a game would ask for. A second one explains it.
  absl::Status RunCase(const std::string& file, const TestCase& test, Subject& subject) {
    const auto answer = subject.backend->Plan(file, test.problem, arguments_.search, {});
    if (!answer.ok()) return answer.status();
    const auto explained =
        subject.backend->Plan(file, test.problem, arguments_.search, {.explain = true});
    if (!explained.ok()) return explained.status();
    const std::optional<Explanation>& explanation = explained->explanation;
    if (explanation) subject.coverage.Add(*explanation);

    const std::string difference = Compare(test, *answer);
    if (difference.empty()) {
      ++passed_;
      return absl::OkStatus();
    }
    ++failed_;
    std::cout << file << ':' << test.line << ':' << test.column << ": failed: " << test.name << '\n'
              << difference;
    const bool has_reason = answer->outcome == Outcome::kNoPlan && explanation;
    const std::string why = has_reason ? explanation->summary : FormatRemarks(*answer);
    for (const absl::string_view line : absl::StrSplit(why, '\n', absl::SkipEmpty())) {
      std::cout << "  " << line << '\n';
    }
    return absl::OkStatus();
  }

  const Arguments& arguments_;
  std::map<std::filesystem::path, Subject> subjects_;
  int passed_ = 0;
  int failed_ = 0;
  ExitStatus status_ = ExitStatus::kSuccess;
};

}  // namespace

ExitStatus RunTest(const Arguments& arguments) { return TestCommand(arguments).Run(); }

}  // namespace htn::cli
