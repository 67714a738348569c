#include "planner/model/lookup.h"

#include <optional>

#include "planner/base/text.h"
#include "planner/model/names.h"
#include "planner/model/spelling.h"

namespace htn {

absl::StatusOr<int> LookUpVariable(const Domain& domain, std::string_view name, Kind kind,
                                   std::size_t key_count) {
  const std::optional<int> found = FindVariable(domain, name);
  if (!found) return UnknownName("variable", name, DidYouMean(name, NamesOf(domain.variables)));
  const Variable& variable = domain.variables[*found];
  if (ValueKind(variable.type) != kind) {
    return absl::InvalidArgumentError(Cat(Cite(name), " has the type ",
                                          SpellType(domain, variable.type),
                                          ", but was looked up as another"));
  }
  if (variable.keys.size() != key_count) {
    return absl::InvalidArgumentError(Cat(Cite(name), " has ", Count(variable.keys.size(), "key"),
                                          ", but was looked up with ", key_count));
  }
  return *found;
}

absl::StatusOr<Member> LookUpMember(const Domain& domain, std::string_view enum_name,
                                    std::string_view member) {
  const std::optional<Type> type = FindType(domain, enum_name);
  if (!type || type->kind != Kind::kEnum) {
    return UnknownName("enum", enum_name, DidYouMean(enum_name, NamesOf(domain.enums)));
  }
  if (const std::optional<Word> position = FindMember(domain, type->index, member)) {
    return Member{type->index, *position};
  }
  const EnumType& declaration = domain.enums[type->index];
  return UnknownName(declaration.name, member, DidYouMean(member, declaration.members));
}

absl::StatusOr<int> LookUpAction(const Domain& domain, std::string_view name) {
  const std::optional<int> callee = FindCallee(domain, name);
  if (callee && domain.is_action(*callee)) return *callee;
  return UnknownName("action", name, DidYouMean(name, NamesOf(domain.actions)));
}

absl::Status UnknownName(std::string_view what, std::string_view name, const std::string& hint) {
  return absl::InvalidArgumentError(Cat("unknown ", what, " ", Cite(name), hint));
}

}  // namespace htn
