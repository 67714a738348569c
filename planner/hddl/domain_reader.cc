#include "planner/hddl/domain_reader.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "planner/base/input_limits.h"
#include "planner/base/text.h"
#include "planner/hddl/effects.h"
#include "planner/hddl/implied_objects.h"
#include "planner/hddl/likely_order.h"
#include "planner/hddl/network.h"
#include "planner/hddl/type_tree.h"
#include "planner/model/names.h"

namespace htn {
namespace hddl {
namespace {

class DomainReader {
 public:
  DomainReader(Source& source, Domain& domain, DomainNames& names)
      : source_(source),
        domain_(domain),
        names_(names),
        glossary_(source, domain),
        formulas_(glossary_, &domain.variables) {}

  // Declarations may come in any order, and after their uses.
  void Read(Items sections) {
    DeclareTypes(sections, glossary_, domain_.object_types, names_.extra_parents);
    constants_.resize(domain_.object_types.size());
    glossary_.cost_function = FindCostFunction(sections, source_.symbol_count());
    for (const Item& section : sections) Declare(section);
    for (std::size_t type = 0; type < constants_.size(); ++type) {
      domain_.object_types[type].constants = std::move(constants_[type]);
    }
    domain_.actions.resize(actions_.size());
    domain_.tasks.resize(tasks_.size());
    int number = 0;
    for (std::size_t i = 0; i < actions_.size(); ++i)
      Define(actions_[i], domain_.actions[i], number++);
    for (std::size_t i = 0; i < tasks_.size(); ++i) Define(tasks_[i], domain_.tasks[i], number++);
    // With a declaration missing, each use of it would be a further error.
    if (source_.reporter().failed()) return;

    DeclareImpliedObjects();
    for (std::size_t i = 0; i < actions_.size(); ++i) ReadAction(actions_[i], domain_.actions[i]);
    for (const Entry& method : methods_) ReadMethod(method);
    CompleteCosts();
    WarnOfTasks();
    if (!source_.reporter().failed()) SortPartialOrders();
    IndexNames();
  }

 private:
  // A task, a method or an action.
  struct Entry {
    const Item* section = nullptr;
    const Item* name = nullptr;
    Parts parts;
    std::vector<Parameter> parameters;
  };

  void Declare(const Item& section) {
    switch (section.head()) {
      case kRequirements:
      case kTypes:
        return;
      case kConstants:
        return glossary_.ReadObjects(section.rest(), constants_);
      case kPredicates:
        for (const Item& predicate : section.rest()) DeclareVariable(predicate, Kind::kBool);
        return;
      case kFunctions:
        return glossary_.ForEachTyped(section.rest(), [&](const Item& function, const Item*) {
          if (function.head() == glossary_.cost_function) {
            names_.cost_function = source_.TextOf(function.items().front());
          } else if (function.head() != kTotalCost) {
            DeclareVariable(function, Kind::kFloat);
          }
        });
      case kTask:
        return AddEntry(section, "a task", {kPrecondition, kEffect}, tasks_);
      case kAction:
        return AddEntry(section, "an action", {kPrecondition, kEffect}, actions_);
      case kMethod:
        return AddEntry(section, "a method",
                        {kTask, kPrecondition, kSubtasks, kOrdering, kConstraints}, methods_);
      default:
        source_.Mismatch(section.items().front(),
                         ":requirements, :types, :constants, :predicates, :functions, :task, "
                         ":method or :action");
    }
  }

  void DeclareVariable(const Item& item, Kind kind) {
    const Item& name = item.head() == kList ? item : item.items().front();
    if (item.head() == kList) {
      source_.Mismatch(item, "a name and its parameters in parentheses");
      return;
    }
    if (!glossary_.IsName(name, "a name")) return;
    Variable variable{.name = std::string(source_.TextOf(name)),
                      .scope = kind == Kind::kBool ? Scope::kState : Scope::kWorld,
                      .type = {kind},
                      .location = source_.Locate(name)};
    for (const Parameter& key : formulas_.ReadParameters(item.rest())) {
      variable.keys.push_back(ObjectOf(key.sort.type));
    }
    int& index = glossary_[name.symbol].variable;
    if (variable.keys.size() > kMaxTableKeys) {
      source_.Error(
          name, Cat(source_.Cite(name), " has more parameters than the limit of ", kMaxTableKeys));
    } else if (index == kNone) {
      index = static_cast<int>(domain_.variables.size());
      domain_.variables.push_back(std::move(variable));
    } else if (const Variable& first = domain_.variables[index];
               first.keys.size() != variable.keys.size() || first.type != variable.type) {
      source_.Error(
          name, Cat(source_.Cite(name), " is declared otherwise on line ", first.location.line));
    }
  }

