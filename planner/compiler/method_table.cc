#include "planner/compiler/method_table.h"

#include <optional>

#include "planner/base/hash128.h"
#include "planner/model/spelling.h"

namespace htn {
namespace {

using Option = MethodTable::Option;

class Hasher {
 public:
  Hasher(const Domain& domain, const Definition& owner, std::vector<std::optional<Word>>& derived)
      : domain_(domain), owner_(owner), derived_(derived) {}

  std::uint32_t value() const { return static_cast<std::uint32_t>(hash_.low); }

  void Add(Word word) { hash_ = hash_.Then(word); }
  void Add(std::string_view text) { hash_ = hash_.Then(text); }
  template <typename T>
  void Add(const std::vector<T>& items) {
    Add(Word{std::ssize(items)});
    for (const T& item : items) Add(item);
  }

  void Add(const Expression& expression) {
    Add(static_cast<Word>(expression.op));
    const Type type = expression.type;
    if (expression.op == Op::kLocal) {
      Add(owner_.locals[expression.index].name);
    } else if (expression.op == Op::kVariable) {
      Add(domain_.variables[expression.index].name);
    } else if (expression.op == Op::kDerived) {
      Add(HashOfDerived(expression.index));
    } else if (expression.op == Op::kObject) {
      Add(domain_.object_types[expression.index].constants[expression.value]);
    } else if (expression.op == Op::kIsA) {
      Add(domain_.object_types[expression.index].name);
    } else if (expression.op == Op::kConstant && type.kind == Kind::kEnum) {
      Add(domain_.enums[type.index].members[expression.value]);
    } else {
      Add(expression.op == Op::kComponent ? expression.index : expression.value);
    }
    Add(expression.operands);
    Add(expression.loops);
  }

  void Add(const Loop& loop) {
    if (loop.local) AddLocal(*loop.local);
    if (loop.filter) Add(*loop.filter);
  }

  void Add(const Subtask& subtask) {
    Add(subtask.callee == kPause ? "pause" : domain_.callee(subtask.callee).name);
    Add(subtask.arguments);
    Add(subtask.loops);
  }

  void Add(const Hold& hold) {
    Add(hold.entry);
    Add(hold.loops);
  }

  void Add(const TreeNode& node) {
    Add(static_cast<Word>(node.form));
    AddVariables(node.choice);
    Add(node.choice.when);
    Add(node.subtasks);
    Add(node.children);
  }

  void AddVariables(const Choice& choice) {
    for (const int local : choice.with) AddLocal(local);
    for (const Let& let : choice.lets) {
      AddLocal(let.local);
      Add(let.value);
    }
  }

 private:
  void AddLocal(int local) {
    Add(owner_.locals[local].name);
    Add(SpellType(domain_, owner_.locals[local].type));
  }

  Word HashOfDerived(int index) {
    if (!derived_[index]) {
      Hasher inner(domain_, domain_.derived[index], derived_);
      inner.Add(domain_.derived[index].value);
      derived_[index] = inner.value();
    }
    return derived_[index].value_or(0);
  }

  const Domain& domain_;
  const Definition& owner_;
  std::vector<std::optional<Word>>& derived_;
  Hash128 hash_;
};

void ListNodes(const TreeNode& node, int parent, std::uint32_t tree, std::vector<Option>& options) {
  const int own = static_cast<int>(options.size());
  options.push_back({.choice = &node.choice, .parent = parent, .body = tree});
  for (const TreeNode& child : node.children) ListNodes(child, own, tree, options);
}

}  // namespace

MethodTable::MethodTable(const Domain& domain) : options_(domain.actions.size()) {
  std::vector<std::optional<Word>> derived(domain.derived.size());
  for (const Task& task : domain.tasks) {
    std::vector<Option>& options = options_.emplace_back();
    if (task.tree) {
      Hasher tree(domain, task, derived);
      tree.Add(*task.tree);
      ListNodes(*task.tree, -1, tree.value(), options);
    }
    for (const Method& method : task.methods) {
      Hasher body(domain, task, derived);
      body.AddVariables(method.choice);
      body.Add(method.subtasks);
      body.Add(Word{method.any_order});
      body.Add(method.on_abort);
      if (!method.alongside.empty() || !method.holds.empty() || method.resume) {
        body.Add(method.alongside);
        body.Add(method.holds);
        body.Add(Word{method.resume});
      }
      Hasher when(domain, task, derived);
      when.Add(method.choice.when);
      if (!method.stay.empty()) when.Add(method.stay);
      options.push_back({&method.choice, method.name, -1, body.value(), when.value()});
    }
  }
  Hash128 text;
  for (const SourceFile& file : domain.files) text = text.Then(file.text);
  digest_ = text.low;
}

}  // namespace htn
