#include "planner/compiler/affine.h"

#include <algorithm>
#include <limits>

#include "planner/compiler/ranges.h"

namespace htn {
namespace {

std::optional<Affine> Combine(Affine affine, Op op, Word constant) {
  if (affine.term != 0) return std::nullopt;
  if (op == Op::kAdd) return Affine{affine.factor, constant};
  if (op == Op::kSubtract && constant != std::numeric_limits<Word>::min()) {
    return Affine{affine.factor, -constant};
  }
  if (op == Op::kMultiply && affine.factor == 1) return Affine{constant, 0};
  return std::nullopt;
}

std::optional<Affine> InTermsOf(int variable, const Expression& value,
                                const Environment& environment, const Unit& unit) {
  if (value.op == Op::kVariable && value.index == variable) return Affine{};
  if (value.op != Op::kAdd && value.op != Op::kSubtract && value.op != Op::kMultiply) return {};
  for (const int side : {1, 0}) {
    const std::optional<Word> constant = AsConstant(value.operands[side], environment, unit);
    if (!constant || (side == 0 && value.op == Op::kSubtract)) continue;
    const auto inner = InTermsOf(variable, value.operands[1 - side], environment, unit);
    return inner ? Combine(*inner, value.op, *constant) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Word> Affine::Of(Word value) const {
  if (__builtin_mul_overflow(value, factor, &value)) return std::nullopt;
  if (__builtin_add_overflow(value, term, &value)) return std::nullopt;
  return value;
}

std::optional<Affine> AsAffine(const Assignment& assignment, const Environment& environment,
                               const Unit& unit) {
  const Expression& target = assignment.target;
  if (!IsPlainVariable(target, unit) || !assignment.loops.empty() || !unit.merges()) {
    return std::nullopt;
  }
  const Kind kind = unit.domain.variables[target.index].type.kind;
  const bool sets = assignment.mode == Assignment::Mode::kSet;
  const std::optional<Word> constant = AsConstant(assignment.value, environment, unit);
  if (constant && sets) {
    const bool clamps = kind == Kind::kProbability;
    return Affine{0, clamps ? FromFloat(std::clamp(ToFloat(*constant), 0.0, 1.0)) : *constant};
  }
  if (kind != Kind::kInt) return std::nullopt;
  if (constant) return Combine({}, OpOf(assignment.mode), *constant);
  return sets ? InTermsOf(target.index, assignment.value, environment, unit) : std::nullopt;
}

Op OpOf(Assignment::Mode mode) {
  if (mode == Assignment::Mode::kAdd) return Op::kAdd;
  return mode == Assignment::Mode::kSubtract ? Op::kSubtract : Op::kMultiply;
}

}  // namespace htn
