#include "planner/hddl/problem_reader.h"

#include <iterator>
#include <memory>
#include <utility>

#include "planner/base/input_limits.h"
#include "planner/base/text.h"
#include "planner/hddl/effects.h"
#include "planner/hddl/likely_order.h"
#include "planner/hddl/network.h"

namespace htn {
namespace hddl {
namespace {

class ProblemReader {
 public:
  ProblemReader(Source& source, const Domain& domain, Problem& problem)
      : source_(source),
        domain_(domain),
        problem_(problem),
        glossary_(source, domain),
        formulas_(glossary_, nullptr) {
    script_->name = "plan";
    script_->text = std::make_shared<std::deque<std::string>>();
  }

  void Read(const Source::Definition& definition) {
    glossary_.LearnDomain();
    ReadObjects(definition.sections);
    for (const ImpliedObject& object : DomainNamesOf(domain_).implied_objects) {
      if (glossary_[source_.Find(object.id)].declaration != nullptr) continue;
      source_.Error(*definition.name,
                    Cat("the domain uses ", Cite(object.id), " on line ", object.line,
                        ", which is in neither its :constants nor these :objects"));
    }
    // Without its objects, each use of one would be a further error.
    if (source_.reporter().failed()) return;
    problem_.values = domain_.default_values;
    problem_.objective = Objective::kAny;
    for (const Item& section : definition.sections) ReadSection(section);
    if (!has_network_)
      source_.Error(*definition.whole, "there is nothing to plan; add an :htn section");

    const Choice& choice = script_->choice;
    if (!choice.with.empty() || !choice.when.empty() || !script_->goal.empty() ||
        !script_->partial_order.empty()) {
      problem_.script = std::move(script_);
      return;
    }
    for (const Subtask& subtask : script_->subtasks) {
      problem_.calls.push_back(subtask.callee);
      for (const Expression& argument : subtask.arguments) problem_.calls.push_back(argument.value);
    }
  }

 private:
  void ReadObjects(Items sections) {
    std::vector<std::vector<std::string>> ids;
    ids.reserve(domain_.object_types.size());
    for (const ObjectType& type : domain_.object_types) ids.push_back(type.constants);
    for (const Item& section : sections) {
      if (section.head() == kObjects) glossary_.ReadObjects(section.rest(), ids);
    }
    Objects& objects = problem_.world.objects;
    std::vector<int> first_numbers;
    for (std::vector<std::string>& own : ids) {
      first_numbers.push_back(static_cast<int>(objects.ids.size()) + 1);
      objects.counts.push_back(std::ssize(own));
      objects.ids.insert(objects.ids.end(), std::move_iterator(own.begin()),
                         std::move_iterator(own.end()));
    }
    for (Symbol symbol = 0; symbol < source_.symbol_count(); ++symbol) {
      Glossary::Meaning& meaning = glossary_[symbol];
      if (meaning.object_type != kNone) meaning.object += first_numbers[meaning.object_type];
    }
  }

  void ReadSection(const Item& section) {
    switch (section.head()) {
      case kDomainName:
      case kRequirements:
      case kObjects:
      case kMetric:
        return;
      case kHtn:
        return ReadInitialNetwork(section);
      case kInit:
        if (problem_.facts.empty()) problem_.facts.reserve(section.span);
        for (const Item& item : section.rest()) {
          ForEachConjunct(&item, [&](const Item& fact) { ReadFact(fact); });
        }
        return;
      case kGoal:
        if (!Enter(section)) return;
        for (const Item& item : section.rest()) {
          ForEachConjunct(&item, [&](const Item& goal) { ReadGoal(goal); });
        }
        return;
      case kConstraints:
        for (const Item& item : section.rest()) {
          ForEachConjunct(&item, [&](const Item& constraint) {
            source_.Error(constraint, "constraints on the states along a plan are not supported");
          });
        }
        return;
      default:
        source_.Mismatch(section.items().front(),
                         ":domain, :requirements, :objects, :htn, :init, :goal or :metric");
    }
  }

  // A script keeps the sections that it comes from, and not the facts: its text tells a running
  // plan whether the tasks have changed.
  bool Enter(const Item& section) {
    if (!glossary_.Spend(section, section.span)) return false;
    formulas_.Enter(*script_, section, script_->text->emplace_back(source_.TextOf(section)));
    return true;
  }

