// Format 1 has no tree. It lists the decisions parents first, each with the span of the calls that
// it covers, and the tree is nested from those. A span counts the steps, and after them the tasks
// left other than `pause`. Spans do not say where a call without steps belongs, so one at the end
// of a decision is its child if the method has such a call still to come.
//
// After a `pause`, the format leaves out the unfinished decisions that have no `while` or
// `on_abort`, so the one for a requested task may be missing. Each requested task therefore gets a
// node of its own that only remembers the call, as a lap that is over does.
#include "planner/live/plan_token_format1.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "planner/compiler/program.h"
#include "planner/model/names.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

class Format1Reader {
 public:
  Format1Reader(const Program& program, NameReader& in)
      : domain_(program.domain()), methods_(program.methods()), in_(in) {}

  RunningPlan Read(std::string_view version) && {
    ReadParts(version);
    if (!in_.ok()) return {};
    plan_.stalled ? ListStalledTasks() : BuildTree();
    if (!in_.ok()) return {};
    plan_.Index(domain_);
    plan_.plans_found = 1;
    plan_.lacks_foresight = true;
    plan_.reads.AddEverything();
    return std::move(plan_);
  }

 private:
  using Node = RunningPlan::Node;
  using Callees = NameReader::Callees;
  using Lost = NameReader::Lost;
  using LostCalls = absl::InlinedVector<bool, 32>;

  static constexpr int kAfterPause = std::numeric_limits<int>::max();

  struct Span {
    bool began_before_pause() const { return begin < 0; }
    bool ended_before_pause() const { return begin < 0 && end == 0; }

    int begin = 0;
    int end = 0;
  };

  struct Decision {
    Node node;
    Span span;
  };

  struct Request {
    Words call;
    bool lost = false;
    Span span;

    bool is_pause() const { return call.front() == kPause && !lost; }
  };

  // A request or a decision that later nodes may belong to.
  struct Parent {
    int node = -1;  // A requested action is its own step, and has none.
    int end = 0;
    std::optional<Word> requested;      // Its callee, until that has come.
    std::span<const Subtask> subtasks;  // Those that are still to come.
    bool any_order = false;
    std::size_t tree_nodes = 0;  // Likewise.
  };

  void ReadParts(std::string_view version) {
    const std::string_view made_for = in_.Text();
    plan_.outdated = made_for.empty() || made_for != version;
    lost_steps_ = ReadCalls(Callees::kActions, Lost::kBecomesPause, plan_.steps);
    lost_tasks_ = ReadCalls(Callees::kAny, Lost::kBecomesPause, plan_.tasks_left);
    const LostCalls lost_requests = ReadCalls(Callees::kAny, Lost::kBecomesPause, requested_);
    std::vector<Word> resumed;
    ReadCalls(Callees::kAny, Lost::kIsLeftOut, resumed);
    plan_.step_count = last_position_ = static_cast<int>(lost_steps_.size());
    for (std::size_t i = 0; const CallView call : CallList(domain_, plan_.tasks_left)) {
      last_position_ += lost_tasks_[i++] || call.callee() != kPause;
    }

    plan_.abort_steps = in_.Within(0, plan_.step_count);
    plan_.stalled = in_.Within(0, 1) != 0;
    ListRequests(lost_requests, in_.Within(0));
    plan_.script_hash = static_cast<std::uint64_t>(in_.Number());
    // The state's fingerprint and the entries that were read go by the numbers of that time.
    for (int i = 0; i < 1 + ReadSet::kWords; ++i) in_.Number();
    ReadRequestSpans();
    const int decision_count = in_.Count();
    for (int i = 0; i < decision_count && in_.ok(); ++i) ReadDecision();
    for (int i = 0; i < 2; ++i) in_.Within(0, decision_count);  // Where each search's begin.
    in_.Writes(PlannedWrite::kEarlier, plan_);
  }

  LostCalls ReadCalls(Callees callees, Lost lost, std::vector<Word>& words) {
    LostCalls are_lost = in_.Calls(callees, lost, words);
    plan_.outdated |= std::ranges::count(are_lost, true) > 0;
    return are_lost;
  }

  // Leaves out the first `finished` tasks, and any `pause` that follows them.
  void ListRequests(const LostCalls& are_lost, int finished) {
    plan_.some_finished = finished > 0;
    for (std::size_t i = 0; const CallView call : CallList(domain_, requested_)) {
      const Request request{call.words, are_lost[i++]};
      if (!request.lost) Append(plan_.requested, request.call);
      if (finished > 0) {
        finished -= !request.is_pause();
      } else if (!request.is_pause() || !plan_.some_finished || !requests_.empty()) {
        requests_.push_back(request);
      }
    }
    if (finished > 0) in_.Fail();
  }

