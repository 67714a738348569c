#include "client/cli/problem_files.h"

#include <cerrno>
#include <fstream>
#include <iostream>
#include <sstream>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/domain_files.h"
#include "planner/base/input_limits.h"
#include "planner/document/curly_quotes.h"
#include "planner/document/fields.h"
#include "planner/document/keys.h"
#include "planner/document/notation.h"
#include "planner/hddl/fitting.h"
#include "wire/domain_files.h"
#include "wire/nodes.h"

namespace htn::cli {
namespace {

absl::Status Unreadable(const std::string& path, absl::string_view reason) {
  return absl::NotFoundError(absl::StrCat(path, ": error: cannot read the file: ", reason));
}

absl::StatusOr<Node> WithWarnings(const std::string& name, absl::StatusOr<Node> document,
                                  CurlyQuotes& quotes) {
  Reporter reporter;
  if (document.ok()) quotes.Warn(*document, reporter);
  const SourceFile file{name};
  const std::vector<Diagnostic> warnings = reporter.Diagnostics({&file, 1});
  if (!warnings.empty()) std::cerr << FormatDiagnostics(warnings);
  return document;
}

absl::Status ForEachLine(const std::string& name, std::istream& input,
                         const ProblemVisitor& visit) {
  bool any = false;
  std::string line;
  CurlyQuotes quotes;
  for (int number = 1; std::getline(input, line); ++number) {
    if (absl::StripAsciiWhitespace(line).empty()) continue;
    any = true;
    absl::Status status =
        visit(WithWarnings(name, ParseDocumentAs(Notation::kJson, name, line, number), quotes));
    if (!status.ok()) return status;
  }
  if (!input.eof()) return Unreadable(name, std::generic_category().message(errno));
  if (!any) return absl::InvalidArgumentError(absl::StrCat(name, ": error: it holds no problem"));
  return absl::OkStatus();
}

// UTF-16 is read whole before its first line is answered. No UTF-8 text starts with these bytes.
absl::Status ForEachLineOfText(const std::string& name, std::istream& input,
                               const ProblemVisitor& visit) {
  if (input.peek() < 0xfe) return ForEachLine(name, input, visit);
  std::ostringstream bytes;
  bytes << input.rdbuf();
  std::istringstream text(wire::FromUtf16(std::move(bytes).str()));
  return ForEachLine(name, text, visit);
}

void SetObjective(const std::string& objective, Node& problem) {
  for (std::size_t i = 0; i + 1 < problem.items.size(); i += 2) {
    if (problem.items[i].text != "objective") continue;
    problem.items[i + 1] = wire::ScalarNode(objective);
    return;
  }
  wire::AddEntry(problem, "objective", wire::ScalarNode(objective));
}

}  // namespace

absl::StatusOr<std::string> ReadText(const std::string& path, std::size_t max_bytes) {
  absl::StatusOr<std::string> text = wire::ReadFileUpTo(path, max_bytes);
  if (!text.ok()) return Unreadable(path, text.status().message());
  return text;
}

absl::StatusOr<Node> ReadDocument(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadText(path, kMaxDocumentBytes);
  if (!text.ok()) return text.status();
  CurlyQuotes quotes;
  return WithWarnings(path, ParseDocument(path, *text), quotes);
}

absl::StatusOr<TestFile> ReadTests(const std::string& path) {
  absl::StatusOr<Node> document = ReadDocument(path);
  if (!document.ok()) return document.status();
  return ReadTestFile(path, *std::move(document));
}

absl::StatusOr<std::shared_ptr<const Domain>> ReadDomain(const std::string& path) {
  return client::DomainOrErrors(client::LoadDomainFile(path));
}

std::shared_ptr<const Domain> FitDomain(const std::shared_ptr<const Domain>& domain,
                                        const Node& problem) {
  Reporter unheard;
  const Fields fields(problem, kProblemKeys, "a problem", unheard);
  const Node* written = fields.Value("hddl");
  if (written == nullptr) return domain;
  std::optional<std::string> text = hddl::FitDomain(*domain, written->text);
  if (!text) return domain;
  const SourceFile file{domain->files.front().path, *std::move(text)};
  const LoadedDomain fitted = LoadDomain({&file, 1});
  return fitted.domain != nullptr ? fitted.domain : domain;
}

bool HoldsManyProblems(const std::string& path) {
  return path == "-" || absl::EndsWithIgnoreCase(path, ".jsonl");
}

std::string DisplayName(const std::string& path) { return path == "-" ? "<stdin>" : path; }

absl::Status ForEachProblem(const std::string& path, const std::string& objective,
                            const ProblemVisitor& visit) {
  const ProblemVisitor amend = [&](absl::StatusOr<Node> problem) {
    if (problem.ok() && problem->is_map() && !objective.empty()) SetObjective(objective, *problem);
    return visit(std::move(problem));
  };
  if (!HoldsManyProblems(path)) return amend(ReadDocument(path));
  if (path == "-") return ForEachLineOfText(DisplayName(path), std::cin, amend);
  std::ifstream file(path, std::ios::binary);
  return ForEachLineOfText(path, file, amend);
}

}  // namespace htn::cli
