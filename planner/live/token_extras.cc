#include "planner/live/token_extras.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "planner/model/names.h"
#include "planner/model/walk.h"
#include "planner/search/past.h"

namespace htn {
namespace {

using Extra = RunningPlan::Extra;

Types LoopTypes(const Task& task, const Subtask& subtask) {
  Types types;
  for (const int local : LoopLocals(subtask.loops)) types.push_back(task.locals[local].type);
  return types;
}

void WriteItem(const Task& task, int option, const ShortWords& item, NameWriter& out) {
  out.Number(item.front());
  out.Values(LoopTypes(task, task.methods[option].subtasks[item.front()]), item.data() + 1);
}

void WriteMethod(const Task& task, Word option, NameWriter& out) {
  out.Text(task.name);
  out.Text(task.methods[option].name);
  out.Number(option);
}

void WriteExtra(const Domain& domain, const RunningPlan& plan, const Extra& extra,
                NameWriter& out) {
  for (const int number : {extra.node, static_cast<int>(extra.kind), int{extra.is_over}})
    out.Number(number);
  const RunningPlan::Node& node = plan.nodes[extra.node];
  if (extra.kind == ExtraKind::kHold) {
    const Variable& variable = domain.variables[extra.words.front()];
    out.Text(variable.name);
    out.Values(Types(variable.keys.begin(), variable.keys.end()), extra.words.data() + 1);
  } else if (extra.kind == ExtraKind::kCooldown) {
    out.Number(extra.words[0]);
    WriteMethod(domain.task(extra.words[1]), extra.words[2], out);
  } else {
    if (extra.kind == ExtraKind::kCall)
      WriteItem(domain.task(plan.words[node.at]), node.option, extra.item, out);
    if (!extra.is_over) out.Call(extra.words);
  }
}

void WriteMemory(const Domain& domain, const MethodTable& methods, const Memory& memory,
                 NameWriter& out) {
  const Word callee = memory.choice.front();
  const Task& task = domain.task(callee);
  out.Number(static_cast<Word>(memory.kind));
  WriteMethod(task, memory.option, out);
  if (memory.kind == Memory::Kind::kCooldown) return out.Number(memory.until.count());
  out.Call(memory.choice);
  out.Values(VariableTypes(task, task.methods[memory.option].choice, true),
             memory.choice.data() + CallSize(domain, callee));
  if (memory.kind == Memory::Kind::kStay) return;
  out.Number(methods.OptionsOf(callee)[memory.option].body);
  out.Number(std::ssize(memory.finished));
  for (const ShortWords& item : memory.finished) WriteItem(task, memory.option, item, out);
}

// Each of its functions reads a whole part, and gives nothing if that is lost.
class ExtraReader {
 public:
  ExtraReader(const Domain& domain, const MethodTable& methods, NameReader& in,
              const RunningPlan& plan)
      : domain_(domain), methods_(methods), in_(in), plan_(plan) {}

  std::optional<Extra> ReadExtra() {
    last_node_ = in_.Within(last_node_, static_cast<int>(plan_.nodes.size()) - 1);
    Extra extra{.kind = static_cast<ExtraKind>(in_.Within(0, 3)),
                .is_over = in_.Within(0, 1) != 0,
                .node = last_node_};
    if (!in_.ok()) return std::nullopt;
    const RunningPlan::Node& node = plan_.nodes[extra.node];
    if (node.kind != RunningPlan::Node::Kind::kDecision ||
        (extra.is_over && extra.kind < ExtraKind::kCooldown))
      in_.Fail();
    words_.clear();
    bool is_known = true;
    if (extra.kind == ExtraKind::kHold) {
      is_known = ReadHold();
    } else if (extra.kind == ExtraKind::kCooldown) {
      const Word seconds = in_.Number();
      const std::optional<Named> method = ReadMethod();
      is_known = method.has_value();
      if (method) words_ = {seconds, method->callee, method->option};
    } else if (extra.kind == ExtraKind::kAlongside) {
      is_known = in_.Call(in_.Text(), NameReader::Callees::kActions, words_);
    } else {
      std::optional<Named> method;
      if (MethodOf(domain_, plan_, node) != nullptr) method = {plan_.words[node.at], node.option};
      // A call that has lost an object stays, as a `pause`, since it may turn out to be finished.
      ReadItem(method, extra.item);
      is_known = !extra.item.empty();
      if (!extra.is_over) in_.Call(in_.Text(), NameReader::Callees::kAny, words_);
    }
    extra.words.assign(words_.begin(), words_.end());
    return is_known ? std::optional(std::move(extra)) : std::nullopt;
  }

