#include "planner/hddl/effects.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "planner/base/literal.h"
#include "planner/base/text.h"

namespace htn::hddl {
namespace {

// Keeps the sum of an action's costs finite, and its expression shallow.
constexpr double kMaxAmount = 1e15;
constexpr int kMaxCostTerms = 64;

bool ReadsAny(const Expression& expression, const absl::flat_hash_set<int>& variables) {
  if (expression.op == Op::kVariable) return variables.contains(expression.index);
  return std::ranges::any_of(
      expression.operands, [&](const Expression& operand) { return ReadsAny(operand, variables); });
}

// Whether an effect's condition could see what an earlier effect wrote.
bool OrderMatters(const std::vector<Assignment>& effects) {
  if (std::ranges::all_of(effects, [](const Assignment& each) { return each.loops.empty(); })) {
    return false;
  }
  absl::flat_hash_set<int> written;
  for (const Assignment& effect : effects) {
    for (const Loop& loop : effect.loops) {
      if (loop.filter && ReadsAny(*loop.filter, written)) return true;
    }
    written.insert(effect.target.index);
  }
  return false;
}

std::size_t SizeOf(const std::vector<Loop>& loops);

std::size_t SizeOf(const Expression& expression) {
  std::size_t size = 1 + SizeOf(expression.loops);
  for (const Expression& operand : expression.operands) size += SizeOf(operand);
  return size;
}

std::size_t SizeOf(const std::vector<Loop>& loops) {
  std::size_t size = loops.size();
  for (const Loop& loop : loops) size += loop.filter ? SizeOf(*loop.filter) : 0;
  return size;
}

// For `(name)`, or the name alone.
Symbol NameOfFunction(const Item& term) { return term.is_list() ? term.head() : term.symbol; }

class EffectReader {
 public:
  EffectReader(Formulas& formulas, Action& action)
      : formulas_(formulas), source_(formulas.glossary().source()), action_(action) {}

  void Read(const Item* effect) {
    ForEachConjunct(effect, [&](const Item& part) { ReadPart(part); });
  }

 private:
  void ReadPart(const Item& item) {
    switch (const Symbol head = formulas_.Connective(item)) {
      case kNot:
        if (formulas_.HasOperands(item, 1)) Set(item.rest().front(), false, item);
        break;
      case kForall:
      case kWhen:
        if (formulas_.HasOperands(item, 2)) ReadNested(head, item.rest());
        break;
      case kIncrease:
        if (formulas_.HasOperands(item, 2)) AddCost(item);
        break;
      default:
        if (!formulas_.RefuseNumeric(item)) Set(item, true, item);
    }
  }

  void ReadNested(Symbol head, Items operands) {
    const Formulas::Block block(formulas_);
    const std::size_t outer = loops_.size();
    if (head == kForall) {
      formulas_.AddLoops(operands.Pop(), loops_);
    } else {
      loops_.push_back({std::nullopt, formulas_.Condition(operands.Pop())});
    }
    const std::size_t outer_size = std::exchange(loops_size_, SizeOf(loops_));
    if (formulas_.glossary().Spend(operands.front(), loops_size_)) Read(&operands.front());
    loops_size_ = outer_size;
    loops_.resize(outer);
  }

  void Set(const Item& atom, bool value, const Item& item) {
    if (!formulas_.glossary().Spend(item, loops_size_)) return;
    Assignment& effect =
        action_.effects.emplace_back(Assignment{.target = formulas_.Atom(atom),
                                                .value = formulas_.Truth(value, item),
                                                .location = formulas_.Locate(item)});
    // A condition becomes the filter of the loop around it, where an index can serve it.
    for (const Loop& loop : loops_) {
      if (loop.local || effect.loops.empty()) {
        effect.loops.push_back(loop);
      } else if (std::optional<Expression>& filter = effect.loops.back().filter;
                 filter && loop.filter) {
        Conditions both;
        both.push_back(*std::move(filter));
        both.push_back(*loop.filter);
        filter = formulas_.Join(Op::kAnd, std::move(both), item);
      } else {
        filter = loop.filter;
      }
    }
  }

  void AddCost(const Item& item) {
    Items operands = item.rest();
    const Item& total = operands.Pop();
    if (NameOfFunction(total) != formulas_.glossary().cost_function) {
      source_.Error(total, Cat(kNoNumbers,
                               "; only the cost can be increased, which is (total-cost) "
                               "or one other function that is declared without parameters"));
      return;
    }
    if (!loops_.empty() || ++cost_terms_ > kMaxCostTerms) {
      source_.Error(item, loops_.empty() ? "the action increases the cost too many times"
                                         : "a cost under 'when' or 'forall' is not supported");
      return;
    }
    const Item& written = operands.front();
    const Type type{Kind::kFloat};
    if (written.head() == formulas_.glossary().cost_function) {
      source_.Error(written, Cat(kNoNumbers, "; a cost cannot depend on the cost so far"));
      return;
    }
    if (formulas_.RefuseNumeric(written)) return;
    Expression amount = written.is_list() ? formulas_.Atom(written, type.kind)
                                          : formulas_.Make(Op::kConstant, type, written);
    if (!written.is_list()) amount.value = FromFloat(ReadAmount(written, source_).value_or(0));
    if (action_.cost) {
      amount = formulas_.Compare(Op::kAdd, *std::move(action_.cost), std::move(amount), item);
      amount.type = type;
    }
    action_.cost = std::move(amount);
  }

  Formulas& formulas_;
  Source& source_;
  Action& action_;
  std::vector<Loop> loops_;  // Around the part being read.
  std::size_t loops_size_ = 0;
  int cost_terms_ = 0;
};

}  // namespace

void ReadEffects(const Item* effect, Formulas& formulas, Action& action) {
  if (effect != nullptr) action.effects.reserve(effect->rest().Count());
  EffectReader(formulas, action).Read(effect);
  const auto deletes = [](const Assignment& each) { return each.value.value == 0; };
  if (!std::ranges::is_partitioned(action.effects, deletes)) {
    std::stable_partition(action.effects.begin(), action.effects.end(), deletes);
  }
  action.simultaneous = OrderMatters(action.effects);
}

Symbol FindCostFunction(Items sections, std::size_t symbol_count) {
  std::vector<bool> is_plain(symbol_count);
  for (const Item& section : sections) {
    if (section.head() != kFunctions) continue;
    for (const Item& function : section.rest()) {
      if (function.span == 2 && function.head() != kList) is_plain[function.head()] = true;
    }
  }
  std::optional<Symbol> found;
  for (const Item& section : sections) {
    if (section.head() != kAction) continue;
    for (const Item& item : std::span(&section, section.span)) {
      if (item.head() != kIncrease || item.rest().Count() != 2) continue;
      const Symbol function = NameOfFunction(item.rest().front());
      if (function == kTotalCost) return function;
      if (!found && is_plain[function]) found = function;
    }
  }
  return found.value_or(kTotalCost);
}

std::optional<double> ReadAmount(const Item& item, Source& source) {
  const std::optional<double> amount = ParseFloat(source.TextOf(item));
  if (amount && *amount >= 0 && *amount <= kMaxAmount) return amount;
  source.Mismatch(item, "a number from 0 to 1e15");
  return std::nullopt;
}

}  // namespace htn::hddl
