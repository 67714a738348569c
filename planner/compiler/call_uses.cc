#include "planner/compiler/call_uses.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "planner/model/walk.h"

namespace htn {
namespace {

class UseFinder {
 public:
  UseFinder(const Unit& unit, const Definition& caller)
      : unit_(unit), domain_(unit.domain), caller_(caller) {}

  std::optional<CallUses> Find(std::span<const Subtask> calls) && {
    for (const Subtask& call : calls) {
      const Definition& callee = domain_.callee(call.callee);
      Keys parameters;
      for (int i = 0, word = 0; i < callee.parameter_count; ++i) {
        parameters.emplace_back(VariableUse::Key{word});
        word += callee.locals[i].type.width();
      }
      Reach({call.callee, false, call.callee, std::move(parameters)});
    }
    while (!unread_.empty() && !order_matters_) {
      reading_ = unread_.back();
      unread_.pop_back();
      if (reading_->is_derived) {
        Read(domain_.derived[reading_->index].value);
      } else if (domain_.is_action(reading_->index)) {
        ReadAction(domain_.actions[reading_->index]);
      } else {
        ReadTask(domain_.task(reading_->index));
      }
      order_matters_ |= work_ > kMostWork;
    }
    if (order_matters_) return std::nullopt;
    for (const auto& [variable, uses] : found_) Keep(variable, uses);
    std::ranges::sort(result_.uses);
    result_.uses.erase(std::unique(result_.uses.begin(), result_.uses.end()), result_.uses.end());
    return std::move(result_);
  }

 private:
  static constexpr int kMostWork = 1 << 14;  // Expression nodes and calls, for one method.

  using Keys = std::vector<std::optional<VariableUse::Key>>;  // Empty where it could be anything.

  // A callee or a derived value, with what its parameters are to one of the method's calls.
  struct Reached {
    int call;
    bool is_derived;
    int index;
    Keys parameters;
    friend auto operator<=>(const Reached&, const Reached&) = default;
  };
  struct Found {
    int call;
    VariableUse::Kind kind;
    Keys keys;
  };

  void Reach(Reached reached) {
    ++work_;
    const auto [entry, is_new] = reached_.insert(std::move(reached));
    if (is_new) unread_.push_back(&*entry);
  }

  Keys KeysOf(std::span<const Expression> expressions) const {
    Keys keys;
    for (const Expression& key : expressions) {
      std::optional<VariableUse::Key>& known = keys.emplace_back();
      if (key.op == Op::kConstant && key.type.kind == Kind::kEnum) {
        known = VariableUse::Key{.constant = key.value};
      } else if (key.op == Op::kLocal && key.index < std::ssize(reading_->parameters)) {
        known = reading_->parameters[key.index];
      }
    }
    return keys;
  }

  void Use(const Expression& entry, VariableUse::Kind kind) {
    found_[entry.index].push_back({reading_->call, kind, KeysOf(entry.operands)});
  }

  void Read(const Expression& expression) {
    ++work_;
    if (expression.op == Op::kVariable) Use(expression, VariableUse::Kind::kRead);
    if (expression.op == Op::kDerived) {
      Reach({reading_->call, true, expression.index, KeysOf(expression.operands)});
    }
    ForEachChild(expression, [this](const Expression& child) { Read(child); });
  }

  void ReadAction(const Action& action) {
    ForEachExpression(action, [this](const Expression& part) { Read(part); });
    for (const Expression& condition : action.holds_while) Read(condition);
    for (const Expression& condition : action.until) Read(condition);
    // A task can add and then fail, so whether that overflows depends on what was added before.
    const bool is_listed = domain_.is_action(reading_->call);
    ForEachAssignment(action, [&](const Assignment& assignment) {
      const int direction = is_listed ? DirectionOf(assignment) : 0;
      Use(assignment.target, direction > 0   ? VariableUse::Kind::kRaise
                             : direction < 0 ? VariableUse::Kind::kLower
                                             : VariableUse::Kind::kWrite);
    });
    result_.has_while |= !action.holds_while.empty();
    order_matters_ |= unit_.features.utility && action.chance;
  }

  void ReadTask(const Task& task) {
    // The ancestor rule compares a recursive call's whole state with an earlier one.
    order_matters_ |= &task == &caller_;
    const auto read = [this](const Expression& part) { Read(part); };
    const auto reach = [this](std::span<const Subtask> calls, const Method* /*method*/) {
      for (const Subtask& call : calls) {
        if (call.callee == kPause) continue;
        Reach({reading_->call, false, call.callee, KeysOf(call.arguments)});
      }
    };
    ForEachExpression(task, read);
    ForEachDo(task, reach);
    for (const Method& method : task.methods) {
      reach(method.alongside, &method);
      ForEachExpression(method.on_abort, read);
      std::ranges::for_each(method.holds_while, read);
      std::ranges::for_each(method.stay, read);
      if (method.cooldown) read(*method.cooldown);
      // Of two equal choices, only the first resumes.
      order_matters_ |= method.resume && unit_.has_past();
    }
  }

  // Tells a variable's entries apart by the keys that every use of it knows.
  void Keep(int variable, const std::vector<Found>& uses) {
    const auto is_calm = [&](const Found& use) {
      return use.kind == uses.front().kind && use.kind != VariableUse::Kind::kWrite;
    };
    if (std::ranges::all_of(uses, is_calm)) return;
    std::vector<std::size_t> positions;
    for (std::size_t i = 0; i < uses.front().keys.size(); ++i) {
      const auto knows = [&](const Found& use) { return use.keys[i].has_value(); };
      if (std::ranges::all_of(uses, knows)) positions.push_back(i);
    }
    for (const Found& use : uses) {
      VariableUse& kept = result_.uses.emplace_back(VariableUse{use.call, variable, use.kind});
      for (std::size_t i = 0; i < std::min(positions.size(), kept.keys.size()); ++i) {
        kept.keys[i] = use.keys[positions[i]].value_or(VariableUse::Key{});
      }
    }
  }

  const Unit& unit_;
  const Domain& domain_;
  const Definition& caller_;
  std::set<Reached> reached_;
  std::vector<const Reached*> unread_;
  const Reached* reading_ = nullptr;
  std::map<int, std::vector<Found>> found_;  // By variable.
  CallUses result_;
  int work_ = 0;
  bool order_matters_ = false;
};

}  // namespace

std::optional<CallUses> FindCallUses(const Unit& unit, const Definition& caller,
                                     std::span<const Subtask> calls) {
  return UseFinder(unit, caller).Find(calls);
}

}  // namespace htn
