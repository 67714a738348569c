#include "planner/compiler/program.h"

#include <atomic>
#include <utility>

#include "planner/compiler/task_compiler.h"
#include "planner/compiler/variants.h"

namespace htn {
namespace {

constexpr std::size_t kFewFootprints = 8;
constexpr std::size_t kFootprintUses = 1 << 14;

std::int64_t NewId() {
  static std::atomic<std::int64_t> last = 0;
  return ++last;
}

}  // namespace

Program::Program(std::shared_ptr<const Domain> domain)
    : domain_(std::move(domain)),
      layout_(*domain_),
      analysis_(*domain_),
      whole_footprint_(*domain_, layout_),
      id_(NewId()),
      footprints_(domain_->callee_count()) {
  if (DefaultObjective(*domain_) == Objective::kFirst) code({});
}

const Code& Program::code(Features features) const {
  static_assert(std::tuple_size_v<decltype(codes_)> == kVariantCount);
  Lazy<Code>& code = codes_[VariantNumber(features)];
  std::call_once(code.once, [&] {
    Unit unit(*domain_, layout_, analysis_, features);
    code.value = TaskCompiler(unit).CompileDomain();
  });
  return *code.value;
}

std::unique_ptr<Code> Program::CompileScript(const Script& script, Features features) const {
  Unit unit(*domain_, layout_, analysis_, features);
  return TaskCompiler(unit).CompileScript(script);
}

const Footprint& Program::footprint(Word callee) const {
  Lazy<Footprint>& footprint = footprints_[callee];
  std::call_once(footprint.once, [&] {
    if (++footprint_count_ > kFewFootprints + kFootprintUses / (domain_->variables.size() + 1))
      return;
    footprint.value =
        std::make_unique<Footprint>(*domain_, layout_, analysis_, static_cast<int>(callee));
  });
  return footprint.value ? *footprint.value : whole_footprint_;
}

const MethodTable& Program::methods() const {
  std::call_once(methods_.once, [&] { methods_.value = std::make_unique<MethodTable>(*domain_); });
  return *methods_.value;
}

std::shared_ptr<const Program> Compile(std::shared_ptr<const Domain> domain) {
  return std::make_shared<const Program>(std::move(domain));
}

const Domain& DomainOf(const Program& program) { return program.domain(); }

}  // namespace htn