  std::optional<Memory> ReadMemory() {
    Memory memory{.kind = static_cast<Memory::Kind>(in_.Within(0, 2))};
    std::optional<Named> method = ReadMethod();
    if (memory.kind == Memory::Kind::kCooldown) {
      memory.until = std::clamp(Time{in_.Number()}, Time{0}, 2 * kForever);
      if (method) memory.choice = {method->callee};
    } else if (!ReadChoice(method, memory.choice)) {
      method.reset();
    }
    if (memory.kind == Memory::Kind::kResume) {
      const Word body = in_.Number();
      if (method && methods_.OptionsOf(method->callee)[method->option].body != body) method.reset();
      for (int count = in_.Count(); count > 0 && in_.ok(); --count) {
        if (ShortWords item; ReadItem(method, item)) memory.finished.push_back(std::move(item));
      }
      std::ranges::sort(memory.finished);
    }
    if (!method) return std::nullopt;
    memory.option = method->option;
    return memory;
  }

 private:
  struct Named {
    Word callee;
    int option;
  };

  // Two methods may have one name, so the position is tried first.
  std::optional<Named> ReadMethod() {
    const std::optional<int> callee = FindCallee(domain_, in_.Text());
    const std::string_view name = in_.Text();
    const int position = in_.Within(0);
    if (!callee || domain_.is_action(*callee)) return std::nullopt;
    const std::vector<Method>& methods = domain_.task(*callee).methods;
    if (position < std::ssize(methods) && methods[position].name == name)
      return Named{*callee, position};
    const auto found = std::ranges::find(methods, name, &Method::name);
    if (found == methods.end()) return std::nullopt;
    return Named{*callee, static_cast<int>(found - methods.begin())};
  }

  bool ReadHold() {
    const std::optional<int> number = FindVariable(domain_, in_.Text());
    const Variable* const variable = number ? &domain_.variables[*number] : nullptr;
    const bool fits = variable != nullptr && variable->scope == Scope::kWorld &&
                      variable->type.kind == Kind::kBool;
    const Types types = fits ? Types(variable->keys.begin(), variable->keys.end()) : Types();
    words_ = {number.value_or(0)};
    return in_.Values(fits ? &types : nullptr, types.size(), words_);
  }

  bool ReadChoice(std::optional<Named> method, ShortWords& choice) {
    words_.clear();
    const bool has_call = in_.Call(in_.Text(), NameReader::Callees::kAny, words_);
    const bool fits = has_call && method && words_.front() == method->callee;
    Types types;
    if (fits) {
      const Task& task = domain_.task(method->callee);
      types = VariableTypes(task, task.methods[method->option].choice, true);
    }
    const bool is_known = in_.Values(fits ? &types : nullptr, types.size(), words_);
    choice.assign(words_.begin(), words_.end());
    return is_known;
  }

  // The item is empty if the method has no such call, and has nulls if an object is gone.
  bool ReadItem(std::optional<Named> method, ShortWords& item) {
    std::vector<Word> words = {in_.Within(0)};
    const Task* const task = method ? &domain_.task(method->callee) : nullptr;
    const std::span<const Subtask> subtasks =
        method ? std::span(task->methods[method->option].subtasks) : std::span<const Subtask>();
    const bool fits = words.front() < std::ssize(subtasks);
    const Types types = fits ? LoopTypes(*task, subtasks[words.front()]) : Types();
    const bool is_known = in_.Values(fits ? &types : nullptr, types.size(), words);
    words.resize(fits ? 1 + types.size() : 0, kNull);
    item.assign(words.begin(), words.end());
    return is_known;
  }

  const Domain& domain_;
  const MethodTable& methods_;
  NameReader& in_;
  const RunningPlan& plan_;
  int last_node_ = 0;
  std::vector<Word> words_;
};

}  // namespace

void WriteExtras(const Domain& domain, const MethodTable& methods, const RunningPlan& plan,
                 NameWriter& out) {
  out.Number(std::ssize(plan.places));
  for (const Word place : plan.places) out.Number(place);
  out.Number(std::ssize(plan.extras));
  for (const Extra& extra : plan.extras) WriteExtra(domain, plan, extra, out);
  out.Number(std::ssize(plan.memories));
  for (const Memory& memory : plan.memories) WriteMemory(domain, methods, memory, out);
}

void ReadExtras(const Domain& domain, const MethodTable& methods, NameReader& in,
                RunningPlan& plan) {
  for (int count = in.Within(0, plan.step_count); count > 0; --count)
    plan.places.push_back(in.Number());
  ExtraReader reader(domain, methods, in, plan);
  for (int count = in.Count(); count > 0 && in.ok(); --count) {
    if (std::optional<Extra> extra = reader.ReadExtra()) plan.extras.push_back(*std::move(extra));
  }
  for (int count = in.Count(); count > 0 && in.ok(); --count) {
    if (std::optional<Memory> memory = reader.ReadMemory())
      plan.memories.push_back(*std::move(memory));
  }
}

}  // namespace htn
