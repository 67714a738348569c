// With full backtracking a method stays reachable after one that always applies, so only three
// things rule it out: a condition that cannot hold, an equal earlier method, and a first call that
// the ancestor rule always refuses.
#include <algorithm>
#include <limits>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "planner/base/text.h"
#include "planner/check/warnings.h"
#include "planner/model/comparison.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

// Equal for two parts of a definition that differ at most in the names of their own locals.
class Fingerprint {
 public:
  explicit Fingerprint(const Definition* renumber_in = nullptr) : definition_(renumber_in) {}

  template <typename... Parts>
  std::string Of(const Parts&... parts) && {
    AddAll(parts...);
    return std::move(bytes_);
  }

 private:
  template <typename... Parts>
  void AddAll(const Parts&... parts) {
    (Add(parts), ...);
  }

  void Add(Word word) { bytes_.append(reinterpret_cast<const char*>(&word), sizeof word); }

  template <typename Part>
  void Add(const std::vector<Part>& parts) {
    Add(static_cast<Word>(parts.size()));
    for (const Part& part : parts) Add(part);
  }

  template <typename Part>
  void Add(const std::optional<Part>& part) {
    Add(part.has_value());
    if (part) Add(*part);
  }

  void AddLocal(int local) {
    if (definition_ == nullptr || local < definition_->parameter_count) return Add(local);
    const Type type = definition_->locals[local].type;
    const Word number = numbers_.try_emplace(local, numbers_.size()).first->second;
    AddAll(-1 - number, static_cast<Word>(type.kind), type.index);
  }

  void Add(const Expression& e) {
    AddAll(static_cast<Word>(e.op) << 8 | static_cast<Word>(e.type.kind), e.value);
    e.op == Op::kLocal ? AddLocal(e.index) : Add(e.index);
    AddAll(e.loops, e.operands);
  }

  void Add(const Loop& loop) {
    AddLocal(loop.local.value_or(std::numeric_limits<int>::min()));
    Add(loop.filter);
  }

  void Add(const Let& let) {
    AddLocal(let.local);
    Add(let.value);
  }

  void Add(const Subtask& subtask) { AddAll(subtask.callee, subtask.loops, subtask.arguments); }

  void Add(const Hold& hold) { AddAll(hold.loops, hold.entry); }

  void Add(const Choice& choice) {
    Add(static_cast<Word>(choice.with.size()));
    for (const int local : choice.with) AddLocal(local);
    AddAll(choice.when, choice.lets, choice.score, choice.limit);
  }

  const Definition* definition_;
  absl::flat_hash_map<int, Word> numbers_;
  std::string bytes_;
};

// The values that conditions leave to one term. Floats are mapped to integers in their own order.
struct Allowed {
  Word low = Interval::kLeast;
  Word high = Interval::kGreatest;
  absl::flat_hash_set<Word> excluded;

  // False if no value is left.
  bool Require(Comparison relation, Word bound) {
    const std::optional<Interval> passing = Interval::Of(relation, bound);
    if (!passing) return false;
    if (passing->negated) {
      excluded.insert(bound);
    } else {
      low = std::max(low, passing->low);
      high = std::min(high, passing->high);
    }
    while (low < high && excluded.contains(low)) ++low;
    return low <= high && !excluded.contains(low);
  }
};

Word InOrder(const Expression& constant) {
  return constant.type.is_float() ? OrderedBits(constant.value) : constant.value;
}

class Conjunction {
 public:
  explicit Conjunction(const Domain& domain) : domain_(domain) {}

  // False if `condition` cannot be `truth` beside what is already assumed.
  bool Assume(const Expression& condition, bool truth) {
    if (condition.op == Op::kNot) return Assume(condition.operands[0], !truth);
    if (condition.op == (truth ? Op::kAnd : Op::kOr)) {
      return std::ranges::all_of(condition.operands,
                                 [&](const Expression& e) { return Assume(e, truth); });
    }
    const std::optional<Comparison> comparison = Comparison::Of(condition.op);
    if (!comparison) return Require(condition, {Comparison::kEqual}, truth);
    const Comparison relation = truth ? *comparison : comparison->Negated();
    const Expression& left = condition.operands[0];
    const Expression& right = condition.operands[1];
    if (right.op == Op::kConstant) return Require(left, relation, InOrder(right));
    if (left.op == Op::kConstant) return Require(right, relation.Mirrored(), InOrder(left));
    return terms_[Fingerprint().Of(left, right)].Require(relation, 0);  // The sign of left - right.
  }

