#include "planner/live/domain_world.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace htn {
namespace {

// An id is held in the list of objects and in their index, and has a word in a renumbering.
constexpr std::int64_t kObjectBytes = 128;
// A variable has its shape in the checker and in the search.
constexpr std::int64_t kVariableBytes = 256;

}  // namespace

DomainWorld::DomainWorld(std::shared_ptr<const Program> program, std::string version,
                         Objects objects)
    : program_(std::move(program)),
      domain_(program_->domain()),
      version_(std::move(version)),
      loaded_{.objects = std::move(objects)},
      used_(loaded_.objects.ids.size() + 1, true),
      tokens_(*program_, version_, loaded_.objects, &numbers_) {
  if (loaded_.objects.counts.empty()) loaded_.objects.counts.resize(domain_.object_types.size());
  fixed_bytes_ = std::int64_t{sizeof(DomainWorld)} + kVariableBytes * std::ssize(domain_.variables);
  for (const std::string& id : loaded_.objects.ids) {
    fixed_bytes_ += kObjectBytes + 2 * std::ssize(id);
  }
  for (int number = 0; number < std::ssize(domain_.variables); ++number) {
    const Variable& variable = domain_.variables[number];
    is_object_.push_back(variable.type.kind == Kind::kObject ? 1 : 0);
    if (!variable.is_value()) continue;
    value_variables_.insert(value_variables_.end(), variable.type.width(), number);
  }
}

absl::StatusOr<std::unique_ptr<DomainWorld>> DomainWorld::Make(
    std::shared_ptr<const Program> program, std::string version, Objects objects) {
  std::unique_ptr<DomainWorld> world(
      new DomainWorld(std::move(program), std::move(version), std::move(objects)));
  const Objects& own = world->objects();
  absl::Status status = world->checker_.Measure(world->domain_, world->program_->layout(), own);
  if (status.ok()) status = world->search_.Load(world->program_, world->loaded_);
  if (!status.ok()) return status;
  absl::StatusOr<ObjectNumbers> numbers = NumberObjects(own, /*allows_vacancies=*/true);
  if (!numbers.ok()) {
    return absl::InvalidArgumentError(absl::StrCat("objects: ", numbers.status().message()));
  }
  world->numbers_ = *std::move(numbers);
  for (Word number = 1; number <= std::ssize(own.ids); ++number) {
    if (!own.ids[number - 1].empty()) continue;
    world->used_[number] = false;
    world->search_.SetVacant(number, true);
  }
  return world;
}

Renumbering DomainWorld::TakeOver(DomainWorld& earlier) {
  const Renumbering renumbering(domain_, earlier.objects(), objects(), numbers_);
  std::vector<Word> facts;
  earlier.AppendFacts(facts);
  facts = renumbering.Facts(facts);
  for (const FactView fact : FactList(domain_, facts)) Set(fact.words);
  changes.for_plans.AddEverything();
  changes.for_steps.AddEverything();
  return renumbering;
}

std::int64_t DomainWorld::bytes() const {
  const std::size_t words = entries_.capacity() + 16 * holder_count_ + 3 * set_cells_.capacity() +
                            set_slots_.capacity() / 64;
  return fixed_bytes_ + static_cast<std::int64_t>(words * sizeof(Word)) + search_.bytes() +
         promises_.bytes();
}

std::shared_ptr<const Objects> DomainWorld::CopyObjects() {
  if (!copied_objects_) copied_objects_ = std::make_shared<const Objects>(objects());
  return copied_objects_;
}

Word DomainWorld::NumberOf(std::string_view id) const {
  const auto found = numbers_.find(id);
  return found == numbers_.end() ? kNull : found->second;
}

int DomainWorld::TypeOf(Word number) const {
  int type = 0;
  while (number > objects().counts[type]) number -= objects().counts[type++];
  return type;
}

void DomainWorld::Add(Word number, std::string id) {
  fixed_bytes_ += 2 * std::ssize(id);
  Rename(number, std::move(id));
  used_[number] = true;
  search_.SetVacant(number, false);
  NoteObjects(number);
}

void DomainWorld::Rename(Word number, std::string id) {
  std::string& own = loaded_.objects.ids[number - 1];
  numbers_.erase(own);
  own = std::move(id);
  if (!own.empty()) numbers_.emplace(own, number);
  copied_objects_ = nullptr;
}

void DomainWorld::Remove(Word number) {
  Rename(number, "");
  search_.SetVacant(number, true);
  NoteObjects(number);
  ++removals_;
  const auto holders = holders_.extract(number);
  if (!holders) return;
  for (const PlannedWrite::Key& entry : holders.mapped()) {
    search_.WriteWorld(entry.data(), 0, kNull);
    NoteChange(entry.front(), Words(entry).subspan(1));
  }
  holder_count_ -= holders.mapped().size();
}

void DomainWorld::NoteObjects(Word number) {
  for (std::optional<int> type = TypeOf(number); type; type = domain_.object_types[*type].parent) {
    NoteChange(ReadSet::VariableOfType(domain_, *type), {});
  }
}

