#include "planner/match/match_domain.h"

#include <algorithm>
#include <utility>

#include "planner/base/text.h"
#include "planner/load/calls.h"
#include "planner/model/lookup.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"

namespace htn::match {
namespace {

constexpr Word kUsualRoom = 32;
constexpr Word kMostRoom = 1 << 16;
// New numbers restart long searches and lose a server's reply. So where objects come and go, room
// should last for between this many ticks and 16 times as many.
constexpr std::uint64_t kTicksOfRoom = 64;

void SetNumber(std::vector<int>& numbers, Word handle, int number) {
  if (handle >= std::ssize(numbers)) numbers.resize(handle + 1, -1);
  numbers[handle] = number;
}

}  // namespace

std::string DoomedId(Symbol object) { return Cat("\x01", object.word); }

MatchDomain::MatchDomain(const Programs& programs, std::size_t index, Vocabulary& vocabulary,
                         ObjectTable& objects)
    : index_(index), program_(programs[index]), domain_(program_->domain()), objects_(objects) {
  turnovers_.resize(domain_.object_types.size());
  for (int number = 0; const Variable& variable : domain_.variables) {
    variable_handles_.push_back(vocabulary.AddVariable(
        variable.name, static_cast<int>(variable.keys.size()), ValueKind(variable.type)));
    const Word handle = variable_handles_.back();
    SetNumber(variable_numbers_, handle, number);
    values_.resize(variable_numbers_.size());
    if (variable.is_value()) {
      values_[handle] = {vocabulary.variables()[handle].field, number,
                         static_cast<std::size_t>(domain_.names->value_offsets[number]),
                         variable.type};
    }
    ++number;
  }
  for (int number = 0; number < domain_.callee_count(); ++number) {
    callee_handles_.push_back(vocabulary.AddCallee({program_, &domain_}, number));
    SetNumber(callee_numbers_, callee_handles_.back(), number);
    actions_.resize(callee_numbers_.size());
    if (domain_.is_action(number)) actions_[callee_handles_.back()] = &domain_.actions[number];
  }
  for (int number = 0; const EnumType& type : domain_.enums) {
    std::vector<Word>& symbols = member_symbols_.emplace_back();
    for (const std::string& member : type.members) {
      const Word symbol = vocabulary.AddMember(type.name, member).word;
      members_[symbol] = {number, std::ssize(symbols)};
      symbols.push_back(symbol);
    }
    ++number;
  }
  for (int type = 0; type < std::ssize(domain_.object_types); ++type) {
    types_[domain_.object_types[type].name] = type;
  }
  for (const std::shared_ptr<const Program>& other : programs) LearnTypesOf(other->domain());
}

// Parents come before their subtypes.
void MatchDomain::LearnTypesOf(const Domain& other) {
  for (const ObjectType& type : other.object_types) {
    if (!type.parent) continue;
    if (const int* const parent = Lookup(types_, other.object_types[*type.parent].name)) {
      types_.try_emplace(type.name, int{*parent});
    }
  }
}

std::vector<std::vector<Symbol>> MatchDomain::ObjectsByType() const {
  std::vector<std::vector<Symbol>> by_type(domain_.object_types.size());
  absl::flat_hash_set<Word> constants;
  for (std::size_t type = 0; type < by_type.size(); ++type) {
    for (const std::string& id : domain_.object_types[type].constants) {
      constants.insert(by_type[type].emplace_back(objects_.FindId(id)).word);
    }
  }
  for (const Symbol object : objects_.OldestFirst()) {
    const int* const type = Lookup(types_, objects_.at(object).type);
    if (type != nullptr && !constants.contains(object.word)) by_type[*type].push_back(object);
  }
  return by_type;
}

absl::StatusOr<std::unique_ptr<DomainWorld>> MatchDomain::LayOut() {
  const std::vector<std::vector<Symbol>> by_type = ObjectsByType();
  // Near a limit there is less room, and in the end none.
  for (Word divisor = 1;; divisor *= 4) {
    Objects listed;
    std::vector<Word> symbols = {kNull};
    std::vector<Room> rooms;
    bool has_room = false;
    for (const std::vector<Symbol>& objects : by_type) {
      for (const Symbol object : objects) {
        const ObjectTable::Slot& slot = objects_.at(object);
        listed.ids.push_back(slot.is_doomed ? DoomedId(object) : slot.id);
        symbols.push_back(object.word);
      }
      Word& least_room = turnovers_[rooms.size()].least_room;
      if (!objects.empty()) least_room = std::max(least_room, kUsualRoom);
      const Word room = std::max(least_room, std::ssize(objects) / 2) / divisor;
      has_room |= room > 0;
      rooms.push_back({std::ssize(symbols), std::ssize(symbols) + room});
      listed.counts.push_back(std::ssize(objects) + room);
      listed.ids.resize(listed.ids.size() + room);
      symbols.resize(symbols.size() + room);
    }
    absl::StatusOr<std::unique_ptr<DomainWorld>> made =
        DomainWorld::Make(program_, "", std::move(listed));
    if (!made.ok() && has_room) continue;
    if (!made.ok()) return made;

    for (Word number = 1; number < std::ssize(symbols); ++number) {
      if (symbols[number] == kNull) continue;
      auto& numbers = objects_.at({symbols[number]}).numbers;
      numbers.resize(std::max(numbers.size(), index_ + 1));
      numbers[index_] = number;
    }
    object_symbols_ = std::move(symbols);
    rooms_ = std::move(rooms);
    return std::exchange(world_, *std::move(made));
  }
}

void MatchDomain::AdaptRoom(Symbol object, std::uint64_t tick) {
  const int* const type = Lookup(types_, objects_.at(object).type);
  if (type == nullptr) return;
  const Word end = rooms_[*type].end;
  Word removed = 0;
  for (Word number = end - world_->objects().counts[*type]; number < end; ++number) {
    removed += world_->search().vacancies().Has(number) ? 1 : 0;
  }
  Word& room = turnovers_[*type].least_room;
  const std::uint64_t ticks = tick - std::exchange(turnovers_[*type].full_at, tick);
  if (ticks < kTicksOfRoom) room = std::clamp(4 * removed, room, kMostRoom);
  if (ticks > 16 * kTicksOfRoom) room /= 4;
}

bool MatchDomain::Place(Symbol object) {
  ObjectTable::Slot& slot = objects_.at(object);
  const int* const type = Lookup(types_, slot.type);
  if (type == nullptr) return true;
  Room& room = rooms_[*type];
  if (room.next == room.end) return false;
  slot.numbers.resize(std::max(slot.numbers.size(), index_ + 1));
  slot.numbers[index_] = room.next;
  object_symbols_[room.next] = object.word;
  world_->Add(room.next++, slot.id);
  return true;
}

bool MatchDomain::EncodeWord(Type type, Word& word) const {
  if (type.kind == Kind::kEnum) {
    const auto found = members_.find(word);
    if (found == members_.end() || found->second.first != type.index) return false;
    word = found->second.second;
    return true;
  }
  if (type.kind == Kind::kObject && word != kNull) {
    const ObjectTable::Slot* const slot = objects_.Find(word);
    word = slot != nullptr ? NumberOf(*slot) : kNull;
    return world_->ranges().Of(type).Has(word);
  }
  return world_->ranges().Allows(type, word) && TypeRanges::Normalize(type, word) == word;
}

bool MatchDomain::EncodeEntry(Word* entry) const {
  *entry = NumberAt(variable_numbers_, *entry);
  if (*entry < 0) return false;
  bool fits = true;
  ForEachKey(domain_, entry,
             [&](Type type, Word* key) { fits = fits && *key != kNull && EncodeValue(type, key); });
  return fits;
}

bool MatchDomain::EncodeFact(Word* fact) const {
  if (!EncodeEntry(fact)) return false;
  const Variable& variable = domain_.variables[*fact];
  return EncodeValue(variable.type, fact + 1 + variable.keys.size());
}

bool MatchDomain::EncodeCall(Word* call) const {
  if (*call == kPause) return true;
  *call = NumberAt(callee_numbers_, *call);
  if (*call < 0) return false;
  bool fits = true;
  ForEachArgument(domain_, call, [&](Type type, Word* value) {
    fits = fits && (type.kind != Kind::kObject || *value != kNull) && EncodeValue(type, value);
  });
  return fits;
}

void MatchDomain::DecodeValue(Type type, Word* value) const {
  if (type.kind == Kind::kEnum) *value = member_symbols_[type.index][*value];
  if (type.kind == Kind::kObject) {
    *value = world_->IsVacant(type, *value) ? kNull : object_symbols_[*value];
  }
}

void MatchDomain::DecodeCalls(std::span<Word> calls) const {
  for (Word* call = calls.data(); call != calls.data() + calls.size();) {
    Word* const next = ForEachArgument(
        domain_, call, [this](Type type, Word* value) { DecodeValue(type, value); });
    if (*call != kPause) *call = callee_handles_[*call];
    call = next;
  }
}

// Returns the entry's end.
Word* MatchDomain::DecodeEntry(Word* entry) const {
  Word* const end =
      ForEachKey(domain_, entry, [this](Type type, Word* key) { DecodeValue(type, key); });
  *entry = variable_handles_[*entry];
  return end;
}

void MatchDomain::DecodeEntries(std::span<Word> entries) const {
  for (Word* entry = entries.data(); entry != entries.data() + entries.size();) {
    entry = DecodeEntry(entry);
  }
}

void MatchDomain::DecodeFacts(std::span<Word> facts) const {
  for (Word* word = facts.data(); word != facts.data() + facts.size();) {
    const Type type = domain_.variables[*word].type;
    word = DecodeEntry(word);
    DecodeValue(type, word);
    word += type.width();
  }
}

absl::StatusOr<std::vector<Word>> MatchDomain::ReadCalls(std::string_view text) const {
  absl::StatusOr<std::vector<Word>> calls =
      htn::ReadCalls(domain_, text, [this](std::string_view id) -> std::optional<FoundObject> {
        const Word number = world_->NumberOf(id);
        if (number == kNull) return std::nullopt;
        return FoundObject{number, {Kind::kObject, world_->TypeOf(number)}};
      });
  if (calls.ok()) DecodeCalls(*calls);
  return calls;
}

}  // namespace htn::match
