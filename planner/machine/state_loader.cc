#include "planner/machine/state_loader.h"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/input_limits.h"
#include "planner/model/constants.h"
#include "planner/model/spelling.h"

namespace htn {
namespace {

constexpr std::int64_t kMaxDenseWords = 1 << 24;
constexpr int kMaxKeyBits = 63;

constexpr unsigned Bit(Scope scope) { return 1U << static_cast<int>(scope); }
constexpr auto kIgnore = [](const StateLoader::Cell& /*cell*/) {};

}  // namespace

absl::Status StateLoader::Measure(const Domain& domain, const Layout& layout,
                                  const Objects& objects) {
  domain_ = &domain;
  layout_ = &layout;
  value_count_ = layout.value_count;
  const absl::Status status = MeasureObjects(objects);
  return status.ok() ? MeasureTables() : status;
}

absl::Status StateLoader::LoadWorld(const Domain& domain, const Layout& layout, const World& world,
                                    Machine& machine) {
  if (absl::Status status = Measure(domain, layout, world.objects); !status.ok()) return status;
  machine.Reset(layout, slot_count_);
  FillTables(machine);
  machine.vacancies.Reset(ranges_.last_object());

  world_fingerprint_ = Hash128{}.Then(world.objects.counts).low;
  if (SetForGood("defaults", domain.default_facts, ~0U, machine) &&
      SetForGood("world", world.facts, Bit(Scope::kWorld), machine)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(error_);
}

absl::Status StateLoader::MeasureObjects(const Objects& objects) {
  const std::size_t types = domain_->object_types.size();
  if (!objects.counts.empty() && objects.counts.size() != types) {
    return absl::InvalidArgumentError(absl::StrCat("objects: there are ", objects.counts.size(),
                                                   " counts for ", types, " object types"));
  }
  Word total = 0;
  for (const Word count : objects.counts) {
    if (count < 0) return absl::InvalidArgumentError("objects: a count is negative");
    if (count > static_cast<Word>(kMaxObjects) - total) {
      return absl::InvalidArgumentError(
          absl::StrCat("objects: a request may have at most ", kMaxObjects, " objects"));
    }
    total += count;
  }
  ranges_.Reset(*domain_, objects);
  return CheckConstants(*domain_, objects);
}

absl::Status StateLoader::MeasureTables() {
  keys_.resize(layout_->tables);  // Indexed by the slots of the strides.
  shapes_.clear();
  value_checks_.clear();
  has_shared_state_ = false;
  std::int64_t size = layout_->tables;
  for (std::size_t i = 0; i < domain_->variables.size(); ++i) {
    const Variable& variable = domain_->variables[i];
    const Storage& storage = layout_->variables[i];
    const int key_count = static_cast<int>(variable.keys.size());
    Key* const keys = keys_.data() + storage.strides;
    for (int k = 0; k < key_count; ++k) keys[k].range = ranges_.Of(variable.keys[k]);
    Shape& shape = shapes_.emplace_back(
        Shape{keys, key_count, variable.type, variable.scope, Cell::kInMemory, storage.slot});

    if (storage.form == Storage::Form::kDense) {
      for (int k = 0; k < key_count; ++k) keys[k].stride = storage.dense_strides[k];
      const Range rows = storage.object_key ? keys[*storage.object_key].range : Range{0, 1};
      shape.origin = size - static_cast<Word>(rows.low) * storage.row_size;
      size += static_cast<Word>(rows.count) * storage.row_size;
      if (size > kMaxDenseWords) {
        return absl::InvalidArgumentError(absl::StrCat("objects: the tables up to `", variable.name,
                                                       "` would hold more than ", kMaxDenseWords,
                                                       " values; send fewer objects"));
      }
    } else if (storage.form == Storage::Form::kSparse) {
      shape.table = storage.slot;
      shape.origin = 0;
      int bits = 0;
      for (int k = key_count - 1; k >= 0; --k) {
        keys[k].stride = Word{1} << bits;
        bits += static_cast<int>(std::bit_width(keys[k].range.low + keys[k].range.count - 1));
        if (bits >= kMaxKeyBits) {
          return absl::InvalidArgumentError(
              absl::StrCat("objects: `", variable.name, "` would have more than 2^",
                           kMaxKeyBits - 1, " entries; send fewer objects, or give it fewer keys"));
        }
      }
    }

    if (storage.form != Storage::Form::kScalar || variable.scope != Scope::kState) {
      has_shared_state_ = true;
    } else if (variable.type.kind != Kind::kInt) {
      for (int word = 0; word < variable.type.width(); ++word) {
        value_checks_.push_back({storage.slot + word, static_cast<int>(i), variable.type});
      }
    }
  }
  slot_count_ = size;
  return absl::OkStatus();
}

void StateLoader::FillTables(Machine& machine) {
  Word* const memory = machine.memory;
  std::fill_n(memory, layout_->tables, 0);
  for (int type = 0; type < static_cast<int>(domain_->object_types.size()); ++type) {
    const Range members = ranges_.Of({Kind::kObject, type});
    memory[layout_->before_first(type)] = static_cast<Word>(members.low - 1);
    memory[layout_->last(type)] = static_cast<Word>(members.low - 1 + members.count);
  }
  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    const Shape& shape = shapes_[i];
    const Storage& storage = layout_->variables[i];
    const std::array<Word, 3>& initial = domain_->variables[i].initial;
    const int width = shape.type.width();
    for (int k = 0; k < shape.key_count; ++k) memory[storage.strides + k] = shape.keys[k].stride;

    if (storage.form == Storage::Form::kScalar) {
      std::copy_n(initial.begin(), width, memory + storage.slot);
    } else if (storage.form == Storage::Form::kDense) {
      memory[storage.slot] = shape.origin;
      const Range rows = storage.object_key ? shape.keys[*storage.object_key].range : Range{0, 1};
      Word* const first = memory + (shape.origin + static_cast<Word>(rows.low) * storage.row_size);
      const Word size = static_cast<Word>(rows.count) * storage.row_size;
      if (width == 1) {
        std::fill_n(first, size, initial[0]);
      } else {
        for (Word word = 0; word < size; word += 3) std::copy_n(initial.begin(), 3, first + word);
      }
    } else {
      std::array<SparseTable::Field, SparseTable::kMaxKeys> fields;
      for (int k = 0; k < shape.key_count; ++k) {
        const auto& [range, stride] = shape.keys[k];
        fields[k] = {std::countr_zero(static_cast<std::uint64_t>(stride)),
                     static_cast<int>(std::bit_width(range.low + range.count - 1))};
      }
      for (int word = 0; word < width; ++word) {
        machine.sparse.table(shape.table + word).Reset(fields, initial[word]);
      }
    }
  }
}

template <bool kChecksValues, class Use>
bool StateLoader::ForEachCell(const char* what, Words facts, unsigned scopes, Use use) {
  const Word* const end = facts.data() + facts.size();
  for (const Word* word = facts.data(); word != end;) {
    const Word* const fact = word;
    const auto index = static_cast<std::size_t>(*word++);
    if (index >= shapes_.size()) [[unlikely]] {
      return Refuse(what, absl::StrCat("there is no variable number ", word[-1]));
    }
    const Shape shape = shapes_[index];
    const auto name = [&] { return absl::StrCat("`", domain_->variables[index].name, "`"); };
    const int width = shape.type.width();
    if ((scopes & Bit(shape.scope)) == 0) [[unlikely]] {
      constexpr std::array kSections = {"state", "world", "sensed"};
      return Refuse(what, absl::StrCat(name(), " is a ", kSections[static_cast<int>(shape.scope)],
                                       " variable, which does not belong here"));
    }
    if (end - word < shape.key_count + width) [[unlikely]] {
      return Refuse(what, absl::StrCat("the last fact, of ", name(), ", is cut short"));
    }
    Word key = shape.origin;
    for (int k = 0; k < shape.key_count; ++k, ++word) {
      if (!shape.keys[k].range.Has(*word)) [[unlikely]] {
        return RefuseWord(what, "a key of " + name(), domain_->variables[index].keys[k], *word);
      }
      key += *word * shape.keys[k].stride;
    }
    for (int i = 0; i < width; ++i) {
      const Word value = TypeRanges::Normalize(shape.type, *word++);
      if (kChecksValues && !ranges_.Allows(shape.type, value)) [[unlikely]] {
        return RefuseWord(what, name(), shape.type, value);
      }
      use(shape.table == Cell::kInMemory ? Cell{Cell::kInMemory, key + i, value, fact}
                                         : Cell{shape.table + i, key, value, fact});
    }
  }
  return true;
}

bool StateLoader::SetForGood(const char* what, Words facts, unsigned scopes, Machine& machine) {
  return ForEachCell(what, facts, scopes, [&](const Cell& cell) { SetInWorld(cell, machine); });
}

void StateLoader::SetVacant(Word object, bool vacant, Machine& machine) {
  constexpr int kVacancyTable = -2;
  const Cell cell{kVacancyTable, object, vacant};
  world_fingerprint_ += cell.ChangeFrom(machine.vacancies.Has(object));
  machine.vacancies.Set(object, vacant);
  const auto has_it = [&](int type) { return ranges_.Of({Kind::kObject, type}).Has(object); };
  machine.spatial.ForgetIf([&](const SpatialIndex& index) { return has_it(index.type); });
  for (int type = 0; type < std::ssize(domain_->object_types); ++type) {
    if (has_it(type)) machine.shared.NoteChange(ReadSet::VariableOfType(*domain_, type));
  }
}

absl::Status StateLoader::CopyWorld(const StateLoader& other, Machine& from, const Objects& objects,
                                    Machine& to) {
  if (absl::Status status = Measure(*other.domain_, *other.layout_, objects); !status.ok()) {
    return status;
  }
  to.Reset(*layout_, slot_count_);
  std::copy_n(from.memory, slot_count_, to.memory);
  to.sparse = from.CurrentSparse();
  to.vacancies = from.vacancies;
  world_fingerprint_ = other.world_fingerprint_;
  return absl::OkStatus();
}

bool StateLoader::LoadFacts(Words facts, Machine& machine) {
  machine.ReserveTrail(static_cast<std::int64_t>(facts.size()));
  return ForEachCell("facts", facts, ~Bit(Scope::kWorld), [&](const Cell& cell) {
    const Word old = cell.WriteTo(machine);
    machine.agent_trail = machine.trail.size();
    const Shape& shape = shapes_[*cell.fact];
    if (shape.scope == Scope::kSensed) {
      agent_fingerprint_ += cell.Mix(cell.value);
    } else if (shape.key_count > 0) {
      agent_fingerprint_ += cell.ChangeFrom(old);
    }
  });
}

StateLoader::Cell StateLoader::CellOf(const Word* entry, int position) const {
  const Shape& shape = shapes_[*entry];
  Word key = shape.origin;
  for (int k = 0; k < shape.key_count; ++k) key += entry[1 + k] * shape.keys[k].stride;
  return shape.table == Cell::kInMemory ? Cell{Cell::kInMemory, key + position}
                                        : Cell{shape.table + position, key};
}

std::uint64_t StateLoader::Fingerprint(const Machine& machine) const {
  std::uint64_t sum = world_fingerprint_ + agent_fingerprint_;
  for (Word slot = 0; slot < static_cast<Word>(value_count_); ++slot) {
    sum += Cell{Cell::kInMemory, slot}.Mix(machine.memory[slot]);
  }
  return sum;
}

bool StateLoader::CheckValues(Word* values) {
  for (const auto& [slot, variable, type] : value_checks_) {
    values[slot] = TypeRanges::Normalize(type, values[slot]);
    if (!ranges_.Allows(type, values[slot])) [[unlikely]] {
      return RefuseWord("values", "`" + domain_->variables[variable].name + "`", type,
                        values[slot]);
    }
  }
  return true;
}

bool StateLoader::ReadGoal(Words facts, std::vector<Cell>& cells) {
  return ForEachCell("goal", facts, ~Bit(Scope::kSensed),
                     [&](const Cell& cell) { cells.push_back(cell); });
}

bool StateLoader::CheckWorldFacts(Words facts) {
  return ForEachCell(nullptr, facts, Bit(Scope::kWorld), kIgnore);
}

bool StateLoader::CheckFormOfFacts(Words facts) {
  return ForEachCell<false>(nullptr, facts, ~Bit(Scope::kWorld), kIgnore);
}

bool StateLoader::CheckCalls(Words calls) { return WalkCalls("calls", calls, true); }
bool StateLoader::CheckFormOfCalls(Words calls) { return WalkCalls(nullptr, calls, false); }

bool StateLoader::WalkCalls(const char* what, Words calls, bool checks_arguments) {
  const Word* const end = calls.data() + calls.size();
  for (const Word* word = calls.data(); word != end;) {
    const Word number = *word++;
    if (number == kPause) continue;
    if (number < 0 || number >= domain_->callee_count()) {
      return Refuse(what, absl::StrCat("there is no task or action number ", number));
    }
    const Definition& callee = domain_->callee(number);
    for (int i = 0; i < callee.parameter_count; ++i) {
      const auto& [name, type] = callee.locals[i];
      if (end - word < type.width()) {
        return Refuse(what, absl::StrCat("the last call, of `", callee.name, "`, is cut short"));
      }
      for (const Word* const next = word + type.width(); word != next; ++word) {
        if (!checks_arguments) continue;
        if (!ranges_.Allows(type, *word) || TypeRanges::Normalize(type, *word) != *word ||
            (type.kind == Kind::kObject && *word == kNull)) {
          return RefuseWord(what, "`" + name + "` of `" + callee.name + "`", type, *word);
        }
      }
    }
  }
  return true;
}

bool StateLoader::RefuseValueCount(Words values) {
  return Refuse("values", absl::StrCat("there are ", values.size(),
                                       " where the domain's state has ", value_count_));
}

bool StateLoader::RefuseWord(const char* what, std::string_view name, Type type, Word word) {
  const bool is_float = type.is_float() || type.kind == Kind::kVec3;
  return Refuse(what, absl::StrCat(std::string(name), " is ",
                                   is_float ? absl::StrCat(ToFloat(word)) : absl::StrCat(word),
                                   ", which is not a valid ", SpellType(*domain_, type)));
}

bool StateLoader::Refuse(const char* what, const std::string& error) {
  error_ = what == nullptr ? error : absl::StrCat(what, ": ", error);
  return false;
}

}  // namespace htn
