#include "wire/domain_codec.h"

#include "planner/model/name_table.h"
#include "planner/model/spelling.h"
#include "wire/enums.h"

namespace htn::wire {
namespace {

void EncodeType(const Domain& domain, Type type, v1::ValueType& out) {
  out.set_kind(EncodeEnum<v1::ValueKind>(type.kind));
  out.set_name(SpellType(domain, type));
}

void EncodeVariables(const Domain& domain, v1::Layout& layout) {
  for (const Variable& variable : domain.variables) {
    v1::VariableLayout& out = *layout.add_variables();
    out.set_name(variable.name);
    out.set_number(layout.variables_size() - 1);
    out.set_scope(EncodeEnum<v1::Scope>(variable.scope));
    for (const Type key : variable.keys) EncodeType(domain, key, *out.add_keys());
    EncodeType(domain, variable.type, *out.mutable_type());
    const bool among_values = variable.is_value();
    out.set_value_offset(among_values ? domain.names->value_offsets[out.number()] : -1);
  }
}

void EncodeCallee(const Domain& domain, int number, v1::CalleeLayout& out) {
  const Definition& callee = domain.callee(number);
  out.set_name(callee.name);
  out.set_number(number);
  for (int i = 0; i < callee.parameter_count; ++i) {
    v1::ParameterLayout& parameter = *out.add_parameters();
    parameter.set_name(callee.locals[i].name);
    EncodeType(domain, callee.locals[i].type, *parameter.mutable_type());
  }
  if (!domain.is_action(number)) return;
  const Action& action = domain.actions[number];
  out.set_is_action(true);
  if (action.by) out.set_by(action.locals[*action.by].name);
  for (const auto& [key, value] : action.meta) (*out.mutable_meta())[key] = value;
}

}  // namespace

void EncodeSources(std::span<const SourceFile> files, Repeated<v1::SourceFile>& messages) {
  for (const SourceFile& file : files) {
    v1::SourceFile& message = *messages.Add();
    message.set_path(file.path);
    message.set_text(file.text);
  }
}

std::vector<SourceFile> DecodeSources(const Repeated<v1::SourceFile>& messages) {
  std::vector<SourceFile> files;
  files.reserve(messages.size());
  for (const v1::SourceFile& message : messages) files.push_back({message.path(), message.text()});
  return files;
}

void EncodeDiagnostics(std::span<const Diagnostic> diagnostics,
                       Repeated<v1::Diagnostic>& messages) {
  for (const Diagnostic& diagnostic : diagnostics) {
    v1::Diagnostic& message = *messages.Add();
    message.set_severity(EncodeEnum<v1::Severity>(diagnostic.severity));
    message.set_file(diagnostic.file);
    message.set_line(diagnostic.line);
    message.set_column(diagnostic.column);
    message.set_message(diagnostic.message);
    message.set_source_line(diagnostic.source_line);
  }
}

std::vector<Diagnostic> DecodeDiagnostics(const Repeated<v1::Diagnostic>& messages) {
  using Severity = Diagnostic::Severity;
  std::vector<Diagnostic> diagnostics;
  diagnostics.reserve(messages.size());
  for (const v1::Diagnostic& message : messages) {
    diagnostics.push_back(
        {DecodeEnum(message.severity(), Severity::kWarning).value_or(Severity::kError),
         message.file(), message.line(), message.column(), message.message(),
         message.source_line()});
  }
  return diagnostics;
}

void EncodeLayout(const Domain& domain, v1::Layout& layout) {
  for (const EnumType& type : domain.enums) {
    v1::EnumLayout& out = *layout.add_enums();
    out.set_name(type.name);
    out.mutable_members()->Assign(type.members.begin(), type.members.end());
  }
  for (const ObjectType& type : domain.object_types) {
    v1::ObjectTypeLayout& out = *layout.add_object_types();
    out.set_name(type.name);
    out.mutable_constants()->Assign(type.constants.begin(), type.constants.end());
    if (type.parent) out.set_parent(domain.object_types[*type.parent].name);
  }
  EncodeVariables(domain, layout);
  for (int number = 0; number < domain.callee_count(); ++number) {
    EncodeCallee(domain, number, *layout.add_callees());
  }
  layout.mutable_default_values()->Assign(domain.default_values.begin(),
                                          domain.default_values.end());
}

}  // namespace htn::wire