  void ReadRequestSpans() {
    if (!plan_.stalled) std::erase_if(requests_, [](const Request& r) { return r.is_pause(); });
    if (in_.Count() != (plan_.stalled ? 0 : std::ssize(requests_))) in_.Fail();
    if (plan_.stalled) return;
    for (Request& request : requests_) request.span = ReadSpan();
    const auto is_finished = [](const Request& r) { return r.span.ended_before_pause(); };
    plan_.some_finished |= std::erase_if(requests_, is_finished) > 0;
  }

  Span ReadSpan() {
    Span span{in_.Within(-1), in_.Within(0)};
    const int later_tasks = in_.Within(0);
    if (span.end == kAfterPause) span.end = last_position_ - later_tasks;
    if (span.begin == kAfterPause) span.begin = span.end - 1;
    if (span.begin < -1 || span.begin > span.end || span.end > last_position_) in_.Fail();
    return span;
  }

  void ReadDecision() {
    std::vector<Word>& words = plan_.words;
    Node node{.kind = Node::Kind::kDecision, .at = static_cast<int>(words.size())};
    const std::optional<int> callee = FindCallee(domain_, in_.Text());
    node.option = in_.Within(0);
    Types types;
    std::size_t nullable = 0;
    const bool is_known = callee && node.option < std::ssize(methods_.OptionsOf(*callee));
    if (is_known) {
      const Task& task = domain_.task(*callee);
      const Choice& choice = *methods_.OptionsOf(*callee)[node.option].choice;
      for (const int local : DecisionLocals(task, choice)) types.push_back(task.locals[local].type);
      nullable = types.size() - choice.lets.size();
    }
    words.push_back(callee.value_or(kPause));
    plan_.outdated |= !in_.Values(is_known ? &types : nullptr, nullable, words);
    node.aborts = static_cast<int>(words.size());
    ReadCalls(Callees::kActions, Lost::kIsLeftOut, words);
    node.words_end = static_cast<int>(words.size());
    const Span span = ReadSpan();
    for (int i = 0; i < 2; ++i) in_.Number();  // Its utility and its score.
    if (!span.ended_before_pause()) decisions_.push_back({node, span});
  }

  void ListStalledTasks() {
    if (plan_.abort_steps != plan_.step_count || !plan_.tasks_left.empty()) in_.Fail();
    for (const Request& request : requests_) {
      Append(plan_.tasks_left, request.call);
      plan_.nodes.push_back({.kind = Node::Kind::kTaskLeft, .lost = request.lost});
    }
  }

  void BuildTree() {
    position_ = plan_.abort_steps;
    steps_ = plan_.steps;
    for (int i = 0; i < position_; ++i) TakeCall(domain_, steps_);
    for (const Decision& decision : decisions_) {
      AddSteps(std::min(decision.span.begin, plan_.step_count));
      if (in_.ok()) plan_.outdated ? AddOutdatedDecision(decision) : AddDecision(decision);
    }
    AddSteps(plan_.step_count);
    if (!plan_.tasks_left.empty()) AddPause({.kind = Node::Kind::kPaused});
    for (std::size_t i = 0; const CallView call : CallList(domain_, plan_.tasks_left)) {
      const Node node{.kind = Node::Kind::kTaskLeft, .lost = lost_tasks_[i++]};
      call.callee() == kPause && !node.lost ? AddPause(node) : AddLeaf(node, call.callee());
    }
    while (next_request_ < requests_.size()) OpenRequest();
  }

  void AddSteps(int end) {
    while (position_ < end) {
      AddLeaf({.kind = Node::Kind::kStep, .lost = lost_steps_[position_]},
              TakeCall(domain_, steps_).front());
    }
  }

  void AddLeaf(Node node, Word callee) {
    if (!FindParent(callee, /*is_empty=*/false)) in_.Fail();
    Add(node, callee);
    ++position_;
  }

  // One that no decision takes was requested.
  void AddPause(Node node) {
    CloseParents(kPause, /*is_empty=*/true);
    if (parents_.empty() && next_request_ < requests_.size() &&
        requests_[next_request_].span.began_before_pause()) {
      OpenRequest();
    }
    Add(node, kPause);
  }

