// Depth-first search in continuation-passing style. Each function is given the path so far and what
// to do after its own part, and returns true when the whole search is over. Backtracking is
// returning false: paths are copied, so there is nothing to undo. The optimising objectives go on
// after each plan until they have seen all of them.
#include "tests/reference/search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include "absl/functional/function_ref.h"
#include "planner/model/weight_draw.h"
#include "tests/reference/evaluator.h"

namespace htn::reference {
namespace {

struct Path {
  State state;
  std::vector<Word> steps;
  double cost = 0;
  double chance = 1;
  double utility = 0;
  std::size_t branches = 0;  // Its tree is this many of `Search::tree_`, the first.
  std::vector<const Dropped*> resumed;
};

using Then = absl::FunctionRef<bool(const Path&)>;

struct PlacedCall {
  Call call;
  int depth = 0;
  const Branch* requested = nullptr;  // If it is one of a `LiveRequest`'s calls.
};

using Calls = std::span<const PlacedCall>;

std::vector<PlacedCall> Place(std::vector<Call> calls, std::uint64_t parent, int depth) {
  std::vector<PlacedCall> placed;
  placed.reserve(calls.size());
  for (Call& call : calls) {
    call.place = Descend(parent, placed.size());
    placed.push_back({std::move(call), depth});
  }
  return placed;
}

// Where a call stands in the decomposition.
struct Context {
  const Context* parent = nullptr;  // That of the task that made this call.
  const Call* call = nullptr;
  const State* state = nullptr;  // In which the call began.
  Calls later;                   // The calls after it in the same `do`.
  bool may_pause = false;
  std::size_t resumed = 0;  // How many dropped methods the path had resumed when the call began.
};

bool RepeatsAnAncestor(const Context& context) {
  for (const Context* above = context.parent; above != nullptr; above = above->parent) {
    if (above->call != nullptr && *above->call == *context.call &&
        *above->state == *context.state && above->resumed == context.resumed) {
      return true;
    }
  }
  return false;
}

// Positions from the highest rank down; ties keep their order.
std::vector<int> Descending(const std::vector<Operand>& ranks) {
  std::vector<int> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
    return Calculate(Op::kGreater, ranks[a], ranks[b]) == Value{1};
  });
  return order;
}

class Search {
 public:
  Search(const Domain& domain, const Problem& problem, const Limits& limits)
      : domain_(domain),
        problem_(problem),
        evaluator_(domain, problem.world.objects, limits.work),
        depth_left_(limits.depth) {}
  Search(const Domain& domain, const LiveRequest& request, const Limits& limits)
      : domain_(domain),
        problem_(kPlainProblem),
        live_(&request),
        evaluator_(domain, request.roster, limits.work),
        depth_left_(limits.depth) {}

  Solution RunLive() && {
    std::vector<PlacedCall> calls;
    calls.reserve(live_->calls.size());
    for (const Branch* left : live_->calls) {
      calls.push_back({left->call, left->depth, left});
      calls.back().call.place = Descend(live_->seed, calls.size() - 1);
    }
    InOrder(calls, {*live_->state}, {.may_pause = true},
            [&](const Path& path) { return Finish(path); });
    return Conclude();
  }

  Solution Run() && {
    const Path start{State(domain_, problem_)};
    const auto plan = [&](std::vector<Call> calls) {
      const Context request{.may_pause = !optimising() && problem_.goal.empty()};
      return stopped() || InOrder(Place(std::move(calls), problem_.seed, 0), start, request,
                                  [&](const Path& path) { return Finish(path); });
    };
    if (const Script* script = problem_.script.get();
        script != nullptr && (!script->choice.with.empty() || !script->choice.when.empty())) {
      Choose(script->choice, Frame(*script, {}, start.state, problem_.seed),
             [&](Frame& bound, const auto&) {
               return plan(evaluator_.Unroll(script->subtasks, bound));
             });
    } else {
      plan(evaluator_.Requested(problem_, start.state));
    }
    return Conclude();
  }

