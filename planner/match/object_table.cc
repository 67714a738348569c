#include "planner/match/object_table.h"

#include <algorithm>
#include <utility>

namespace htn::match {

ObjectTable::ObjectTable(std::vector<Slot> slots) : slots_(std::move(slots)) {
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    const Slot& slot = slots_[index];
    last_age_ = std::max(last_age_, slot.age);
    if (slot.is_free()) {
      free_.insert(index);
    } else {
      by_id_[slot.id] = SymbolAt(index);
    }
  }
}

Symbol ObjectTable::Add(std::string_view type, std::string_view id) {
  const std::size_t index = free_.empty() ? slots_.size() : *free_.begin();
  if (free_.erase(index) == 0) slots_.emplace_back();
  Slot& slot = slots_[index];
  slot = {slot.generation, ++last_age_, std::string(id), std::string(type)};
  return by_id_[slot.id] = SymbolAt(index);
}

void ObjectTable::Doom(Symbol object) {
  Slot& slot = at(object);
  if (!std::exchange(slot.is_doomed, true)) by_id_.erase(slot.id);
}

void ObjectTable::Remove(Symbol object) {
  Doom(object);
  Slot& slot = at(object);
  slot = {.generation = (slot.generation + 1) % kGenerations};
  free_.insert(IndexOf(object.word));
}

Symbol ObjectTable::FindId(std::string_view id) const {
  const Symbol* const found = Lookup(by_id_, id);
  return found != nullptr ? *found : Symbol();
}

std::vector<Symbol> ObjectTable::OldestFirst() const {
  std::vector<Symbol> objects;
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    if (!slots_[index].is_free()) objects.push_back(SymbolAt(index));
  }
  std::ranges::sort(objects, {},
                    [this](Symbol object) { return slots_[IndexOf(object.word)].age; });
  return objects;
}

}  // namespace htn::match
