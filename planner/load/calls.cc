#include "planner/load/calls.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <utility>

#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/check/statements.h"
#include "planner/document/fields.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"

namespace htn {
namespace {

std::optional<Datum> ParseArgument(const Domain& domain, const DataReader& data, Type type,
                                   std::string_view text) {
  if (const std::optional<std::string> content = Unquote(text)) return data.Parse(type, *content);
  if (type.kind == Kind::kBool && !DescribeValueName(domain, text).empty()) return std::nullopt;
  if (text == "null") return std::nullopt;
  if (!text.starts_with('#')) return data.Parse(type, text);
  const Word number = ParseWhole<Word>(text.substr(1)).value_or(kNull);
  return data.IsObjectOf(number, type) ? std::optional(Datum{number}) : std::nullopt;
}

bool AppendLiteralCall(const Domain& domain, const DataReader& data, std::string_view text,
                       std::vector<Word>& calls) {
  const CallText call = SplitCall(text);
  const std::optional<int> callee = text == "pause" ? kPause : FindCallee(domain, call.name);
  if (!callee) return false;
  calls.push_back(*callee);
  if (*callee == kPause) return true;
  const Definition& definition = domain.callee(*callee);
  if (std::ssize(call.arguments) != definition.parameter_count) return false;
  for (int i = 0; i < definition.parameter_count; ++i) {
    const Type type = ParameterType(domain, definition, i);
    const std::optional<Datum> value = ParseArgument(domain, data, type, call.arguments[i]);
    if (!value) return false;
    calls.insert(calls.end(), value->begin(), value->begin() + type.width());
  }
  return true;
}

// Calls with literal arguments are read at once. Anything else, a mistake included, is left to the
// expression checker.
Tasks ReadPlan(const Domain& domain, const Node& plan, const DataReader& data, Reporter& reporter) {
  const std::string text = JoinItems(plan, reporter);
  std::vector<Word> calls;
  const auto append = [&](std::string_view call) {
    return AppendLiteralCall(domain, data, call, calls);
  };
  if (std::ranges::all_of(SplitAtCommas(text), append)) return {.calls = std::move(calls)};
  const auto script = std::make_shared<Script>();
  script->name = "plan";
  script->text = std::make_shared<std::deque<std::string>>();
  Context context{domain, reporter, *script->text, &data};
  context.locals.Begin(*script);
  script->subtasks = ReadCalls(context, &plan, CallSite::kOrdered);
  return {.script = script};
}

absl::StatusOr<Tasks> ReadText(const Domain& domain, std::string_view text, const DataReader& data,
                               Reporter& reporter) {
  const Node plan{.shape = Node::Shape::kScalar, .text = std::string(text)};
  Tasks tasks = ReadTasks(domain, &plan, plan, data, reporter);
  if (!reporter.failed()) return tasks;
  const absl::Status mistake = reporter.AsStatus("", plan);
  return absl::InvalidArgumentError(Cat("plan: ", std::string(mistake.message())));
}

}  // namespace

absl::StatusOr<std::vector<Word>> ReadCalls(const Domain& domain, std::string_view text,
                                            ObjectFinder find) {
  if (Trim(text).empty()) return std::vector<Word>();
  Reporter reporter;
  DataReader data(domain, reporter);
  data.UseFinder(find);
  absl::StatusOr<Tasks> tasks = ReadText(domain, text, data, reporter);
  if (!tasks.ok()) return tasks.status();
  if (tasks->script != nullptr) {
    return absl::InvalidArgumentError(
        Cat("an agent's tasks need literal arguments and no loop: ", Cite(text)));
  }
  return std::move(tasks->calls);
}

absl::StatusOr<Tasks> ReadTasks(const Domain& domain, std::string_view text,
                                const Objects& objects) {
  Reporter reporter;
  DataReader data(domain, reporter);
  if (absl::Status status = data.UseObjects(objects); !status.ok()) return status;
  return ReadText(domain, text, data, reporter);
}

Tasks ReadTasks(const Domain& domain, const Node* plan, const Node& problem, const DataReader& data,
                Reporter& reporter) {
  Tasks tasks;
  if (plan != nullptr && !reporter.full()) tasks = ReadPlan(domain, *plan, data, reporter);
  if (tasks.calls.empty() && tasks.script == nullptr && !reporter.failed()) {
    reporter.Error(plan == nullptr ? problem : *plan,
                   "there is nothing to plan; name a task, as in 'plan: fight'");
  }
  return tasks;
}

}  // namespace htn
