#include "planner/live/plan_token.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "planner/compiler/program.h"
#include "planner/live/plan_token_format1.h"
#include "planner/live/token_extras.h"
#include "planner/live/token_names.h"

namespace htn {
namespace {

using PlanNode = RunningPlan::Node;
using Callees = NameReader::Callees;
using Lost = NameReader::Lost;

template <typename... Flags>
Word PackFlags(Flags... flags) {
  Word bits = 0;
  ((bits = bits << 1 | static_cast<Word>(flags)), ...);
  return bits;
}

// Gives back, first to last, the flags of `PackFlags`.
class FlagReader {
 public:
  FlagReader(TokenReader& in, int count) : bits_(in.Within(0, (1 << count) - 1)), left_(count) {}
  bool Next() { return (bits_ >> --left_ & 1) != 0; }

 private:
  int bits_;
  int left_;
};

void WriteDecision(const Program& program, const RunningPlan& plan, const PlanNode& node,
                   NameWriter& out) {
  const Domain& domain = program.domain();
  const Words call = CallOf(domain, plan, node);
  out.Call(call);
  out.Calls(AbortsOf(plan, node));
  out.Number(node.next_lap);
  out.Number(static_cast<Word>(node.edit));
  if (!HasChoice(node)) return;
  const MethodTable::Option& option = program.methods().OptionsOf(call.front())[node.option];
  out.Number(node.option);
  out.Text(option.name);
  out.Number(option.body);
  out.Number(option.when);
  out.Values(VariableTypes(domain.task(call.front()), *option.choice, false),
             VariablesOf(domain, plan, node).data());
}

void WritePlan(const Program& program, const RunningPlan& plan, NameWriter& out) {
  out.Number(kTokenFormat);
  out.Number(static_cast<Word>(program.methods().digest()));
  out.Number(PackFlags(plan.some_finished, plan.ordered_again, plan.stalled, plan.outdated,
                       plan.lacks_foresight));
  out.Number(plan.plans_found);
  out.Number(static_cast<Word>(plan.script_hash));
  out.Number(static_cast<Word>(plan.fingerprint));
  for (const std::uint64_t bits : plan.reads.words()) out.Number(static_cast<Word>(bits));
  for (const auto* calls :
       {&plan.steps, &plan.tasks_left, &plan.requested, &plan.owed, &plan.bars}) {
    out.Calls(*calls);
  }
  out.Number(plan.abort_steps);
  out.Number(std::ssize(plan.waits));
  for (const Word word : plan.waits) out.Number(word);

  out.Number(std::ssize(plan.nodes));
  for (const PlanNode& node : plan.nodes) {
    out.Number(static_cast<Word>(node.kind));
    out.Number(
        PackFlags(node.lost, node.begun, node.before_pause, node.lap_is_over, node.unwatched));
    out.Number(node.parent);
    if (node.kind == PlanNode::Kind::kDecision) WriteDecision(program, plan, node, out);
  }

  out.Number(std::ssize(plan.foreseen));
  for (const RunningPlan::Foreseen& rival : plan.foreseen) {
    const Word callee = plan.words[plan.nodes[rival.node].at];
    const MethodTable::Option& option = program.methods().OptionsOf(callee)[rival.option];
    for (const int number : {rival.node, rival.first_moment, rival.last_moment, rival.option}) {
      out.Number(number);
    }
    out.Text(option.name);
    out.Values(VariableTypes(program.domain().task(callee), *option.choice, true),
               plan.words.data() + rival.at);
  }
  out.Writes(plan.writes);
  WriteExtras(program.domain(), program.methods(), plan, out);
  out.Seal();
}

class PlanReader {
 public:
  PlanReader(const Program& program, NameReader& in)
      : domain_(program.domain()), methods_(program.methods()), in_(in) {}

