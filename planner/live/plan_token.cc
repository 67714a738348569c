// A token names everything: actions, tasks, variables, enum members and objects. So it reads under
// any version and numbering, and whatever no longer resolves makes the plan outdated.
// `Writer::Plan` and `Reader::Plan` give the order of its parts.
#include "planner/live/plan_token.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "planner/live/token_bytes.h"
#include "planner/model/names.h"
#include "planner/model/walk.h"
#include "planner/search/plan_parts.h"

namespace htn {
namespace {

constexpr Word kFormat = 1;
constexpr std::size_t kUsualWords = 24;
constexpr int kNoCallee = -1;  // Of a decision that is kept only for its `on_abort` calls.

using Types = absl::InlinedVector<Type, 8>;

Types ParameterTypes(const Definition& callee) {
  Types types;
  for (int i = 0; i < callee.parameter_count; ++i) types.push_back(callee.locals[i].type);
  return types;
}

const Choice* FindChoice(const Task& task, int option) {
  if (static_cast<std::size_t>(option) < task.methods.size()) return &task.methods[option].choice;
  const Choice* found = nullptr;
  if (task.tree) {
    ForEachNode(*task.tree, [&](const TreeNode& node) {
      if (option-- == 0) found = &node.choice;
    });
  }
  return found;
}

// One word of a variable's value.
Type WordType(const Variable& variable) {
  return variable.type.kind == Kind::kVec3 ? Type{Kind::kFloat} : variable.type;
}

class Writer {
 public:
  Writer(const Domain& domain, const Objects& objects, std::string& out)
      : domain_(domain), objects_(objects), out_(out) {}

  void Plan(const RunningPlan& plan, std::string_view version) {
    out_.Number(kFormat);
    out_.Text(plan.outdated ? "" : version);
    for (const Words calls :
         {Words(plan.steps), Words(plan.tasks_left), Words(plan.requested), Words(plan.resumed)}) {
      Calls(calls);
    }
    for (const Word number :
         {Word{plan.abort_steps}, Word{plan.stalled}, Word{plan.requested_before},
          static_cast<Word>(plan.script_hash), static_cast<Word>(plan.fingerprint)}) {
      out_.Number(number);
    }
    for (const std::uint64_t bits : plan.reads.words()) out_.Number(static_cast<Word>(bits));
    out_.Number(std::ssize(plan.requests));
    for (const RunningPlan::Span& span : plan.requests) Span(span);
    out_.Number(std::ssize(plan.decisions));
    for (const RunningPlan::Decision& decision : plan.decisions) Decision(plan, decision);
    out_.Number(plan.first_decisions);
    out_.Number(plan.resumed_decisions);
    for (Words rest = plan.writes; !rest.empty();) Write(PlannedWrite::Take(domain_, rest));
    out_.Text("");
    out_.Seal();
  }

 private:
  void Value(Type type, const Word*& word) {
    out_.Number(static_cast<Word>(type.is_float() ? Kind::kFloat : type.kind));
    if (type.kind == Kind::kEnum) {
      out_.Text(domain_.enums[type.index].members[*word]);
    } else if (type.kind == Kind::kObject) {
      const bool has_id = *word != kNull && *word <= std::ssize(objects_.ids);
      out_.Number(*word);
      out_.Text(has_id ? std::string_view{objects_.ids[*word - 1]} : "");
    } else {
      for (int i = 0; i < type.width(); ++i) out_.Number(word[i]);
    }
    word += type.width();
  }

  void Calls(Words calls) {
    while (!calls.empty()) {
      const Word* word = TakeCall(domain_, calls).data();
      if (*word == kPause) {
        out_.Text("pause");
        out_.Number(0);
        continue;
      }
      const Definition& callee = domain_.callee(*word++);
      out_.Text(callee.name);
      out_.Number(callee.parameter_count);
      for (int i = 0; i < callee.parameter_count; ++i) Value(callee.locals[i].type, word);
    }
    out_.Text("");
  }

  void Span(const RunningPlan::Span& span) {
    for (const int number : {span.begin, span.end, span.outer_calls}) out_.Number(number);
  }

  void Decision(const RunningPlan& plan, const RunningPlan::Decision& decision) {
    const Task* const task =
        decision.callee == kNoCallee ? nullptr : &domain_.task(decision.callee);
    out_.Text(task != nullptr ? std::string_view{task->name} : "");
    out_.Number(decision.option);
    const LocalNumbers locals = task != nullptr
                                    ? DecisionLocals(*task, *FindChoice(*task, decision.option))
                                    : LocalNumbers();
    out_.Number(std::ssize(locals));
    const Word* word = BindingOf(plan, decision).data();
    for (const int local : locals) Value(task->locals[local].type, word);
    Calls(AbortsOf(plan, decision));
    Span(decision.span);
    out_.Number(FromFloat(decision.utility));
    out_.Number(decision.score);
  }

