#include "client/cli/json_output.h"

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>
#include <variant>

#include "htn/answer.h"

namespace htn::cli {
namespace {

using Json = nlohmann::ordered_json;

// A message may quote bytes that are not UTF-8.
std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <typename Container>
void SetUnlessEmpty(Json& json, const char* key, const Container& value) {
  if (!value.empty()) json[key] = value;
}

Json StepJson(const Step& step) {
  Json json;
  json["action"] = step.action;
  Json& arguments = json["args"] = Json::array();
  for (const Argument& argument : step.arguments) {
    std::visit([&arguments](const auto& value) { arguments.emplace_back(value); }, argument);
  }
  SetUnlessEmpty(json, "agent", step.agent);
  if (!step.agent.empty() || !step.waits_for.empty()) json["waits_for"] = step.waits_for;
  SetUnlessEmpty(json, "meta", step.meta);
  return json;
}

Json AttemptJson(const Attempt& attempt) {
  constexpr std::array kSubjects = {"task", "method", "action", "tree_node"};
  constexpr std::array kVerdicts = {"chosen", "rejected", "abandoned", "open"};
  Json json;
  json["depth"] = attempt.depth;
  json["subject"] = kSubjects[static_cast<int>(attempt.subject)];
  json["verdict"] = kVerdicts[static_cast<int>(attempt.verdict)];
  json["text"] = attempt.text;
  if (attempt.score) json["score"] = *attempt.score;
  SetUnlessEmpty(json, "reason", attempt.reason);
  SetUnlessEmpty(json, "location", attempt.location);
  return json;
}

Json ExplanationJson(const Explanation& explanation) {
  Json json;
  json["summary"] = explanation.summary;
  Json& attempts = json["attempts"] = Json::array();
  for (const Attempt& attempt : explanation.attempts) attempts.push_back(AttemptJson(attempt));
  json["omitted"] = explanation.omitted;
  SetUnlessEmpty(json, "chosen_methods", explanation.chosen_methods);
  for (const TaskEffort& effort : explanation.efforts) {
    json["efforts"].push_back(
        {{"task", effort.task}, {"expansions", effort.expansions}, {"share", effort.share}});
  }
  return json;
}

// `last_step` is null past a `pause`.
void AddExtras(const Answer& answer, Json& json) {
  const auto or_null = [](std::optional<int> step) { return step ? Json(*step) : Json(); };
  for (const Alongside& action : answer.alongside) {
    Json& item = json["alongside"].emplace_back(StepJson(action.step));
    item["first_step"] = action.first_step;
    item["last_step"] = or_null(action.last_step);
  }
  for (const HeldEntry& entry : answer.holds) {
    json["holds"].push_back({{"variable", entry.variable},
                             {"keys", entry.keys},
                             {"last_step", or_null(entry.last_step)}});
  }
}

Json AnswerJson(const Answer& answer) {
  Json json;
  json["outcome"] = OutcomeName(answer.outcome);
  Json& steps = json["steps"] = Json::array();
  for (const Step& step : answer.steps) steps.push_back(StepJson(step));
  SetUnlessEmpty(json, "tasks_left", answer.tasks_left);
  AddExtras(answer, json);
  for (const MissingFact& fact : answer.missing) {
    json["missing"].push_back({{"variable", fact.variable}, {"keys", fact.keys}});
  }
  if (answer.value) {
    json["value"] = *answer.value;
    json["proven_best"] = answer.proven_best;
  }
  SetUnlessEmpty(json, "message", answer.message);
  if (answer.explanation) json["explanation"] = ExplanationJson(*answer.explanation);
  for (const Answer& other : answer.more_plans) json["more_plans"].push_back(AnswerJson(other));
  return json;
}

}  // namespace

std::string ToJson(const Answer& answer) { return Dump(AnswerJson(answer)); }

std::string ToJson(const BenchReport& report) {
  Json json;
  json["ns_per_plan"] = std::round(report.ns_per_plan * 100) / 100;
  json["trials"] = report.trials;
  json["plans"] = report.tally.plans();
  json["mean_steps"] = report.tally.mean_steps();
  for (const auto& [outcome, count] : report.tally.outcomes) {
    json["outcomes"][std::string(OutcomeName(outcome))] = count;
  }
  return Dump(json);
}

std::string ToJson(const Story& story, const StoryEvent& event) {
  Json json;
  json["time"] = static_cast<double>(event.tick) / Story::kTicksPerSecond;
  json["agent"] = event.agent;
  json["event"] = event.event;
  json["step"] = event.step;
  if (event.event == "plan") json["plan"] = event.plan;
  SetUnlessEmpty(json, "reason", event.reason);
  SetUnlessEmpty(json, "message", event.message);
  json["case"] = story.name;
  return Dump(json);
}

}  // namespace htn::cli
