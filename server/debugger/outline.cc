#include "server/debugger/outline.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/explain/trace_wording.h"
#include "planner/model/spelling.h"
#include "server/debugger/namer.h"

namespace htn::server {
namespace {

using Clauses = google::protobuf::RepeatedPtrField<v1::Clause>;

void AddClause(Clauses& clauses, const char* key, const std::string& text) {
  if (text.empty()) return;
  v1::Clause& clause = *clauses.Add();
  clause.set_key(key);
  clause.set_text(text);
}

// Writes the parts of one definition much as its author did.
class Outliner {
 public:
  Outliner(const Domain& domain, const Definition& definition, v1::CalleeOutline& out)
      : domain_(domain), definition_(definition), out_(out) {
    out_.set_location(SpellLocation(domain, definition.location));
  }

  void Add(const Action& action) {
    Clauses& clauses = *out_.mutable_clauses();
    AddClause(clauses, "when", Text(action.when));
    AddClause(clauses, "let", Text(action.lets));
    AddClause(clauses, "effect", Text(action.effects));
    AddClause(clauses, "expect", Text(action.expects));
    AddClause(clauses, "while", Text(action.holds_while));
    AddClause(clauses, "cost", Text(action.cost));
    AddClause(clauses, "chance", Text(action.chance));
    AddClause(clauses, "reward", Text(action.reward));
    AddClause(clauses, "timeout", Text(action.timeout));
    AddClause(clauses, "until", Text(action.until));
    AddClause(clauses, "retry_after", Text(action.retry_after));
    if (action.optional) AddClause(clauses, "optional", "true");
    if (action.instant) AddClause(clauses, "instant", "true");
    if (!action.interruptible) AddClause(clauses, "interruptible", "false");
  }

  void Add(const Task& task) {
    if (task.tree) Add(*task.tree, 0);
    for (const Method& method : task.methods) {
      v1::Branch& branch = AddBranch(v1::BRANCH_KIND_METHOD, method.location, method.choice);
      branch.set_name(method.name);
      Clauses& clauses = *branch.mutable_clauses();
      AddClause(clauses, task.order == Task::Order::kWeight ? "weight" : "utility",
                Text(method.rank));
      AddClause(clauses, "stay", Text(method.stay));
      // A method without a `while` has its `stay` for one.
      if (Text(method.holds_while) != Text(method.stay))
        AddClause(clauses, "while", Text(method.holds_while));
      if (method.margin != 0) AddClause(clauses, "margin", SpellFloat(method.margin));
      if (method.any_order) AddClause(clauses, "any_order", "true");
      if (method.interrupts)
        AddClause(clauses, "interrupts", *method.interrupts ? "true" : "false");
      if (!method.interruptible) AddClause(clauses, "interruptible", "false");
      AddClause(clauses, "cooldown", Text(method.cooldown));
      if (method.resume) AddClause(clauses, "resume", "true");
      AddClause(clauses, "alongside", Text(method.alongside));
      AddClause(clauses, "holds", Text(method.holds));
      AddSubtasks(method.subtasks, /*on_abort=*/false, branch);
      AddSubtasks(method.on_abort, /*on_abort=*/true, branch);
    }
  }

 private:
  // Loading bounds a tree's depth.
  void Add(const TreeNode& node, int depth) {
    constexpr std::array kKinds = {v1::BRANCH_KIND_SELECTOR, v1::BRANCH_KIND_SEQUENCE,
                                   v1::BRANCH_KIND_CONDITION, v1::BRANCH_KIND_DO,
                                   v1::BRANCH_KIND_PICK};
    v1::Branch& branch = AddBranch(kKinds[static_cast<int>(node.form)], node.location, node.choice);
    branch.set_depth(depth);
    AddSubtasks(node.subtasks, /*on_abort=*/false, branch);
    for (const TreeNode& child : node.children) Add(child, depth + 1);
  }

  v1::Branch& AddBranch(v1::BranchKind kind, Location location, const Choice& choice) {
    v1::Branch& branch = *out_.add_branches();
    branch.set_kind(kind);
    branch.set_location(SpellLocation(domain_, location));
    Clauses& clauses = *branch.mutable_clauses();
    AddClause(clauses, "with", Text(choice.with));
    AddClause(clauses, "when", Text(choice.when));
    AddClause(clauses, "let", Text(choice.lets));
    AddClause(clauses, "score", Text(choice.score));
    if (choice.limit) AddClause(clauses, "limit", Cat(*choice.limit));
    return branch;
  }

  void AddSubtasks(const std::vector<Subtask>& subtasks, bool on_abort, v1::Branch& branch) const {
    for (const Subtask& subtask : subtasks) {
      v1::SubtaskOutline& out = *branch.add_subtasks();
      out.set_callee(subtask.callee);
      out.set_text(Text(subtask));
      out.set_on_abort(on_abort);
    }
  }

  // A conversion has no text of its own.
  std::string Text(const Expression& expression) const {
    const bool wraps = expression.text.empty() && expression.operands.size() == 1;
    return wraps ? Text(expression.operands.front()) : Excerpt(expression.text);
  }
  std::string Text(const std::optional<Expression>& expression) const {
    return expression ? Text(*expression) : "";
  }
  std::string Text(int local) const {
    const auto& [name, type] = definition_.locals[local];
    return Cat(SpellType(domain_, type), " ", name);
  }
  std::string Text(const Let& let) const {
    return Cat(definition_.locals[let.local].name, " = ", Text(let.value));
  }
  std::string Text(const Assignment& assignment) const {
    constexpr std::array kSigns = {" = ", " += ", " -= ", " *= "};
    return Cat(Text(assignment.target), kSigns[static_cast<int>(assignment.mode)],
               Text(assignment.value), Suffix(assignment.loops));
  }
  std::string Text(const Subtask& call) const {
    std::string text = call.callee == kPause ? "pause" : domain_.callee(call.callee).name;
    if (!call.arguments.empty()) text += Cat("(", Text(call.arguments), ")");
    return text + Suffix(call.loops);
  }
  std::string Text(const Hold& hold) const { return Text(hold.entry) + Suffix(hold.loops); }
  template <typename Item>
  std::string Text(const std::vector<Item>& items) const {
    std::string text;
    for (const Item& item : items) text += Cat(text.empty() ? "" : ", ", Text(item));
    return text;
  }

  std::string Suffix(const std::vector<Loop>& loops) const {
    std::string text;
    for (const Loop& loop : loops) {
      if (loop.local) {
        const Local& local = definition_.locals[*loop.local];
        text += Cat(" for ", local.name, " in ", SpellType(domain_, local.type));
      }
      if (loop.filter) text += Cat(" if ", Text(*loop.filter));
    }
    return text;
  }

  const Domain& domain_;
  const Definition& definition_;
  v1::CalleeOutline& out_;
};

}  // namespace

void Outline(const Domain& domain, v1::DescribeDomainReply& reply) {
  for (const Action& action : domain.actions) {
    Outliner(domain, action, *reply.add_callees()).Add(action);
  }
  for (const Task& task : domain.tasks) Outliner(domain, task, *reply.add_callees()).Add(task);

  const Objects none;  // No default names an object.
  const Namer namer(domain, none);
  for (const Variable& variable : domain.variables) {
    reply.add_initial_values(namer.Value(variable.type, variable.initial.data()));
  }
  namer.AddFacts(domain.default_facts, *reply.mutable_defaults());
}

}  // namespace htn::server
