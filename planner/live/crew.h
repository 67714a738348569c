// Shares work on a match's worlds between the calling thread and its helpers. A search holds the
// world that it reads, so each helper gets copies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "htn/helper_threads.h"
#include "planner/live/round.h"
#include "planner/search/search.h"

namespace htn {

class Crew {
 public:
  // The searches are the thread's own, one for each stage. They have its world.
  using Work = absl::FunctionRef<void(std::size_t part, std::span<Search* const> searches)>;

  void SetHelpers(HelperThreads helpers);
  int size() const { return 1 + helpers_.count; }
  // The worlds may have changed since the last `Run`.
  void ForgetWorlds() { current_copies_ = 0; }
  // Does each part once, in any order. `steps` says about how long they all take, and so how many
  // helpers are worth starting.
  void Run(std::span<const Round::Stage> stages, std::size_t parts, std::int64_t steps, Work work);
  std::int64_t bytes() const;

 private:
  struct Copy {
    World world;  // It has no facts.
    Search search;
  };
  struct Kit {  // What one helper works with.
    std::vector<std::unique_ptr<Copy>> copies;
    std::vector<Search*> searches;
  };

  void CopyWorlds(std::span<const Round::Stage> stages, std::size_t count);

  HelperThreads helpers_;
  std::vector<Search*> own_searches_;
  std::vector<Kit> kits_;
  std::size_t current_copies_ = 0;  // The first so many kits have the worlds as they are.
};

}  // namespace htn