 private:
  // What a choice does with one of its bindings. Returns true when the whole search is over.
  using Attempt = absl::FunctionRef<bool(Frame&, const std::optional<Operand>& score)>;

  static inline const Problem kPlainProblem;

  Solution Conclude() {
    solution_.backtracked = words_performed_ > solution_.steps.size();
    solution_.coverage = evaluator_.coverage();
    switch (evaluator_.trouble()) {
      case Trouble::kNone:
        break;
      case Trouble::kError:
        solution_.ending = Ending::kError;
        break;
      case Trouble::kTooMuchWork:
        solution_.ending = Ending::kGaveUp;
        break;
      case Trouble::kMissingFact:
        solution_.ending = Ending::kNeedsFacts;
        solution_.missing = evaluator_.missing();
    }
    return std::move(solution_);
  }

  bool optimising() const { return Optimizes(problem_.objective); }
  bool stopped() const { return evaluator_.trouble() != Trouble::kNone; }
  void Note(Construct construct) { evaluator_.coverage().Note(construct); }

  // Whether what was just evaluated met trouble. See `Solution::met_error`.
  bool Spoiled() {
    if (!optimising() || evaluator_.trouble() != Trouble::kError) return stopped();
    solution_.met_error = true;
    evaluator_.ForgetTrouble();
    return true;
  }

  void Grow(Path& path, Branch branch) {
    tree_.resize(path.branches++);
    tree_.push_back(std::move(branch));
  }

  // Adds the decision to the path, with the binding in the frame. Returns false if it is refused.
  bool Decide(Path& path, Branch decision, const Choice& choice, const Frame& bound,
              const std::optional<Operand>& score) {
    decision.kind = Branch::Kind::kDecision;
    for (const int local : choice.with) decision.with.push_back(bound.locals[local]);
    for (const Let& let : choice.lets) decision.lets.push_back(bound.locals[let.local]);
    const bool is_narrowed = live_ != nullptr && path.branches == 0 && live_->may_take;
    if (is_narrowed && !live_->may_take(decision, score)) return false;
    Grow(path, std::move(decision));
    return true;
  }

  static Branch BranchOf(Branch::Kind kind, const PlacedCall& placed, bool may_pause) {
    return {kind, placed.depth, placed.call, may_pause};
  }

  bool Finish(const Path& path) {
    for (const Fact& fact : SplitFacts(domain_, problem_.goal)) {
      if (path.state.Get(fact.entry) == fact.value) continue;
      Note(Construct::kGoalMissed);
      return false;
    }
    if (problem_.script != nullptr) {
      Frame frame(*problem_.script, {}, path.state);
      if (!evaluator_.Admit(problem_.script->goal, {}, frame)) return false;
    }
    double value = 0;
    if (problem_.objective == Objective::kCheapest) value = path.cost;
    if (problem_.objective == Objective::kLikeliest) value = path.chance;
    if (problem_.objective == Objective::kBestUtility) value = path.utility;
    // The language does not say how totals too large for a float compare.
    if (!std::isfinite(value)) {
      evaluator_.Raise(Trouble::kTooMuchWork);
      return true;
    }
    // The answer is the earliest plan that ties with the best. Only one that beat all before it can
    // be.
    const double merit = problem_.objective == Objective::kCheapest ? -value : value;
    const auto ties = [&](const Leader& earlier) {
      return std::abs(merit - earlier.merit) <=
             1e-9 * std::max(std::abs(merit), std::abs(earlier.merit));
    };
    if (!leaders_.empty()) {
      if (ties(leaders_.back())) Note(Construct::kTiedPlan);
      if (merit <= leaders_.back().merit) return false;
      Note(Construct::kBetterPlan);
    }
    leaders_.push_back({merit, value, path.steps, {tree_.begin(), tree_.begin() + path.branches}});
    leaders_.erase(leaders_.begin(), std::find_if(leaders_.begin(), leaders_.end(), ties));
    solution_.ending = Ending::kFound;
    solution_.steps = leaders_.front().steps;
    solution_.value = leaders_.front().value;
    solution_.tree = leaders_.front().tree;
    return !optimising();
  }

