#include "client/runner/symbols.h"

#include <optional>

#include "client/lookup.h"
#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"

namespace htn::client {

void Symbols::Bind(const Domain& domain) {
  domain_ = &domain;
  numbering_ = nullptr;
  for (Slot& slot : slots_) slot.type = slot.is_object ? ObjectType(slot.type_name) : Type();
  members_.assign(domain.enums.size(), {});
  for (int index = 0; const EnumType& declaration : domain.enums) {
    for (const std::string& name : declaration.members) {
      Symbol& symbol = members_by_name_[{declaration.name, name}];
      if (symbol == Symbol()) symbol = Add({.name = name, .type_name = declaration.name});
      Slot& slot = slots_[IndexOf(symbol)];
      slot.type = {Kind::kEnum, index};
      slot.number = std::ssize(members_[index]);
      members_[index].push_back(symbol);
    }
    ++index;
  }
  BindConstants();
}

// An object that already has a constant's id becomes that constant.
void Symbols::BindConstants() {
  for (Slot& slot : slots_) slot.is_constant = false;
  for (const htn::ObjectType& type : domain_->object_types) {
    for (const std::string& id : type.constants) {
      if (!HasObject(id))
        AddObject(type.name, id).IgnoreError();  // The domain's reader checked both.
      Slot& slot = slots_[IndexOf(objects_[id])];
      slot.type_name = type.name;
      slot.type = ObjectType(type.name);
      slot.is_constant = true;
      slot.reuses_id = false;
    }
  }
}

absl::StatusOr<Symbol> Symbols::AddObject(std::string_view type_name, std::string_view id) {
  const Type type = ObjectType(type_name);
  if (type.kind != Kind::kObject) {
    return UnknownName("object type", type_name,
                       DidYouMean(type_name, NamesOf(domain_->object_types)));
  }
  if (id.empty() || ValidLength(id) != id.size()) {
    return absl::InvalidArgumentError(
        Cat("the id ", Cite(id), " must be UTF-8 text, not empty and without control characters"));
  }
  const std::string name(id);
  if (HasObject(name)) {
    return absl::InvalidArgumentError(Cat("there is already an object ", Cite(id)));
  }
  const Symbol object = Add({.name = name,
                             .type_name = std::string(type_name),
                             .is_object = true,
                             .reuses_id = removed_.contains(name),
                             .type = type});
  objects_[name] = object;
  order_.push_back(object);
  numbering_ = nullptr;
  return object;
}

absl::Status Symbols::RemoveObject(Symbol object) {
  const std::string name = NameOf(object);
  const auto found = objects_.find(name);
  if (found == objects_.end() || found->second != object) {
    return absl::InvalidArgumentError(
        Cat("cannot remove ", Cite(name), ", which is not an object"));
  }
  if (Find(object)->is_constant) {
    return absl::InvalidArgumentError(
        Cat("cannot remove ", Cite(name), ", which is a constant of the domain"));
  }
  objects_.erase(found);
  removed_.insert(name);
  doomed_.push_back(object);
  return absl::OkStatus();
}

bool Symbols::Collect() {
  if (doomed_.empty()) return false;
  for (const Symbol object : std::exchange(doomed_, {})) {
    Slot& slot = slots_[IndexOf(object)];
    slot = {.generation = slot.generation + 1};
    free_.push_back(IndexOf(object));
  }
  numbering_ = nullptr;
  return true;
}

absl::StatusOr<Symbol> Symbols::FindObject(std::string_view id) const {
  const auto found = objects_.find(std::string(id));
  if (found == objects_.end()) return UnknownName("object", id, "");
  return found->second;
}

bool Symbols::IsOf(Symbol symbol, Type type) const {
  const Slot* slot = Find(symbol);
  return slot != nullptr && (slot->type == type || IsSubtype(*domain_, slot->type, type));
}

std::string Symbols::NameOf(Symbol symbol) const {
  if (symbol == Symbol()) return "null";
  return Exists(symbol) ? Find(symbol)->name : "(removed)";
}

std::string Symbols::Spell(Symbol symbol) const {
  return Exists(symbol) && Find(symbol)->is_object ? SpellId(NameOf(symbol)) : NameOf(symbol);
}

const std::shared_ptr<const Numbering>& Symbols::numbering() {
  if (numbering_ != nullptr) return numbering_;
  std::erase_if(order_, [this](Symbol object) { return !Exists(object); });
  std::vector<std::vector<Symbol>> by_type(domain_->object_types.size());
  for (std::size_t type = 0; type < by_type.size(); ++type) {
    for (const std::string& id : domain_->object_types[type].constants)
      by_type[type].push_back(objects_[id]);
  }
  for (const Symbol object : order_) {
    const Slot& slot = *Find(object);
    if (slot.type.kind == Kind::kObject && !slot.is_constant)
      by_type[slot.type.index].push_back(object);
  }
  Numbering next;
  for (const std::vector<Symbol>& objects : by_type) {
    next.objects.counts.push_back(std::ssize(objects));
    for (const Symbol object : objects) {
      Slot& slot = slots_[IndexOf(object)];
      next.objects.ids.push_back(slot.reuses_id ? Cat(slot.name, "#", object.word) : slot.name);
      next.symbols.push_back(object);
      slot.number = std::ssize(next.symbols);
    }
  }
  return numbering_ = std::make_shared<const Numbering>(std::move(next));
}

Word Symbols::NumberOf(Symbol symbol) {
  numbering();
  return slots_[IndexOf(symbol)].number;
}

// A symbol's word is its slot's generation, above its slot's position counted from 1.
const Symbols::Slot* Symbols::Find(Symbol symbol) const {
  if (IndexOf(symbol) >= slots_.size()) return nullptr;
  const Slot& slot = slots_[IndexOf(symbol)];
  return slot.generation == static_cast<std::uint32_t>(symbol.word >> 32) ? &slot : nullptr;
}

Symbol Symbols::Add(Slot slot) {
  if (free_.empty()) {
    free_.push_back(slots_.size());
    slots_.emplace_back();
  }
  const std::size_t index = free_.back();
  free_.pop_back();
  slot.generation = slots_[index].generation;
  slots_[index] = std::move(slot);
  return {static_cast<Word>(std::uint64_t{slots_[index].generation} << 32 | (index + 1))};
}

Type Symbols::ObjectType(std::string_view name) const {
  const std::optional<Type> type = FindType(*domain_, name);
  return type && type->kind == Kind::kObject ? *type : Type();
}

}  // namespace htn::client
