#include "planner/check/idle_keys.h"

#include <algorithm>
#include <vector>

#include "planner/base/text.h"
#include "planner/check/constant_value.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

// `rest` follows the key in the message. Nothing is said of a key that is absent.
void WarnOfKey(const Fields& fields, std::string_view key, std::string_view rest,
               Reporter& reporter) {
  if (fields.Value(key) != nullptr)
    reporter.Warn(reporter.Locate(*fields.Key(key)), Cat(Cite(key), " ", rest));
}

// Why the last method so far can never be a better choice, or nothing.
std::string_view WhyNeverBetter(const Context& context, const Task& task,
                                std::size_t method_count) {
  const Method& method = task.methods.back();
  if (method.choice.score) return "";
  if (method_count == 1 && method.choice.with.empty()) return "it is its task's only method";
  const bool is_last = task.methods.size() == method_count;
  if (task.order == Task::Order::kUtility ? method_count > 1
                                          : task.order == Task::Order::kListed && !is_last) {
    return "";
  }
  // Under an optimising objective any other choice may be better.
  if (context.has_totals) return "";
  return task.order == Task::Order::kWeight ? "another draw is not a better choice"
                                            : "no method comes after it, and it has no 'score'";
}

void WarnOfKeysThatNeedSteps(const Fields& fields, const Domain& domain, const Method& method,
                             Reporter& reporter) {
  const std::vector<Subtask>& calls = method.subtasks;
  const bool does_nothing =
      std::ranges::all_of(calls, [](const Subtask& call) { return call.callee == kPause; });
  const bool has_one_call = calls.size() == 1 && LoopLocals(calls[0].loops).empty();
  const bool is_instant =
      has_one_call && domain.is_action(calls[0].callee) && domain.actions[calls[0].callee].instant;
  if (does_nothing || is_instant) {
    const std::string_view why = does_nothing
                                     ? "has no effect on a method with nothing to do"
                                     : "has no effect on a method whose only step is instant";
    if (!method.interruptible) WarnOfKey(fields, "interruptible", why, reporter);
    WarnOfKey(fields, "alongside", why, reporter);
  }
  if (does_nothing) {
    WarnOfKey(fields, "cooldown",
              "has no effect on a method with nothing to do, as it never begins", reporter);
  } else if (method.cooldown && ConstantValue(*method.cooldown) == 0) {
    WarnOfKey(fields, "cooldown", "of 0 seconds has no effect", reporter);
  }
  if (method.resume && (does_nothing || has_one_call)) {
    WarnOfKey(fields, "resume",
              "has no effect on a method with fewer than two calls, as it leaves out only the "
              "calls of its own 'do' that had finished",
              reporter);
  }
}

}  // namespace

void WarnOfIdleKeys(const Fields& fields, const Action& action, Reporter& reporter) {
  if (!action.instant) return;
  constexpr std::string_view kNoTime = "has no effect on an instant action, which takes no time";
  WarnOfKey(fields, "timeout", kNoTime, reporter);
  if (!action.interruptible) WarnOfKey(fields, "interruptible", kNoTime, reporter);
  WarnOfKey(fields, "until", "can never end an instant action, which is over as soon as it starts",
            reporter);
  WarnOfKey(fields, "while",
            "can never stop an instant action, which is over as soon as it starts; use 'when'",
            reporter);
}

void WarnOfIdleKeys(const Fields& fields, const Task& task, std::size_t method_count,
                    Context& context) {
  Reporter& reporter = context.reporter;
  const Method& method = task.methods.back();
  if (!method.choice.score && task.order != Task::Order::kUtility)
    WarnOfKey(fields, "margin", "has no effect on a method without 'score' or 'utility'", reporter);
  if (const std::string_view why =
          method.interrupts ? WhyNeverBetter(context, task, method_count) : "";
      !why.empty()) {
    WarnOfKey(fields, "interrupts", Cat("has no effect, as this method never takes over: ", why),
              reporter);
  }
  if (fields.Value("while") == nullptr) {
    if (method.choice.when.empty()) {
      WarnOfKey(fields, "stay",
                "stands in for 'when', but this method has none, so it is chosen again even where "
                "'stay' is false; give it a 'when'",
                reporter);
    }
  } else if (std::ranges::equal(method.stay, method.choice.when, {}, &Expression::text,
                                &Expression::text)) {
    WarnOfKey(fields, "stay", "has no effect, as it is the same as 'when' and there is a 'while'",
              reporter);
  }
  WarnOfKeysThatNeedSteps(fields, context.domain, method, reporter);
}

void WarnOfIdleKeysAlongside(const Domain& domain, Reporter& reporter) {
  std::vector<bool> is_step(domain.actions.size());
  std::vector<bool> is_alongside(domain.actions.size());
  const auto mark = [&](std::span<const Subtask> calls, std::vector<bool>& marks) {
    for (const Subtask& call : calls) {
      if (domain.is_action(call.callee)) marks[call.callee] = true;
    }
  };
  for (const Task& task : domain.tasks) {
    ForEachDo(task, [&](std::span<const Subtask> calls, const Method* method) {
      mark(calls, is_step);
      if (method == nullptr) return;
      mark(method->on_abort, is_step);
      mark(method->alongside, is_alongside);
    });
  }
  for (std::size_t i = 0; i < domain.actions.size(); ++i) {
    const Action& action = domain.actions[i];
    if (is_step[i] || !is_alongside[i] || action.location.file != 0) continue;
    const auto warn = [&](std::string_view key) {
      reporter.Warn(action.location, Cat(Cite(key), " has no effect on ", Cite(action.name),
                                         ", which only ever runs 'alongside'"));
    };
    if (action.optional) warn("optional");
    if (action.retry_after) warn("retry_after");
    if (!action.interruptible && !action.instant) warn("interruptible");
  }
}

}  // namespace htn
