// A compiled domain. Code for `first` is compiled at once where that is the default objective,
// and all other code when first asked for.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "htn/planner.h"
#include "htn/problem.h"
#include "planner/compiler/analysis.h"
#include "planner/compiler/footprint.h"
#include "planner/compiler/method_table.h"
#include "planner/machine/code.h"
#include "planner/machine/layout.h"

namespace htn {

class Program {
 public:
  explicit Program(std::shared_ptr<const Domain> domain);

  const Domain& domain() const { return *domain_; }
  const Layout& layout() const { return layout_; }
  const Analysis& analysis() const { return analysis_; }
  std::int64_t id() const { return id_; }  // No other program in this process has had it.

  const Code& code(Features features) const;
  std::unique_ptr<Code> CompileScript(const Script& script, Features features) const;
  // Each takes memory for every variable, so once there are many, further callees get the whole.
  const Footprint& footprint(Word callee) const;
  const Footprint& whole_footprint() const { return whole_footprint_; }
  const MethodTable& methods() const;

 private:
  template <class T>
  struct Lazy {
    std::once_flag once;
    std::unique_ptr<T> value;
  };

  const std::shared_ptr<const Domain> domain_;
  const Layout layout_;
  const Analysis analysis_;
  const Footprint whole_footprint_;
  const std::int64_t id_;
  mutable std::array<Lazy<Code>, 32> codes_;  // By a bit for each feature.
  mutable std::vector<Lazy<Footprint>> footprints_;
  mutable Lazy<MethodTable> methods_;
  mutable std::atomic<std::size_t> footprint_count_ = 0;
};

}  // namespace htn
