#include "wire/problem_codec.h"

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "htn/v1/plan.pb.h"
#include "planner/base/integer.h"
#include "planner/base/text.h"
#include "planner/document/notation.h"
#include "planner/live/progress.h"
#include "wire/nodes.h"
#include "wire/struct_codec.h"

namespace htn::wire {
namespace {

using google::protobuf::Struct;
using v1::PlanRequest;

// The parts of a problem that travel as a `Struct`.
struct Section {
  const char* key;
  const Struct& (PlanRequest::*get)() const;
  Struct* (PlanRequest::*set)();
};

constexpr std::array<Section, 4> kSections = {{
    {"objects", &PlanRequest::objects, &PlanRequest::mutable_objects},
    {"state", &PlanRequest::state, &PlanRequest::mutable_state},
    {"sensed", &PlanRequest::sensed, &PlanRequest::mutable_sensed},
    {"goal", &PlanRequest::goal, &PlanRequest::mutable_goal},
}};

// A list's items are joined with commas, as the language does.
absl::Status EncodeText(const Node& node, std::string& text) {
  if (node.shape == Node::Shape::kMap) return absl::InvalidArgumentError(": expected text");
  if (node.shape == Node::Shape::kScalar)
    absl::StrAppend(&text, text.empty() ? "" : ", ", node.text);
  absl::Status status;
  for (const Node& item : node.items) status.Update(EncodeText(item, text));
  return status;
}

absl::Status EncodeField(const std::string& key, const Node& node, PlanRequest& request) {
  for (const Section& section : kSections) {
    if (key == section.key) return EncodeStruct(node, *(request.*section.set)());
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
  const std::optional<std::uint64_t> seed = ParseInteger<std::uint64_t>(Trim(node.text));
  if (!seed) return absl::InvalidArgumentError(": expected a whole number from 0 to 2^64 - 1");
  request.set_seed(*seed);
  return absl::OkStatus();
}

}  // namespace

absl::Status EncodeProblem(const Node& problem, PlanRequest& request) {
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

absl::StatusOr<Node> DecodeProblem(const PlanRequest& request, Node sections) {
  Node problem{.shape = Node::Shape::kMap, .items = std::move(sections.items)};
  problem.items.reserve(2 * (kSections.size() + 3));
  if (!request.plan().empty()) AddEntry(problem, "plan", ScalarNode(request.plan()));
  if (!request.objective().empty()) AddEntry(problem, "objective", ScalarNode(request.objective()));
  if (!request.hddl().empty()) AddEntry(problem, "hddl", ScalarNode(request.hddl()));
  if (request.seed() != 0) AddEntry(problem, "seed", ScalarNode(absl::StrCat(request.seed())));
  for (const Section& section : kSections) {
    const Struct& given = (request.*section.get)();
    if (given.fields().empty()) continue;
    Node map;
    const absl::Status status = DecodeStruct(given, map);
    if (!status.ok()) return Within(section.key, status);
    AddEntry(problem, section.key, std::move(map));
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