  void AddEntry(const Item& section, std::string_view what, std::initializer_list<Keyword> allowed,
                std::vector<Entry>& entries) {
    Items rest = section.rest();
    if (rest.empty()) source_.Error(section, Cat(what, " needs a name"));
    if (rest.empty() || !glossary_.IsName(rest.front(), "a name")) return;
    Entry& entry = entries.emplace_back(Entry{&section, &rest.Pop()});
    entry.parts = ReadParts(rest, what, allowed, source_);
    entry.parameters = formulas_.ReadParameters(entry.parts.parameters);
  }

  void Define(const Entry& entry, Definition& definition, int number) {
    definition.name = source_.TextOf(*entry.name);
    definition.location = source_.Locate(*entry.name);
    definition.parameter_count = static_cast<int>(entry.parameters.size());
    definition.locals.reserve(entry.parameters.size());
    for (const auto& [name, sort] : entry.parameters) {
      definition.locals.push_back({std::string(source_.TextOf(*name)), ObjectOf(sort.type)});
    }
    const int earlier = std::exchange(glossary_[entry.name->symbol].callee, number);
    if (earlier == kNone) return;
    source_.Error(*entry.name, Cat(source_.Cite(*entry.name), " is also declared on line ",
                                   domain_.callee(earlier).location.line));
  }

  void DeclareImpliedObjects() {
    ImpliedObjects objects(glossary_);
    for (const Entry& method : methods_) objects.Find(method.parts);
    for (const Entry& action : actions_) objects.Find(action.parts);
    objects.Declare(domain_.object_types, names_);
  }

  void WarnOfTasks() {
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      const Entry& task = tasks_[i];
      const std::string name = source_.Cite(*task.name);
      if (domain_.tasks[i].methods.empty())
        source_.Warn(*task.name, Cat("the task ", name, " has no method, so it always fails"));
      const Item* idle = nullptr;
      for (const Item* part : {task.parts.effect, task.parts.precondition})
        ForEachConjunct(part, [&](const Item&) { idle = part; });
      if (idle == nullptr) continue;
      source_.Warn(*idle, Cat("the :precondition and :effect of the task ", name,
                              " are passed over; only those of its methods and actions count"));
    }
  }

  void Enter(const Entry& entry, Definition& definition) {
    formulas_.Enter(definition, *entry.section, source_.TextOf(*entry.section));
  }

  bool IsInScope(const Parameter& parameter) {
    return glossary_[parameter.name->symbol].local != kNone;
  }

  void RefuseRepeats(const std::vector<Parameter>& parameters) {
    for (auto each = parameters.begin(); each != parameters.end(); ++each) {
      const Item& name = *each->name;
      if (FindParameter({parameters.begin(), each}, name) == nullptr) continue;
      source_.Error(name, Cat("two parameters are named ", source_.Cite(name)));
    }
  }

  static const Parameter* FindParameter(std::span<const Parameter> parameters, const Item& name) {
    const auto found = std::ranges::find(parameters, name.symbol,
                                         [](const Parameter& each) { return each.name->symbol; });
    return found == parameters.end() ? nullptr : &*found;
  }

  void ReadAction(const Entry& entry, Action& action) {
    const Formulas::Block block(formulas_);
    Enter(entry, action);
    RefuseRepeats(entry.parameters);
    for (int i = 0; i < action.parameter_count; ++i)
      formulas_.Bind(entry.parameters[i], i, action.when);
    formulas_.AddConjuncts(entry.parts.precondition, action.when);
    ReadEffects(entry.parts.effect, formulas_, action);
  }