  bool InOrder(Calls calls, const Path& path, const Context& parent, Then then) {
    if (calls.empty()) return then(path);
    const Calls later = calls.subspan(1);
    return Begin(calls[0], later, path, parent,
                 [&](const Path& after) { return InOrder(later, after, parent, then); });
  }

  bool InAnyOrder(Calls calls, const Path& path, const Context& parent, Then then) {
    if (calls.empty()) return then(path);
    for (int next = 0; next < std::ssize(calls); ++next) {
      if (next > 0) Note(Construct::kReordering);
      std::vector<PlacedCall> others(calls.begin(), calls.end());
      others.erase(others.begin() + next);
      const auto rest = [&](const Path& after) { return InAnyOrder(others, after, parent, then); };
      if (Begin(calls[next], {}, path, parent, rest)) return true;
    }
    return false;
  }

  bool Begin(const PlacedCall& placed, Calls later, const Path& path, const Context& parent,
             Then then) {
    evaluator_.Spend(10);
    if (depth_left_ == 0) evaluator_.Raise(Trouble::kTooMuchWork);
    if (stopped()) return true;
    const Call& call = placed.call;
    const Context context{
        &parent, &call, &path.state, later,
        placed.requested != nullptr ? placed.requested->may_pause : parent.may_pause};
    --depth_left_;
    const bool over = call.callee == kPause            ? Pause(placed, path, context, then)
                      : domain_.is_action(call.callee) ? Act(placed, path, context.may_pause, then)
                                                       : Expand(placed, path, context, then);
    ++depth_left_;
    return over || stopped();
  }

  bool Pause(const PlacedCall& placed, Path path, const Context& context, Then then) {
    Note(context.may_pause ? Construct::kPause : Construct::kPausePassedOver);
    Grow(path, BranchOf(Branch::Kind::kPause, placed, context.may_pause));
    if (!context.may_pause) return then(path);
    for (const Context* level = &context; level != nullptr; level = level->parent) {
      for (const PlacedCall& left : level->later) {
        AppendCall(domain_, left.call, solution_.tasks_left);
        Grow(path, BranchOf(Branch::Kind::kLeft, left, true));
      }
    }
    return Finish(path);
  }

  bool Act(const PlacedCall& placed, const Path& path, bool may_pause, Then then) {
    const Call& call = placed.call;
    const Part part = live_ != nullptr && path.steps.empty() ? Part::kFirstStep : Part::kAll;
    std::optional<Performance> step;
    if (live_ == nullptr || !live_->is_barred(call)) {
      step = evaluator_.Perform(call, path.state, nullptr, part);
    }
    if (Spoiled()) return false;
    if (!step) {
      if (!domain_.actions[call.callee].optional) return false;
      Note(Construct::kOptionalLeftOut);
      return then(path);
    }
    Path after{std::move(step->after),
               path.steps,
               path.cost + step->cost,
               path.chance * step->chance,
               path.utility + path.chance * (step->chance * step->reward - step->cost),
               path.branches,
               path.resumed};
    AppendCall(domain_, call, after.steps);
    words_performed_ += after.steps.size() - path.steps.size();
    Branch branch = BranchOf(Branch::Kind::kStep, placed, may_pause);
    branch.writes = std::move(step->writes);
    Grow(after, std::move(branch));
    return then(after);
  }

