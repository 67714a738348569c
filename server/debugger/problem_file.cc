#include "server/debugger/problem_file.h"

#include <cstddef>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "htn/problem.h"
#include "planner/base/text.h"
#include "planner/load/test_file.h"
#include "server/debugger/namer.h"
#include "wire/problem_codec.h"

namespace htn::server {
namespace {

constexpr std::size_t kMaxCases = 1000;

absl::Status Respell(const Domain& domain, const Node& node, const std::string& file,
                     v1::PlanRequest& request) {
  const absl::StatusOr<Problem> problem = ReadProblem(domain, node, file);
  if (!problem.ok()) return problem.status();
  if (absl::Status status = wire::EncodeProblem(node, request); !status.ok()) return status;
  const Namer namer(domain, problem->world.objects);
  if (!request.hddl().empty()) {
    if (problem->script != nullptr || problem->calls.empty()) return absl::OkStatus();
    request.clear_hddl();
    request.set_plan(namer.Calls(problem->calls));
  }
  namer.SetProblem(problem->values, {problem->facts, problem->world.facts}, problem->goal, request);
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadProblemFile(const Domain& domain, const v1::SourceFile& file,
                             v1::ReadProblemsReply& reply) {
  const auto add = [&](const std::string& name, const Node& node) {
    v1::NamedProblem& problem = *reply.add_problems();
    problem.set_name(name);
    const absl::Status status = Respell(domain, node, file.path(), *problem.mutable_request());
    if (status.ok()) return;
    problem.clear_request();
    problem.set_error(status.message().data(), status.message().size());
  };
  absl::StatusOr<Node> document = ParseDocument(file.path(), file.text());
  if (!document.ok()) return document.status();
  if (ValueOf(*document, "cases") == nullptr) {
    add(file.path(), *document);
    return absl::OkStatus();
  }
  const absl::StatusOr<TestFile> tests = ReadTestFile(file.path(), *std::move(document));
  if (!tests.ok()) return tests.status();
  if (tests->cases.empty()) {
    return absl::InvalidArgumentError(
        Cat(file.path(), " holds only stories and no problem; 'htn play' shows their timelines"));
  }
  if (tests->cases.size() > kMaxCases) {
    return absl::ResourceExhaustedError(
        Cat(file.path(), " has ", tests->cases.size(), " cases, over the limit of ", kMaxCases));
  }
  for (const TestCase& test : tests->cases) add(test.name, test.problem);
  return absl::OkStatus();
}

}  // namespace htn::server
