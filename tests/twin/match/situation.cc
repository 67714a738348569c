#include "tests/twin/match/situation.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "tests/reference/team.h"

namespace htn::twin {
namespace {

using reference::Evaluator;
using reference::Frame;
using reference::Trouble;

constexpr reference::Limits kLimits{.work = 4000, .depth = 60};

// An evaluator that marks its trouble when it is done with.
class Inquiry : public Evaluator {
 public:
  explicit Inquiry(const Situation& situation)
      : Evaluator(*situation.domain, situation.roster, 10 * kLimits.work),
        marks_(*situation.marks) {}
  Inquiry(const Inquiry&) = delete;
  ~Inquiry() {
    if (!ok()) marks_.insert(trouble() == Trouble::kError ? kMetError : kGaveUp);
  }

  bool ok() const { return trouble() == Trouble::kNone; }
  Answer Say(bool yes) const { return !ok() ? Answer::kError : yes ? Answer::kYes : Answer::kNo; }

 private:
  Marks& marks_;
};

// Whether the expression has a part that is one of those.
bool Has(const Expression& expression, absl::FunctionRef<bool(const Expression&)> is_wanted) {
  const auto has = [&](const Expression& part) { return Has(part, is_wanted); };
  return is_wanted(expression) || std::ranges::any_of(expression.operands, has) ||
         std::ranges::any_of(expression.loops,
                             [&](const Loop& loop) { return loop.filter && has(*loop.filter); });
}

bool Uses(const Expression& expression, const std::vector<Let>& lets) {
  return Has(expression, [&](const Expression& part) {
    return part.op == Op::kLocal && std::ranges::count(lets, part.index, &Let::local) > 0;
  });
}

bool Draws(const Expression& expression) {
  return Has(expression, [](const Expression& part) { return part.op == Op::kRandom; });
}

bool Draws(const std::vector<Subtask>& calls) {
  return std::ranges::any_of(calls, [](const Subtask& call) {
    return std::ranges::any_of(call.arguments, [](const Expression& own) { return Draws(own); });
  });
}

std::vector<Let> DrawnLets(const Choice& choice) {
  std::vector<Let> drawn;
  for (const Let& let : choice.lets) {
    if (Draws(let.value) || Uses(let.value, drawn)) drawn.push_back(let);
  }
  return drawn;
}

Frame FrameOf(const Situation& situation, const Branch& decision) {
  const Task& task = situation.domain->task(decision.call.callee);
  const Choice& choice = situation.ChoiceOf(decision);
  Frame frame(task, task.tree ? decision.locals : decision.call.arguments, situation.state);
  for (std::size_t i = 0; i < choice.with.size(); ++i)
    frame.locals[choice.with[i]] = decision.with[i];
  for (std::size_t i = 0; i < choice.lets.size(); ++i) {
    frame.locals[choice.lets[i].local] = decision.lets[i];
  }
  return frame;
}

}  // namespace

bool Situation::Exists(Type type, const Value& value) const {
  return type.kind != Kind::kObject || value[0] == kNull ||
         std::ranges::count((*roster)[type.index], value[0]) > 0;
}

bool Situation::Exists(const Call& call) const {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (!Exists(domain->callee(call.callee).locals[i].type, call.arguments[i])) return false;
  }
  return true;
}

bool Situation::Exists(const Entry& entry) const {
  const std::vector<Type>& keys = domain->variables[entry[0]].keys;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!Exists(keys[i], {entry[i + 1]})) return false;
  }
  return true;
}

bool Situation::IsBarred(const Call& call) const { return std::ranges::count(bars, call) > 0; }

std::optional<std::vector<Write>> Situation::Perform(const Call& step, Part part, Answer* answer) {
  Inquiry inquiry(*this);
  std::optional<reference::Performance> performance = inquiry.Perform(step, state, nullptr, part);
  if (answer != nullptr) *answer = inquiry.Say(performance.has_value());
  if (!performance || !inquiry.ok()) return std::nullopt;
  state = std::move(performance->after);
  return std::move(performance->writes);
}

Answer Situation::MayStart(const Call& step) const {
  const Action& action = domain->actions[step.callee];
  Frame frame(action, step.arguments, state);
  Inquiry inquiry(*this);
  return inquiry.Say(inquiry.Admit(action.when, {}, frame));
}