  bool Expand(const PlacedCall& placed, const Path& path, Context context, Then then) {
    const Task& task = domain_.task(placed.call.callee);
    if (task.tree && placed.requested != nullptr && placed.requested->option > 0) {
      return ResumeTree(placed, path, then);
    }
    context.resumed = path.resumed.size();
    if (RepeatsAnAncestor(context)) {
      Note(Construct::kAncestorRule);
      return false;
    }
    Frame frame(task, placed.call.arguments, path.state, placed.call.place);
    Branch decision = BranchOf(Branch::Kind::kDecision, placed, context.may_pause);
    if (task.tree) {
      context.may_pause = false;
      const std::optional<Path> after =
          Tick(*task.tree, decision, placed.call.place, frame, path, context);
      return after && then(*after);
    }
    const std::vector<Operand> ranks = Ranks(task, placed.call.place, frame);
    if (Spoiled()) return false;
    const bool is_narrowed = live_ != nullptr && path.branches == 0 && live_->may_try;
    for (const int position : Descending(ranks)) {
      if (is_narrowed && !live_->may_try(position, ranks)) continue;
      const Method& method = task.methods[position];
      if (live_ != nullptr && live_->past->IsCooling(placed.call.callee, method)) continue;
      decision.option = position;
      Context inside = context;
      inside.may_pause = context.may_pause && !method.any_order;
      const auto admits = [&](Frame& bound) { return Admits(placed.call, method, bound); };
      const bool over = Choose(method.choice, frame, admits, [&](Frame& bound, const auto& score) {
        Path chosen = path;
        if (!Decide(chosen, decision, method.choice, bound, score)) return false;
        const auto calls = Place(Unfold(method, bound, chosen, tree_.back()),
                                 Descend(placed.call.place, position), placed.depth + 1);
        if (Spoiled()) return false;
        return method.any_order ? InAnyOrder(calls, chosen, inside, then)
                                : InOrder(calls, chosen, inside, then);
      });
      if (over || stopped()) return true;
    }
    return false;
  }

  static Chosen ChosenOf(const Call& call, const Method& method, const Frame& bound) {
    Chosen chosen{call, method.name};
    for (const int local : method.choice.with) chosen.with.push_back(bound.locals[local]);
    return chosen;
  }

  // Whether the method applies with the binding in the frame. Evaluates its lets.
  bool Admits(const Call& call, const Method& method, Frame& bound) {
    const bool stays = live_ != nullptr && !method.stay.empty() &&
                       std::ranges::count(live_->past->stays, ChosenOf(call, method, bound)) > 0;
    if (!evaluator_.Admit(stays ? method.stay : method.choice.when, method.choice.lets, bound))
      return false;
    for (const Subtask& side : method.alongside) {
      const auto cannot_start = [&] {
        const Action& action = domain_.actions[side.callee];
        Frame called(action, evaluator_.Arguments(side.arguments, bound), *bound.state);
        return !evaluator_.Admit(action.when, {}, called);
      };
      if (!evaluator_.AnyBinding(side.loops, bound, cannot_start)) continue;
      Note(Construct::kAlongsideRefused);
      return false;
    }
    for (const Hold& hold : method.holds) {
      const auto is_held = [&] {
        return evaluator_.Admit({&hold.entry, 1}, {}, bound) ||
               (live_ != nullptr &&
                std::ranges::count(live_->held, evaluator_.EntryOf(hold.entry, bound)) > 0);
      };
      if (!evaluator_.AnyBinding(hold.loops, bound, is_held)) continue;
      Note(Construct::kHoldRefused);
      return false;
    }
    return !stopped();
  }

  // Fills in what the method's keys add to its decision, and returns its calls.
  std::vector<Call> Unfold(const Method& method, Frame& bound, Path& path, Branch& decision) {
    decision.alongside = evaluator_.Unroll(method.alongside, bound);
    for (const Hold& hold : method.holds) {
      evaluator_.AnyBinding(hold.loops, bound, [&] {
        decision.holds.push_back(evaluator_.EntryOf(hold.entry, bound));
        return false;
      });
    }
    if (live_ == nullptr) return evaluator_.Unroll(method.subtasks, bound);
    decision.on_abort = evaluator_.Unroll(method.on_abort, bound);
    if (method.cooldown) {
      const std::chrono::duration<double> time(
          std::clamp(ToFloat(evaluator_.Evaluate(*method.cooldown, bound)[0]), 0.0, 1e6));
      decision.cooldown = {decision.call.callee, method.name,
                           std::chrono::round<std::chrono::nanoseconds>(time)};
    }
    return method.resume ? UnfinishedCalls(method, bound, path, decision)
                         : evaluator_.Unroll(method.subtasks, bound);
  }