  void AddDecision(Decision decision) {
    const Word callee = plan_.words[decision.node.at];
    const int option = decision.node.option;
    const int tree_parent = methods_.OptionsOf(callee)[option].parent;
    if (tree_parent >= 0) {
      while (!parents_.empty() && parents_.back().tree_nodes == 0) parents_.pop_back();
      const Node* const above = parents_.empty() ? nullptr : &plan_.nodes[parents_.back().node];
      if (above == nullptr || plan_.words[above->at] != callee || above->option != tree_parent) {
        return void(in_.Fail());
      }
      --parents_.back().tree_nodes;
    } else if (!FindParent(callee, decision.span.begin == decision.span.end)) {
      return;  // It has no steps, and is what was left of a requested task at a `pause`.
    }

    Parent own{.node = AddBegun(decision, callee), .end = decision.span.end};
    const Task& task = domain_.task(callee);
    if (task.tree) {
      const TreeNode& node = TreeNodeAt(*task.tree, option);
      own.subtasks = node.subtasks;
      own.tree_nodes = node.form == TreeNode::Form::kSelector ? 1 : node.children.size();
    } else {
      own.subtasks = task.methods[option].subtasks;
      own.any_order = task.methods[option].any_order;
    }
    parents_.push_back(own);
  }

  static const TreeNode& TreeNodeAt(const TreeNode& root, int option) {
    const TreeNode* found = &root;
    ForEachNode(root, [&](const TreeNode& node) {
      if (option-- == 0) found = &node;
    });
    return *found;
  }

  // Only its `on_abort` calls count, so the word before those becomes a call that is lost.
  void AddOutdatedDecision(Decision decision) {
    Node& node = decision.node;
    if (decision.span.begin == decision.span.end || !FindParent(kPause, /*is_empty=*/false)) return;
    node.at = node.aborts - 1;
    plan_.words[node.at] = kPause;
    node.lost = true;
    parents_.push_back({.node = AddBegun(decision, kPause), .end = decision.span.end});
  }

  int AddBegun(Decision decision, Word callee) {
    decision.node.begun = decision.node.before_pause = decision.span.began_before_pause();
    return Add(decision.node, callee);
  }

  // Leaves the parent of a call at this position on top. Returns false if no request has the call.
  bool FindParent(Word callee, bool is_empty) {
    for (CloseParents(callee, is_empty); parents_.empty(); CloseParents(callee, is_empty)) {
      if (next_request_ == requests_.size()) return false;
      OpenRequest();
    }
    return true;
  }

  void CloseParents(Word callee, bool is_empty) {
    const auto takes = [&](const Parent& parent) {
      return position_ < parent.end ||
             (is_empty &&
              (parent.requested == callee || FindSubtask(parent, callee) != parent.subtasks.end()));
    };
    while (!parents_.empty() && !takes(parents_.back())) parents_.pop_back();
  }

  static std::span<const Subtask>::iterator FindSubtask(const Parent& parent, Word callee) {
    return std::ranges::find(parent.subtasks, callee, &Subtask::callee);
  }

  void OpenRequest() {
    const Request& request = requests_[next_request_++];
    parents_.clear();
    Parent own{.end = request.span.end};
    const Word callee = request.call.front();
    if (plan_.outdated || !domain_.is_action(callee)) {
      Node node{.kind = Node::Kind::kDecision,
                .edit = Node::Edit::kBody,  // So it has no method.
                .lost = request.lost,
                .lap_is_over = true,
                .at = static_cast<int>(plan_.words.size())};
      Append(plan_.words, request.call);
      node.aborts = node.words_end = static_cast<int>(plan_.words.size());
      own.node = AddBegun({node, request.span}, callee);
      if (!request.lost && !request.span.began_before_pause()) own.requested = callee;
    }
    parents_.push_back(own);
  }

  int Add(Node node, Word callee) {
    if (!parents_.empty()) {
      Parent& parent = parents_.back();
      node.parent = parent.node;
      if (parent.requested == callee) parent.requested.reset();
      const auto subtask = FindSubtask(parent, callee);
      if (subtask != parent.subtasks.end() && !parent.any_order) {
        parent.subtasks = {subtask + (subtask->loops.empty() ? 1 : 0), parent.subtasks.end()};
      }
    }
    plan_.nodes.push_back(node);
    return static_cast<int>(plan_.nodes.size()) - 1;
  }

  const Domain& domain_;
  const MethodTable& methods_;
  NameReader& in_;
  RunningPlan plan_;

  LostCalls lost_steps_;
  LostCalls lost_tasks_;
  int last_position_ = 0;
  std::vector<Word> requested_;    // A call that is lost is a `pause` here.
  std::vector<Request> requests_;  // Those that were unfinished when the plan was made.
  std::vector<Decision> decisions_;

  int position_ = 0;  // Of the next step or task left.
  Words steps_;       // From that one on.
  std::size_t next_request_ = 0;
  std::vector<Parent> parents_;
};

}  // namespace

RunningPlan ReadFormat1(const Program& program, std::string_view version, NameReader& in) {
  return Format1Reader(program, in).Read(version);
}

}  // namespace htn
