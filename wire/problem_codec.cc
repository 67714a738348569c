#include "wire/problem_codec.h"

#include <google/protobuf/unknown_field_set.h>

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "htn/v1/plan.pb.h"
#include "htn_internal/raw_plan.pb.h"
#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/document/notation.h"
#include "planner/live/progress.h"
#include "wire/nodes.h"
#include "wire/struct_codec.h"

namespace htn::wire {
namespace {

using Parts = google::protobuf::RepeatedPtrField<std::string>;

// The parts of a problem that travel as a `Struct`.
struct Section {
  const char* key;
  int number;
  const Parts& (RawPlanRequest::*get)() const;
};

constexpr std::array<Section, 4> kSections = {{
    {"objects", RawPlanRequest::kObjectsFieldNumber, &RawPlanRequest::objects},
    {"state", RawPlanRequest::kStateFieldNumber, &RawPlanRequest::state},
    {"sensed", RawPlanRequest::kSensedFieldNumber, &RawPlanRequest::sensed},
    {"goal", RawPlanRequest::kGoalFieldNumber, &RawPlanRequest::goal},
}};

absl::Status EncodeSection(const Section& section, const Node& node, v1::PlanRequest& request) {
  absl::StatusOr<std::string> bytes = EncodeStruct(node, Scalars::kAsText);
  if (!bytes.ok()) return bytes.status();
  auto& unparsed = *v1::PlanRequest::GetReflection()->MutableUnknownFields(&request);
  unparsed.AddLengthDelimited(section.number, *std::move(bytes));
  return absl::OkStatus();
}

// A list's items are joined with commas, as the language does.
absl::Status EncodeText(const Node& node, std::string& text) {
  if (node.shape == Node::Shape::kMap) return absl::InvalidArgumentError(": expected text");
  if (node.shape == Node::Shape::kScalar)
    absl::StrAppend(&text, text.empty() ? "" : ", ", node.text);
  absl::Status status;
  for (const Node& item : node.items) status.Update(EncodeText(item, text));
  return status;
}

absl::Status EncodeField(const std::string& key, const Node& node, v1::PlanRequest& request) {
  for (const Section& section : kSections) {
    if (key == section.key) return EncodeSection(section, node, request);
  }
  if (key == "plan") return EncodeText(node, *request.mutable_plan());
  if (key == "objective") return EncodeText(node, *request.mutable_objective());
  if (key == "hddl") {
    absl::Status status = EncodeText(node, *request.mutable_hddl());
    MendHddlComments(*request.mutable_hddl());
    return status;
  }
  if (key != "seed") {
    return absl::InvalidArgumentError(
        ": unknown key; a problem has plan, objective, objects, state, sensed, goal, seed and "
        "hddl");
  }
  if (node.is_null()) return absl::OkStatus();
  const std::string_view text = Trim(node.text);
  const std::optional<std::uint64_t> digits = ParseWhole<std::uint64_t>(text);
  const std::int64_t number = ParseInt(text).value_or(-1);
  if (!digits && number < 0) {
    return absl::InvalidArgumentError(": expected a whole number from 0 to 2^64 - 1");
  }
  request.set_seed(digits.value_or(number));
  return absl::OkStatus();
}

}  // namespace

absl::Status EncodeProblem(const Node& problem, v1::PlanRequest& request) {
  if (problem.shape != Node::Shape::kMap) {
    return absl::InvalidArgumentError("a problem must be a mapping, with at least the key 'plan'");
  }
  for (std::size_t i = 0; i + 1 < problem.items.size(); i += 2) {
    const std::string& key = problem.items[i].text;
    const absl::Status status = EncodeField(key, problem.items[i + 1], request);
    if (!status.ok()) return Within(key, status);
  }
  return absl::OkStatus();
}

absl::StatusOr<Node> DecodeProblem(const RawPlanRequest& request) {
  Node problem{.shape = Node::Shape::kMap};
  problem.items.reserve(2 * (kSections.size() + 3));
  if (!request.plan().empty()) AddEntry(problem, "plan", ScalarNode(request.plan()));
  if (!request.objective().empty()) AddEntry(problem, "objective", ScalarNode(request.objective()));
  if (!request.hddl().empty()) AddEntry(problem, "hddl", ScalarNode(request.hddl()));
  if (request.seed() != 0) AddEntry(problem, "seed", ScalarNode(absl::StrCat(request.seed())));
  for (const Section& section : kSections) {
    const Parts& parts = (request.*section.get)();
    if (parts.empty()) continue;
    Node map;
    const absl::InlinedVector<std::string_view, 1> views(parts.begin(), parts.end());
    const absl::Status status = DecodeStruct(views, map);
    if (!status.ok()) return Within(section.key, status);
    if (!map.items.empty()) AddEntry(problem, section.key, std::move(map));
  }
  return problem;
}

void EncodeRunning(const Running& running, v1::RunningState& message) {
  message.set_token(running.token);
  message.set_finished(running.progress.finished);
  message.set_next(static_cast<v1::StepState>(running.progress.next));
  message.set_early(running.progress.early);
  message.set_repeat(running.repeat);
}

Running DecodeRunning(const v1::RunningState& message) {
  return {message.token(),
          ProgressOf(message.finished(), message.next(), static_cast<Word>(message.early())),
          message.repeat()};
}

}  // namespace htn::wire
