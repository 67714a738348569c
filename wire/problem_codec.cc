#include "wire/problem_codec.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "htn/v1/plan.pb.h"
#include "planner/language/literal.h"
#include "planner/language/notation.h"
#include "planner/language/text.h"
#include "planner/live/progress.h"
#include "wire/nodes.h"

namespace htn::wire {
namespace {

using google::protobuf::Struct;
using google::protobuf::Value;

// The parts of a problem that travel as a `Struct`.
struct Section {
  const char* key;
  const Struct& (v1::PlanRequest::*get)() const;
  Struct* (v1::PlanRequest::*set)();
};

constexpr std::array<Section, 4> kSections = {{
    {"objects", &v1::PlanRequest::objects, &v1::PlanRequest::mutable_objects},
    {"state", &v1::PlanRequest::state, &v1::PlanRequest::mutable_state},
    {"sensed", &v1::PlanRequest::sensed, &v1::PlanRequest::mutable_sensed},
    {"goal", &v1::PlanRequest::goal, &v1::PlanRequest::mutable_goal},
}};

// Errors below start with ": " or a path, and each level on the way out puts its key in front.
absl::Status Within(const std::string& place, const absl::Status& status) {
  return absl::InvalidArgumentError(absl::StrCat(place, status.message()));
}

absl::Status EncodeValue(const Node& node, Value& value);

absl::Status EncodeMap(const Node& node, Struct& map) {
  if (node.shape == Node::Shape::kNothing) return absl::OkStatus();
  if (node.shape != Node::Shape::kMap) return absl::InvalidArgumentError(": expected a mapping");
  for (std::size_t i = 0; i + 1 < node.items.size(); i += 2) {
    const std::string& key = node.items[i].text;
    const absl::Status status = map.fields().contains(key)
                                    ? absl::InvalidArgumentError(": given twice")
                                    : EncodeValue(node.items[i + 1], (*map.mutable_fields())[key]);
    if (!status.ok()) return Within("." + key, status);
  }
  return absl::OkStatus();
}

absl::Status EncodeValue(const Node& node, Value& value) {
  absl::Status status;
  switch (node.shape) {
    case Node::Shape::kNothing:
      value.set_null_value(google::protobuf::NULL_VALUE);
      break;
    case Node::Shape::kScalar:
      value.set_string_value(node.text);
      break;
    case Node::Shape::kList: {
      google::protobuf::ListValue& list = *value.mutable_list_value();
      for (const Node& item : node.items) status.Update(EncodeValue(item, *list.add_values()));
      break;
    }
    case Node::Shape::kMap:
      status = EncodeMap(node, *value.mutable_struct_value());
      break;
  }
  return status;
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
    if (key == section.key) return EncodeMap(node, *(request.*section.set)());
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

absl::Status DecodeNumber(double number, std::string& text) {
  if (!std::isfinite(number)) return absl::InvalidArgumentError(": the number is not finite");
  // From 2^53 a double no longer holds every integer. Above 2^64 it can only be meant as a float.
  const double size = std::fabs(number);
  if (size >= 0x1p53 && size <= 0x1p64) {
    return absl::InvalidArgumentError(
        ": a number this large may have been rounded on its way here; send it as a string");
  }
  std::array<char, 32> digits;
  char* const end = digits.data() + digits.size();
  const bool whole = size < 0x1p53 && number == std::trunc(number);
  text.assign(digits.data(),
              whole ? std::to_chars(digits.data(), end, static_cast<std::int64_t>(number)).ptr
                    : std::to_chars(digits.data(), end, number).ptr);
  return absl::OkStatus();
}

absl::Status DecodeValue(const Value& value, Node& node);

// A `Struct` has no order. Sorting makes equal requests give equal words, and the same first error.
absl::Status DecodeMap(const Struct& map, Node& node) {
  absl::InlinedVector<const google::protobuf::Map<std::string, Value>::value_type*, 64> entries;
  for (const auto& entry : map.fields()) entries.push_back(&entry);
  std::sort(entries.begin(), entries.end(), [](auto* a, auto* b) { return a->first < b->first; });
  node.shape = Node::Shape::kMap;
  node.items.reserve(2 * entries.size());
  for (const auto* entry : entries) {
    Node& key = node.items.emplace_back();
    key.shape = Node::Shape::kScalar;
    key.text = entry->first;
    const absl::Status status = DecodeValue(entry->second, node.items.emplace_back());
    if (!status.ok()) return Within("." + entry->first, status);
  }
  return absl::OkStatus();
}

// The protobuf parser bounds the depth.
absl::Status DecodeValue(const Value& value, Node& node) {
  node.shape = Node::Shape::kScalar;
  switch (value.kind_case()) {
    case Value::kStringValue:
      node.text = value.string_value();
      break;
    case Value::kBoolValue:
      node.text = value.bool_value() ? "true" : "false";
      break;
    case Value::kNumberValue:
      return DecodeNumber(value.number_value(), node.text);
    case Value::kStructValue:
      return DecodeMap(value.struct_value(), node);
    case Value::kListValue:
      node.shape = Node::Shape::kList;
      node.items.reserve(value.list_value().values_size());
      for (const Value& item : value.list_value().values()) {
        const absl::Status status = DecodeValue(item, node.items.emplace_back());
        if (!status.ok()) return Within(absl::StrCat("[", node.items.size() - 1, "]"), status);
      }
      break;
    case Value::kNullValue:
      node = {.text = "null"};
      break;
    case Value::KIND_NOT_SET:
      return absl::InvalidArgumentError(": the value is not set");
  }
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

absl::StatusOr<Node> DecodeProblem(const v1::PlanRequest& request) {
  Node problem{.shape = Node::Shape::kMap};
  problem.items.reserve(2 * (kSections.size() + 3));
  if (!request.plan().empty()) AddEntry(problem, "plan", ScalarNode(request.plan()));
  if (!request.objective().empty()) AddEntry(problem, "objective", ScalarNode(request.objective()));
  if (!request.hddl().empty()) AddEntry(problem, "hddl", ScalarNode(request.hddl()));
  if (request.seed() != 0) AddEntry(problem, "seed", ScalarNode(absl::StrCat(request.seed())));
  for (const Section& section : kSections) {
    const Struct& map = (request.*section.get)();
    if (map.fields().empty()) continue;
    AddEntry(problem, section.key, {});
    const absl::Status status = DecodeMap(map, problem.items.back());
    if (!status.ok()) return Within(section.key, status);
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
