#include "planner/any/lowering.h"

#include <algorithm>
#include <utility>

#include "planner/any/formula_lowering.h"

namespace htn::any {
namespace {

class Lowering {
 public:
  Lowering(const Domain& domain, Model& model)
      : domain_(domain),
        model_(model),
        formulas_(domain, model.sorts),
        reached_(domain.callee_count()) {
    model.methods_of.resize(domain.callee_count());
  }

  bool Run(Words calls, const Script* script, Words goal) {
    Begin(0, 0);
    Step step;
    if (script != nullptr) {
      Naming naming(*script);
      AddBody(script->choice, script->subtasks, naming, step);
      for (const Expression& part : script->goal) formulas_.AddCondition(part, naming, step);
    }
    for (const Word* call = calls.data(); call != calls.data() + calls.size();) {
      if (const Word callee = *call++; callee != kPause) {
        const Definition& definition = domain_.callee(callee);
        for (int i = 0; i < definition.parameter_count; ++i) {
          step.arguments.push_back(Constant(definition.locals[i].type, *call++));
        }
        if (!formulas_.ok()) return false;
        AddCall(static_cast<int>(callee), step);
      }
    }
    if (!formulas_.is_possible()) {  // The root stays, as one step that cannot be taken.
      model_.steps.clear();
      step = {.formulas = {{.form = Formula::Form::kSome}}};
    }
    Finish(step);
    AddGoal(goal);
    for (std::size_t i = 0; i < tasks_.size() && formulas_.ok(); ++i) AddTask(tasks_[i]);
    return formulas_.ok();
  }

 private:
  Term Constant(Type type, Word word) {
    formulas_.SortOf(type);
    return {.sort = formulas_.ok() ? model_.sorts.ValueOf(type, word) : kNothing};
  }

  void AddGoal(Words goal) {
    for (const Word* fact = goal.data(); fact != goal.data() + goal.size();) {
      Literal literal{.predicate = static_cast<int>(*fact++)};
      const Variable& variable = domain_.variables[literal.predicate];
      formulas_.Require(FormulaLowering::IsPredicate(variable));
      if (!formulas_.ok()) return;
      for (const Type key : variable.keys) literal.terms.push_back(Constant(key, *fact++));
      literal.positive = *fact++ != 0;
      model_.goal.push_back(std::move(literal));
    }
    std::sort(model_.goal.begin(), model_.goal.end(), [](const Literal& a, const Literal& b) {
      if (a.kind() != b.kind()) return a.kind() < b.kind();
      return std::ranges::lexicographical_compare(a.terms, b.terms, {}, &Term::sort, &Term::sort);
    });
  }

  void AddTask(int callee) {
    const Task& task = domain_.task(callee);
    formulas_.Require(!task.tree);
    for (std::size_t i = 0; i < task.methods.size() && formulas_.ok(); ++i) {
      const htn::Method& source = task.methods[i];
      formulas_.Require(!source.any_order && source.alongside.empty() && source.holds.empty());
      Begin(callee, static_cast<int>(i));
      Naming naming(task);
      formulas_.Grow(naming.terms.size() / 16);
      Step step;
      AddBody(source.choice, source.subtasks, naming, step);
      if (formulas_.is_possible()) {
        method().head.assign(naming.terms.begin(), naming.terms.begin() + task.parameter_count);
        Finish(step);
        model_.methods_of[callee].push_back(static_cast<int>(model_.methods.size()) - 1);
      } else {
        model_.steps.resize(method().first_step);
        model_.methods.pop_back();
      }
    }
  }

  Method& method() { return model_.methods.back(); }

  void Begin(int task, int position) {
    model_.methods.emplace_back().task = task;
    method().position = position;
    method().first_step = static_cast<int>(model_.steps.size());
    formulas_.Begin(method().frame);
  }

