// What a task's result can depend on, for the cache's signatures.
#pragma once

#include <vector>

#include "htn/domain.h"
#include "planner/compiler/analysis.h"
#include "planner/machine/layout.h"

namespace htn {

struct Footprint {
  struct Use {
    enum class Kind { kNone, kCompared, kExact };

    Kind kind = Kind::kNone;
    // For a plain variable that is only compared with constants: the least word of each class of
    // values that the comparisons can tell apart, ascending, without the lowest class. For floats
    // the words are those of `OrderedBits`.
    std::vector<Word> bounds;
    bool is_float = false;
  };
  struct Value {
    Slot slot;
    int variable;
  };

  // Of `callee` and all that it can reach.
  Footprint(const Domain& domain, const Layout& layout, const Analysis& analysis, int callee);
  // Everything, exactly.
  Footprint(const Domain& domain, const Layout& layout);

  std::vector<Use> variables;
  std::vector<Value> values;  // The words of plain variables that matter.
  bool uses_tables = false;
  bool uses_seed = false;

 private:
  void ListValues(const Domain& domain, const Layout& layout);
};

}  // namespace htn