  RunningPlan Read(Word format) && {
    const bool is_same_domain = static_cast<std::uint64_t>(in_.Number()) == methods_.digest();
    FlagReader flags(in_, 5);
    for (bool* flag : {&plan_.some_finished, &plan_.ordered_again, &plan_.stalled, &plan_.outdated,
                       &plan_.lacks_foresight}) {
      *flag = flags.Next();
    }
    plan_.plans_found = in_.Number() & kMostPlans;
    plan_.script_hash = static_cast<std::uint64_t>(in_.Number());
    plan_.fingerprint = static_cast<std::uint64_t>(in_.Number());
    for (std::uint64_t& bits : plan_.reads.words()) bits = static_cast<std::uint64_t>(in_.Number());
    lost_steps_ = in_.Calls(Callees::kActions, Lost::kBecomesPause, plan_.steps);
    lost_tasks_ = in_.Calls(Callees::kAny, Lost::kBecomesPause, plan_.tasks_left);
    in_.Calls(Callees::kAny, Lost::kIsLeftOut, plan_.requested);
    in_.Calls(Callees::kActions, Lost::kIsLeftOut, plan_.owed);
    in_.Calls(Callees::kActions, Lost::kIsLeftOut, plan_.bars);
    plan_.step_count = static_cast<int>(lost_steps_.size());
    next_step_ = plan_.abort_steps = in_.Within(0, plan_.step_count);
    ReadWaits();

    const int node_count = in_.Count();
    plan_.nodes.reserve(node_count);
    while (std::ssize(plan_.nodes) < node_count && in_.ok()) ReadNode(node_count);
    if (next_step_ != lost_steps_.size() || next_task_ != lost_tasks_.size()) in_.Fail();
    for (int count = in_.Count(); count > 0 && in_.ok(); --count) ReadForeseen();
    in_.Writes(PlannedWrite::kEarlier, plan_);
    if (format > 2 && in_.ok()) ReadExtras(domain_, methods_, in_, plan_);
    if (in_.ok()) plan_.Index(domain_);
    if (!is_same_domain || in_.is_renumbered()) plan_.ForgetState();
    return std::move(plan_);
  }

 private:
  static constexpr Word kMostPlans = (Word{1} << 62) - 1;  // Leaves room to count on for ever.

  void ReadWaits() {
    const auto size = static_cast<std::size_t>(in_.Count());
    for (int step = 0; size > 0 && step < plan_.step_count && in_.ok(); ++step) {
      for (Word left = plan_.waits.emplace_back(in_.Within(0, step)); left > 0 && in_.ok();
           --left) {
        plan_.waits.push_back(in_.Within(0, step - 1));
      }
    }
    if (plan_.waits.size() != size) in_.Fail();
  }

  void ReadNode(int node_count) {
    const int own = static_cast<int>(plan_.nodes.size());
    PlanNode node{.kind = static_cast<PlanNode::Kind>(in_.Within(0, 3))};
    FlagReader flags(in_, 5);
    node.lost = flags.Next();
    node.begun = flags.Next();
    node.before_pause = flags.Next();
    node.lap_is_over = flags.Next();
    node.unwatched = flags.Next();
    node.parent = in_.Within(-1, own - 1);
    while (!ancestors_.empty() && ancestors_.back() != node.parent) ancestors_.pop_back();
    if (ancestors_.empty() && node.parent >= 0) in_.Fail();
    const bool has_past = node.begun || node.before_pause || node.lap_is_over || node.unwatched;
    if (has_past && node.kind != PlanNode::Kind::kDecision) in_.Fail();
    if (!in_.ok()) return;

    if (node.kind == PlanNode::Kind::kStep) {
      node.lost |= TakeFlag(lost_steps_, next_step_);
    } else if (node.kind == PlanNode::Kind::kTaskLeft) {
      node.lost |= TakeFlag(lost_tasks_, next_task_);
    } else if (node.kind == PlanNode::Kind::kDecision) {
      ReadDecision(node, node_count);
      ancestors_.push_back(own);
    }
    plan_.nodes.push_back(node);
  }

  bool TakeFlag(const absl::InlinedVector<bool, 32>& flags, std::size_t& next) {
    return next < flags.size() ? flags[next++] : in_.Fail() != 0;
  }

  void ReadDecision(PlanNode& node, int node_count) {
    std::vector<Word>& words = plan_.words;
    node.at = static_cast<int>(words.size());
    in_.Call(in_.Text(), Callees::kAny, words);
    const Word callee = words[node.at];
    aborts_.clear();
    in_.Calls(Callees::kActions, Lost::kIsLeftOut, aborts_);
    node.next_lap = in_.Within(-1, node_count - 1);
    node.edit = static_cast<PlanNode::Edit>(in_.Within(0, 2));
    const bool is_task = callee != kPause && !methods_.OptionsOf(callee).empty();
    if (HasChoice(node)) ReadMethod(node, is_task ? &domain_.task(callee) : nullptr);
    node.lost |= !is_task;
    node.aborts = static_cast<int>(words.size());
    Append(words, aborts_);
    node.words_end = static_cast<int>(words.size());
  }

