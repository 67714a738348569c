// Random well-typed expressions, effects and calls over a vocabulary and the locals in scope.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tests/property/generate/vocabulary.h"

namespace htn::property {

// A copy is an inner scope. `depth` bounds how many operators may nest.
class ExpressionWriter {
 public:
  ExpressionWriter(Random& random, Vocabulary& vocabulary, std::vector<Term> locals = {})
      : random_(random), vocabulary_(vocabulary), locals_(std::move(locals)) {}

  // Brings a new local into scope.
  Term Declare(const std::string& type);
  void Declare(const Term& local) { locals_.push_back(local); }
  // A depth of 0, or more as often as the style asks for intricate expressions.
  int Depth();

  // Empty only for an object type that nothing in scope has a value of.
  std::optional<std::string> Any(const std::string& type, int depth);
  std::string Bool(int depth);
  std::string Int(int depth);
  std::string Float(int depth);
  std::string Number(int depth);
  std::string Vector(int depth);

  // One comparison with a constant or the like. It involves `focus` if some table allows that.
  std::string Test(const Term* focus = nullptr);
  Texts Conditions(int count);
  // A variable or a derived value of the type, with its keys; or else a local.
  std::optional<Term> Read(const std::string& type, const Term* focus = nullptr);
  // Like `Any`, for a `let` or an argument, where `random` is allowed.
  std::optional<std::string> Drawn(const std::string& type, int depth);
  std::string Hold();
  std::string Effect(const Term* focus = nullptr);
  // With a loop for each object argument that nothing in scope supplies, and at times besides.
  std::string Call(const Callee& callee, bool may_loop = true);

 private:
  bool Hazard() { return random_.Percent(vocabulary_.style.hazards); }
  std::vector<Term> Sources(const std::string& type) const;
  std::optional<Term> Member(const std::string& type);
  std::optional<Term> Access(const Symbol& symbol, const Term* focus);
  std::optional<Term> AccessAny(std::vector<const Symbol*> symbols, const Term* focus);
  bool Draws() { return may_draw_ && vocabulary_.Uses(random_, "random", 30); }
  std::string IntConstant();
  std::string FloatConstant();
  std::string TestOf(const Term& term);
  std::string Change(const Term& target);
  std::string Loop(const std::string& type);
  std::string Generator(const std::string& function, const std::string& type, int depth);
  std::string Conditional(const std::string& type, int depth);

  Random& random_;
  Vocabulary& vocabulary_;
  std::vector<Term> locals_;
  bool may_draw_ = false;
};

}  // namespace htn::property