  void ReadInitialNetwork(const Item& section) {
    if (std::exchange(has_network_, true)) source_.Error(section, "a problem has one :htn section");
    const Formulas::Block block(formulas_);
    if (!Enter(section)) return;
    const Parts parts =
        ReadParts(section.rest(), ":htn", {kSubtasks, kOrdering, kConstraints}, source_);
    Choice& choice = script_->choice;
    for (const Parameter& parameter : formulas_.ReadParameters(parts.parameters)) {
      choice.with.push_back(formulas_.Add(parameter, choice.when));
    }
    script_->subtasks = ReadNetwork(parts, formulas_, choice.when, script_->partial_order);
    if (!script_->partial_order.empty() && !source_.reporter().failed())
      LikelyOrder(domain_).Sort(script_->subtasks, script_->partial_order);
    formulas_.AddConjuncts(parts.constraints, choice.when);
  }

  void ReadFact(const Item& fact) {
    const Symbol head = formulas_.Connective(fact);
    if (head == kNot) return;  // What is not listed is false.
    if (head != kEquals) return AddFact(fact, Kind::kBool, 1, problem_.facts);
    if (!formulas_.HasOperands(fact, 2)) return;
    Items operands = fact.rest();
    const Item& function = operands.Pop();
    const std::optional<double> value = ReadAmount(operands.front(), source_);
    const bool is_cost = function.head() == kTotalCost ||
                         (function.head() != kList && function.head() == glossary_.cost_function);
    if (value && !is_cost) {
      AddFact(function, Kind::kFloat, FromFloat(*value), problem_.world.facts);
    }
  }

  // A fact outside its table is left out, since nothing in the domain can read it.
  void AddFact(const Item& atom, Kind kind, Word value, std::vector<Word>& facts) {
    const std::optional<int> variable = glossary_.FindVariable(atom, kind);
    if (!variable) return;
    const std::vector<Type>& keys = domain_.variables[*variable].keys;
    if (keys.empty() && kind == Kind::kBool) {
      problem_.values[domain_.names->value_offsets[*variable]] = value;
      return;
    }
    const std::size_t start = facts.size();
    facts.push_back(*variable);
    bool fits = true;
    auto key = keys.begin();
    for (const Item& argument : atom.rest()) {
      const Glossary::Meaning* object = glossary_.FindObject(argument);
      if (object == nullptr) return;
      fits &= IsWithin(domain_, object->object_type, key++->index);
      facts.push_back(object->object);
    }
    facts.push_back(value);
    if (!fits) facts.resize(start);
  }

  void ReadGoal(const Item& item) {
    Expression goal = formulas_.Condition(item);
    const bool negated = goal.op == Op::kNot;
    const Expression& atom = negated ? goal.operands.front() : goal;
    if (atom.op != Op::kVariable) {
      script_->goal.push_back(std::move(goal));
      return;
    }
    problem_.goal.push_back(atom.index);
    for (const Expression& key : atom.operands) problem_.goal.push_back(key.value);
    problem_.goal.push_back(negated ? 0 : 1);
  }

  Source& source_;
  const Domain& domain_;
  Problem& problem_;
  Glossary glossary_;
  Formulas formulas_;
  std::shared_ptr<Script> script_ = std::make_shared<Script>();
  bool has_network_ = false;
};

}  // namespace
}  // namespace hddl

absl::StatusOr<Problem> ReadHddlProblem(const Domain& domain, std::string_view text,
                                        const std::string& file) {
  Reporter reporter(kMaxProblemErrors);
  Problem problem;
  hddl::Source source(text, reporter);
  if (!domain.hddl) {
    reporter.Error({0, 1, 1}, Cat("an HDDL problem needs an HDDL domain, which ", Cite(domain.name),
                                  " is not"));
  } else if (text.size() > kMaxDocumentBytes) {
    reporter.Error({0, 1, 1}, Cat("the problem is larger than the limit of ",
                                  kMaxDocumentBytes >> 20, " MiB"));
  } else if (const auto definition = source.Read(hddl::kProblem)) {
    hddl::ProblemReader(source, domain, problem).Read(*definition);
  }
  if (reporter.failed()) return reporter.AsStatus(file, {});
  return problem;
}

}  // namespace htn
