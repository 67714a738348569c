#include "planner/compiler/task_compiler.h"

#include <algorithm>
#include <limits>

#include "planner/compiler/exclusion.h"
#include "planner/machine/frame.h"
#include "planner/machine/memo.h"
#include "planner/machine/ops_agenda.h"
#include "planner/machine/ops_binding.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

constexpr std::size_t kMaxLookAhead = 64;  // Methods checked for exclusion, to bound the work.
constexpr std::int64_t kMaxShortcutSize = 12;

}  // namespace

TaskCompiler::TaskCompiler(Unit& unit) : unit_(unit), assembler_(unit.assembler) {}

std::unique_ptr<Code> TaskCompiler::CompileDomain() {
  const Domain& domain = unit_.domain;
  Code& code = assembler_.code();
  const int count =
      unit_.features.observed ? static_cast<int>(domain.actions.size()) : domain.callee_count();
  code.entries.push_back({.frame_size = frame::kArguments});
  const Label pause = assembler_.Here();
  if (unit_.features.recorded) assembler_.Notify(Audience::kSteps, {Event::What::kPaused});
  assembler_.Emit<op::Pause>();
  for (int callee = 0; callee < count; ++callee) {
    entries_.push_back(assembler_.NewLabel());
    bodies_.push_back(assembler_.NewLabel());
    past_shortcut_.push_back(HasShortcut(callee) ? std::optional(assembler_.NewLabel())
                                                 : std::nullopt);
  }
  for (int callee = 0; callee < count; ++callee) CompileEntry(callee);
  if (unit_.features.recorded) CompileParts();
  assembler_.Link(code.entries.front().start, pause);
  for (std::size_t i = 0; i < entries_.size(); ++i)
    assembler_.Link(code.entries[i + 1].start, entries_[i]);
  for (op::CallHeader* call : calls_) {
    call->frame_size = code.entry(call->callee).frame_size;
    call->steps = static_cast<int>((call->frame_size - 1) / Machine::kHeapPerStep + 1);
  }
  return assembler_.Finish();
}

std::unique_ptr<Code> TaskCompiler::CompileScript(const Script& script) {
  Environment environment(script);
  assembler_.LinkNext(assembler_.code().entries.emplace_back().start);
  environment.place = Operand::Fixed(unit_.layout.control(Control::kSeed));
  choices_.SetProbe({}, script.subtasks, environment);
  ListCalls(script.subtasks, environment, false);
  assembler_.Jump(unit_.found);
  return assembler_.Finish();
}

// Starts the next callee. Its arguments are the definition's, then the variables of each choice.
Environment TaskCompiler::BeginEntry(const Definition& definition,
                                     std::span<const Choice* const> choices) {
  Environment environment(definition);
  unit_.frame = {};
  unit_.frame.Take(frame::kArguments);
  std::uint64_t object_words = 0;
  const auto take = [&](int local, bool nullable) {
    const int word = unit_.frame.used - frame::kArguments;
    if (environment.TypeOf(local).kind == Kind::kObject && word < 64)
      object_words |= std::uint64_t{1} << word;
    environment.locals[local] = {unit_.frame.Take(environment.TypeOf(local).width()), nullable};
  };
  for (int i = 0; i < definition.parameter_count; ++i) take(i, false);
  for (const Choice* choice : choices) {
    for (const int local : choice->with) take(local, false);
    for (const Let& let : choice->lets) take(let.local, true);
  }
  std::vector<Code::Entry>& entries = assembler_.code().entries;
  if (entries_.size() < entries.size()) entries_.push_back(assembler_.NewLabel());
  assembler_.Bind(entries_[entries.size() - 1]);
  entries.push_back(
      {.argument_words = unit_.frame.used - frame::kArguments, .object_words = object_words});
  return environment;
}

void TaskCompiler::EndEntry() {
  assembler_.Jump(unit_.leave);
  Code& code = assembler_.code();
  code.entries.back().frame_size = unit_.frame.size;
  code.max_frame_size = std::max(code.max_frame_size, unit_.frame.size);
}

TaskCompiler::Position TaskCompiler::PositionOfEntry(int callee) const {
  Position position{
      Operand::InFrame(frame::kContext), std::nullopt, Operand::InFrame(frame::kAttempt),
      !unit_.calls_directly() || unit_.analysis.callees[callee].reach.needs_agenda, true};
  if (position.on_agenda && unit_.analysis.has_draws) {
    position.place = Operand::InFrame(frame::kPlace);
  }
  return position;
}

