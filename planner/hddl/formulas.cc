#include "planner/hddl/formulas.h"

#include <algorithm>

#include "planner/base/literal.h"
#include "planner/base/text.h"

namespace htn::hddl {

Formulas::Block::~Block() {
  for (auto& hidden = formulas_.hidden_; hidden.size() > size_; hidden.pop_back()) {
    formulas_.glossary_[hidden.back().first].local = hidden.back().second;
  }
}

void Formulas::Enter(Definition& definition, const Item& section, std::string_view copy) {
  if (definition_ == nullptr && variables_ != nullptr) {
    for (const Variable& variable : *variables_) declared_keys_.push_back(variable.keys);
  }
  definition_ = &definition;
  section_ = &section;
  copy_ = copy;
  proven_.resize(std::max(proven_.size(), definition.locals.size()));
  for (int i = 0; i < definition.parameter_count; ++i) proven_[i] = definition.locals[i].type.index;
}

std::vector<Parameter> Formulas::ReadParameters(Items list) {
  const std::size_t most = variables_ == nullptr ? kMaxProblemVariables : kMaxVariables;
  std::vector<Parameter> parameters;
  parameters.reserve(std::min(list.Count(), most));
  glossary_.ForEachTyped(list, [&](const Item& name, const Item* type) {
    if (!source_.TextOf(name).starts_with('?')) {
      source_.Mismatch(name, "a variable, such as ?x");
    } else if (hidden_.size() + parameters.size() >= most) {
      source_.Error(list.front(), Cat("more variables than the limit of ", most));
    } else {
      parameters.push_back({&name, glossary_.ReadSort(type)});
    }
  });
  return parameters;
}

void Formulas::Bind(const Parameter& parameter, int local, Conditions& tests) {
  const Item& name = *parameter.name;
  hidden_.emplace_back(name.symbol, std::exchange(glossary_[name.symbol].local, local));
  if (!parameter.sort.parts.empty() || proven_[local] != parameter.sort.type) {
    Require(LocalTerm(local, name), parameter.sort, name, tests);
  }
}

int Formulas::Add(const Parameter& parameter, Conditions& tests) {
  const int local = static_cast<int>(definition_->locals.size());
  definition_->locals.push_back(
      {std::string(source_.TextOf(*parameter.name)), ObjectOf(parameter.sort.type)});
  proven_.resize(std::max(proven_.size(), definition_->locals.size()));
  proven_[local] = parameter.sort.type;
  Bind(parameter, local, tests);
  return local;
}

void Formulas::AddLoops(const Item& list, std::vector<Loop>& loops) {
  if (!list.is_list()) source_.Mismatch(list, "variables in parentheses");
  for (const Parameter& parameter : ReadParameters(list.items())) {
    Conditions tests;
    Loop& loop = loops.emplace_back(Loop{Add(parameter, tests)});
    if (!tests.empty()) loop.filter = std::move(tests.front());
  }
}

// A problem is in none of the domain's files.
Location Formulas::Locate(const Item& item) {
  return variables_ == nullptr ? Location{} : source_.Locate(item);
}

Expression Formulas::Make(Op op, Type type, const Item& item) {
  return {.op = op,
          .type = type,
          .location = Locate(item),
          .text = copy_.substr(item.offset - section_->offset, item.size)};
}

Expression Formulas::Truth(bool value, const Item& item) {
  Expression constant = Make(Op::kConstant, {}, item);
  constant.value = value ? 1 : 0;
  return constant;
}

Expression Formulas::Compare(Op op, Expression left, Expression right, const Item& item) {
  Expression comparison = Make(op, {}, item);
  comparison.operands.reserve(2);
  comparison.operands.push_back(std::move(left));
  comparison.operands.push_back(std::move(right));
  return comparison;
}

Expression Formulas::LocalTerm(int local, const Item& item) {
  Expression term = Make(Op::kLocal, definition_->locals[local].type, item);
  term.index = local;
  return term;
}

Expression Formulas::Term(const Item& item) {
  if (const int local = glossary_[item.symbol].local; local != kNone) return LocalTerm(local, item);
  Expression term = Make(Op::kConstant, ObjectOf(kRootType), item);
  if (source_.TextOf(item).starts_with('?')) {
    source_.Error(item, Cat(source_.Cite(item), " is not declared; add it to :parameters"));
  } else if (const Glossary::Meaning* object = glossary_.FindObject(item)) {
    term.type.index = object->object_type;
    term.value = object->object;
    if (variables_ != nullptr) {
      term.op = Op::kObject;
      term.index = object->object_type;
    }
  }
  return term;
}

// Nothing if it would always pass, given that the term is of the type `known`.
std::optional<Expression> Formulas::Test(const Expression& term, int known, const Sort& sort,
                                         const Item& item) {
  const Domain& domain = glossary_.domain();
  const bool is_local = term.op == Op::kLocal;
  Conditions tests;
  for (const int part : sort.parts.empty() ? std::span(&sort.type, 1) : std::span(sort.parts)) {
    if (IsWithin(domain, known, part)) return std::nullopt;
    if (!is_local || !IsWithin(domain, part, known)) continue;
    if (!glossary_.Spend(item, 2)) break;
    Expression& test = tests.emplace_back(Make(Op::kIsA, {}, item));
    test.index = part;
    test.operands.push_back(term);
  }
  return Join(Op::kOr, std::move(tests), item);
}

void Formulas::Require(const Expression& term, const Sort& sort, const Item& item,
                       Conditions& tests) {
  const int known = term.op == Op::kLocal ? proven_[term.index] : term.type.index;
  std::optional<Expression> test = Test(term, known, sort, item);
  if (!test) return;
  if (test->op == Op::kConstant)
    WarnOfType(term, known, sort.type, item, "the method can never be chosen");
  if (test->op == Op::kIsA) proven_[term.index] = test->index;
  tests.push_back(*std::move(test));
}

void Formulas::WarnOfType(const Expression& term, int known, int wanted, const Item& item,
                          std::string_view consequence) {
  if (variables_ == nullptr) return;
  const Domain& domain = glossary_.domain();
  const std::string need = IsWithin(domain, known, wanted)
                               ? "of one of the types that it needs here"
                               : DescribeType(domain, ObjectOf(wanted));
  source_.Warn(item, Cat(consequence, ": ", Cite(term.text), " is ",
                         DescribeType(domain, ObjectOf(known)), ", and is never ", need));
}

Expression Formulas::Atom(const Item& item, Kind kind) {
  const std::optional<int> variable = glossary_.FindVariable(item, kind);
  if (!variable) return Truth(false, item);
  const Domain& domain = glossary_.domain();
  Expression atom = Make(Op::kVariable, {kind}, item);
  atom.index = *variable;
  atom.operands.reserve(domain.variables[*variable].keys.size());
  Conditions tests;
  for (const Item& argument : item.rest()) {
    const std::size_t key = atom.operands.size();
    const Expression& term = atom.operands.emplace_back(Term(argument));
    const int type = domain.variables[*variable].keys[key].index;
    if (variables_ != nullptr) {
      const int declared = declared_keys_[*variable][key].index;
      if (!IsWithin(domain, term.type.index, declared) &&
          !IsWithin(domain, declared, term.type.index)) {
        WarnOfType(
            term, term.type.index, declared, argument,
            Cat("this does not fit the declaration of ", source_.Cite(item.items().front())));
      }
      (*variables_)[*variable].keys[key].index = CommonAncestor(domain, type, term.type.index);
    } else if (std::optional<Expression> test = Test(term, term.type.index, {type}, item)) {
      if (test->op == Op::kConstant) return *std::move(test);
      tests.push_back(*std::move(test));
    }
  }
  if (tests.empty()) return atom;
  tests.push_back(std::move(atom));
  return Join(Op::kAnd, std::move(tests), item);
}

Symbol Formulas::Connective(const Item& item) {
  if (glossary_[item.head()].variable == kNone || item.head() > kMetric) return item.head();
  return item.items().Count() + 1 == item.span && item.head() != kEquals ? kList : item.head();
}

bool Formulas::RefuseNumeric(const Item& item) {
  static constexpr std::string_view kOperators[] = {
      "<", "<=", ">", ">=", "+", "-", "*", "/", "assign", "decrease", "scale-up", "scale-down"};
  if (item.head() == kList) return false;
  bool is_numeric = false;
  if (item.head() == kEquals) {
    for (const Item& operand : item.rest()) {
      is_numeric |= operand.is_list() || (glossary_[operand.symbol].object_type == kNone &&
                                          ParseFloat(source_.TextOf(operand)));
    }
  } else if (glossary_[item.head()].variable == kNone) {
    const std::string_view head = source_.TextOf(item.items().front());
    is_numeric = std::ranges::any_of(
        kOperators, [&](std::string_view word) { return EqualIgnoringCase(word, head); });
  }
  if (is_numeric)
    source_.Error(item, Cat(kNoNumbers, "; numbers can only add to an action's cost"));
  return is_numeric;
}

bool Formulas::HasOperands(const Item& item, std::size_t count) {
  return item.rest().Count() == count ||
         source_.Error(item,
                       Cat(source_.Cite(item.items().front()), " takes ", Count(count, "operand"),
                           ", but here it has ", item.rest().Count()));
}

Expression Formulas::Condition(const Item& item) {
  if (item.is_list() && item.span == 1) return Truth(true, item);
  if (RefuseNumeric(item)) return {};
  Items rest = item.rest();
  Conditions operands;
  switch (const Symbol head = Connective(item)) {
    case kAnd:
      AddConjuncts(&item, operands);
      return Join(Op::kAnd, std::move(operands), item);
    case kOr:
      for (const Item& operand : rest) operands.push_back(Condition(operand));
      return Join(Op::kOr, std::move(operands), item);
    case kNot:
      return HasOperands(item, 1) ? Negate(Condition(rest.front()), item) : Expression{};
    case kImply:
      if (!HasOperands(item, 2)) return {};
      operands.push_back(Negate(Condition(rest.Pop()), item));
      operands.push_back(Condition(rest.Pop()));
      return Join(Op::kOr, std::move(operands), item);
    case kExists:
    case kForall:
      return Quantify(head == kExists ? Op::kAnyOf : Op::kAllOf, item);
    case kEquals: {
      if (!HasOperands(item, 2)) return {};
      Expression left = Term(rest.Pop());
      return Compare(Op::kEqual, std::move(left), Term(rest.front()), item);
    }
    case kSortOf:
    case kTypeOf:
      return SortOf(item);
    default:
      return Atom(item);
  }
}

void Formulas::AddConjuncts(const Item* item, Conditions& conditions) {
  if (item != nullptr && conditions.empty()) conditions.reserve(item->rest().Count());
  ForEachConjunct(item, [&](const Item& part) { conditions.push_back(Condition(part)); });
}

Expression Formulas::Join(Op op, Conditions operands, const Item& item) {
  if (operands.empty()) return Truth(op == Op::kAnd, item);
  if (operands.size() == 1) return std::move(operands.front());
  Expression joined = Make(op, {}, item);
  joined.operands = std::move(operands);
  return joined;
}

Expression Formulas::Negate(Expression operand, const Item& item) {
  Expression negation = Make(operand.op == Op::kEqual ? Op::kNotEqual : Op::kNot, {}, item);
  if (operand.op == Op::kEqual) {
    negation.operands = std::move(operand.operands);
  } else {
    negation.operands.push_back(std::move(operand));
  }
  return negation;
}

Expression Formulas::Quantify(Op op, const Item& item) {
  if (!HasOperands(item, 2)) return {};
  const Block block(*this);
  Items rest = item.rest();
  Expression quantifier = Make(op, {}, item);
  AddLoops(rest.Pop(), quantifier.loops);
  if (quantifier.loops.empty()) return Condition(rest.front());
  quantifier.operands.push_back(Condition(rest.front()));
  return quantifier;
}

Expression Formulas::SortOf(const Item& item) {
  Conditions tests;
  glossary_.ForEachTyped(item.rest(), [&](const Item& name, const Item* type) {
    if (type == nullptr)
      source_.Mismatch(item, Cat("(", source_.TextOf(item.items().front()), " ?x - type)"));
    const Expression term = Term(name);
    if (std::optional<Expression> test =
            Test(term, term.type.index, glossary_.ReadSort(type), item)) {
      tests.push_back(*std::move(test));
    }
  });
  return Join(Op::kAnd, std::move(tests), item);
}

}  // namespace htn::hddl
