// Writes a random well-typed domain over a vocabulary, adding its derived values and callees to it.
// A task calls only those after it, except as often as the style asks for recursion, and in the
// idioms.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tests/property/generate/expression_writer.h"
#include "tests/property/generate/vocabulary.h"

namespace htn::property {

// In a live style, some methods hold `claimed[tool]` and have only steps that begin with this word
// and name that tool. No other method has either.
inline constexpr std::string_view kClaimingAction = "use";
bool IsClaiming(const Node& method);

class DomainWriter {
 public:
  DomainWriter(Random& random, Vocabulary& vocabulary)
      : random_(random), vocabulary_(vocabulary), style_(vocabulary.style) {}

  Node Write() &&;

 private:
  using Methods = std::vector<Node>;

  ExpressionWriter Scope(std::vector<Term> locals = {}) {
    return {random_, vocabulary_, std::move(locals)};
  }
  std::vector<Term> Parameters(int most);
  void WriteVariables();
  void WriteDerived();
  void WriteRandomAction();
  // Adds `when`, and at random a cost, a chance, a reward and the keys that planning ignores.
  void WriteAction(const Callee& action, Node body, ExpressionWriter& scope);
  void WriteTask(const Callee& task, Methods methods);

  Texts Lets(ExpressionWriter& scope);
  Texts Calls(ExpressionWriter& scope, int count);
  // `method` holds any other keys.
  Node Method(const Texts& when, const Texts& calls, Node method = {});
  // Adds `with`, `when`, `let`, `score` and `limit`, beginning with the given ones.
  void AddChoice(Node& node, ExpressionWriter& scope, std::vector<Term> with, Texts when);
  Node RandomMethod(ExpressionWriter scope, bool last);
  void AddLiveKeys(Node& method, ExpressionWriter& scope);  // `while`, `margin` and `on_abort`.
  Node TreeNode(ExpressionWriter scope, int depth);

  // The keys of docs/behavior.md. See behavior.cc.
  bool Uses(std::string_view key, int percent) { return vocabulary_.Uses(random_, key, percent); }
  std::string Seconds();
  void AddActionBehavior(Node& action, ExpressionWriter& scope);
  // `scope` may lack some of the method's locals.
  void AddBehavior(Node& method, ExpressionWriter& scope);
  void AddStay(Node& method, const Callee& task);
  Node ClaimingMethod(const Callee& task);

  // The idioms: shapes that invite an optimisation, and near misses of them. See idioms.cc.
  std::string Helper(const std::vector<Term>& parameters, const Texts& when, const Texts& effects);
  Texts Among(ExpressionWriter& scope, const Texts& calls);
  Methods Shuffled(Methods methods);
  Methods Exclusive(const Callee& task);
  Methods Wide(const Callee& task);
  Methods Counter(const Callee& task);
  Methods Countdown(Callee& task);
  Methods Shuttle(const Callee& task);
  Methods Walk(Callee& task);
  Methods Consume(const Callee& task);
  Methods Reserve(const Callee& task);
  Methods Laps(const Callee& task);
  // These are in table_idioms.cc.
  std::string EntryTest(const Symbol& table, const std::string& entry, ExpressionWriter& scope);
  Methods Matches(const Callee& task);
  Methods Chores(const Callee& task);
  // These are in near_idioms.cc.
  std::string Distance(const std::string& place, ExpressionWriter& scope);
  std::string Within(const std::string& place, ExpressionWriter& scope);
  std::string Total(ExpressionWriter scope);
  Node NearMethod(const Callee& task);
  Methods Near(const Callee& task);

  Random& random_;
  Vocabulary& vocabulary_;
  const Style& style_;
  Node domain_;
  int current_ = 0;  // The task being written.
};

}  // namespace htn::property
