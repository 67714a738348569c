#include "planner/check/derived.h"

#include <cstdint>
#include <utility>

#include "planner/base/text.h"
#include "planner/check/declarations.h"
#include "planner/model/names.h"

namespace htn {
namespace {

struct Use {
  int derived = 0;
  std::string_view place;
};

struct Pending {
  enum class Stage : std::uint8_t { kWaiting, kBegun, kDone };

  Phrase phrase;
  std::optional<Syntax> syntax;
  std::vector<Use> uses;  // Those not yet followed.
  Stage stage = Stage::kWaiting;
};

void CollectUses(const Domain& domain, const Syntax& syntax, std::vector<Use>& uses) {
  if (syntax.form == Syntax::Form::kName || syntax.form == Syntax::Form::kCall) {
    const std::optional<int> derived = FindDerived(domain, syntax.word);
    // One without parameters may share its name with a built-in function.
    if (derived && (syntax.operands.empty() || domain.derived[*derived].parameter_count > 0)) {
      uses.push_back({*derived, syntax.word});
    }
  }
  for (const Syntax& operand : syntax.operands) CollectUses(domain, operand, uses);
  for (const Clause& clause : syntax.clauses) {
    for (const Syntax& filter : clause.filters) CollectUses(domain, filter, uses);
  }
}

Expansion CheckValue(Context& context, const Entry& entry, const Pending& pending,
                     Derived& derived) {
  if (!pending.syntax) return {};
  BeginBody(context, entry, derived);
  const std::int64_t size_before = context.expanded_size;
  std::optional<Expression> value = Checker(context, pending.phrase).Check(*pending.syntax);
  if (!value) return {};
  derived.value = *std::move(value);
  return {context.expanded_size - size_before, ExpandedDepth(context.domain, derived.value)};
}

}  // namespace

void ReadDerivedValues(Context& context, std::span<const Entry> entries, std::span<Derived> derived,
                       Names& names) {
  using Stage = Pending::Stage;
  names.expansions.resize(entries.size());
  std::vector<Pending> pending;
  pending.reserve(entries.size());
  for (const Entry& entry : entries) {
    context.reporter.Enter(entry.file, context.domain.files[entry.file].text);
    Pending& added = pending.emplace_back(Pending{context.Read(*entry.value)});
    added.syntax = ParseExpression(added.phrase);
    if (added.syntax) CollectUses(context.domain, *added.syntax, added.uses);
  }

  // Depth first, on a stack of its own, because a chain of uses may be very long.
  std::vector<int> path;
  for (std::size_t root = 0; root < pending.size(); ++root) {
    if (pending[root].stage == Stage::kWaiting) path.push_back(static_cast<int>(root));
    while (!path.empty()) {
      const int index = path.back();
      Pending& current = pending[index];
      current.stage = Stage::kBegun;
      if (current.uses.empty()) {
        names.expansions[index] = CheckValue(context, entries[index], current, derived[index]);
        current.stage = Stage::kDone;
        path.pop_back();
        continue;
      }
      const Use use = current.uses.back();
      current.uses.pop_back();
      if (pending[use.derived].stage == Stage::kWaiting) path.push_back(use.derived);
      if (pending[use.derived].stage == Stage::kBegun) {
        current.phrase.Error(
            use.place,
            Cat("a derived value cannot be recursive, but ", Cite(use.place), " uses itself",
                use.derived == index ? "" : Cat(" through ", Cite(derived[index].name))));
      }
    }
  }
}

}  // namespace htn