void TaskCompiler::CompileEntry(int callee) {
  const CalleeFacts& facts = unit_.analysis.callees[callee];
  Environment environment = BeginEntry(unit_.domain.callee(callee));
  Code::Entry& entry = assembler_.code().entries.back();
  entry.recursive = facts.recursive;
  in_recursion_ = false;
  if (IsRecalled(callee)) {
    auto& recall = assembler_.Emit<op::Recall>();
    recall.callee = callee;
    recall.depth = facts.recursive ? 1 : 0;
  }
  assembler_.Bind(bodies_[callee]);
  in_recursion_ = facts.recursive;

  Position position = PositionOfEntry(callee);
  const Event::Subject subject = NewSubject(environment, position);
  if (unit_.features.traced) {
    assembler_.Notify(Audience::kTracer, {Event::What::kEnter, nullptr, {}, subject});
  }

  ApplyAncestorRule(callee, entry.argument_words, position, subject);

  Known known;
  if (unit_.domain.is_action(callee)) {
    actions_.Compile(callee, environment, known, subject);
  } else if (const std::optional<TreeNode>& tree = unit_.domain.task(callee).tree) {
    CompileTree(*tree, callee, 0, environment, position);
  } else {
    if (unit_.features.valued) assembler_.Notify(Audience::kOptimizer, {Event::What::kVisit});
    CompileTask(callee, environment, known, position);
  }
  EndEntry();
}

void TaskCompiler::ApplyAncestorRule(int callee, int argument_words, Position& position,
                                     const Event::Subject& subject) {
  const CalleeFacts& facts = unit_.analysis.callees[callee];
  if (!facts.needs_ancestor_rule) return;
  const Label fresh = assembler_.NewLabel();
  auto& check = assembler_.EmitBranch<op::CheckAncestors>(fresh, unit_.backtrack);
  check.task = Hash128{}.Then(callee);
  check.context = position.context = unit_.frame.Take();
  check.argument_words = argument_words;
  check.in_lineage = unit_.features.valued && !facts.tail_recursive;
  if (unit_.features.traced) {
    assembler_.LinkNext(check.no);
    assembler_.Notify(Audience::kTracer, {Event::What::kRepeat, nullptr, {}, subject});
    assembler_.Jump(unit_.backtrack);
  }
  assembler_.Bind(fresh);
}

// The code falls through, or returns if `position.is_last`, once for each way to do the task.
void TaskCompiler::CompileTask(int callee, Environment& environment, Known& known,
                               Position position) {
  const Task& task = unit_.domain.task(callee);
  const Label done = position.is_last ? unit_.leave : assembler_.NewLabel();
  std::span<const Method> methods = task.methods;
  const Expression* untrue = nullptr;
  if (const std::optional<Label> past_shortcut = past_shortcut_[callee]) {
    const std::vector<Expression>& when = methods.front().choice.when;
    for (const Expression& condition : when) {
      expressions_.Require(condition, environment, *past_shortcut);
    }
    assembler_.Jump(done);
    assembler_.Bind(*past_shortcut);
    if (when.size() == 1) untrue = &when.front();
    methods = methods.subspan(1);
  }

  std::vector<Candidate> candidates = FindCandidates(methods, untrue, environment, known);
  std::optional<Operand> rank;
  if (task.order != Task::Order::kListed) rank = Rank(callee, candidates, environment, position);
  const bool selected = !rank && Select(candidates);
  const bool in_turn = !rank && !selected;
  // A lone method's code joins what comes before and after it, so their actions can be merged.
  const bool is_alone = in_turn && candidates.size() == 1;
  if (candidates.empty()) assembler_.Jump(unit_.backtrack);

  const int shared_locals = unit_.frame.used;
  int most_locals = shared_locals;
  for (std::span<Candidate> rest = candidates; !rest.empty(); rest = rest.subspan(1)) {
    const Candidate& candidate = rest.front();
    const Method& method = *candidate.method;
    const Label otherwise = in_turn && rest.size() > 1 ? rest[1].label : unit_.backtrack;
    if (!is_alone) assembler_.Bind(candidate.label);
    unit_.frame.used = shared_locals;
    Known own = known;
    for (const Range& range : candidate.ranges) {
      selected ? own.Assume(range) : Require(range, otherwise, own);
    }

    Position inner = position;
    Event::Subject subject = NewSubject(environment, inner);
    subject.method = &method;
    subject.rank = rank;
    subject.callee = callee;
    subject.option = static_cast<int>(&method - task.methods.data());
    if (unit_.features.recorded) {
      assembler_.Notify(Audience::kRivals, {Event::What::kMethod, nullptr, {}, subject});
    }
    if (method.cooldown && unit_.has_past()) RequireCool(otherwise, subject);
    choices_.SetProbe(method.choice, method.subtasks, environment, &method);
    choices_.Compile(method.choice, candidate.others, environment, otherwise, subject);
    if (in_turn && method.choice.with.empty()) {
      if (const std::optional<Label> alternative = NextAlternative(rest, environment)) {
        assembler_.Link(assembler_.Emit<op::Try>().otherwise, *alternative);
      }
    }
    Announce(method.choice, method.subtasks, environment, subject);
    CompileBody(environment, own, inner, subject);
    most_locals = std::max(most_locals, unit_.frame.used);
    if (is_alone) {
      known = own;
    } else {
      assembler_.Jump(done);
    }
  }
  unit_.frame.used = most_locals;
  if (is_alone && !past_shortcut_[callee]) return;
  known.ForgetWrites(unit_.analysis.callees[callee].reach);
  if (!position.is_last) assembler_.Bind(done);
}

