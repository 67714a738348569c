#include "planner/match/vocabulary.h"

#include "planner/base/hash128.h"
#include "planner/base/text.h"
#include "planner/model/lookup.h"

namespace htn::match {
namespace {

Word LowBits(Hash128 hash) { return static_cast<Word>(hash.low % kMemberBit); }

}  // namespace

Word Vocabulary::AddVariable(std::string_view name, int key_count, Kind kind) {
  const std::string signature = Cat("[", key_count, " ", static_cast<int>(kind), "]", name);
  const auto [found, is_new] = handles_.try_emplace(signature, variables_.size());
  if (is_new) {
    const Word check = LowBits(Hash128{}.Then(signature)) & ~kHandleMask;
    variables_.push_back(
        {std::string(name), key_count, kind, client::kFirstRunnerWord | check | found->second});
  }
  return found->second;
}

Word Vocabulary::AddCallee(std::string_view name, bool is_action,
                           const std::vector<Kind>& parameters) {
  std::string signature = is_action ? "(" : "{";
  std::size_t size = 1;
  for (const Kind kind : parameters) {
    signature += Cat(static_cast<int>(kind));
    size += Type{kind}.width();
  }
  const auto [found, is_new] = handles_.try_emplace(Cat(signature, ")", name), callees_.size());
  if (is_new) callees_.push_back({std::string(name), is_action, parameters, size});
  return found->second;
}

Word Vocabulary::AddCallee(const std::shared_ptr<const Domain>& domain, int number) {
  const Definition& callee = domain->callee(number);
  std::vector<Kind> parameters(callee.parameter_count);
  for (int i = 0; i < callee.parameter_count; ++i) parameters[i] = ValueKind(callee.locals[i].type);
  const Word handle = AddCallee(callee.name, domain->is_action(number), parameters);
  if (domain->is_action(number)) callees_[handle].latest = {domain, &domain->actions[number]};
  return handle;
}

// Saves hold these symbols, so how they are made must not change.
Symbol Vocabulary::AddMember(std::string_view enum_name, std::string_view member) {
  const Word word =
      client::kFirstRunnerWord | kMemberBit | LowBits(Hash128{}.Then(enum_name).Then(member));
  member_names_.try_emplace(word, member);
  return {word};
}

const std::string* Vocabulary::FindMemberName(Symbol symbol) const {
  const auto found = member_names_.find(symbol.word);
  return found == member_names_.end() ? nullptr : &found->second;
}

}  // namespace htn::match
