// The part of `StoryScope` that reads tasks and steps.
#include <algorithm>
#include <deque>

#include "absl/strings/str_join.h"
#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/document/fields.h"
#include "planner/load/calls.h"
#include "planner/load/story_scope.h"
#include "planner/load/test_file.h"
#include "planner/model/lists.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"
#include "planner/model/spelling.h"

namespace htn {
namespace {

std::optional<int> FindAction(const Domain& domain, std::string_view name) {
  const std::optional<int> callee = FindCallee(domain, name);
  return callee && domain.is_action(*callee) ? callee : std::nullopt;
}

std::string WhyNotAction(std::span<const Domain* const> versions, std::string_view name) {
  std::vector<std::string_view> actions;
  for (const Domain* version : versions) {
    if (FindCallee(*version, name)) return Cat(Cite(name), " is a task, not an action");
    for (const Action& action : version->actions) actions.push_back(action.name);
  }
  return Cat("unknown action ", Cite(name), DidYouMean(name, actions));
}

}  // namespace

std::string StoryScope::ReadTasks(const Node& node, std::size_t domain) {
  if (node.is_null() || Trim(JoinItems(node, reporter_)).empty()) return "";
  const Domain& version = *current_[domain];
  const View& view = ViewOf(domain);
  const Tasks tasks = htn::ReadTasks(version, &node, node, view.data, reporter_);
  if (tasks.script != nullptr) {
    reporter_.Error(node, "an agent's tasks need literal arguments and no loop");
  }
  std::vector<std::string> calls;
  for (const CallView call : CallList(version, tasks.calls)) {
    calls.push_back(SpellCall(version, view.objects, call.words.data()));
  }
  return absl::StrJoin(calls, ", ");
}

std::vector<std::string> StoryScope::ReadSteps(const Node& node,
                                               std::optional<std::size_t> domain) {
  std::vector<std::string> steps;
  if (node.is_null()) return steps;
  std::deque<std::string> store;
  const Phrase phrase(node, reporter_, store);
  for (const std::string_view text : SplitAtCommas(phrase.text())) {
    if (reporter_.failed()) break;
    steps.push_back(ReadStep(phrase, text, domain));
  }
  return steps;
}

// A step is right if it fits any version of its domain.
std::string StoryScope::ReadStep(const Phrase& phrase, std::string_view text,
                                 std::optional<std::size_t> domain) {
  const std::vector<const Domain*> versions = VersionsOf(domain);
  const std::string_view name = SplitCall(text).name;
  Mistake mistake{text};
  for (const Domain* version : versions) {
    const std::optional<int> action = FindAction(*version, name);
    if (!action) continue;
    if (!domain && name == text) return version->actions[*action].name;
    if (const auto call = SpellStep(*version, version->actions[*action], text, mistake)) {
      return NormalizeStep(*call);
    }
  }
  phrase.Error(mistake.part,
               mistake.message.empty() ? WhyNotAction(versions, name) : mistake.message);
  return "";
}

std::string StoryScope::ReadActionName(const Node& node) {
  const std::vector<const Domain*> versions = VersionsOf(std::nullopt);
  for (const Domain* version : versions) {
    if (const auto action = FindAction(*version, node.text)) return version->actions[*action].name;
  }
  if (node.text.find('(') == std::string::npos) {
    reporter_.Error(node, WhyNotAction(versions, node.text));
  } else {
    Mismatch(node, "an action's name, without arguments", reporter_);
  }
  return "";
}

std::vector<const Domain*> StoryScope::VersionsOf(std::optional<std::size_t> domain) const {
  std::vector<const Domain*> versions;
  for (const Version& version : versions_) {
    const std::optional<std::size_t> its_domain = FindDomain(version->name);
    if (its_domain && (!domain || its_domain == domain)) versions.push_back(version.get());
  }
  return versions;
}

std::optional<std::string> StoryScope::SpellStep(const Domain& version, const Action& action,
                                                 std::string_view text, Mistake& mistake) {
  const std::vector<std::string_view> arguments = SplitCall(text).arguments;
  if (std::ssize(arguments) != action.parameter_count) {
    mistake = {text, Cat(Cite(action.name), " takes ", Count(action.parameter_count, "argument"),
                         ", but is given ", arguments.size())};
    return std::nullopt;
  }
  const std::size_t domain = *FindDomain(version.name);
  std::optional<View> other;
  const View& view = current_[domain].get() == &version
                         ? ViewOf(domain)
                         : other.emplace(version, objects_, reporter_);
  std::vector<std::string> spelled;
  for (int i = 0; i < action.parameter_count; ++i) {
    const Type type = ParameterType(version, action, i);
    const std::string argument = Unquote(arguments[i]).value_or(std::string(arguments[i]));
    if (const std::optional<Datum> value = view.data.Parse(type, argument)) {
      spelled.push_back(SpellValue(version, view.objects, type, value->data()));
    } else if (IsEverOf(version, argument, type)) {
      spelled.push_back(SpellId(argument));
    } else {
      mistake = {arguments[i], view.data.WhyNot(type, argument)};
      return std::nullopt;
    }
  }
  if (spelled.empty()) return action.name;
  return Cat(action.name, "(", absl::StrJoin(spelled, ", "), ")");
}

bool StoryScope::IsEverOf(const Domain& version, const std::string& id, Type type) const {
  const auto [first, last] = ever_types_.equal_range(id);
  return std::any_of(first, last, [&](const auto& entry) {
    return IsSubtype(version, FindType(version, entry.second).value_or(Type()), type);
  });
}

}  // namespace htn
