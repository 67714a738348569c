#include "htn/problem.h"

#include <algorithm>
#include <utility>

#include "planner/base/input_limits.h"
#include "planner/base/integer.h"
#include "planner/base/text.h"
#include "planner/check/data.h"
#include "planner/document/fields.h"
#include "planner/document/keys.h"
#include "planner/hddl/problem_reader.h"
#include "planner/load/calls.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"

namespace htn {
namespace {

// What the places in a mistake are counted from: the file, or the field if it is only a part.
std::string NameOfText(const Node& hddl, const std::string& file) {
  if (hddl.line == 0) return "hddl";
  if (hddl.line == 1 && hddl.column == 1) return file;
  return Cat(file, ":", hddl.line, ":", hddl.column, ": hddl");
}

class ProblemReader {
 public:
  ProblemReader(const Domain& domain, Reporter& reporter)
      : domain_(domain), reporter_(reporter), data_(domain, reporter) {}

  // Adds what may stand beside the text of an HDDL problem.
  Problem Amend(Problem problem, const Fields& fields) && {
    problem_ = std::move(problem);
    ReadOptions(fields);
    for (const std::string_view name : {"plan", "objects", "state", "sensed", "goal"}) {
      if (const Node* key = fields.Key(name)) {
        reporter_.Error(*key,
                        Cat(Cite(name), " cannot stand beside 'hddl', which is a whole problem"));
      }
    }
    return std::move(problem_);
  }

  Problem Read(const Node& node, const Fields& fields) && {
    problem_.world.objects = data_.ReadObjects(fields.Value("objects"));
    // Without its objects, each use of one would be a further error.
    if (reporter_.failed()) return {};
    problem_.values = domain_.default_values;
    ReadSection(fields.Value("state"), &ProblemReader::ReadState);
    ReadSection(fields.Value("sensed"), &ProblemReader::ReadSensed);
    ReadSection(fields.Value("goal"), &ProblemReader::ReadGoal);
    ReadOptions(fields);
    Tasks tasks = ReadTasks(domain_, fields.Value("plan"), node, data_, reporter_);
    problem_.calls = std::move(tasks.calls);
    problem_.script = std::move(tasks.script);
    return std::move(problem_);
  }

 private:
  void ReadOptions(const Fields& fields) {
    problem_.objective = DefaultObjective(domain_);
    if (const Node* objective = fields.Value("objective")) ReadObjective(*objective);
    if (const Node* seed = fields.Value("seed")) ReadSeed(*seed);
  }

  void ReadSection(const Node* section,
                   void (ProblemReader::*read)(int, const Node&, const Node&)) {
    ForEachEntry(section, "a value for each variable, as in {ammo: 3}", reporter_,
                 [&](const Node& key, const Node& value) {
                   if (const std::optional<int> variable = data_.ReadVariableName(key))
                     (this->*read)(*variable, key, value);
                 });
  }

  void ReadState(int index, const Node& key, const Node& value) {
    const Variable& variable = domain_.variables[index];
    if (variable.scope == Scope::kSensed) {
      reporter_.Error(key, Cat(Cite(key.text), " is a sensed value; give it under 'sensed'"));
    } else if (variable.scope == Scope::kWorld) {
      data_.ReadFacts(index, value, problem_.world.facts);
    } else if (!variable.keys.empty()) {
      data_.ReadFacts(index, value, problem_.facts);
    } else if (const std::optional<Datum> datum = data_.ReadValue(variable.type, value)) {
      std::copy_n(datum->begin(), variable.type.width(),
                  &problem_.values[domain_.names->value_offsets[index]]);
    }
  }

  void ReadSensed(int index, const Node& key, const Node& value) {
    if (domain_.variables[index].scope == Scope::kSensed) {
      data_.ReadFacts(index, value, problem_.facts);
    } else {
      reporter_.Error(key, Cat(Cite(key.text), " is not a sensed value; give it under 'state'"));
    }
  }

  void ReadGoal(int index, const Node& key, const Node& value) {
    if (domain_.variables[index].scope == Scope::kSensed) {
      reporter_.Error(key, Cat(Cite(key.text), " is a sensed value, which no plan can change"));
    } else {
      data_.ReadFacts(index, value, problem_.goal);
    }
  }

  void ReadObjective(const Node& node) {
    const auto* found = std::ranges::find(kObjectiveNames, node.text);
    if (found != std::end(kObjectiveNames)) {
      problem_.objective = static_cast<Objective>(found - kObjectiveNames);
      return;
    }
    const std::string hint = DidYouMean(node.text, kObjectiveNames);
    reporter_.Error(
        node, Cat(Describe(node), " is not an objective",
                  hint.empty() ? Cat("; the objectives are ", ListOf(kObjectiveNames)) : hint));
  }

  void ReadSeed(const Node& node) {
    if (const auto seed = ParseInteger<std::uint64_t>(Trim(node.text))) {
      problem_.seed = *seed;
    } else {
      Mismatch(node, "a whole number from 0 to 2^64 - 1", reporter_);
    }
  }

  const Domain& domain_;
  Reporter& reporter_;
  DataReader data_;
  Problem problem_;
};

}  // namespace

std::string_view ObjectiveName(Objective objective) {
  return kObjectiveNames[static_cast<int>(objective)];
}

absl::StatusOr<Problem> ReadProblem(const Domain& domain, const Node& problem,
                                    const std::string& file) {
  Reporter reporter(problem.line > 0 ? kMaxProblemErrors : 1);
  const Fields fields(problem, kProblemKeys, "a problem", reporter);
  absl::StatusOr<Problem> result;
  if (const Node* hddl = fields.Value("hddl")) {
    result = ReadHddlProblem(domain, hddl->text, NameOfText(*hddl, file));
    if (!result.ok()) return result;
    result = ProblemReader(domain, reporter).Amend(*std::move(result), fields);
  } else {
    result = ProblemReader(domain, reporter).Read(problem, fields);
  }
  if (reporter.failed()) return reporter.AsStatus(file, problem);
  return result;
}

}  // namespace htn