void DomainWorld::NoteChange(Word variable, Words keys) {
  changes.for_plans.Add(variable, keys);
  changes.for_steps.AddChange(variable, keys);
}

bool DomainWorld::Set(Words fact) {
  if (IsLostEntry(fact.data())) return false;
  const FactView view{{&domain_, fact}};
  const Type type = view.variable().type;
  NoteSet(view.entry());
  if (Held* const held = type.kind == Kind::kBool ? FindHeld(view.entry()) : nullptr) {
    return std::exchange(held->value, fact.back()) != fact.back();
  }
  bool changed = false;
  for (int position = 0; const Word word : view.value()) {
    const Word value = IsVacant(type, word) ? kNull : TypeRanges::Normalize(type, word);
    const Word old = search_.WriteWorld(fact.data(), position++, value);
    changed |= old != value;
    if (type.kind == Kind::kObject && old != value) NoteHolder(view.entry(), old, value);
  }
  if (changed) NoteChange(view.number(), view.keys());
  return changed;
}

void DomainWorld::NoteSet(Words entry) {
  const StateLoader::Cell cell = search_.loader().CellOf(entry.data(), 0);
  if (cell.table == StateLoader::Cell::kInMemory) {
    if (cell.key >= std::ssize(set_slots_)) set_slots_.resize(2 * cell.key + 1);
    if (set_slots_[cell.key]) return;
    set_slots_[cell.key] = true;
  } else if (!set_cells_.emplace(cell.table, cell.key).second) {
    return;
  }
  Append(entries_, entry);
}

void DomainWorld::Get(Words entry, Word* value) {
  const Type type = domain_.variables[entry.front()].type;
  for (int i = 0; i < type.width(); ++i) value[i] = promises_.Real(entry, i);
}

bool DomainWorld::AppendFacts(std::vector<Word>& facts, std::size_t most) {
  const std::size_t start = facts.size();
  for (const EntryView entry : EntryList(domain_, entries_)) {
    if (IsLostEntry(entry.words.data())) continue;
    if (facts.size() - start >= most) return false;
    Append(facts, entry.words);
    const int width = entry.variable().type.width();
    facts.resize(facts.size() + width);
    Get(entry.words, &facts[facts.size() - width]);
    if (const Held* const held = FindHeld(entry.words)) facts.back() = held->value;
  }
  return true;
}

DomainWorld::Held* DomainWorld::FindHeld(Words entry) {
  if (held_.empty()) return nullptr;
  const auto found = held_.find(ShortWords(entry.begin(), entry.end()));
  return found == held_.end() ? nullptr : &found->second;
}

bool DomainWorld::Hold(const ShortWords& entry, Word agent) {
  const auto [held, is_new] = held_.try_emplace(entry, Held{agent});
  if (!is_new) return false;
  search_.holds().Add(entry);
  held->second.value = search_.WriteWorld(entry.data(), 0, 1);
  NoteChange(entry.front(), Words(entry).subspan(1));
  return true;
}

void DomainWorld::Release(const ShortWords& entry) {
  search_.holds().Remove(entry);
  search_.WriteWorld(entry.data(), 0, held_.extract(entry).mapped().value);
  NoteChange(entry.front(), Words(entry).subspan(1));
}

std::optional<Word> DomainWorld::HolderOf(const ShortWords& entry) const {
  const auto found = held_.find(entry);
  return found == held_.end() ? std::nullopt : std::optional(found->second.agent);
}

void DomainWorld::NoteHolder(Words entry, Word old, Word object) {
  const PlannedWrite::Key key(entry.begin(), entry.end());
  if (const auto found = holders_.find(old); found != holders_.end()) {
    holder_count_ -= found->second.erase(key);
    if (found->second.empty()) holders_.erase(found);
  }
  if (object == kNull) return;
  holders_[object].insert(key);
  ++holder_count_;
}

bool DomainWorld::IsLostEntry(const Word* entry) const {
  bool lost = false;
  ForEachKey(domain_, entry, [&](Type type, const Word* key) { lost |= IsVacant(type, *key); });
  return lost;
}

bool DomainWorld::IsLostCall(const Word* call) const {
  bool lost = false;
  ForEachArgument(domain_, call, [&](Type type, const Word* word) {
    lost |= (type.kind == Kind::kObject && *word == kNull) || IsVacant(type, *word);
  });
  return lost;
}

absl::Status DomainWorld::CheckFacts(Words facts, bool of_world) {
  const bool valid = of_world ? checker_.CheckWorldFacts(facts) : checker_.CheckFormOfFacts(facts);
  return valid ? absl::OkStatus() : absl::InvalidArgumentError(checker_.error());
}

absl::Status DomainWorld::CheckCalls(Words calls) {
  const bool valid = checker_.CheckFormOfCalls(calls);
  return valid ? absl::OkStatus() : absl::InvalidArgumentError(checker_.error());
}

}  // namespace htn
