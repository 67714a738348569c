#include "planner/any/plan_reader.h"

namespace htn::any {
namespace {

class PlanReader {
 public:
  PlanReader(const Domain& domain, const Model& model, const Chart& chart)
      : domain_(domain), model_(model), chart_(chart) {}

  bool Read(std::int64_t max_bytes, std::vector<Word>& steps, std::vector<Word>& decomposition) {
    Unfold(chart_.solution());
    while (!pending_.empty()) {
      if (BytesOf(steps) + BytesOf(decomposition) + BytesOf(frames_) + BytesOf(pending_) >
          max_bytes) {
        return false;
      }
      const Item item = pending_.back();
      pending_.pop_back();
      if (item.answer != Chart::kNone) {
        Unfold(item.answer);
        continue;
      }
      const Step& step = model_.steps[item.step];
      const Method& method = model_.methods[step.method];
      if (step.kind == Step::Kind::kAction) {
        WriteCall(step.callee, step.arguments, item.frame, steps);
        WriteCall(step.callee, step.arguments, item.frame, decomposition);
      } else if (step.method != Model::kRoot) {
        WriteCall(method.task, method.head, item.frame, decomposition);
        decomposition.insert(decomposition.end(),
                             {method.position, method.last_step - method.first_step});
      }
    }
    return true;
  }

 private:
  // An answer to unfold, an action, or for a method's last step the method itself.
  struct Item {
    int answer = Chart::kNone;
    int step = 0;
    std::size_t frame = 0;
  };

  // Lists the answer's method, and each method that reached it by a tail call, innermost first.
  void Unfold(int answer) {
    std::vector<Sort> outputs;
    for (const Chart::Node* node = &chart_.node(answer);; node = &chart_.node(node->origin)) {
      const Method& method = model_.MethodAt(node->step);
      const std::size_t frame = frames_.size();
      frames_.insert(frames_.end(), chart_.frame(*node), chart_.frame(*node) + method.frame.size());
      Unify(model_.sorts, model_.steps[node->step].arguments, outputs.data(),
            frames_.data() + frame);
      for (std::size_t i = frame; i < frames_.size(); ++i) {
        frames_[i] = model_.sorts.RangeOf(frames_[i]).first;  // Nothing has narrowed it further.
      }
      ValuesOf(method.head, frames_.data() + frame, outputs);

      int history = node->history;
      for (int step = node->step - 1; step >= method.first_step; --step) {
        if (model_.steps[step].kind == Step::Kind::kAction) {
          pending_.push_back({.step = step, .frame = frame});
        } else {
          pending_.push_back({.answer = chart_.link(history).node});
          history = chart_.link(history).next;
        }
      }
      pending_.push_back({.step = method.last_step, .frame = frame});
      if (node->origin == Chart::kNone ||
          chart_.node(node->origin).kind != Chart::Node::Kind::kTailCall) {
        return;
      }
    }
  }

  void WriteCall(int callee, const Terms& arguments, std::size_t frame, std::vector<Word>& words) {
    words.push_back(callee);
    const Local* parameter = domain_.callee(callee).locals.data();
    for (const Term& term : arguments) {
      words.push_back(model_.sorts.WordOf(parameter++->type, term.In(frames_.data() + frame)));
    }
  }

  const Domain& domain_;
  const Model& model_;
  const Chart& chart_;
  std::vector<Item> pending_;  // The next is last.
  std::vector<Sort> frames_;
};

}  // namespace

bool ReadPlan(const Domain& domain, const Model& model, const Chart& chart, std::int64_t max_bytes,
              std::vector<Word>& steps, std::vector<Word>& decomposition) {
  steps.clear();
  decomposition.clear();
  return PlanReader(domain, model, chart).Read(max_bytes, steps, decomposition);
}

}  // namespace htn::any