 private:
  bool Require(const Expression& term, Comparison relation, Word bound) {
    const auto [entry, added] = terms_.try_emplace(Fingerprint().Of(term));
    Allowed& allowed = entry->second;
    if (added && term.op == Op::kConstant) {
      allowed = {InOrder(term), InOrder(term)};
    } else if (added && term.type.kind == Kind::kBool) {
      allowed = {0, 1};
    } else if (added && term.type.kind == Kind::kEnum) {
      allowed = {0, static_cast<Word>(domain_.enums[term.type.index].members.size()) - 1};
    } else if (added && term.op == Op::kVariable &&
               domain_.variables[term.index].type.kind == Kind::kProbability) {
      allowed = {0, FromFloat(1)};
    }
    return allowed.Require(relation, bound);
  }

  const Domain& domain_;
  absl::flat_hash_map<std::string, Allowed> terms_;
};

// `subject` is such as "the action 'fire' can never run". False if it warned.
bool CanHold(const Domain& domain, const std::vector<Expression>& when, std::string_view subject,
             Reporter& reporter) {
  Conjunction conjunction(domain);
  for (const Expression& condition : when) {
    if (conjunction.Assume(condition, true)) continue;
    // HDDL's reader puts this for an argument of the wrong type, and has warned of that.
    if (domain.hddl && condition.op == Op::kConstant) return false;
    const bool alone = !Conjunction(domain).Assume(condition, true);
    reporter.Warn(condition.location,
                  Cat(subject, ": ", Cite(condition.text),
                      alone ? " is never true" : " contradicts the conditions before it"));
    return false;
  }
  return true;
}

bool StartsWithItself(const Domain& domain, const Task& task, const Method& method) {
  // HDDL is planned under `any`, which has no ancestor rule.
  if (domain.hddl || method.any_order || method.subtasks.empty()) return false;
  const Subtask& first = method.subtasks.front();
  if (first.callee == kPause || &domain.callee(first.callee) != &task || !first.loops.empty())
    return false;
  int parameter = 0;
  return std::ranges::all_of(first.arguments, [&](const Expression& argument) {
    return argument.op == Op::kLocal && argument.index == parameter++;
  });
}

void CheckMethods(const Domain& domain, const Task& task, bool copies_are_dead,
                  Reporter& reporter) {
  absl::flat_hash_map<std::string, const Method*> bodies;
  absl::flat_hash_set<std::string_view> names;
  for (const Method& method : task.methods) {
    const std::string subject = Cat("the method ", Cite(method.name), " can never be chosen");
    if (!CanHold(domain, method.choice.when, subject, reporter)) continue;
    CanHold(domain, method.stay, Cat("the method ", Cite(method.name), " can never stay"),
            reporter);
    // What the agent remembers of one method says nothing of its copy.
    const bool has_past = method.cooldown || method.resume || !method.stay.empty();
    const auto [earlier, added] = bodies.try_emplace(
        Fingerprint(&task).Of(method.choice, method.rank, method.subtasks, method.partial_order,
                              method.any_order, method.holds_while, method.alongside, method.holds,
                              has_past, method.interrupts.value_or(false), method.interruptible),
        &method);
    if (!added && !has_past && copies_are_dead && task.order != Task::Order::kWeight) {
      reporter.Warn(method.location, Cat(subject, ": it is the same as ",
                                         Cite(earlier->second->name), " before it"));
    } else if (StartsWithItself(domain, task, method)) {
      reporter.Warn(
          method.subtasks.front().location,
          Cat(subject, ": it starts by calling ", Cite(task.name), " again with nothing changed"));
    } else if (!names.insert(method.name).second) {
      reporter.Warn(method.location,
                    Cat(Cite(task.name), " already has a method named ", Cite(method.name)));
    }
  }
}

bool Draws(const Expression& term) {
  bool draws = term.op == Op::kRandom;
  ForEachChild(term, [&](const Expression& child) { draws = draws || Draws(child); });
  return draws;
}

bool HasRandom(const Domain& domain) {
  bool found = false;
  const auto note = [&](const Expression& term) { found = found || Draws(term); };
  for (const Action& action : domain.actions) ForEachExpression(action, note);
  for (const Task& task : domain.tasks) ForEachExpression(task, note);
  return found;
}

}  // namespace

void WarnOfDeadChoices(const Domain& domain, Reporter& reporter) {
  // A copy of a method makes other draws below it. Other weights matter only to a tree, which keeps
  // whatever it draws first.
  const auto any_task = [&](auto test) { return std::ranges::any_of(domain.tasks, test); };
  const bool keeps_draws =
      any_task([](const Task& task) { return task.tree.has_value(); }) &&
      any_task([](const Task& task) { return task.order == Task::Order::kWeight; });
  const bool copies_are_dead = !keeps_draws && !HasRandom(domain);
  for (const Action& action : domain.actions) {
    CanHold(domain, action.when, Cat("the action ", Cite(action.name), " can never run"), reporter);
    CanHold(domain, action.until, Cat("the 'until' of ", Cite(action.name), " has no effect"),
            reporter);
  }
  for (const Task& task : domain.tasks) CheckMethods(domain, task, copies_are_dead, reporter);
}

}  // namespace htn