  void ReadMethod(const Entry& entry) {
    if (entry.parts.task == nullptr) {
      source_.Error(*entry.name, Cat("the method ", source_.Cite(*entry.name), " needs a :task"));
      return;
    }
    const std::optional<int> callee = glossary_.FindCallee(*entry.parts.task);
    if (!callee) return;
    if (domain_.is_action(*callee)) {
      source_.Error(*entry.parts.task, "this is an action, and only a task can have methods");
      return;
    }
    const std::size_t position = *callee - domain_.actions.size();
    Task& task = domain_.tasks[position];
    const Formulas::Block block(formulas_);
    Enter(entry, task);
    RefuseRepeats(entry.parameters);
    Method& method = task.methods.emplace_back(Method{
        .name = std::string(source_.TextOf(*entry.name)), .location = source_.Locate(*entry.name)});
    Conditions& when = method.choice.when;
    MatchTask(entry, tasks_[position], when);
    for (const Parameter& parameter : entry.parameters) {
      if (!IsInScope(parameter)) method.choice.with.push_back(formulas_.Add(parameter, when));
    }
    method.subtasks = ReadNetwork(entry.parts, formulas_, when, method.partial_order);
    formulas_.AddConjuncts(entry.parts.constraints, when);
    formulas_.AddConjuncts(entry.parts.precondition, when);
  }

  // Binds the method's variables in `:task` to the task's parameters.
  void MatchTask(const Entry& method, const Entry& task, Conditions& when) {
    const Item& head = *method.parts.task;
    int local = 0;
    for (const Item& argument : head.rest()) {
      const Parameter* parameter = FindParameter(method.parameters, argument);
      if (parameter != nullptr && !IsInScope(*parameter)) {
        formulas_.Bind(*parameter, local, when);
      } else {
        when.push_back(formulas_.Compare(Op::kEqual, formulas_.LocalTerm(local, argument),
                                         formulas_.Term(argument), head));
      }
      if (const Sort& sort = task.parameters[local].sort; !sort.parts.empty()) {
        formulas_.Require(formulas_.LocalTerm(local, argument), sort, head, when);
      }
      ++local;
    }
  }

  // Where any action has a cost, those without one are free.
  void CompleteCosts() {
    const auto has_cost = [](const Action& action) { return action.cost.has_value(); };
    if (std::ranges::none_of(domain_.actions, has_cost)) return;
    for (Action& action : domain_.actions) {
      if (!action.cost) action.cost = {.type = {Kind::kFloat}, .location = action.location};
    }
  }

  void SortPartialOrders() {
    std::optional<LikelyOrder> likely;
    for (Task& task : domain_.tasks) {
      for (Method& method : task.methods) {
        if (method.partial_order.empty()) continue;
        if (!likely) likely.emplace(domain_);
        likely->Sort(method.subtasks, method.partial_order);
      }
    }
  }

  void IndexNames() {
    names_.types.reserve(domain_.object_types.size());
    for (int i = 0; i < std::ssize(domain_.object_types); ++i) {
      names_.types.try_emplace(absl::AsciiStrToLower(domain_.object_types[i].name), ObjectOf(i));
    }
    names_.variables.reserve(domain_.variables.size());
    for (int i = 0; i < std::ssize(domain_.variables); ++i) {
      names_.variables.try_emplace(absl::AsciiStrToLower(domain_.variables[i].name), i);
    }
    LayOutValues(domain_, names_);
    names_.callees.reserve(domain_.callee_count());
    for (int i = 0; i < domain_.callee_count(); ++i) {
      names_.callees.try_emplace(absl::AsciiStrToLower(domain_.callee(i).name), i);
    }
  }

  Source& source_;
  Domain& domain_;
  DomainNames& names_;
  Glossary glossary_;
  Formulas formulas_;
  std::vector<std::vector<std::string>> constants_;  // For each type.
  std::vector<Entry> actions_;
  std::vector<Entry> tasks_;
  std::vector<Entry> methods_;
};

}  // namespace
}  // namespace hddl

void ReadHddlDomain(Domain& domain, Reporter& reporter) {
  const auto names = std::make_shared<hddl::DomainNames>();
  domain.names = names;
  domain.hddl = true;
  hddl::Source source(domain.text->emplace_back(domain.files.front().text), reporter);
  const std::optional<hddl::Source::Definition> definition = source.Read(hddl::kDomain);
  if (!definition) return;
  domain.name = source.TextOf(*definition->name);
  if (!IsDomainName(domain.name)) source.Mismatch(*definition->name, DescribeDomainNames());
  hddl::DomainReader(source, domain, *names).Read(definition->sections);
}

}  // namespace htn