  // Where a plan has the same choice twice, only the first goes on from the dropped one.
  std::vector<Call> UnfinishedCalls(const Method& method, Frame& bound, Path& path,
                                    Branch& decision) {
    std::vector<Item> finished;
    for (const Dropped& dropped : live_->past->dropped) {
      if (dropped.chosen != ChosenOf(decision.call, method, bound) ||
          std::ranges::count(path.resumed, &dropped) > 0) {
        continue;
      }
      finished = dropped.finished;
      path.resumed.push_back(&dropped);
    }
    std::vector<Call> calls;
    for (const Subtask& subtask : method.subtasks) {
      evaluator_.AnyBinding(subtask.loops, bound, [&] {
        Resumable& own = decision.resumable.emplace_back();
        own.item = {&subtask - method.subtasks.data()};
        for (const Loop& loop : subtask.loops) {
          if (loop.local) own.item.push_back(bound.locals[*loop.local][0]);
        }
        own.finished = std::ranges::count(finished, own.item) > 0;
        if (own.finished) return false;
        own.call = {subtask.callee, evaluator_.Arguments(subtask.arguments, bound)};
        calls.push_back(own.call);
        return false;
      });
    }
    return calls;
  }

  // Runs one inner node of a behaviour tree by itself.
  bool ResumeTree(const PlacedCall& placed, const Path& path, Then then) {
    const Task& task = domain_.task(placed.call.callee);
    const Branch& left = *placed.requested;
    const std::optional<Path> after =
        Tick(*NodesOf(*task.tree)[left.option], BranchOf(Branch::Kind::kDecision, placed, false),
             placed.call.place, Frame(task, left.locals, path.state, placed.call.place), path, {});
    return after && then(*after);
  }

  std::vector<Operand> Ranks(const Task& task, std::uint64_t place, Frame& frame) {
    std::vector<Operand> ranks;
    for (const Method& method : task.methods) {
      double rank = method.rank ? ToFloat(evaluator_.Evaluate(*method.rank, frame)[0]) : 0;
      if (task.order == Task::Order::kUtility) Note(Construct::kUtility);
      if (task.order == Task::Order::kWeight) {
        Note(Construct::kWeight);
        if (rank < 0) evaluator_.Raise(Trouble::kError);
        rank = WeightDraw(Descend(place, ranks.size()), rank);
      }
      ranks.push_back({Kind::kFloat, {FromFloat(rank)}});
    }
    return ranks;
  }

  // Calls `attempt` for the bindings of a choice, in order, until it returns true.
  bool Choose(const Choice& choice, const Frame& frame, Attempt attempt) {
    const auto admits = [&](Frame& bound) {
      return evaluator_.Admit(choice.when, choice.lets, bound);
    };
    return Choose(choice, frame, admits, attempt);
  }

  bool Choose(const Choice& choice, Frame frame, absl::FunctionRef<bool(Frame&)> admits,
              Attempt attempt) {
    if (!choice.with.empty()) Note(Construct::kWith);
    std::vector<Loop> loops;
    loops.reserve(choice.with.size());
    for (const int local : choice.with) loops.push_back({local});
    bool done = false;
    std::int64_t tried = 0;
    const auto is_last_try = [&](Frame& bound, const std::optional<Operand>& score) {
      done = attempt(bound, score);
      if (done || ++tried != choice.limit) return done;
      Note(Construct::kLimitReached);
      return true;
    };
    if (!choice.score) {
      evaluator_.AnyBinding(loops, frame, [&] {
        const bool admitted = admits(frame);
        return !Spoiled() && admitted && is_last_try(frame, std::nullopt);
      });
      return done;
    }
    std::vector<Frame> bindings;
    std::vector<Operand> scores;
    evaluator_.AnyBinding(loops, frame, [&] {
      if (!admits(frame)) return false;
      Note(Construct::kScore);
      scores.push_back({choice.score->type.kind, evaluator_.Evaluate(*choice.score, frame)});
      bindings.push_back(frame);
      return false;
    });
    if (Spoiled()) return false;
    for (const int position : Descending(scores)) {
      if (is_last_try(bindings[position], scores[position])) break;
    }
    return done;
  }