  void Write(const PlannedWrite& write) {
    const Variable& variable = domain_.variables[write.variable()];
    out_.Text(variable.name);
    for (const Word number : {write.step, Word{write.adds}, Word{write.position()}})
      out_.Number(number);
    out_.Number(std::ssize(variable.keys) + 2);
    const Word* key = &write.word[1];
    for (const Type type : variable.keys) Value(type, key);
    for (const Word* value : {&write.before, &write.after}) Value(WordType(variable), value);
  }

  const Domain& domain_;
  const Objects& objects_;
  TokenWriter out_;
};

class Reader {
 public:
  Reader(const Domain& domain, const Objects& objects, const TypeRanges& ranges,
         absl::flat_hash_map<std::string, Word>& numbers, std::string_view token)
      : domain_(domain), objects_(objects), ranges_(ranges), numbers_(numbers), in_(token) {}

  std::optional<RunningPlan> Plan(std::string_view version) {
    if (in_.Number() != kFormat) return std::nullopt;
    const std::string_view made_for = in_.Text();
    plan_.outdated = made_for.empty() || made_for != version;
    for (auto* words : {&plan_.steps, &plan_.writes}) words->reserve(kUsualWords);
    plan_.step_count = Calls(plan_.steps, true);
    for (auto* calls : {&plan_.tasks_left, &plan_.requested, &plan_.resumed}) Calls(*calls, false);
    plan_.abort_steps = in_.Within(0, plan_.step_count);
    plan_.stalled = in_.Within(0, 1) != 0;
    plan_.requested_before = in_.Within(0, static_cast<int>(plan_.requested.size()));
    plan_.script_hash = static_cast<std::uint64_t>(in_.Number());
    plan_.fingerprint = static_cast<std::uint64_t>(in_.Number());
    for (std::uint64_t& bits : plan_.reads.words()) bits = static_cast<std::uint64_t>(in_.Number());
    for (int count = in_.Count(); count > 0 && in_.ok(); --count) plan_.requests.push_back(Span());
    for (int count = in_.Count(); count > 0 && in_.ok(); --count) Decision();
    const int decisions = static_cast<int>(plan_.decisions.size());
    plan_.first_decisions = in_.Within(0, decisions);
    plan_.resumed_decisions = in_.Within(0, decisions);
    for (std::string_view name; !(name = in_.Text()).empty();) Write(name);
    if (renumbered_) plan_.fingerprint = 0;  // It, and the plan's reads, go by the old numbers.
    return in_.IsSealed() ? std::optional(std::move(plan_)) : std::nullopt;
  }

 private:
  // Reads a list of values, and appends them if they are of these types; null `types` fit nothing.
  // Only objects from position `nullable` on may be null.
  bool Values(const Types* types, std::size_t nullable, std::vector<Word>& words) {
    const auto count = static_cast<std::size_t>(in_.Count());
    const std::size_t start = words.size();
    bool fits = types != nullptr && types->size() == count;
    for (std::size_t i = 0; i < count && in_.ok(); ++i) {
      fits &= Value(fits ? (*types)[i] : Type{}, words);
      fits = fits && ((*types)[i].kind != Kind::kObject || i >= nullable || words.back() != kNull);
    }
    if (!fits || !in_.ok()) words.resize(start);
    return fits && in_.ok();
  }

  bool Value(Type type, std::vector<Word>& words) {
    const auto kind = static_cast<Kind>(in_.Within(0, static_cast<int>(Kind::kObject)));
    bool fits = kind == (type.is_float() ? Kind::kFloat : type.kind);
    if (kind == Kind::kEnum) {
      const std::string_view name = in_.Text();
      const std::optional<Word> member =
          fits ? FindMember(domain_, type.index, name) : std::nullopt;
      words.push_back(member.value_or(0));
      return member.has_value();
    }
    if (kind == Kind::kObject) {
      const Word hint = in_.Number();
      const std::string_view id = in_.Text();
      words.push_back(hint == kNull || !fits ? kNull : FindObject(type, id, hint));
      return fits && (hint == kNull || words.back() != kNull);
    }
    for (int i = 0; i < Type{kind}.width(); ++i) {
      const Word word = words.emplace_back(in_.Number());
      fits = fits && ranges_.Allows(type, word) && TypeRanges::Normalize(type, word) == word;
    }
    return fits;
  }

