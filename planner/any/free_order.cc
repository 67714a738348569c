#include "planner/any/free_order.h"

#include <algorithm>
#include <map>
#include <utility>

#include "planner/model/lists.h"

namespace htn::any {
namespace {

constexpr std::int64_t kMaxOrderTerms = 250'000;  // In the calls of all the new tasks together.

class OrderWriter {
 public:
  explicit OrderWriter(Domain& domain)
      : domain_(domain), flag_{Kind::kEnum, static_cast<int>(domain.enums.size())} {
    domain.enums.push_back({":progress", {"waiting", "done"}});
  }

  // Returns false if the new tasks have become too large.
  bool Rewrite(const Definition& owner, std::vector<Subtask>& subtasks, PartialOrder& order) {
    if (order.empty()) return true;
    Task task;
    task.name = ":order";
    Subtask start{.callee = domain_.callee_count() + static_cast<int>(tasks_.size())};
    std::map<int, int> parameters;  // By the owner's local.
    for (Subtask& subtask : subtasks) {
      for (Expression& argument : subtask.arguments) {
        if (argument.op != Op::kLocal) continue;
        const auto [parameter, is_new] = parameters.try_emplace(argument.index, task.locals.size());
        if (is_new) {
          task.locals.push_back(owner.locals[argument.index]);
          start.arguments.push_back(argument);
        }
        argument.index = parameter->second;
      }
    }
    const int first_flag = static_cast<int>(task.locals.size());
    task.locals.resize(first_flag + subtasks.size(), {":done", flag_});
    task.parameter_count = static_cast<int>(task.locals.size());
    terms_ += std::ssize(subtasks) * task.parameter_count;
    if (terms_ > kMaxOrderTerms) return false;
    start.arguments.resize(task.locals.size(), Flag(false));

    Subtask again{.callee = start.callee};
    for (int i = 0; i < task.parameter_count; ++i)
      again.arguments.push_back({.op = Op::kLocal, .type = task.locals[i].type, .index = i});
    const auto test = [&](int position, bool is_done) {
      return Expression{.op = Op::kEqual,
                        .operands = {again.arguments[first_flag + position], Flag(is_done)}};
    };
    htn::Method end;
    for (int i = 0; i < std::ssize(subtasks); ++i) {
      htn::Method& method = task.methods.emplace_back();
      method.choice.when.push_back(test(i, false));
      for (const int earlier : order[i]) method.choice.when.push_back(test(earlier, true));
      method.subtasks = {std::move(subtasks[i]), again};
      method.subtasks.back().arguments[first_flag + i] = Flag(true);
      end.choice.when.push_back(test(i, true));
    }
    task.methods.push_back(std::move(end));
    tasks_.push_back(std::move(task));
    subtasks = {std::move(start)};
    order.clear();
    return true;
  }

  void Finish() {
    for (Task& task : tasks_) domain_.tasks.push_back(std::move(task));
  }

 private:
  Expression Flag(bool is_done) const { return {.type = flag_, .value = is_done ? 1 : 0}; }

  Domain& domain_;
  const Type flag_;
  std::vector<Task> tasks_;
  std::int64_t terms_ = 0;
};

}  // namespace

Freedom FreedomOf(const Domain& domain, Words calls, const Script* script) {
  Freedom freedom = Freedom::kNone;
  if (!domain.hddl) return freedom;
  std::vector<bool> reached(domain.callee_count());
  std::vector<Word> open;
  const auto reach = [&](Word callee) {
    if (callee == kPause || domain.is_action(callee) || reached[callee]) return;
    reached[open.emplace_back(callee)] = true;
  };
  const auto visit = [&](const auto& network) {
    for (const Subtask& subtask : network.subtasks) {
      reach(subtask.callee);
      if (network.partial_order.empty()) continue;
      freedom = std::max(
          freedom, domain.is_action(subtask.callee) ? Freedom::kOrders : Freedom::kInterleaving);
    }
  };
  if (script != nullptr) {
    visit(*script);
  } else {
    while (!calls.empty()) reach(TakeCall(domain, calls).front());
  }
  while (!open.empty()) {
    const Task& task = domain.task(open.back());
    open.pop_back();
    for (const htn::Method& method : task.methods) visit(method);
  }
  return freedom;
}

std::unique_ptr<FreeOrder> WithFreeOrder(const Domain& domain, const Script* script) {
  auto free = std::make_unique<FreeOrder>();
  free->domain = domain;
  OrderWriter writer(free->domain);
  if (script != nullptr) {
    Script& copy = free->script.emplace(*script);
    if (!writer.Rewrite(copy, copy.subtasks, copy.partial_order)) return nullptr;
  }
  for (Task& task : free->domain.tasks) {
    for (htn::Method& method : task.methods) {
      if (!writer.Rewrite(task, method.subtasks, method.partial_order)) return nullptr;
    }
  }
  writer.Finish();
  return free;
}

std::vector<Word> WithoutOrderTasks(const Domain& original, const FreeOrder& free,
                                    Words decomposition) {
  std::vector<Word> words;
  while (!decomposition.empty()) {
    const Words call = TakeCall(free.domain, decomposition);
    const bool is_own = call.front() < original.callee_count();
    if (is_own) Append(words, call);
    if (original.is_action(call.front())) continue;
    const Word method = decomposition.front();
    decomposition = decomposition.subspan(2);
    if (is_own) {
      words.insert(words.end(),
                   {method, std::ssize(original.task(call.front()).methods[method].subtasks)});
    }
  }
  return words;
}

}  // namespace htn::any