  void ReadMethod(PlanNode& node, const Task* task) {
    const int position = in_.Within(0);
    const std::string_view name = in_.Text();
    const Word body = in_.Number();
    const Word when = in_.Number();
    const Word callee = plan_.words[node.at];
    const auto has_body = [&](const MethodTable::Option& other) { return other.body == body; };
    std::optional<int> found;
    if (task != nullptr) found = FindOption(callee, position, name, has_body);
    if (task != nullptr && !found && !task->tree) {  // It may only have been renamed.
      const auto& options = methods_.OptionsOf(callee);
      const auto same = std::ranges::find_if(
          options, [&](const auto& other) { return has_body(other) && other.when == when; });
      if (same != options.end()) found = same - options.begin();
    }
    if (!found) {
      in_.Values(nullptr, 0, plan_.words);
      if (task != nullptr) node.edit = PlanNode::Edit::kBody;
      return;
    }
    const MethodTable::Option& option = methods_.OptionsOf(callee)[*found];
    const Types types = VariableTypes(*task, *option.choice, false);
    const bool is_placed = option.parent < 0 || IsTreeNode(node.parent, callee, option.parent);
    node.lost = !in_.Values(is_placed ? &types : nullptr, option.choice->with.size(), plan_.words);
    node.option = *found;
    if (option.when != when) node.edit = PlanNode::Edit::kWhen;
  }

  // A tree's node keeps its position, and a method its name.
  template <typename Fits>
  std::optional<int> FindOption(Word callee, int position, std::string_view name, Fits fits) const {
    const std::vector<MethodTable::Option>& options = methods_.OptionsOf(callee);
    const auto matches = [&](const auto& option) { return option.name == name && fits(option); };
    if (position < std::ssize(options) && matches(options[position])) return position;
    const auto found = std::ranges::find_if(options, matches);
    if (found == options.end() || domain_.task(callee).tree) return std::nullopt;
    return found - options.begin();
  }

  bool IsTreeNode(int node, Word callee, int option) const {
    return node >= 0 && HasChoice(plan_.nodes[node]) && plan_.nodes[node].option == option &&
           plan_.words[plan_.nodes[node].at] == callee;
  }

  void ReadForeseen() {
    RunningPlan::Foreseen rival{.node = in_.Within(0, static_cast<int>(plan_.nodes.size()) - 1),
                                .at = static_cast<int>(plan_.words.size()),
                                .first_moment = in_.Within(0),
                                .last_moment = in_.Within(-1)};
    const int position = in_.Within(0);
    const std::string_view name = in_.Text();
    if (!in_.ok()) return;
    const PlanNode& node = plan_.nodes[rival.node];
    const Word callee = HasChoice(node) ? plan_.words[node.at] : kPause;
    const auto any = [](const MethodTable::Option&) { return true; };
    const auto found = callee == kPause ? std::nullopt : FindOption(callee, position, name, any);
    Types types;
    if (found) {
      rival.option = *found;
      types = VariableTypes(domain_.task(callee), *methods_.OptionsOf(callee)[*found].choice, true);
    }
    if (in_.Values(found ? &types : nullptr, types.size(), plan_.words)) {
      plan_.foreseen.push_back(rival);
    }
  }

  const Domain& domain_;
  const MethodTable& methods_;
  NameReader& in_;
  RunningPlan plan_;
  absl::InlinedVector<bool, 32> lost_steps_;
  absl::InlinedVector<bool, 32> lost_tasks_;
  std::size_t next_step_ = 0;
  std::size_t next_task_ = 0;
  absl::InlinedVector<int, 16> ancestors_;  // The decisions that the next node may belong to.
  std::vector<Word> aborts_;
};

}  // namespace

void PlanTokens::Write(const RunningPlan& plan, std::string& out) const {
  NameWriter writer(program_.domain(), objects_, out);
  WritePlan(program_, plan, writer);
}

absl::StatusOr<RunningPlan> PlanTokens::Read(std::string_view token, Find find) {
  NameReader in(*this, find, token);
  const Word format = in.Number();
  if (format >= kFirstTokenFormat && format <= kTokenFormat) {
    RunningPlan plan = format != kFirstTokenFormat ? PlanReader(program_, in).Read(format)
                                                   : ReadFormat1(program_, version_, in);
    if (in.IsSealed()) return plan;
  }
  return absl::InvalidArgumentError("the token is not one that came with a plan");
}

}  // namespace htn
