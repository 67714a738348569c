#include "planner/model/spelling.h"

#include "absl/strings/str_replace.h"
#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/model/name_table.h"

namespace htn {

std::string SpellType(const Domain& domain, Type type) {
  if (type.kind == Kind::kEnum) return domain.enums[type.index].name;
  if (type.kind == Kind::kObject) return domain.object_types[type.index].name;
  return std::string(kBuiltInTypes[static_cast<int>(type.kind)]);
}

std::string SpellValue(const Domain& domain, const Objects& objects, Type type, const Word* value) {
  const auto real = [value](int i) { return SpellFloat(ToFloat(value[i])); };
  switch (type.kind) {
    case Kind::kBool:
      return *value != 0 ? "true" : "false";
    case Kind::kInt:
      return std::to_string(*value);
    case Kind::kFloat:
    case Kind::kProbability:
      return real(0);
    case Kind::kVec3:
      return Cat("vec3(", real(0), ", ", real(1), ", ", real(2), ")");
    case Kind::kEnum:
      return domain.enums[type.index].members[*value];
    case Kind::kObject:
      break;
  }
  if (*value == kNull) return "null";
  const auto position = static_cast<std::size_t>(*value - 1);
  const bool has_id = position < objects.ids.size() && !objects.ids[position].empty();
  if (!has_id) return Cat("#", *value);
  const std::string& id = objects.ids[position];
  return domain.hddl && IsName(absl::StrReplaceAll(id, {{"-", "_"}})) ? id : SpellId(id);
}

std::string SpellCall(const Domain& domain, const Objects& objects, const Word* call) {
  if (*call == kPause) return "pause";
  const Definition& callee = domain.callee(*call++);
  std::string text = callee.name;
  for (int i = 0; i < callee.parameter_count; ++i) {
    text += i == 0 ? "(" : ", ";
    text += SpellValue(domain, objects, callee.locals[i].type, call);
    call += callee.locals[i].type.width();
  }
  if (callee.parameter_count > 0) text += ')';
  return text;
}

std::string SpellEntry(const Domain& domain, const Objects& objects, const Word* entry) {
  const Variable& variable = domain.variables[*entry];
  std::string text = variable.name;
  for (std::size_t i = 0; i < variable.keys.size(); ++i) {
    text += i == 0 ? "[" : ", ";
    text += SpellValue(domain, objects, variable.keys[i], entry + 1 + i);
  }
  if (!variable.keys.empty()) text += ']';
  return text;
}

int CallSize(const Domain& domain, Word callee) {
  if (callee == kPause) return 1;
  const Definition& definition = domain.callee(callee);
  int size = 1;
  for (int i = 0; i < definition.parameter_count; ++i) size += definition.locals[i].type.width();
  return size;
}

std::string SpellLocation(const Domain& domain, Location location) {
  if (location.line == 0) return "plan";  // Only a request's script is in none of the files.
  return Cat(domain.files[location.file].path, ":", location.line, ":", location.column);
}

}  // namespace htn
