// htn play: the timeline of each story in a test file.
#include <algorithm>
#include <csignal>
#include <iostream>

#include "client/cli/commands.h"
#include "client/cli/json_output.h"
#include "client/cli/problem_files.h"
#include "client/cli/story_text.h"
#include "planner/base/text.h"
#include "planner/model/names.h"

namespace htn::cli {
namespace {

// Prints each event as it happens, and plays on after a failed check.
class TimelinePrinter : public StoryObserver {
 public:
  TimelinePrinter(const Story& story, Format format) : story_(story), format_(format) {}

  void OnLine(std::int64_t tick, const Story::Line& line) override {
    if (format_ == Format::kText) std::cout << FormatLine(tick, line);
  }

  void OnEvent(const StoryEvent& event) override {
    std::cout << (format_ == Format::kText ? FormatEvent(event) : ToJson(story_, event) + '\n');
  }

  bool OnFailure(std::int64_t tick, const Story::Line& line, const std::string& why) override {
    failed_ = true;
    std::cerr << FormatFailure(story_, tick, line, why);
    return true;
  }

  bool failed() const { return failed_; }

 private:
  const Story& story_;
  Format format_;
  bool failed_ = false;
};

// The stories called `name`, or all if it is empty.
absl::StatusOr<std::vector<StoryCase>> Choose(const std::string& file, const TestFile& tests,
                                              const std::string& name) {
  std::vector<StoryCase> chosen = tests.stories;
  if (!name.empty()) std::erase_if(chosen, [&](const StoryCase& c) { return c.name != name; });
  if (!chosen.empty()) return chosen;
  const auto refuse = [&](const std::string& why) {
    return absl::InvalidArgumentError(Cat(file, ": error: ", why));
  };
  if (tests.stories.empty()) return refuse("no case has a 'story' to play");
  if (std::ranges::find(tests.cases, name, &TestCase::name) != tests.cases.end()) {
    return refuse(Cat("the case ", Cite(name), " has no 'story' to play"));
  }
  const std::string hint = DidYouMean(name, NamesOf(tests.stories));
  return refuse(Cat("no story is called ", Cite(name),
                    hint.empty() ? Cat("; there are: ", ListOf(NamesOf(tests.stories))) : hint));
}

}  // namespace

ExitStatus RunPlay(const Arguments& arguments) {
  const std::string& file = arguments.test_file;
  const absl::StatusOr<TestFile> tests = ReadTests(file);
  if (!tests.ok()) return Fail(tests.status());
  const absl::StatusOr<std::vector<StoryCase>> chosen = Choose(file, *tests, arguments.case_name);
  if (!chosen.ok()) return Fail(chosen.status());
  const auto domain = ReadDomain(tests->domain);
  if (!domain.ok()) return Fail(domain.status());

  // Under `| head`, live long enough to delete the story's domains from the server.
  if (!arguments.server.address.empty()) std::signal(SIGPIPE, SIG_IGN);
  ExitStatus status = ExitStatus::kSuccess;
  for (const StoryCase& test : *chosen) {
    const absl::StatusOr<Story> story = ReadStory(file, test.node, *domain, ReadDomain);
    if (!story.ok()) {
      status = Fail(story.status());
      continue;
    }
    if (arguments.format == Format::kText) std::cout << story->name << '\n';
    TimelinePrinter printer(*story, arguments.format);
    const absl::Status played = PlayStory(*story, arguments.server, arguments.search, printer);
    if (printer.failed()) status = Worst(status, ExitStatus::kFailure);
    if (!played.ok()) status = Fail(played);
    if (!played.ok() && !absl::IsInvalidArgument(played)) break;
  }
  return status;
}

}  // namespace htn::cli
