#include "planner/verify/verifier.h"

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>

#include "planner/base/text.h"
#include "planner/explain/trace_wording.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"
#include "planner/model/spelling.h"
#include "planner/search/descent.h"
#include "planner/verify/method_check.h"
#include "planner/verify/pairing.h"
#include "planner/verify/progression.h"

namespace htn {
namespace hddl {
namespace {

using Entry = WrittenPlan::Entry;

constexpr std::int64_t kNoLimit = std::numeric_limits<std::int64_t>::max() / 2;

// The problem's tasks as a method of its script.
Method InitialNetwork(const Domain& domain, const Problem& problem) {
  if (problem.script != nullptr) {
    return {.name = ":htn",
            .choice = problem.script->choice,
            .subtasks = problem.script->subtasks,
            .partial_order = problem.script->partial_order};
  }
  Method network{.name = ":htn"};
  for (auto word = problem.calls.begin(); word != problem.calls.end();) {
    Subtask& subtask = network.subtasks.emplace_back(Subtask{static_cast<int>(*word++)});
    for (int i = 1; i < CallSize(domain, subtask.callee); ++i)
      subtask.arguments.push_back({.value = *word++});
  }
  return network;
}

bool IsPlain(const Subtask& subtask) {
  return subtask.callee != kPause && subtask.loops.empty() &&
         std::ranges::all_of(subtask.arguments, [](const Expression& argument) {
           return argument.op == Op::kLocal || argument.op == Op::kConstant;
         });
}

// Functions that return a string return what is wrong, or "".
class Verifier {
 public:
  Verifier(const Domain& domain, const Problem& problem, const Method& network)
      : domain_(domain), problem_(problem), objects_(problem.world.objects) {
    const auto checks = std::make_shared<Domain>(domain);
    checks->tasks.clear();
    const auto add = [&](const Definition& owner, const Method& method) {
      Check check{&owner, &method, GivenLocals(owner, method), checks->callee_count()};
      checks->tasks.push_back(MakeCheck(owner, method, check.given));
      values_.resize(std::max(values_.size(), owner.locals.size()));
      has_partial_orders_ |= !method.partial_order.empty();
      return check;
    };
    for (const Task& task : domain.tasks) {
      std::vector<Check>& own = methods_.emplace_back();
      for (const Method& method : task.methods) own.push_back(add(task, method));
    }
    const Script& script = problem.script != nullptr ? *problem.script : no_script_;
    root_ = add(script, network);
    goal_callee_ = add(script, {.choice = {.when = script.goal}}).callee;
    program_ = Compile(checks);
  }

  absl::Status Load() {
    Machine& machine = descent_.machine;
    absl::Status status =
        loader_.LoadWorld(program_->domain(), program_->layout(), problem_.world, machine);
    if (status.ok() && (!loader_.LoadAgent(problem_.values, problem_.facts, machine) ||
                        !loader_.ReadGoal(problem_.goal, goal_))) {
      status = absl::InvalidArgumentError(loader_.error());
    }
    return status;
  }

  std::optional<Flaw> Verify(std::string_view text) {
    if (std::optional<Flaw> flaw = ReadPlan(domain_, objects_, text, plan_)) return flaw;
    if (std::optional<Flaw> flaw = has_partial_orders_ ? FollowInterleaved() : FollowInOrder())
      return flaw;
    descent_.goal = goal_;
    const std::string wrong = Run({&goal_callee_, 1});
    if (wrong.empty()) return std::nullopt;
    return Flaw{plan_.last_line, Cat("the goal is not met: ", wrong)};
  }

  // Whether the flaw is only that a search for pairs of subtasks and children was too long.
  bool gave_up() const { return gave_up_; }

 private:
  struct Check {
    const Definition* owner = nullptr;
    const Method* method = nullptr;
    std::vector<int> given;
    Word callee = 0;                 // In `program_`.
    std::optional<Pairing> pairing;  // Once an interleaved plan has needed it.
  };

  Flaw FlawOf(const Entry& entry, const std::string& wrong) const {
    return {entry.line, Cat(&entry == &plan_.root ? "the root is not the problem's initial network"
                                                  : Spell(entry),
                            ": ", wrong)};
  }

