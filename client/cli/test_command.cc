// htn test: each case's answer against the expected one, each story's checks, and the methods that
// no case chose.
#include <algorithm>
#include <deque>
#include <filesystem>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/backend.h"
#include "client/cli/commands.h"
#include "client/cli/method_coverage.h"
#include "client/cli/problem_files.h"
#include "client/cli/step_diff.h"
#include "client/cli/story_text.h"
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
  const auto local = ReadDomain(path);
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

std::filesystem::path Canonical(const std::string& path) {
  std::error_code ignored;  // Opening the file reports what is wrong with it.
  return std::filesystem::canonical(path, ignored);
}

// Ends a story at its first failure, and prints that with the timeline up to it.
class FailurePrinter : public StoryObserver {
 public:
  explicit FailurePrinter(const Story& story) : story_(story) {}

  void OnLine(std::int64_t tick, const Story::Line& line) override { Keep(FormatLine(tick, line)); }
  void OnEvent(const StoryEvent& event) override { Keep(FormatEvent(event)); }

  bool OnFailure(std::int64_t tick, const Story::Line& line, const std::string& why) override {
    failed_ = true;
    std::cout << FormatFailure(story_, tick, line, why) << "  timeline";
    if (left_out_ > 0) std::cout << ", after " << left_out_ << " lines that htn play shows";
    std::cout << ":\n";
    for (const std::string& text : timeline_) std::cout << "  " << text;
    return false;
  }

  bool failed() const { return failed_; }

 private:
  static constexpr std::size_t kMostLines = 1000;

  void Keep(std::string text) {
    if (!text.empty()) timeline_.push_back(std::move(text));
    if (timeline_.size() <= kMostLines) return;
    timeline_.pop_front();
    ++left_out_;
  }

  const Story& story_;
  std::deque<std::string> timeline_;
  std::int64_t left_out_ = 0;
  bool failed_ = false;
};

class TestCommand {
 public:
  explicit TestCommand(const Arguments& arguments) : arguments_(arguments) {}

  ExitStatus Run() {
    for (const std::string& file : arguments_.files) Note(RunFile(file));
    for (const auto& [path, subject] : subjects_) {
      std::cout << subject.coverage.Report(in_stories_.contains(path));
    }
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
    const std::filesystem::path key = Canonical(path);
    if (const auto found = subjects_.find(key); found != subjects_.end()) return &found->second;
    absl::StatusOr<std::unique_ptr<Backend>> backend = OpenTested(path, arguments_.server);
    if (!backend.ok()) return backend.status();
    return &subjects_.emplace(key, Subject{*std::move(backend)}).first->second;
  }

  absl::Status RunFile(const std::string& file) {
    const absl::StatusOr<TestFile> tests = ReadTests(file);
    if (!tests.ok()) return tests.status();
    if (!tests->cases.empty()) {
      const absl::StatusOr<Subject*> subject = FindSubject(tests->domain);
      if (!subject.ok()) return subject.status();
      for (const TestCase& test : tests->cases) {
        absl::Status status = CountError(RunCase(file, test, **subject));
        if (!status.ok()) return status;
      }
    }
    if (tests->stories.empty()) return absl::OkStatus();
    const auto domain = ReadStoryDomain(tests->domain);
    if (!domain.ok()) return domain.status();
    for (const StoryCase& test : tests->stories) {
      absl::Status status = CountError(RunStory(file, test, *domain));
      if (!status.ok()) return status;
    }
    return absl::OkStatus();
  }

  // A case that cannot be run has failed. The file's other cases still run if it was the case's own
  // mistake, and otherwise the error is returned.
  absl::Status CountError(const absl::Status& status) {
    if (!status.ok()) ++failed_;
    if (!absl::IsInvalidArgument(status)) return status;
    Note(status);
    return absl::OkStatus();
  }

  absl::StatusOr<std::shared_ptr<const Domain>> ReadStoryDomain(const std::string& path) {
    absl::StatusOr<std::shared_ptr<const Domain>> domain = ReadDomain(path);
    if (!domain.ok()) return domain;
    for (const SourceFile& file : (*domain)->files) in_stories_.insert(Canonical(file.path));
    return domain;
  }

  absl::Status RunStory(const std::string& file, const StoryCase& test,
                        const std::shared_ptr<const Domain>& domain) {
    const absl::StatusOr<Story> story = ReadStory(
        file, test.node, domain, [this](const std::string& path) { return ReadStoryDomain(path); });
    if (!story.ok()) return story.status();
    FailurePrinter printer(*story);
    absl::Status status = PlayStory(*story, arguments_.server, arguments_.search, printer);
    if (status.ok()) ++(printer.failed() ? failed_ : passed_);
    return status;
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
  std::set<std::filesystem::path> in_stories_;  // The files of the domains that stories play.
  int passed_ = 0;
  int failed_ = 0;
  ExitStatus status_ = ExitStatus::kSuccess;
};

}  // namespace

ExitStatus RunTest(const Arguments& arguments) { return TestCommand(arguments).Run(); }

}  // namespace htn::cli
