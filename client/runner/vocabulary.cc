#include "client/runner/vocabulary.h"

#include <algorithm>
#include <utility>

#include "client/lookup.h"
#include "planner/base/text.h"
#include "planner/machine/type_ranges.h"
#include "planner/model/name_table.h"
#include "planner/model/spelling.h"
#include "planner/model/walk.h"

namespace htn::client {
namespace {

bool IsSymbol(Type type) { return ValueKind(type) == Kind::kObject; }
int Code(Type type) { return static_cast<int>(ValueKind(type)); }

}  // namespace

void Vocabulary::Bind(std::shared_ptr<const Domain> domain) {
  domain_ = std::move(domain);
  symbols_.Bind(*domain_);
  for (VariableInfo& info : variables_) info.position = -1;
  for (CalleeInfo& info : callees_) info.position = -1;
  variable_handles_.clear();
  callee_handles_.clear();
  for (const Variable& declaration : domain_->variables) BindVariable(declaration);
  for (int position = 0; position < domain_->callee_count(); ++position) BindCallee(position);

  defaults_.clear();
  Entry entry;
  Datum value;
  for (Words facts = domain_->default_facts; DecodeFact({}, facts, entry, value);) {
    defaults_[entry] = value;
  }
}

void Vocabulary::BindVariable(const Variable& variable) {
  const int scope = static_cast<int>(variable.scope);
  const std::string signature =
      Cat(variable.name, "[", variable.keys.size(), "]", scope, Code(variable.type));
  const auto [found, is_new] = handles_.try_emplace(signature, variables_.size());
  if (is_new) variables_.emplace_back();
  VariableInfo& info = variables_[found->second];
  if (is_new && variable.keys.empty()) {
    info.slot = static_cast<int>(slots_[scope].size());
    slots_[scope].push_back(found->second);
  }
  info.declaration = {domain_, &variable};
  info.position = static_cast<int>(variable_handles_.size());
  Words initial = variable.initial;
  Decode(variable.type, {}, initial, info.initial.data());
  variable_handles_.push_back(found->second);
}

void Vocabulary::BindCallee(int position) {
  const Definition& definition = domain_->callee(position);
  std::string signature = definition.name + (domain_->is_action(position) ? "(" : "{");
  for (int i = 0; i < definition.parameter_count; ++i) {
    signature += Cat(Code(definition.locals[i].type));
  }
  const auto [found, is_new] = handles_.try_emplace(signature, callees_.size());
  if (is_new) callees_.emplace_back();
  CalleeInfo& info = callees_[found->second];
  info = {{domain_, &definition}, position, CallSize(*domain_, position)};
  callee_handles_.push_back(found->second);
  if (!domain_->is_action(position)) return;
  for (const Expression& item : info.action().when) AddWorldReads(item, info.watched);
  for (const Expression& item : info.action().holds_while) AddWorldReads(item, info.watched);
  std::ranges::sort(info.watched);
  info.watched.erase(std::unique(info.watched.begin(), info.watched.end()), info.watched.end());
}

void Vocabulary::AddWorldReads(const Expression& expression, std::vector<int>& handles) const {
  if (expression.op == Op::kDerived)
    AddWorldReads(domain_->derived[expression.index].value, handles);
  if (expression.op == Op::kVariable &&
      domain_->variables[expression.index].scope == Scope::kWorld) {
    handles.push_back(variable_handles_[expression.index]);
  }
  ForEachChild(expression, [&](const Expression& child) { AddWorldReads(child, handles); });
}

Datum Vocabulary::DefaultOf(int variable, Words keys) const {
  if (!keys.empty() && !defaults_.empty()) {
    const auto found = defaults_.find(EntryOf(variable, keys));
    if (found != defaults_.end()) return found->second;
  }
  return variables_[variable].initial;
}

bool Vocabulary::IsValue(Type type, const Word* value) const {
  if (IsSymbol(type))
    return (type.kind == Kind::kObject && *value == kNull) || symbols_.IsOf({*value}, type);
  return std::all_of(value, value + type.width(),
                     [type](Word word) { return TypeRanges().Allows(type, word); });
}

bool Vocabulary::IsEntry(int variable, Words keys) const {
  const VariableInfo& info = variables_[variable];
  return info.position >= 0 &&
         std::ranges::equal(keys, info.declaration->keys,
                            [this](Word key, Type type) { return symbols_.IsOf({key}, type); });
}

bool Vocabulary::IsCall(const Word* call) const {
  const CalleeInfo& info = callees_[*call++];
  if (info.position < 0) return false;
  for (int i = 0; i < info.declaration->parameter_count; ++i) {
    const Type type = info.declaration->locals[i].type;
    if (IsSymbol(type) && !symbols_.IsOf({*call}, type)) return false;
    call += type.width();
  }
  return true;
}

void Vocabulary::Encode(Type type, const Word* value, Word* out) {
  if (IsSymbol(type)) {
    *out = symbols_.IsOf({*value}, type) ? symbols_.NumberOf({*value}) : 0;
  } else {
    for (int i = 0; i < type.width(); ++i) out[i] = value[i];
  }
}

void Vocabulary::EncodeFact(int variable, Words keys, const Datum& value, std::vector<Word>& out) {
  const VariableInfo& info = variables_[variable];
  const Type type = info.declaration->type;
  out.push_back(info.position);
  for (const Word key : keys) out.push_back(symbols_.NumberOf({key}));
  Datum encoded;
  Encode(type, value.data(), encoded.data());
  for (int i = 0; i < type.width(); ++i) out.push_back(encoded[i]);
}

void Vocabulary::EncodeCall(const Word* call, std::vector<Word>& out) {
  const CalleeInfo& info = callees_[*call];
  out.resize(out.size() + info.size);
  Word* encoded = &out[out.size() - info.size];
  *encoded = info.position;
  for (int i = 0, at = 1; i < info.declaration->parameter_count; ++i) {
    const Type type = info.declaration->locals[i].type;
    Encode(type, call + at, encoded + at);
    at += type.width();
  }
}

bool Vocabulary::Decode(Type type, const Numbering& numbering, Words& in, Word* out) const {
  if (std::ssize(in) < type.width()) return false;
  const auto number = static_cast<std::size_t>(in[0]);
  if (type.kind == Kind::kEnum) {
    if (number >= domain_->enums[type.index].members.size()) return false;
    *out = symbols_.Member(type.index, in[0]).word;
  } else if (type.kind == Kind::kObject) {
    if (number > numbering.symbols.size()) return false;
    *out = number == 0 ? kNull : numbering.symbols[number - 1].word;
  } else {
    std::copy_n(in.begin(), type.width(), out);
  }
  in = in.subspan(type.width());
  return true;
}

bool Vocabulary::DecodeEntry(const Numbering& numbering, Words& in, Entry& out) const {
  if (in.empty() || static_cast<std::size_t>(in[0]) >= variable_handles_.size()) return false;
  const std::vector<Type>& keys = domain_->variables[in[0]].keys;
  out.assign(1, variable_handles_[in[0]]);
  in = in.subspan(1);
  return std::ranges::all_of(
      keys, [&](Type key) { return Decode(key, numbering, in, &out.emplace_back()); });
}

bool Vocabulary::DecodeFact(const Numbering& numbering, Words& in, Entry& entry,
                            Datum& value) const {
  value = {};
  return DecodeEntry(numbering, in, entry) &&
         Decode(variables_[entry[0]].declaration->type, numbering, in, value.data());
}

bool Vocabulary::DecodeCall(const Numbering& numbering, Words& in, std::vector<Word>& out) const {
  if (in.empty() || static_cast<std::size_t>(in[0]) >= callee_handles_.size()) return false;
  const Definition& definition = domain_->callee(in[0]);
  out.push_back(callee_handles_[in[0]]);
  in = in.subspan(1);
  for (int i = 0; i < definition.parameter_count; ++i) {
    const Type type = definition.locals[i].type;
    out.resize(out.size() + type.width());
    if (!Decode(type, numbering, in, &out[out.size() - type.width()])) return false;
  }
  return true;
}

}  // namespace htn::client
