#include "htn/batch.h"

#include <functional>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/script_text.h"
#include "htn/client.h"
#include "planner/base/hash128.h"
#include "planner/base/text.h"
#include "planner/load/calls.h"
#include "planner/model/lookup.h"
#include "planner/model/name_table.h"
#include "planner/model/names.h"
#include "planner/model/spelling.h"

namespace htn::client {
namespace {

absl::Status FromRunner(std::string_view what) {
  return absl::InvalidArgumentError(
      Cat("a Runner's ", what, " was used in a Batch; look the name up in the batch instead"));
}

// It is never zero, and is below a runner's words.
Word MarkFor(std::string_view name, std::span<const std::string> items = {}) {
  Hash128 hash = Hash128{}.Then(name);
  for (const std::string& item : items) hash = hash.Then(item);
  constexpr Word kUnit = kPositionBits + 1;
  return static_cast<Word>(1 + hash.low % (kFirstRunnerWord / kUnit - 1)) * kUnit;
}

}  // namespace

void BatchContext::RefuseField(Word variable, std::string_view what, absl::Status& status) {
  if (!status.ok()) return;
  status = variable >= kFirstRunnerWord
               ? FromRunner(what)
               : absl::InvalidArgumentError(
                     Cat("a ", what,
                         " that is not of the batch's domain and version was used in it; look the "
                         "name up in this batch"));
}

void BatchContext::RefuseSymbol(Word symbol, const Variable& variable, Type type,
                                absl::Status& status) const {
  if (!status.ok()) return;
  const std::string wanted = type.kind == Kind::kEnum
                                 ? Cat("a member of ", domain->enums[type.index].name)
                                 : "one of the batch's objects";
  status = symbol >= kFirstRunnerWord
               ? FromRunner("Symbol")
               : absl::InvalidArgumentError(Cat("a Symbol for ", Cite(variable.name), " is not ",
                                                wanted, "; look the name up in this batch"));
}

Batch::Batch(const RemoteDomain& domain, const Node& problem, const BatchOptions& options) {
  absl::StatusOr<Problem> read = ReadProblem(*domain.domain, problem);
  status_ = read.status();
  first_ = read.ok() ? *std::move(read) : Problem{.values = domain.domain->default_values};
  data_.shared = first_;
  data_.running = options.running;
  data_.cooperative = options.cooperative;
  data_.plan = ScriptText(problem, first_);

  BatchContext context{domain.domain, domain.version, first_.world.objects, first_.objective};
  for (Word action = 0; domain.domain->is_action(action); ++action) {
    context.call_sizes.push_back(CallSize(*domain.domain, action));
  }
  context.version_mark = MarkFor(domain.version);
  context.objects_mark = MarkFor("", context.objects.ids);
  for (const auto& type : domain.domain->enums) {
    context.enum_marks.push_back(MarkFor(type.name, type.members));
  }
  for (Word position = 0; const std::string& id : context.objects.ids) {
    symbols_[id] = {context.objects_mark | ++position};
  }
  context_ = std::make_shared<const BatchContext>(std::move(context));
}

Symbol Batch::FindMember(std::string_view enum_name, std::string_view member) {
  const absl::StatusOr<Member> found = LookUpMember(domain(), enum_name, member);
  status_.Update(found.status());
  if (!found.ok()) return {};
  return context_->SymbolAt({Kind::kEnum, found->enum_index}, found->position);
}

Symbol Batch::FindObject(const std::string& id) {
  if (const auto found = symbols_.find(id); found != symbols_.end()) return found->second;
  status_.Update(UnknownName("object", id, DidYouMean(id, context_->objects.ids)));
  return {};
}

int Batch::FindAction(std::string_view name) {
  const absl::StatusOr<int> found = LookUpAction(domain(), name);
  status_.Update(found.status());
  return found.value_or(-1);
}

std::vector<Word> Batch::FindTasks(const std::string& plan) {
  absl::StatusOr<Tasks> tasks = ReadTasks(domain(), plan, context_->objects);
  status_.Update(tasks.status());
  if (!tasks.ok()) return {};
  if (tasks->script != nullptr) {
    Fail(absl::StrCat("an agent's own tasks need literal arguments and no loop: '", plan, "'"));
  }
  return std::move(tasks->calls);
}

void Batch::Clear() {
  data_.ClearAgents();
  data_.shared.world.facts.resize(first_.world.facts.size());
  data_.shared.calls = first_.calls;
  calls_differ_ = false;
}

AgentWriter Batch::AddAgent(Words tasks) {
  Agent agent = AgentOf(first_);
  agent.calls = tasks;
  agent.script = nullptr;
  return AddResolved(agent);
}

AgentWriter Batch::AddResolved(const Agent& agent) {
  const bool shares_tasks = (agent.script == nullptr) == (first_.script == nullptr) &&
                            std::equal(agent.calls.begin(), agent.calls.end(), first_.calls.begin(),
                                       first_.calls.end(), std::equal_to());
  if (!shares_tasks && !calls_differ_) GiveEachAgentItsCalls();
  if (agent.script != nullptr && first_.script == nullptr) {
    Fail("an agent's own tasks need literal arguments and no loop");
  }
  wire::Agents& agents = data_.agents;
  data_.Add({.values = agent.values,
             .facts = agent.facts,
             .calls = calls_differ_ ? agent.calls : Words(),
             .seed = agent.seed});
  return {context_.get(), &agents,
          agents.values.data() + agents.values.size() - agent.values.size(), &status_};
}

void Batch::GiveEachAgentItsCalls() {
  if (first_.script != nullptr) {
    Fail(Cat("agents cannot have tasks of their own beside the plan ", Cite(data_.plan),
             ", which has a loop or an argument that is not a literal"));
  }
  for (std::size_t agent = 0; agent < size(); ++agent) data_.agents.calls.Set(agent, first_.calls);
  data_.shared.calls.clear();
  calls_differ_ = true;
}

int Batch::Find(std::string_view name, Kind kind, std::size_t key_count) {
  const absl::StatusOr<int> found = LookUpVariable(domain(), name, kind, key_count);
  status_.Update(found.status());
  return found.value_or(-1);
}

int Batch::OffsetOf(int variable) const {
  if (variable < 0 || !domain().variables[variable].is_value()) return -1;
  return domain().names->value_offsets[variable];
}

void Batch::Fail(const std::string& message) {
  status_.Update(absl::InvalidArgumentError(message));
}

}  // namespace htn::client