  // Visits each entry before its children, and checks that they form one tree.
  std::optional<Flaw> Walk(absl::FunctionRef<std::string(std::size_t)> visit) {
    std::vector<bool> reached(plan_.entries.size());
    std::vector<std::size_t> open;  // The next is last.
    const Entry* entry = &plan_.root;
    while (true) {
      const std::span<const std::size_t> children = plan_.ChildrenOf(*entry);
      for (auto child = children.rbegin(); child != children.rend(); ++child) {
        if (reached[*child]) {
          return Flaw{entry->line, Cat("the id ", Cite(plan_.entries[*child].id),
                                       " already has a place in the decomposition")};
        }
        reached[open.emplace_back(*child)] = true;
      }
      if (open.empty()) break;
      const std::size_t next = open.back();
      open.pop_back();
      entry = &plan_.entries[next];
      if (const std::string wrong = visit(next); !wrong.empty()) return FlawOf(*entry, wrong);
    }
    const auto left = std::find(reached.begin(), reached.end(), false);
    if (left == reached.end()) return std::nullopt;
    return FlawOf(plan_.entries[left - reached.begin()], "the root does not lead to it");
  }

  std::optional<Flaw> FollowInOrder() {
    if (const std::string wrong = Apply(root_, plan_.root, {}); !wrong.empty())
      return FlawOf(plan_.root, wrong);
    return Walk([&](std::size_t part) {
      const Entry& entry = plan_.entries[part];
      if (entry.method.empty()) return PerformNext(entry);
      return Decompose(entry,
                       [&](Check& check) { return Apply(check, entry, ArgumentsOf(entry)); });
    });
  }

  // Each task is opened in the first state that its order and its method's conditions allow, which
  // leaves the most room for all that must follow it.
  std::optional<Flaw> FollowInterleaved() {
    std::vector<std::size_t> parts;
    std::optional<Flaw> flaw = Walk([&](std::size_t part) {
      parts.push_back(part);
      return std::string();
    });
    if (flaw) return flaw;
    Progression progression(plan_, parts);
    for (std::size_t part = 0; part < plan_.entries.size(); ++part) {
      const Entry& action = plan_.entries[part];
      if (!action.method.empty()) continue;
      OpenReadyTasks(progression);
      if (!progression.MayBegin(part)) return Blame(progression, part);
      if (const std::string wrong = Perform(action); !wrong.empty()) return FlawOf(action, wrong);
      progression.Perform(part);
    }
    OpenReadyTasks(progression);
    if (progression.is_finished()) return std::nullopt;
    return Blame(progression, progression.root());
  }

  void OpenReadyTasks(Progression& progression) {
    std::vector<std::size_t> put_off;
    while (!progression.ready_tasks.empty()) {
      const std::size_t task = progression.ready_tasks.back();
      progression.ready_tasks.pop_back();
      if (!Open(progression, task, false).empty()) put_off.push_back(task);
    }
    progression.ready_tasks = std::move(put_off);
  }

  // Pairing has checked the order of the actions, so the cause is a task that cannot be opened.
  Flaw Blame(Progression& progression, std::size_t part) {
    const std::size_t cause = progression.FindCause(part);
    return FlawOf(progression.EntryOf(cause), Open(progression, cause, true));
  }

  std::string Open(Progression& progression, std::size_t task, bool explains) {
    const Entry& entry = progression.EntryOf(task);
    const bool is_root = task == progression.root();
    std::vector<Extent> extents;
    for (const std::size_t child : plan_.ChildrenOf(entry))
      extents.push_back(progression.ExtentOf(child));
    const auto open = [&](Check& check) {
      std::string wrong =
          Pair(check, entry, is_root ? Words() : ArgumentsOf(entry), extents, explains);
      if (wrong.empty()) progression.Open(task, check.pairing->order(), check.pairing->children());
      return wrong;
    };
    return is_root ? open(root_) : Decompose(entry, open);
  }