  // Leaves in `step` the conditions that no subtask took.
  void AddBody(const Choice& choice, std::span<const Subtask> subtasks, Naming& naming,
               Step& step) {
    formulas_.Require(!choice.limit);
    std::vector<int> locals(naming.definition.parameter_count);
    for (std::size_t i = 0; i < locals.size(); ++i) locals[i] = static_cast<int>(i);
    locals.insert(locals.end(), choice.with.begin(), choice.with.end());
    for (const int local : locals) {
      naming.terms[local] = formulas_.NewVariable(naming.definition.locals[local].type);
      formulas_.Narrow(naming.terms[local], kAnything);
    }
    for (const Expression& condition : choice.when) MergeEqualLocals(condition, locals, naming);
    for (const Expression& condition : choice.when) formulas_.AddCondition(condition, naming, step);
    AddLets(choice.lets, naming);
    for (const Subtask& subtask : subtasks) {
      formulas_.Require(subtask.loops.empty());
      if (subtask.callee == kPause || !formulas_.ok()) continue;
      for (const Expression& argument : subtask.arguments) {
        step.arguments.push_back(formulas_.LowerTerm(argument, naming));
      }
      AddCall(subtask.callee, step);
    }
  }

  void MergeEqualLocals(const Expression& condition, std::span<const int> locals, Naming& naming) {
    const auto is_local = [](const Expression& side) { return side.op == Op::kLocal; };
    if (condition.op != Op::kEqual || !formulas_.ok() ||
        !std::all_of(condition.operands.begin(), condition.operands.end(), is_local)) {
      return;
    }
    const Term kept = naming.terms[condition.operands[0].index];
    const Term merged = naming.terms[condition.operands[1].index];
    formulas_.Narrow(kept, merged.In(method().frame.data()));
    formulas_.Grow(locals.size());
    for (const int local : locals) {
      if (naming.terms[local] == merged) naming.terms[local] = kept;
    }
  }

  void AddLets(std::span<const Let> lets, Naming& naming) {
    for (const Let& let : lets) naming.terms[let.local] = formulas_.LowerTerm(let.value, naming);
  }

  // `step` holds the arguments, and is left empty.
  void AddCall(int callee, Step& step) {
    const Definition& definition = domain_.callee(callee);
    for (std::size_t i = 0; i < step.arguments.size(); ++i) {
      formulas_.Narrow(step.arguments[i], formulas_.SortOf(definition.locals[i].type));
    }
    step.callee = callee;
    step.kind = domain_.is_action(callee) ? Step::Kind::kAction : Step::Kind::kTask;
    if (domain_.is_action(callee)) {
      const Action& action = domain_.actions[callee];
      formulas_.Require(!action.optional);
      Naming naming(action);
      formulas_.Grow(naming.terms.size());
      std::copy(step.arguments.begin(), step.arguments.end(), naming.terms.begin());
      for (const Expression& condition : action.when)
        formulas_.AddCondition(condition, naming, step);
      AddLets(action.lets, naming);
      formulas_.AddEffects(action, naming, step);
      MustBind(step.arguments, step);
    } else if (!reached_[callee]) {
      reached_[callee] = true;
      tasks_.push_back(callee);
    }
    Push(step);
  }

  // A method gives its caller a value for every argument. A tail call does so for its own.
  void Finish(Step& step) {
    if (step.literals.empty() && step.formulas.empty() &&
        method().first_step < static_cast<int>(model_.steps.size()) &&
        model_.steps.back().kind == Step::Kind::kTask) {
      model_.steps.back().is_tail = true;
    }
    MustBind(method().head, step);
    method().last_step = static_cast<int>(model_.steps.size());
    Push(step);
  }

  static void MustBind(const Terms& terms, Step& step) {
    for (const Term& term : terms) {
      if (term.is_variable()) step.must_bind.push_back(term.variable);
    }
  }

  void Push(Step& step) {
    step.method = static_cast<int>(model_.methods.size()) - 1;
    step.condition_count = step.literals.size();
    std::sort(step.must_bind.begin(), step.must_bind.end());
    step.must_bind.erase(std::unique(step.must_bind.begin(), step.must_bind.end()),
                         step.must_bind.end());
    model_.steps.push_back(std::exchange(step, {}));
    formulas_.EndStep();
  }

  const Domain& domain_;
  Model& model_;
  FormulaLowering formulas_;
  std::vector<bool> reached_;
  std::vector<int> tasks_;
};

}  // namespace

std::optional<Model> Lower(const Domain& domain, const Objects& objects, Words calls,
                           const Script* script, Words goal) {
  Model model{Sorts(domain, objects)};
  if (!Lowering(domain, model).Run(script != nullptr ? Words() : calls, script, goal)) {
    return std::nullopt;
  }
  model.is_static.assign(domain.variables.size(), true);
  for (const Step& step : model.steps) {
    for (const Effect& effect : step.effects) model.is_static[effect.literal.predicate] = false;
  }
  return model;
}

}  // namespace htn::any
