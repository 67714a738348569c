// The ways to go on from a point in a method, or to begin a task, a few at a time.
#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/any/matcher.h"
#include "planner/any/space.h"

namespace htn::any {

class Moves {
 public:
  struct Cursor {
    int method = 0;  // A position in the list of methods.
    Matcher::Cursor join;
  };

  // Is given a step that can be taken with this frame. Returns whether to go on.
  using Use = absl::FunctionRef<bool(int step, Sort* frame)>;

  Moves(Space& space, bool is_relaxed)
      : model_(space.model),
        work_(space.work),
        matcher_(space.model, space.atoms, space.work, is_relaxed) {}

  // Both return true once there are no more, and otherwise move the cursor on.

  bool From(int step, const Sort* frame, Cursor& cursor, Use use) {
    frame_.assign(frame, frame + model_.methods[model_.steps[step].method].frame.size());
    return Match(step, cursor, use);
  }

  bool Into(const std::vector<int>& methods, const Sort* arguments, Cursor& cursor, Use use) {
    has_enough_ = false;
    for (; cursor.method < std::ssize(methods); ++cursor.method) {
      if (has_enough_) return false;
      const Method& method = model_.methods[methods[cursor.method]];
      frame_ = method.frame;
      if (Unify(model_.sorts, method.head, arguments, frame_.data()) &&
          !Match(method.first_step, cursor, use)) {
        return false;
      }
    }
    return true;
  }

  // What the action that `use` was given makes true, in order.
  const std::vector<Fact>& EffectsOf(int step) {
    facts_.clear();
    matcher_.AddEffects(model_.steps[step], frame_.data(), facts_);
    return facts_;
  }

 private:
  bool Match(int step, Cursor& cursor, Use use) {
    work_ += 2 + std::ssize(frame_) / 16;
    return matcher_.Match(model_.steps[step], frame_.data(), cursor.join,
                          [&] { return !(has_enough_ = !use(step, frame_.data())); });
  }

  const Model& model_;
  std::int64_t& work_;
  Matcher matcher_;
  std::vector<Sort> frame_;
  std::vector<Fact> facts_;
  bool has_enough_ = false;
};

}  // namespace htn::any