  std::string Pair(Check& check, const Entry& entry, Words arguments,
                   std::span<const Extent> extents, bool explains) {
    std::string wrong = Begin(check, entry, arguments);
    if (!wrong.empty()) return wrong;
    std::vector<std::vector<int>> bound;  // The locals that each pair gave values.
    const auto unbind = [&] {
      for (const int local : bound.back()) values_[local] = kNull;
      bound.pop_back();
    };
    const auto bind = [&](int position, int child) {
      const Subtask& subtask = check.method->subtasks[position];
      const Entry& given = plan_.entries[plan_.ChildrenOf(entry)[child]];
      if (*plan_.CallOf(given) != subtask.callee) return false;
      bound.emplace_back();
      for (const Expression& term : subtask.arguments) {
        if (term.op == Op::kLocal && values_[term.index] == kNull)
          bound.back().push_back(term.index);
      }
      const bool fits = Match(subtask, given).empty();
      if (!fits) unbind();
      return fits;
    };
    const auto accept = [&] {
      const bool is_first = wrong.empty();
      std::string failure = Test(check, explains && is_first);
      if (failure.empty()) return true;
      if (is_first) wrong = std::move(failure);
      return false;
    };
    if (!check.pairing) check.pairing.emplace(*check.method);
    const Pairing::End end = check.pairing->Find(extents, {bind, unbind, accept});
    if (end == Pairing::End::kFound) return "";
    if (end == Pairing::End::kGaveUp) {
      gave_up_ |= explains;
      return "there are too many ways to pair its subtasks with those of the plan";
    }
    return wrong.empty() ? "the plan does not have its subtasks, with their actions in an order "
                           "that it allows"
                         : wrong;
  }

  std::string Spell(const Entry& entry) const {
    return SpellCall(domain_, objects_, plan_.CallOf(entry));
  }
  std::string Spell(Word object) const { return Cite(objects_.ids[object - 1]); }

  Words ArgumentsOf(const Entry& entry) const {
    const Word* call = plan_.CallOf(entry);
    return {call + 1, static_cast<std::size_t>(domain_.callee(*call).parameter_count)};
  }

  std::string CheckTypes(const Definition& definition, Words arguments) const {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const auto& [name, type] = definition.locals[i];
      if (loader_.ranges().Of(type).Has(arguments[i])) continue;
      return Cat(name, " must be ", DescribeType(domain_, type), ", which ", Spell(arguments[i]),
                 " is not");
    }
    return "";
  }

  std::string PerformNext(const Entry& entry) {
    while (next_listed_ < plan_.entries.size() && !plan_.entries[next_listed_].method.empty())
      ++next_listed_;
    if (const Entry& listed = plan_.entries[next_listed_++]; &listed != &entry) {
      return Cat("the decomposition puts it next, but the plan has line ", listed.line, " next");
    }
    return Perform(entry);
  }

  std::string Perform(const Entry& entry) {
    const Word* call = plan_.CallOf(entry);
    const Words arguments = ArgumentsOf(entry);
    if (std::string wrong = CheckTypes(domain_.callee(*call), arguments); !wrong.empty())
      return wrong;
    const std::string wrong = Run({call, 1 + arguments.size()});
    return wrong.empty() ? "" : Cat("its precondition fails: ", wrong);
  }

  // Methods of one task may share a name.
  std::string Decompose(const Entry& entry, absl::FunctionRef<std::string(Check&)> apply) {
    const Word callee = *plan_.CallOf(entry);
    std::string wrong;
    for (Check& check : methods_[callee - domain_.actions.size()]) {
      if (!EqualIgnoringCase(check.method->name, entry.method)) continue;
      wrong = apply(check);
      if (wrong.empty()) return "";
    }
    if (!wrong.empty()) return Cat("the method ", Cite(entry.method), " does not fit: ", wrong);
    return Cat("the task has no method ", Cite(entry.method),
               DidYouMean(entry.method, NamesOf(domain_.task(callee).methods)));
  }

  // Gives values to the task's parameters alone.
  std::string Begin(const Check& check, const Entry& entry, Words arguments) {
    const std::vector<Subtask>& subtasks = check.method->subtasks;
    if (subtasks.size() != entry.child_count) {
      return Cat("it has ", Count(subtasks.size(), "subtask"), ", but the plan gives ",
                 entry.child_count);
    }
    for (const int local : check.given) values_[local] = kNull;
    std::ranges::copy(arguments, values_.begin());
    return "";
  }

  // Takes the plan's children to be the subtasks in their order.
  std::string Apply(const Check& check, const Entry& entry, Words arguments) {
    if (std::string wrong = Begin(check, entry, arguments); !wrong.empty()) return wrong;
    const std::vector<Subtask>& subtasks = check.method->subtasks;
    for (std::size_t i = 0; i < subtasks.size(); ++i) {
      const Entry& child = plan_.entries[plan_.ChildrenOf(entry)[i]];
      if (const std::string wrong = Match(subtasks[i], child); !wrong.empty()) {
        return Cat("subtask ", i + 1, " cannot be ", Spell(child), ", since ", wrong);
      }
    }
    return Test(check, true);
  }

