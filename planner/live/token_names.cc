#include "planner/live/token_names.h"

#include <optional>

#include "planner/model/names.h"

namespace htn {
namespace {

Types ParameterTypes(const Definition& callee) {
  Types types;
  for (int i = 0; i < callee.parameter_count; ++i) types.push_back(callee.locals[i].type);
  return types;
}

// One word of a variable's value.
Type WordType(const Variable& variable) {
  return variable.type.kind == Kind::kVec3 ? Type{Kind::kFloat} : variable.type;
}

}  // namespace

Types VariableTypes(const Task& task, const Choice& choice, bool only_with) {
  Types types;
  for (const int local : choice.with) types.push_back(task.locals[local].type);
  if (only_with) return types;
  for (const Let& let : choice.lets) types.push_back(task.locals[let.local].type);
  return types;
}

void NameWriter::Value(Type type, const Word* word) {
  Number(static_cast<Word>(type.is_float() ? Kind::kFloat : type.kind));
  if (type.kind == Kind::kEnum) {
    Text(domain_.enums[type.index].members[*word]);
  } else if (type.kind == Kind::kObject) {
    const bool has_id = *word != kNull && *word <= std::ssize(objects_.ids);
    Number(*word);
    Text(has_id ? std::string_view{objects_.ids[*word - 1]} : "");
  } else {
    for (int i = 0; i < type.width(); ++i) Number(word[i]);
  }
}

void NameWriter::Values(const Types& types, const Word* word) {
  Number(std::ssize(types));
  for (const Type type : types) {
    Value(type, word);
    word += type.width();
  }
}

void NameWriter::Call(Words call) {
  const bool is_pause = call.front() == kPause;
  Text(is_pause ? "pause" : std::string_view{domain_.callee(call.front()).name});
  Number(is_pause ? 0 : domain_.callee(call.front()).parameter_count);
  ForEachArgument(domain_, call.data(), [this](Type type, const Word* word) { Value(type, word); });
}

void NameWriter::Calls(Words calls) {
  for (const CallView call : CallList(domain_, calls)) Call(call.words);
  Text("");
}

void NameWriter::Writes(Words writes) {
  while (!writes.empty()) {
    const PlannedWrite write = PlannedWrite::Take(domain_, writes);
    const Variable& variable = domain_.variables[write.variable()];
    Text(variable.name);
    for (const Word number : {write.step, write.flags, Word{write.position()}}) Number(number);
    Number(std::ssize(variable.keys) + 2);
    ForEachKey(domain_, write.word.data(),
               [this](Type type, const Word* key) { Value(type, key); });
    for (const Word* value : {&write.before, &write.after}) Value(WordType(variable), value);
  }
  Text("");
}

NameReader::NameReader(PlanTokens& tokens, PlanTokens::Find find, std::string_view token)
    : TokenReader(token),
      tokens_(tokens),
      domain_(DomainOf(tokens.program_)),
      ranges_(tokens.ranges_ ? *tokens.ranges_ : tokens.ranges_.emplace(domain_, tokens.objects_)),
      find_(find) {}

bool NameReader::Values(const Types* types, std::size_t nullable, std::vector<Word>& words) {
  const auto count = static_cast<std::size_t>(Count());
  const std::size_t start = words.size();
  bool fits = types != nullptr && types->size() == count;
  for (std::size_t i = 0; i < count && ok(); ++i) {
    fits &= Value(fits ? (*types)[i] : Type{}, words);
    fits = fits && ((*types)[i].kind != Kind::kObject || i >= nullable || words.back() != kNull);
  }
  if (!fits || !ok()) words.resize(start);
  return fits && ok();
}

bool NameReader::Value(Type type, std::vector<Word>& words) {
  const auto kind = static_cast<Kind>(Within(0, static_cast<int>(Kind::kObject)));
  bool fits = kind == (type.is_float() ? Kind::kFloat : type.kind);
  if (kind == Kind::kEnum) {
    const std::string_view name = Text();
    const std::optional<Word> member = fits ? FindMember(domain_, type.index, name) : std::nullopt;
    words.push_back(member.value_or(0));
    return member.has_value();
  }
  if (kind == Kind::kObject) {
    const Word hint = Number();
    const std::string_view id = Text();
    words.push_back(hint == kNull || !fits ? kNull : FindObject(type, id, hint));
    return fits && (hint == kNull || words.back() != kNull);
  }
  for (int i = 0; i < Type{kind}.width(); ++i) {
    const Word word = words.emplace_back(Number());
    fits = fits && ranges_.Allows(type, word) && TypeRanges::Normalize(type, word) == word;
  }
  return fits;
}

// `hint` is the number that the object had. Returns null if it is gone, or of another type.
Word NameReader::FindObject(Type type, std::string_view id, Word hint) {
  const std::vector<std::string>& ids = tokens_.objects_.ids;
  Word number = hint;
  if (find_ == PlanTokens::Find::kById &&
      (id.empty() || hint < 1 || hint > std::ssize(ids) || ids[hint - 1] != id)) {
    ObjectNumbers& own = tokens_.own_numbers_;
    if (tokens_.numbers_ == nullptr && own.empty()) {
      for (std::size_t i = 0; i < ids.size(); ++i) own.emplace(ids[i], i + 1);
    }
    const ObjectNumbers& numbers = tokens_.numbers_ != nullptr ? *tokens_.numbers_ : own;
    const auto found = numbers.find(id);
    number = found == numbers.end() ? kNull : found->second;
  }
  is_renumbered_ |= number != hint;
  return ranges_.Of(type).Has(number) ? number : kNull;
}

bool NameReader::Call(std::string_view name, Callees callees, std::vector<Word>& words) {
  std::optional<int> callee = FindCallee(domain_, name);
  if (callee && callees == Callees::kActions && !domain_.is_action(*callee)) callee.reset();
  const Types types = callee ? ParameterTypes(domain_.callee(*callee)) : Types();
  words.push_back(callee.value_or(kPause));
  if (Values(callee ? &types : nullptr, types.size(), words)) return true;
  words.back() = kPause;
  return callees == Callees::kAny && name == "pause";
}

absl::InlinedVector<bool, 32> NameReader::Calls(Callees callees, Lost lost,
                                                std::vector<Word>& words) {
  absl::InlinedVector<bool, 32> are_lost;
  for (std::string_view name; !(name = Text()).empty();) {
    are_lost.push_back(!Call(name, callees, words));
    if (are_lost.back() && lost == Lost::kIsLeftOut) words.pop_back();
  }
  return are_lost;
}

void NameReader::Writes(int first_step, RunningPlan& plan) {
  std::vector<Word>& words = plan.writes;
  int step = first_step;
  for (std::string_view name; !(name = Text()).empty();) {
    const std::optional<int> index = FindVariable(domain_, name);
    step = Within(step, plan.step_count - 1);
    const int flags = Within(0, PlannedWrite::kAdds | PlannedWrite::kExpected);
    const int position = Within(0, 2);
    Types types;
    if (index) {
      const Variable& variable = domain_.variables[*index];
      const bool is_number = variable.type.kind == Kind::kInt || WordType(variable).is_float();
      if (variable.scope != Scope::kSensed && position < variable.type.width() &&
          (is_number || (flags & PlannedWrite::kAdds) == 0)) {
        types.assign(variable.keys.begin(), variable.keys.end());
        types.insert(types.end(), 2, WordType(variable));
      }
    }
    const std::size_t start = words.size();
    words.insert(words.end(), {step, flags, index.value_or(0)});
    if (Values(types.empty() ? nullptr : &types, types.size() - 2, words)) {
      words.insert(words.end() - 2, position);
    } else {
      words.resize(start);
    }
  }
}

}  // namespace htn
