// The part of `Checker` that brings local names into being: parameters, `with`, `let` and loops.
#include <algorithm>
#include <utility>

#include "planner/base/input_limits.h"
#include "planner/base/text.h"
#include "planner/check/checker.h"
#include "planner/check/lexer.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"

namespace htn {
namespace {

constexpr std::pair<std::string_view, std::string_view> kForeignTypes[] = {
    {"boolean", "write 'bool'"},
    {"integer", "write 'int'"},
    {"double", "write 'float'"},
    {"number", "write 'int' or 'float'"},
    {"vector", "write 'vec3'"},
    {"vector3", "write 'vec3'"},
    {"string", "there is no text type, so declare an enum under 'types'"},
    {"object", "declare a type under 'types', as in 'Enemy: object', and use its name"}};

constexpr std::string_view kCollections[] = {"array", "dict", "list", "map", "set"};

}  // namespace

std::optional<Type> Checker::ReadType(std::string_view name, bool must_be_finite) {
  if (const std::optional<Type> type = FindType(domain_, name)) {
    if (!must_be_finite || type->kind == Kind::kEnum || type->kind == Kind::kObject) return type;
    return Fail(name, Cat("expected an enum or an object type, but found ", Cite(name)));
  }
  if (domain_.names->MayBeDeclared(name) || context_.reporter.full()) return std::nullopt;
  std::string advice = DidYouMean(name, TypeNames(domain_));
  for (const auto& [foreign, hint] : kForeignTypes) {
    if (EqualIgnoringCase(name, foreign)) advice = Cat("; ", hint);
  }
  const bool collection = name.find_first_of("[<") != std::string_view::npos ||
                          std::ranges::find(kCollections, name) != std::end(kCollections);
  if (collection) advice = "; a table has its keys after its name, as in 'hp[Unit]: int'";
  if (const std::string what = DescribeValueName(domain_, name); !what.empty()) {
    return Fail(name, Cat(Cite(name), " is ", what, ", not a type", advice));
  }
  return Fail(name, Cat("unknown type ", Cite(name), advice));
}

// Whether it is a variable or a derived value of a file that this one does not import. A library
// cannot know the names that its users will choose.
bool Checker::IsDeclaredOutOfSight(std::string_view name) const {
  const std::optional<int> variable = FindVariable(domain_, name);
  const std::optional<int> derived = FindDerived(domain_, name);
  if (context_.files == nullptr || (!variable && !derived)) return false;
  const int own = Locate(name).file;
  const int file = variable ? domain_.variables[*variable].location.file
                            : domain_.derived[*derived].location.file;
  return file != own && !context_.files->files[own].imported[file];
}

std::optional<int> Checker::Declare(std::string_view name, std::optional<Type> type) {
  if (name.size() > kMaxNameBytes) type = Fail(name, TooLong(name));
  const Locals::Binding* binding = context_.locals.Find(name);
  const std::string taken = binding != nullptr && binding->local ? "a local name here"
                            : IsDeclaredOutOfSight(name)         ? ""
                                                                 : DescribeValueName(domain_, name);
  if (!taken.empty()) Fail(name, Cat(Cite(name), " is already ", taken, "; choose another name"));
  if (taken.empty() && type)
    return context_.locals.Add(name, type->is_float() ? Type{Kind::kFloat} : *type);
  context_.locals.Withhold(name);
  return std::nullopt;
}

std::optional<int> Checker::DeclareTyped(std::string_view text, bool must_be_finite) {
  const std::vector<Token> tokens = Tokenize(text);
  const bool two_names = tokens.size() == 3 && IsName(tokens[0].text) && IsName(tokens[1].text);
  const bool swapped =
      two_names && !FindType(domain_, tokens[0].text) && FindType(domain_, tokens[1].text);
  if (two_names && !swapped)
    return Declare(tokens[1].text, ReadType(tokens[0].text, must_be_finite));
  ExcuseNames(text);
  if (tokens.size() == 3 && IsReserved(tokens[1].text)) {
    return Fail(tokens[1].text,
                Cat(Cite(tokens[1].text), " is a reserved word; choose another name"));
  }
  return Fail(text,
              Cat("expected a type and then a name, as in 'Cover c', but found ", Cite(text)));
}

void Checker::ExcuseNames(std::string_view text) {
  for (const Token& token : Tokenize(text)) {
    const Locals::Binding* binding = context_.locals.Find(token.text);
    if (token.sort == Token::Sort::kName && (binding == nullptr || !binding->local)) {
      context_.locals.Withhold(token.text);
    }
  }
}

std::optional<std::vector<Loop>> Checker::Loops(std::span<const Clause> clauses) {
  std::vector<Loop> loops;
  bool valid = true;
  for (const Clause& clause : clauses) {
    Loop& loop = loops.emplace_back();
    if (!clause.variable.empty()) {
      loop.local = Declare(clause.variable, ReadType(clause.type, true));
      valid &= loop.local.has_value();
    }
    Operands filters;
    for (const Syntax& written : clause.filters) {
      if (Result filter = Expect(written, {Kind::kBool})) {
        Assume(filters.emplace_back(*std::move(filter)));
      }
    }
    valid &= filters.size() == clause.filters.size();
    if (filters.size() == 1) {
      loop.filter = std::move(filters[0]);
    } else if (filters.size() > 1) {
      const std::string_view text =
          Span(clause.filters.front().extent, clause.filters.back().extent);
      loop.filter = Make(Op::kAnd, {Kind::kBool}, text, std::move(filters));
    }
  }
  if (!valid) return std::nullopt;
  return loops;
}

}  // namespace htn