  // Tests the method's conditions, once its subtasks have given values to its variables.
  std::string Test(const Check& check, bool explains) {
    call_.assign(1, check.callee);
    for (const int local : check.given) call_.push_back(values_[local]);
    std::string wrong =
        CheckTypes(program_->domain().callee(check.callee), Words(call_).subspan(1));
    if (!wrong.empty()) return wrong;
    if (explains) return Run(call_);
    return Succeeds({}, call_) ? "" : "a condition is false";
  }

  std::string Match(const Subtask& subtask, const Entry& child) {
    if (*plan_.CallOf(child) != subtask.callee)
      return Cat("it is ", Cite(domain_.callee(subtask.callee).name));
    const Words arguments = ArgumentsOf(child);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Expression& term = subtask.arguments[i];
      Word wanted = term.value;
      if (term.op == Op::kObject) {
        wanted += static_cast<Word>(loader_.ranges().Of(term.type).low);
      } else if (term.op == Op::kLocal) {
        if (values_[term.index] == kNull) values_[term.index] = arguments[i];
        wanted = values_[term.index];
      }
      if (arguments[i] != wanted) return Cat("its argument ", i + 1, " is ", Spell(wanted));
    }
    return "";
  }

  bool Succeeds(Features features, Words call) {
    descent_.machine.ResetSteps();
    descent_.Begin(program_->code(features), call, 0, {kNoLimit, kNoLimit, kNoLimit});
    return descent_.HasPlan(descent_.Advance(kNoLimit));
  }

  // A call that fails leaves the state as it was, so a traced one can then tell why.
  std::string Run(Words call) {
    if (Succeeds({}, call)) return "";
    descent_.tracer.Begin(program_->domain());
    Succeeds({.traced = true}, call);
    const Trace& trace = descent_.tracer.Finish(descent_.machine);
    if (trace.furthest_failure == Trace::kNone) return "a condition is false";
    const Trace::Record& failure = trace.records[trace.furthest_failure];
    const TraceWording wording(program_->domain(), objects_);
    const bool in_domain = call.front() < root_.callee;
    return Cat(wording.Reason(failure), in_domain ? Cat("  [", wording.Place(failure), "]") : "");
  }

  const Domain& domain_;
  const Problem& problem_;
  const Objects& objects_;
  const Script no_script_{};
  std::vector<std::vector<Check>> methods_;  // By task.
  Check root_;
  bool has_partial_orders_ = false;
  bool gave_up_ = false;
  Word goal_callee_ = 0;
  std::shared_ptr<const Program> program_;  // The domain's actions, and a task for each check.
  StateLoader loader_;
  Descent descent_{loader_};
  std::vector<StateLoader::Cell> goal_;

  WrittenPlan plan_;
  std::size_t next_listed_ = 0;  // The actions before this entry have been performed.
  std::vector<Word> values_;     // Of the locals of the method being matched.
  std::vector<Word> call_;
};

}  // namespace
}  // namespace hddl

absl::StatusOr<std::optional<hddl::Flaw>> VerifyPlan(const Domain& domain, const Problem& problem,
                                                     std::string_view plan) {
  if (!domain.hddl) {
    return absl::InvalidArgumentError(
        Cat("only plans for HDDL domains can be verified, and ", Cite(domain.name), " is not one"));
  }
  const Method network = hddl::InitialNetwork(domain, problem);
  if (!std::ranges::all_of(network.subtasks, hddl::IsPlain)) {
    return absl::InvalidArgumentError(
        "to be verified, a problem's tasks need literal arguments, no loop and no pause");
  }
  hddl::Verifier verifier(domain, problem, network);
  if (absl::Status status = verifier.Load(); !status.ok()) return status;
  std::optional<hddl::Flaw> flaw = verifier.Verify(plan);
  if (!flaw || !verifier.gave_up()) return flaw;
  return absl::InvalidArgumentError(
      Cat("the plan cannot be judged at its line ", flaw->line, ": ", flaw->message));
}

}  // namespace htn
