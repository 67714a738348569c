// Where a command's plans come from: this process, or a server.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "htn/answer.h"
#include "htn/client.h"
#include "htn/document.h"
#include "htn/problem.h"

namespace htn::cli {

inline constexpr std::int64_t kCacheBytes = 64 << 20;  // Of an in-process plan cache.
// How long a server may take over a search, beyond any time limit.
inline constexpr client::Seconds kSearchTimeout{300};

// What an answer holds besides its steps.
struct Extras {
  bool explain = false;
  bool decompose = false;  // Then it may lack the steps, which the decomposition lists.
  int plans = 1;
};

// One version of one domain.
class Backend {
 public:
  explicit Backend(std::shared_ptr<const Domain> domain) : domain_(std::move(domain)) {}
  virtual ~Backend() = default;

  const Domain& domain() const { return *domain_; }

  // The problem is read here even for a server, so that a mistake has its place in `file`. Such a
  // mistake is INVALID_ARGUMENT.
  absl::StatusOr<Answer> Plan(const std::string& file, const Node& node,
                              const client::SearchOptions& search, Extras extras);

 private:
  // Whether `Search` takes a domain that is fitted to the problem. A server has only its own.
  virtual bool TakesFittedDomains() const = 0;
  virtual absl::StatusOr<Answer> Search(const std::shared_ptr<const Domain>& fitted,
                                        const Node& node, const Problem& problem,
                                        const client::SearchOptions& search, Extras extras) = 0;

  std::shared_ptr<const Domain> domain_;
};

// `domain` is a file if `server` has no address, and otherwise a registered name.
absl::StatusOr<std::unique_ptr<Backend>> OpenBackend(const std::string& domain,
                                                     const client::Endpoint& server);

// The in-process budget for these options.
Budget BudgetOf(const client::SearchOptions& search);

}  // namespace htn::cli
