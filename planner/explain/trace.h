// What a traced search tried, before it is put into words.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "htn/answer.h"
#include "htn/planner.h"
#include "htn/problem.h"
#include "planner/machine/event.h"

namespace htn {

struct Trace {
  static constexpr int kNone = -1;
  static constexpr int kMaxSiblings = 6;  // Of the furthest failure, in the summary.
  static constexpr int kMaxShown = 2000;  // Attempts in an explanation.
  static constexpr int kMaxShownDepth = 100;

  struct Note {
    const Expression* expression;
    const Expression* generator;
    std::array<Word, 3> value;
  };

  struct Record {
    bool is_rejected() const { return event == nullptr || rejection != nullptr; }

    const Event* event = nullptr;      // Null for a goal that did not hold.
    const Event* rejection = nullptr;  // Why it could not start.
    int parent = kNone;
    int previous = kNone;  // On the path: the attempts that stand together, in plan order.
    int length = 0;        // Of that path, up to here.
    int steps = 0;         // Actions on the path before this.
    // A call's callee and arguments; a method's bound variables; or a goal's fact and then the word
    // that the state had instead.
    absl::InlinedVector<Word, 3> words;
    std::optional<double> score;
    std::vector<Note> notes;
    const Choice* last_child = nullptr;  // Of the method or node tried last under it.
    std::vector<Record> untried;  // Methods and bindings under it that have only been ranked.
  };

  struct Effort {
    std::int64_t expansions = 0;
    std::int64_t steps = 0;
  };

  std::vector<Record> records;  // In the order tried.
  std::size_t pass_start = 0;   // Records before this are from an optimising search's earlier pass.
  int plan_pass_start = 0;
  std::int64_t dropped = 0;
  int plan_end = kNone;  // The last record of the plan's path.
  int path_end = kNone;  // The same for the path when the search ended.
  int furthest_failure = kNone;
  std::vector<Effort> efforts;  // By task.
};

// `finished` says whether the traced search ran as far as the one that gave `result`.
Explanation Describe(const Trace& trace, const Domain& domain, const Objects& objects,
                     const Result& result, bool finished);

}  // namespace htn