// The calls of the subject's method.
void TaskCompiler::CompileBody(Environment& environment, Known& known, Position position,
                               const Event::Subject& subject) {
  const Method& method = *subject.method;
  Descend(position, subject.option);
  if (!method.resume || !unit_.has_past())
    return CompileCalls(method.subtasks, method.any_order, environment, known, position);
  ListUnfinishedCalls(environment, subject);
  CallThroughAgenda(method.subtasks, method.any_order, environment, position);
  known = {};
}

void TaskCompiler::Require(const Range& range, Label otherwise, Known& known) {
  if (otherwise == unit_.backtrack) return fuser_.Require(range, known);
  const Label holds = assembler_.NewLabel();
  assembler_.EmitBranch<op::IfInRange>(holds, otherwise).test = range.AsTest(unit_.layout);
  assembler_.Bind(holds);
  known.Assume(range);
}

// `untrue`, if given, is a condition that is known to be false.
std::vector<TaskCompiler::Candidate> TaskCompiler::FindCandidates(std::span<const Method> methods,
                                                                  const Expression* untrue,
                                                                  const Environment& environment,
                                                                  const Known& known) {
  std::vector<Candidate> candidates;
  for (const Method& method : methods) {
    Candidate candidate{{{}, assembler_.NewLabel()}, &method};
    bool possible = true;
    bool in_place = false;
    for (const Expression& condition : method.choice.when) {
      if (unit_.MayStay(method)) break;
      if (untrue != nullptr && AreOpposite(*untrue, condition)) continue;
      const std::optional<Range> range = AsRange(condition, environment, unit_);
      if (in_place || !range) {
        candidate.others.push_back(&condition);
        in_place = in_place || unit_.analysis.traits.Of(condition).may_fail;
      } else {
        possible &= known.Sift(*range, candidate.ranges);
      }
    }
    if (possible || method.rank) candidates.push_back(std::move(candidate));
  }
  return candidates;
}

// Emits one instruction that picks among the candidates by their ranges, if that is likely to pay.
bool TaskCompiler::Select(std::span<const Candidate> candidates) {
  std::size_t with_ranges = 0;
  std::size_t decided = 0;
  for (const Candidate& candidate : candidates) {
    with_ranges += !candidate.ranges.empty();
    decided += candidate.others.empty() || !candidate.ranges.empty();
  }
  return candidates.size() > 1 && with_ranges > 0 && 2 * decided > candidates.size() &&
         EmitSelect(std::vector<Alternative>(candidates.begin(), candidates.end()), unit_);
}

// The first later candidate that might apply when the first one does.
std::optional<Label> TaskCompiler::NextAlternative(std::span<const Candidate> candidates,
                                                   const Environment& environment) const {
  const Choice& held = candidates.front().method->choice;
  for (std::size_t i = 1; i < candidates.size(); ++i) {
    if (i > kMaxLookAhead || unit_.MayStay(*candidates.front().method) ||
        unit_.MayStay(*candidates[i].method) ||
        !Excludes(held, candidates[i].method->choice, environment, unit_)) {
      return candidates[i].label;
    }
  }
  return std::nullopt;
}

