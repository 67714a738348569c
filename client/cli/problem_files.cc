#include "client/cli/problem_files.h"

#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/domain_files.h"
#include "planner/language/notation.h"

namespace htn::cli {
namespace {

absl::Status Unreadable(const std::string& path, absl::string_view reason) {
  return absl::NotFoundError(absl::StrCat(path, ": error: cannot read the file: ", reason));
}

absl::Status ForEachLine(const std::string& name, std::istream& input,
                         const ProblemVisitor& visit) {
  bool any = false;
  std::string line;
  for (int number = 1; std::getline(input, line); ++number) {
    if (absl::StripAsciiWhitespace(line).empty()) continue;
    any = true;
    absl::Status status = visit(ParseDocumentAs(Notation::kJson, name, line, number));
    if (!status.ok()) return status;
  }
  if (!input.eof()) return Unreadable(name, std::generic_category().message(errno));
  if (!any) return absl::InvalidArgumentError(absl::StrCat(name, ": error: it holds no problem"));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Node> ReadDocument(const std::string& path) {
  const absl::StatusOr<std::string> text = client::ReadFile(path);
  if (!text.ok()) return Unreadable(path, text.status().message());
  return ParseDocument(path, *text);
}

bool HoldsManyProblems(const std::string& path) {
  return path == "-" || absl::EndsWithIgnoreCase(path, ".jsonl");
}

std::string DisplayName(const std::string& path) { return path == "-" ? "<stdin>" : path; }

absl::Status ForEachProblem(const std::string& path, const ProblemVisitor& visit) {
  if (!HoldsManyProblems(path)) return visit(ReadDocument(path));
  if (path == "-") return ForEachLine(DisplayName(path), std::cin, visit);
  std::ifstream file(path, std::ios::binary);
  return ForEachLine(path, file, visit);
}

}  // namespace htn::cli