  // `hint` is the number that the object had. Returns null if it is gone, or of another type.
  Word FindObject(Type type, std::string_view id, Word hint) {
    Word number = hint;
    if (hint < 1 || hint > std::ssize(objects_.ids) || objects_.ids[hint - 1] != id) {
      for (std::size_t i = numbers_.size(); i < objects_.ids.size(); ++i) {
        numbers_.emplace(objects_.ids[i], i + 1);
      }
      const auto found = numbers_.find(absl::string_view(id.data(), id.size()));
      number = found == numbers_.end() ? kNull : found->second;
    }
    renumbered_ |= number != hint;
    return ranges_.Of(type).Has(number) ? number : kNull;
  }

  // Returns how many there were.
  int Calls(std::vector<Word>& words, bool are_actions) {
    int count = 0;
    for (std::string_view name; !(name = in_.Text()).empty(); ++count) {
      std::optional<int> callee = FindCallee(domain_, name);
      if (callee && are_actions && !domain_.is_action(*callee)) callee.reset();
      const Types types = callee ? ParameterTypes(domain_.callee(*callee)) : Types();
      words.push_back(callee.value_or(kPause));
      if (!Values(callee ? &types : nullptr, types.size(), words)) {
        words.back() = kPause;
        plan_.outdated |= are_actions || name != "pause";
      }
    }
    return count;
  }

  RunningPlan::Span Span() { return {in_.Within(-1), in_.Within(0), in_.Within(0)}; }

  void Decision() {
    RunningPlan::Decision decision{.words = static_cast<int>(plan_.words.size())};
    const std::optional<int> callee = FindCallee(domain_, in_.Text());
    decision.option = in_.Within(0);
    const Task* const task =
        callee && !domain_.is_action(*callee) ? &domain_.task(*callee) : nullptr;
    const Choice* const choice = task != nullptr ? FindChoice(*task, decision.option) : nullptr;
    Types types;
    if (choice != nullptr) {
      for (const int local : DecisionLocals(*task, *choice))
        types.push_back(task->locals[local].type);
    }
    const bool fits =
        Values(choice != nullptr ? &types : nullptr,
               choice != nullptr ? types.size() - choice->lets.size() : 0, plan_.words);
    decision.callee = fits ? callee.value_or(kNoCallee) : kNoCallee;
    plan_.outdated |= !fits;
    decision.aborts = static_cast<int>(plan_.words.size());
    Calls(plan_.words, true);
    decision.end = static_cast<int>(plan_.words.size());
    decision.span = Span();
    decision.utility = ToFloat(in_.Number());
    decision.score = in_.Number();
    plan_.decisions.push_back(decision);
  }

  // A write to an entry that is gone is dropped: there is nothing left of it to take back.
  void Write(std::string_view name) {
    const std::optional<int> index = FindVariable(domain_, name);
    const Word step = in_.Within(PlannedWrite::kBeforePause, plan_.step_count - 1);
    const bool adds = in_.Within(0, 1) != 0;
    const int position = in_.Within(0, 2);
    Types types;
    if (index) {
      const Variable& variable = domain_.variables[*index];
      const bool is_number = variable.type.kind == Kind::kInt || WordType(variable).is_float();
      if (variable.scope != Scope::kSensed && position < variable.type.width() &&
          (is_number || !adds)) {
        types.assign(variable.keys.begin(), variable.keys.end());
        types.insert(types.end(), 2, WordType(variable));
      }
    }
    std::vector<Word>& words = plan_.writes;
    const std::size_t start = words.size();
    words.insert(words.end(), {step, adds, index.value_or(0)});
    if (!Values(types.empty() ? nullptr : &types, types.size() - 2, words))
      return words.resize(start);
    words.insert(words.end() - 2, position);
  }

  const Domain& domain_;
  const Objects& objects_;
  const TypeRanges& ranges_;
  absl::flat_hash_map<std::string, Word>& numbers_;
  TokenReader in_;
  RunningPlan plan_;
  bool renumbered_ = false;
};

}  // namespace

void PlanTokens::Write(const RunningPlan& plan, std::string& out) const {
  Writer(domain_, objects_, out).Plan(plan, version_);
}

absl::StatusOr<RunningPlan> PlanTokens::Read(std::string_view token) {
  if (!ranges_) ranges_.emplace(domain_, objects_);
  std::optional<RunningPlan> plan =
      Reader(domain_, objects_, *ranges_, numbers_, token).Plan(version_);
  if (!plan) return absl::InvalidArgumentError("the token is not one that came with a plan");
  return *std::move(plan);
}

}  // namespace htn