// Goes to each candidate in the order of its utility or draw. Returns where its rank then is.
Operand TaskCompiler::Rank(int callee, std::span<const Candidate> candidates,
                           Environment& environment, const Position& position) {
  const Task& task = unit_.domain.task(callee);
  Traits traits;
  for (const Method& method : task.methods) traits += unit_.analysis.traits.Of(*method.rank);
  expressions_.SetProbe(traits.reads_sensed, [&] {
    for (const Method& method : task.methods) expressions_.Evaluate(*method.rank, environment);
  });
  for (int i = 0; i < static_cast<int>(task.methods.size()); ++i) {
    const Assembler::TempScope temps(assembler_);
    const Expression& expression = *task.methods[i].rank;
    const Operand rank = expressions_.Evaluate(expression, environment);
    Operand order = rank;
    if (task.order == Task::Order::kWeight) {
      expressions_.RequireFloat(rank, 0, std::numeric_limits<double>::infinity(),
                                Halt::kNegativeWeight, expression);
      auto& draw = assembler_.Emit<op::Draw>();
      draw.to = order = assembler_.Temp();
      draw.place = position.place.value_or(Operand{});
      draw.position = i;
      draw.weight = rank;
    }
    if (unit_.features.recorded) {
      assembler_.Notify(Audience::kRivals,
                        {Event::What::kRankMethod, nullptr, {}, {.rank = rank, .option = i}});
    }
    if (unit_.features.traced) {
      const Event::Subject subject{.definition = environment.definition,
                                   .method = &task.methods[i],
                                   .parent = position.attempt,
                                   .rank = rank};
      assembler_.Notify(Audience::kTracer, {Event::What::kRankMethod, nullptr, {}, subject});
    }
    expressions_.RankRow(order, expression.type);
    expressions_.AddToRow(std::array{assembler_.Constant(i), rank});
  }
  const Operand row = unit_.frame.Take(2);
  const Label next = expressions_.OpenRanked(unit_.frame.Take(2), row, 2, unit_.backtrack);
  assembler_.Link(assembler_.Emit<op::Try>().otherwise, next);
  auto& branch = assembler_.Emit<op::Switch>();
  branch.index = row;
  branch.targets =
      TableOf(std::vector<Alternative>(candidates.begin(), candidates.end()), assembler_);
  return row + 1;
}

// Whether a call from the entry being compiled may be answered by a `Memo`.
bool TaskCompiler::IsRecalled(int callee) const {
  return unit_.calls_directly() && unit_.merges() && !in_recursion_ &&
         unit_.analysis.callees[callee].costly;
}

// A shortcut is a first method such as "already done": a small test, no subtasks, and no other
// method possible when it holds. Callers test it themselves, and so often need no call.
bool TaskCompiler::HasShortcut(int callee) const {
  const CalleeFacts& facts = unit_.analysis.callees[callee];
  if (!unit_.calls_directly() || !unit_.merges() || unit_.domain.is_action(callee) ||
      facts.inlined || facts.needs_ancestor_rule || facts.reach.needs_agenda) {
    return false;
  }
  const Task& task = unit_.domain.task(callee);
  if (task.order != Task::Order::kListed || task.methods.size() < 2) return false;
  const Method& first = task.methods.front();
  if (!first.subtasks.empty() || !first.choice.with.empty() || !first.choice.lets.empty() ||
      !first.alongside.empty() || !first.holds.empty()) {
    return false;
  }
  Traits traits;
  ForEachExpression(first.choice,
                    [&](const Expression& part) { traits += unit_.analysis.traits.Of(part); });
  const Environment environment(task);
  return !traits.reads_sensed && traits.size <= kMaxShortcutSize &&
         std::all_of(task.methods.begin() + 1, task.methods.end(), [&](const Method& method) {
           return Excludes(first.choice, method.choice, environment, unit_);
         });
}

// In traced code, makes room for an attempt under the position's, and moves the position under it.
Event::Subject TaskCompiler::NewSubject(const Environment& environment, Position& position) {
  if (!unit_.features.traced) return {};
  const Operand parent = std::exchange(position.attempt, unit_.frame.Take());
  return {.definition = environment.definition, .parent = parent, .attempt = position.attempt};
}

void TaskCompiler::Descend(Position& position, int index) {
  if (!position.place) return;
  auto& descend = assembler_.Emit<op::DescendTo>();
  descend.place = *position.place;
  descend.position = index;
  position.place = descend.to = unit_.frame.Take();
}

}  // namespace htn
