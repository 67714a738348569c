#include "wire/answer_codec.h"

#include <optional>
#include <utility>

#include "htn/v1/plan.pb.h"
#include "wire/enums.h"

namespace htn::wire {
namespace {

struct ArgumentEncoder {
  v1::Argument& out;

  void operator()(bool value) const { out.set_bool_value(value); }
  void operator()(std::int64_t value) const { out.set_int_value(value); }
  void operator()(double value) const { out.set_float_value(value); }
  void operator()(std::string& name) const { out.set_name(std::move(name)); }
  void operator()(const std::array<double, 3>& value) const {
    v1::Vec3Value& vec3 = *out.mutable_vec3_value();
    vec3.set_x(value[0]);
    vec3.set_y(value[1]);
    vec3.set_z(value[2]);
  }
};

std::optional<Argument> DecodeArgument(const v1::Argument& in) {
  switch (in.value_case()) {
    case v1::Argument::kName:
      return in.name();
    case v1::Argument::kBoolValue:
      return in.bool_value();
    case v1::Argument::kIntValue:
      return in.int_value();
    case v1::Argument::kFloatValue:
      return in.float_value();
    case v1::Argument::kVec3Value:
      return std::array{in.vec3_value().x(), in.vec3_value().y(), in.vec3_value().z()};
    case v1::Argument::VALUE_NOT_SET:
      break;
  }
  return std::nullopt;
}

void EncodeStep(Step& step, v1::Step& out) {
  out.set_action(std::move(step.action));
  for (Argument& argument : step.arguments) std::visit(ArgumentEncoder{*out.add_args()}, argument);
  out.set_text(std::move(step.text));
  if (!step.agent.empty()) out.set_agent(std::move(step.agent));
  out.mutable_waits_for()->Add(step.waits_for.begin(), step.waits_for.end());
  for (auto& [key, value] : step.meta) (*out.mutable_meta())[key] = std::move(value);
}

std::optional<Step> DecodeStep(const v1::Step& in) {
  Step step{.action = in.action(),
            .text = in.text(),
            .agent = in.agent(),
            .waits_for = {in.waits_for().begin(), in.waits_for().end()}};
  for (const auto& entry : in.meta()) step.meta[entry.first] = entry.second;
  for (const v1::Argument& argument : in.args()) {
    std::optional<Argument> decoded = DecodeArgument(argument);
    if (!decoded) return std::nullopt;
    step.arguments.push_back(*std::move(decoded));
  }
  return step;
}

// These two are for a missing fact or a held entry.
template <typename Entry, typename Message>
void EncodeEntry(Entry& entry, Message& out) {
  out.set_variable(std::move(entry.variable));
  out.mutable_keys()->Assign(entry.keys.begin(), entry.keys.end());
  out.set_text(std::move(entry.text));
}

template <typename Entry, typename Message>
Entry DecodeEntry(const Message& in) {
  return {in.variable(), {in.keys().begin(), in.keys().end()}, in.text()};
}

void EncodeExtras(Answer& answer, v1::PlanReply& reply) {
  for (Alongside& action : answer.alongside) {
    v1::Alongside& message = *reply.add_alongside();
    EncodeStep(action.step, *message.mutable_step());
    message.set_first_step(action.first_step);
    message.set_last_step(action.last_step.value_or(-1));
  }
  for (HeldEntry& entry : answer.holds) {
    v1::HeldEntry& message = *reply.add_holds();
    EncodeEntry(entry, message);
    message.set_last_step(entry.last_step.value_or(-1));
  }
}

// Returns false for an unknown kind of argument.
bool DecodeExtras(const v1::PlanReply& reply, Answer& answer) {
  const auto last_step = [](const auto& message) {
    return message.last_step() < 0 ? std::nullopt : std::optional<int>(message.last_step());
  };
  for (const v1::Alongside& message : reply.alongside()) {
    std::optional<Step> step = DecodeStep(message.step());
    if (!step) return false;
    answer.alongside.push_back({*std::move(step), message.first_step(), last_step(message)});
  }
  for (const v1::HeldEntry& message : reply.holds())
    answer.holds.emplace_back(DecodeEntry<HeldEntry>(message)).last_step = last_step(message);
  return true;
}

void EncodeExplanation(Explanation& explanation, v1::Explanation& out) {
  out.set_summary(std::move(explanation.summary));
  out.set_omitted(explanation.omitted);
  for (std::string& name : explanation.chosen_methods) out.add_chosen_methods(std::move(name));
  for (Attempt& attempt : explanation.attempts) {
    v1::Attempt& message = *out.add_attempts();
    message.set_depth(attempt.depth);
    message.set_subject(EncodeEnum<v1::Subject>(attempt.subject));
    message.set_verdict(EncodeEnum<v1::Verdict>(attempt.verdict));
    message.set_text(std::move(attempt.text));
    message.set_scored(attempt.score.has_value());
    message.set_score(attempt.score.value_or(0));
    message.set_reason(std::move(attempt.reason));
    message.set_location(std::move(attempt.location));
  }
  for (TaskEffort& effort : explanation.efforts) {
    v1::TaskEffort& message = *out.add_efforts();
    message.set_task(std::move(effort.task));
    message.set_expansions(effort.expansions);
    message.set_share(effort.share);
  }
}

std::optional<Explanation> DecodeExplanation(const v1::Explanation& in) {
  Explanation explanation{.summary = in.summary(), .omitted = in.omitted()};
  explanation.chosen_methods.assign(in.chosen_methods().begin(), in.chosen_methods().end());
  for (const v1::Attempt& attempt : in.attempts()) {
    const auto subject = DecodeEnum(attempt.subject(), Attempt::Subject::kTreeNode);
    const auto verdict = DecodeEnum(attempt.verdict(), Attempt::Verdict::kOpen);
    if (!subject || !verdict) return std::nullopt;
    explanation.attempts.push_back(
        {.depth = attempt.depth(),
         .subject = *subject,
         .verdict = *verdict,
         .text = attempt.text(),
         .score = attempt.scored() ? std::optional(attempt.score()) : std::nullopt,
         .reason = attempt.reason(),
         .location = attempt.location()});
  }
  for (const v1::TaskEffort& effort : in.efforts()) {
    explanation.efforts.push_back({effort.task(), effort.expansions(), effort.share()});
  }
  return explanation;
}

}  // namespace

void EncodeAnswer(Answer answer, v1::PlanReply& reply) {
  reply.set_outcome(EncodeEnum<v1::Outcome>(answer.outcome));
  reply.mutable_steps()->Reserve(static_cast<int>(answer.steps.size()));
  for (Step& step : answer.steps) EncodeStep(step, *reply.add_steps());
  for (std::string& task : answer.tasks_left) reply.add_tasks_left(std::move(task));
  for (MissingFact& fact : answer.missing) EncodeEntry(fact, *reply.add_missing());
  EncodeExtras(answer, reply);
  for (Answer& other : answer.more_plans) EncodeAnswer(std::move(other), *reply.add_more_plans());
  if (answer.value) {
    reply.mutable_total()->set_value(*answer.value);
    reply.mutable_total()->set_proven_best(answer.proven_best);
  }
  if (!answer.message.empty()) reply.set_message(std::move(answer.message));
  reply.set_cached(answer.cached);
  reply.set_search_steps(answer.search_steps);
  if (answer.explanation) EncodeExplanation(*answer.explanation, *reply.mutable_explanation());
  if (!answer.decomposition.empty()) reply.set_decomposition(std::move(answer.decomposition));
  if (!answer.token.empty()) reply.set_token(std::move(answer.token));
  reply.set_reason(static_cast<v1::Reason>(answer.reason));
  reply.set_continues(answer.continues);
  reply.set_abort_steps(answer.abort_steps);
}

absl::StatusOr<Answer> DecodeAnswer(const v1::PlanReply& reply) {
  const auto unknown = [](const std::string& what) {
    return absl::InternalError("the reply has an unknown " + what + "; is the server newer?");
  };
  const std::optional<Outcome> outcome = DecodeEnum(reply.outcome(), Outcome::kKept);
  if (!outcome) return unknown("outcome");
  const std::optional<Reason> reason = DecodeReason(reply.reason());
  if (!reason) return unknown("reason");
  Answer answer{.outcome = *outcome,
                .tasks_left = {reply.tasks_left().begin(), reply.tasks_left().end()},
                .cached = reply.cached(),
                .search_steps = reply.search_steps(),
                .message = reply.message(),
                .decomposition = reply.decomposition(),
                .reason = *reason,
                .continues = reply.continues(),
                .abort_steps = reply.abort_steps(),
                .token = reply.token()};
  answer.steps.reserve(reply.steps_size());
  for (const v1::Step& message : reply.steps()) {
    std::optional<Step> step = DecodeStep(message);
    if (!step) return unknown("kind of argument");
    answer.steps.push_back(*std::move(step));
  }
  for (const v1::MissingFact& fact : reply.missing())
    answer.missing.push_back(DecodeEntry<MissingFact>(fact));
  if (!DecodeExtras(reply, answer)) return unknown("kind of argument");
  for (const v1::PlanReply& message : reply.more_plans()) {
    absl::StatusOr<Answer> other = DecodeAnswer(message);
    if (!other.ok()) return other;
    answer.more_plans.push_back(*std::move(other));
  }
  if (reply.has_total()) {
    answer.value = reply.total().value();
    answer.proven_best = reply.total().proven_best();
  }
  if (reply.has_explanation()) {
    answer.explanation = DecodeExplanation(reply.explanation());
    if (!answer.explanation) return unknown("kind of attempt");
  }
  return answer;
}

}  // namespace htn::wire
