// Reading problem, test and domain files.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "htn/document.h"
#include "htn/domain.h"
#include "planner/load/test_file.h"

namespace htn::cli {

absl::StatusOr<std::string> ReadText(const std::string& path, std::size_t max_bytes);
absl::StatusOr<Node> ReadDocument(const std::string& path);
absl::StatusOr<TestFile> ReadTests(const std::string& path);
absl::StatusOr<std::shared_ptr<const Domain>> ReadDomain(const std::string& path);

// The domain to read a problem with: `domain` itself, or for an HDDL problem whose objects need it
// a copy with further constants. Call it only once reading has failed, since it parses the problem.
std::shared_ptr<const Domain> FitDomain(const std::shared_ptr<const Domain>& domain,
                                        const Node& problem);

// True for a .jsonl file and for "-", standard input: both hold one problem a line.
bool HoldsManyProblems(const std::string& path);

// The name for `path` in messages.
std::string DisplayName(const std::string& path);

// Gets a problem, or why it cannot be parsed. Returning an error ends the reading.
using ProblemVisitor = std::function<absl::Status(absl::StatusOr<Node> problem)>;

// Visits each problem as soon as it is read, with `objective` in place of its own unless that is
// empty. Fails if the file is unreadable or holds none.
absl::Status ForEachProblem(const std::string& path, const std::string& objective,
                            const ProblemVisitor& visit);

}  // namespace htn::cli
