#include "planner/compiler/selector.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "planner/machine/ops_control.h"

namespace htn {

bool EmitSelect(std::span<const Alternative> alternatives, Unit& unit) {
  if (alternatives.size() > op::kMaxSelectMethods) return false;
  std::vector<std::pair<Range, std::uint64_t>> tests;  // With the alternatives that need each.
  for (std::size_t i = 0; i < alternatives.size(); ++i) {
    for (const Range& range : alternatives[i].ranges) {
      auto test = std::find_if(tests.begin(), tests.end(),
                               [&](const auto& other) { return other.first == range; });
      if (test == tests.end()) test = tests.insert(test, {range, 0});
      test->second |= std::uint64_t{1} << i;
      if (tests.size() > op::kMaxSelectTests) return false;
    }
  }

  Assembler& assembler = unit.assembler;
  const Target* const methods = TableOf(alternatives, assembler);
  WithConstant<op::kMaxSelectTests>(tests.size(), [&](auto count) {
    auto& select = assembler.Emit<op::Select<count>>();
    select.candidates = ~std::uint64_t{0} >> (op::kMaxSelectMethods - alternatives.size());
    select.methods = methods;
    for (int i = 0; i < count; ++i) {
      select.tests[i] = {tests[i].first.AsTest(unit.layout), tests[i].second};
    }
    assembler.LinkNext(select.again);
  });
  assembler.Emit<op::SelectNext>().methods = methods;
  return true;
}

const Target* TableOf(std::span<const Alternative> alternatives, Assembler& assembler) {
  const std::span<Target> table = assembler.NewTable<Target>(alternatives.size());
  for (std::size_t i = 0; i < table.size(); ++i) assembler.Link(table[i], alternatives[i].label);
  return table.data();
}

}  // namespace htn
