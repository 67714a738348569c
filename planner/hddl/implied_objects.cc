#include "planner/hddl/implied_objects.h"

#include "planner/base/literal.h"
#include "planner/base/text.h"

namespace htn::hddl {

void ImpliedObjects::Find(const Parts& parts) {
  FindInCalls(parts.task);
  FindInCalls(parts.subtasks);
  for (const Item* formula : {parts.precondition, parts.constraints, parts.effect})
    FindInFormula(formula);
}

void ImpliedObjects::FindInCalls(const Item* calls) {
  ForEachConjunct(calls, [&](const Item& item) {
    const Item& call = IsLabelled(item) ? item.rest().front() : item;
    const int callee = glossary_[call.head()].callee;
    if (callee == kNone) return;
    const Definition& definition = glossary_.domain().callee(callee);
    int position = 0;
    for (const Item& argument : call.rest()) {
      if (position < definition.parameter_count)
        Note(argument, definition.locals[position++].type.index);
    }
  });
}

void ImpliedObjects::FindInFormula(const Item* formula) {
  if (formula == nullptr) return;
  const Symbol head = formula->head();
  const int variable = glossary_[head].variable;
  std::size_t position = 0;
  for (const Item& operand : formula->rest()) {
    if (operand.is_list()) {
      FindInFormula(&operand);
    } else if (head == kEquals) {
      Note(operand, kRootType);
    } else if (variable != kNone) {
      const std::vector<Type>& keys = glossary_.domain().variables[variable].keys;
      if (position < keys.size()) Note(operand, keys[position++].index);
    }
  }
}

void ImpliedObjects::Note(const Item& argument, int type) {
  const std::string_view text = glossary_.source().TextOf(argument);
  Glossary::Meaning& meaning = glossary_[argument.symbol];
  if (text.find_first_of("(?:-") == 0 || meaning.object_type != kNone || ParseFloat(text)) return;
  if (meaning.chosen_type == kNone) first_uses_.push_back(&argument);
  if (meaning.chosen_type == kNone || IsWithin(glossary_.domain(), type, meaning.chosen_type))
    meaning.chosen_type = type;
}

void ImpliedObjects::Declare(std::vector<ObjectType>& types, DomainNames& names) {
  Source& source = glossary_.source();
  for (const Item* use : first_uses_) {
    const int type = glossary_[use->symbol].chosen_type;
    if (!glossary_.AddObject(*use, type, types[type].constants)) return;
    names.implied_objects.push_back({std::string(source.TextOf(*use)), source.Locate(*use).line});
    source.Warn(*use, Cat(source.Cite(*use),
                          " is not among the :constants, so every problem must declare it"));
  }
}

}  // namespace htn::hddl