Answer Situation::MayGoOn(const Call& step, double* timeout) const {
  const Action& action = domain->actions[step.callee];
  Frame frame(action, step.arguments, state, step.place);
  Inquiry inquiry(*this);
  const auto test = [&](const std::vector<Expression>& condition) {
    const auto uses_lets = [&](const Expression& item) { return Uses(item, action.lets); };
    if (std::ranges::any_of(condition, uses_lets)) inquiry.Admit({}, action.lets, frame);
    return inquiry.Admit(condition, {}, frame);
  };
  if (!action.until.empty() && test(action.until)) return Answer::kReached;
  const bool holds = test(action.holds_while);
  if (timeout != nullptr) {
    *timeout = action.timeout ? ToFloat(inquiry.Evaluate(*action.timeout, frame)[0])
                              : std::numeric_limits<double>::infinity();
  }
  return inquiry.Say(holds);
}

std::optional<Time> Situation::RetryTime(const Call& step) const {
  const Action& action = ActionOf(step);
  if (!action.retry_after) return std::nullopt;
  Frame frame(action, step.arguments, state, step.place);
  const double seconds = ToFloat(Inquiry(*this).Evaluate(*action.retry_after, frame)[0]);
  return std::chrono::round<Time>(std::chrono::duration<double>(seconds));
}

bool Situation::WhenHolds(const Branch& decision) const {
  Frame frame = FrameOf(*this, decision);
  const Method* method = MethodOf(decision);
  const bool stays = method != nullptr && !method->stay.empty();
  return Inquiry(*this).Admit(stays ? method->stay : ChoiceOf(decision).when, {}, frame);
}

bool Situation::WhileHolds(const Branch& decision) const {
  const Method* method = MethodOf(decision);
  if (method == nullptr || method->holds_while.empty()) return true;
  Frame frame = FrameOf(*this, decision);
  return Inquiry(*this).Admit(method->holds_while, {}, frame);
}

std::optional<reference::Operand> Situation::ScoreOf(const Branch& decision) const {
  const Choice& choice = ChoiceOf(decision);
  if (!choice.score || Uses(*choice.score, DrawnLets(choice))) return std::nullopt;
  Frame frame = FrameOf(*this, decision);
  Inquiry inquiry(*this);
  inquiry.Admit({}, choice.lets, frame);
  const Value score = inquiry.Evaluate(*choice.score, frame);
  if (!inquiry.ok()) return std::nullopt;
  return reference::Operand{choice.score->type.kind, score};
}

bool Situation::HasDraws(const Branch& decision) const {
  const Task& task = domain->task(decision.call.callee);
  if (task.tree) {
    return std::ranges::any_of(reference::NodesOf(*task.tree), [](const TreeNode* node) {
      return !DrawnLets(node->choice).empty() || Draws(node->subtasks);
    });
  }
  return task.order == Task::Order::kWeight ||
         std::ranges::any_of(task.methods, [](const Method& method) {
           return !DrawnLets(method.choice).empty() || Draws(method.subtasks) ||
                  Draws(method.on_abort) || Draws(method.alongside);
         });
}

const Choice& Situation::ChoiceOf(const Branch& decision) const {
  if (const Method* method = MethodOf(decision)) return method->choice;
  return reference::NodesOf(*domain->task(decision.call.callee).tree)[decision.option]->choice;
}

const Method* Situation::MethodOf(const Branch& decision) const {
  const Task& task = domain->task(decision.call.callee);
  return task.tree ? nullptr : &task.methods[decision.option];
}

reference::Solution Situation::Solve(reference::LiveRequest request) const {
  request.roster = roster;
  request.state = &state;
  request.seed = seed;
  request.past = &past;
  request.held = held;
  if (!request.is_barred) request.is_barred = [&](const Call& call) { return IsBarred(call); };
  reference::Solution solution = reference::Solve(*domain, request, kLimits);
  if (solution.ending == reference::Ending::kGaveUp) marks->insert(kGaveUp);
  if (solution.ending == reference::Ending::kError) marks->insert(kMetError);
  return solution;
}

std::vector<std::vector<int>> Situation::Waits(std::span<const Call> steps) const {
  const auto has_by = [&](const Call& step) { return domain->actions[step.callee].by.has_value(); };
  if (std::ranges::any_of(steps, has_by)) {
    Inquiry inquiry(*this);
    return reference::Conflicts(*domain, inquiry, state, steps);
  }
  std::vector<std::vector<int>> waits(steps.size());
  for (int step = 1; step < std::ssize(steps); ++step) waits[step] = {step - 1};
  return waits;
}

}  // namespace htn::twin
