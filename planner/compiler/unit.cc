#include "planner/compiler/unit.h"

#include "planner/machine/memo.h"
#include "planner/machine/ops_control.h"

namespace htn {

Unit::Unit(const Domain& source, const Layout& state_layout, const Analysis& facts, Features wanted)
    : domain(source), layout(state_layout), analysis(facts), features(wanted) {
  const auto stop = [&](Label label, Halt halt) {
    assembler.Bind(label);
    auto& instruction = assembler.Emit<op::Stop>();
    instruction.halt = halt;
    return &instruction;
  };
  Code& code = assembler.code();
  code.features = features;
  code.has_draws = analysis.has_draws;
  code.places_decide = analysis.has_random || (analysis.has_draws && analysis.has_trees);
  code.found = stop(found, Halt::kFound);
  code.exhausted = stop(assembler.NewLabel(), Halt::kExhausted);
  stop(needs_facts, Halt::kNeedsFacts);
  assembler.Bind(backtrack);
  code.backtrack = &assembler.Emit<op::Backtrack>();
  code.resume = &assembler.Emit<op::Resume>();
  for (int which = 0; which < std::ssize(code.memo); ++which) {
    auto& instruction = assembler.Emit<op::ResumeMemo>();
    instruction.which = which;
    code.memo[which] = &instruction;
  }
  assembler.Bind(leave);
  assembler.Emit<op::Return>();
}

}  // namespace htn
