// The keys that each kind of map may have. A test keeps the JSON Schemas in step with these.
#pragma once

#include <string_view>

namespace htn {

inline constexpr std::string_view kDomainKeys[] = {"domain",  "import",  "override", "types",
                                                   "state",   "world",   "sensed",   "defaults",
                                                   "derived", "actions", "tasks",    "trees"};
inline constexpr std::string_view kActionKeys[] = {
    "when",   "let", "effect", "expect", "while",    "timeout", "cost",          "chance",
    "reward", "by",  "meta",   "until",  "optional", "instant", "interruptible", "retry_after"};
inline constexpr std::string_view kMethodKeys[] = {
    "method",        "with", "when",      "let",    "score",     "limit",    "utility",
    "weight",        "do",   "any_order", "while",  "margin",    "on_abort", "interrupts",
    "interruptible", "stay", "cooldown",  "resume", "alongside", "holds"};
inline constexpr std::string_view kSensedKeys[] = {"type", "every"};
// In the order of `TreeNode::Form`.
inline constexpr std::string_view kTreeNodeKeys[] = {"selector", "sequence", "condition", "do",
                                                     "pick"};
inline constexpr std::string_view kPickKeys[] = {"with", "when", "let", "score", "limit", "then"};

inline constexpr std::string_view kProblemKeys[] = {"plan",   "objective", "objects", "state",
                                                    "sensed", "goal",      "seed",    "hddl"};
// In the order of `Objective`.
inline constexpr std::string_view kObjectiveNames[] = {"first", "cheapest", "likeliest",
                                                       "best_utility", "any"};

inline constexpr std::string_view kTestFileKeys[] = {"domain", "cases"};
inline constexpr std::string_view kCaseKeys[] = {"name", "expect"};  // Besides a problem's.
inline constexpr std::string_view kExpectedOutcomes[] = {"no_plan", "needs_facts",
                                                         "budget_exhausted", "error"};

inline constexpr std::string_view kStoryKeys[] = {
    "name", "agents", "story", "objects", "state", "sensed", "takes", "cooperative", "objective"};
inline constexpr std::string_view kStoryAgentKeys[] = {"plan", "repeat", "seed", "state", "domain"};
inline constexpr std::string_view kStoryLineKeys[] = {"wait",   "set",   "sense", "add",   "remove",
                                                      "join",   "leave", "order", "fail",  "push",
                                                      "reload", "doing", "began", "values"};

}  // namespace htn