  // The path after a tree node, if it succeeds. `decision` holds the tree's call and the depth.
  std::optional<Path> Tick(const TreeNode& node, Branch decision, std::uint64_t place, Frame frame,
                           const Path& path, const Context& tree) {
    frame.state = &path.state;
    if (live_ != nullptr) {
      const auto nodes = NodesOf(*domain_.task(decision.call.callee).tree);
      decision.option = static_cast<int>(std::ranges::find(nodes, &node) - nodes.begin());
      decision.locals = frame.locals;
    }
    if (node.form == TreeNode::Form::kCondition) Note(Construct::kCondition);
    if (node.form == TreeNode::Form::kPick) Note(Construct::kPick);
    std::optional<Path> after;
    Choose(node.choice, frame, [&](Frame& bound, const auto& score) {
      Path chosen = path;
      if (!Decide(chosen, decision, node.choice, bound, score)) return false;
      const Branch below{.depth = decision.depth + 1, .call = decision.call, .may_pause = false};
      after = TickBelow(node, below, place, bound, chosen, tree);
      return after.has_value();
    });
    return Spoiled() ? std::nullopt : after;
  }

  std::optional<Path> TickBelow(const TreeNode& node, const Branch& below, std::uint64_t place,
                                Frame& frame, const Path& path, const Context& tree) {
    std::optional<Path> after;
    switch (node.form) {
      case TreeNode::Form::kSelector:
        Note(Construct::kSelector);
        for (std::size_t i = 0; i < node.children.size() && !after; ++i) {
          after = Tick(node.children[i], below, Descend(place, i), frame, path, tree);
        }
        return after;
      case TreeNode::Form::kSequence:
        Note(Construct::kSequence);
        after = path;
        for (std::size_t i = 0; i < node.children.size() && after; ++i) {
          after = Tick(node.children[i], below, Descend(place, i), frame, *after, tree);
        }
        return after;
      case TreeNode::Form::kDo: {
        Note(Construct::kDo);
        const auto calls = Place(evaluator_.Unroll(node.subtasks, frame), place, below.depth);
        if (Spoiled()) return after;
        InOrder(calls, path, tree, [&](const Path& first) {
          after = first;
          return true;
        });
        return after;
      }
      case TreeNode::Form::kPick:
        return Tick(node.children[0], below, place, frame, path, tree);
      default:
        return path;
    }
  }

  const Domain& domain_;
  const Problem& problem_;
  const LiveRequest* live_ = nullptr;
  Evaluator evaluator_;
  std::vector<Branch> tree_;  // Of the path being tried, and past its end what others left.
  int depth_left_;
  std::size_t words_performed_ = 0;
  Solution solution_;
  struct Leader {
    double merit;
    double value;
    std::vector<Word> steps;
    std::vector<Branch> tree;
  };
  std::vector<Leader> leaders_;
};

}  // namespace

Solution Solve(const Domain& domain, const Problem& problem, const Limits& limits) {
  return Search(domain, problem, limits).Run();
}

Solution Solve(const Domain& domain, const LiveRequest& request, const Limits& limits) {
  return Search(domain, request, limits).RunLive();
}

std::vector<const TreeNode*> NodesOf(const TreeNode& root) {
  std::vector<const TreeNode*> nodes = {&root};
  for (const TreeNode& child : root.children) {
    const std::vector<const TreeNode*> below = NodesOf(child);
    nodes.insert(nodes.end(), below.begin(), below.end());
  }
  return nodes;
}

}  // namespace htn::reference
