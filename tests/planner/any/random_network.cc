#include "tests/planner/any/random_network.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/property/generate/random.h"

namespace htn::any {
namespace {

using absl::StrCat;

// `b` is a subtype of `a`. The constant `k` is an `a`, and `c` may have no objects.
class Writer {
 public:
  Writer(std::uint64_t seed, Flavor flavor) : random_(seed), flavor_(flavor) {}

  Texts Write() {
    std::string domain =
        "(define (domain d) (:types a c - object b - a) (:constants k - a)\n(:predicates";
    for (int i = 0; i < kPredicates; ++i) {
      domain += StrCat(" (p", i, Declare("?x", predicates_.emplace_back(Types(2))), ")");
    }
    domain += flavor_.costs ? ")\n(:functions (total-cost) (toll ?x - a))\n" : ")\n";
    for (int i = 0; i < kActions + kTasks; ++i) callees_.push_back(Types(2));
    for (int i = kActions; i < kActions + kTasks; ++i) {
      domain += StrCat("(:task t", i, " :parameters (", Declare("?x", callees_[i]), "))\n");
      for (int count = random_.Between(1, 3) + (flavor_.costs ? 1 : 0); count > 0; --count)
        domain += Method(i);
    }
    for (int i = 0; i < kActions; ++i) domain += Action(i);
    return {domain + ")", Problem()};
  }

 private:
  static constexpr int kPredicates = 4;  // The last never changes.
  static constexpr int kActions = 4;
  static constexpr int kTasks = 3;

  using Names = std::vector<std::string>;

  Names Types(int most) {
    Names types(random_.Between(0, most));
    for (std::string& type : types)
      type = random_.Percent(70) ? "a" : random_.Percent(90) ? "b" : "c";
    return types;
  }

  // Also brings the variables into scope.
  std::string Declare(const std::string& prefix, const Names& types) {
    std::string text;
    terms_ = {"k"};
    for (const std::string& type : types) {
      terms_.insert(terms_.end(), 3, StrCat(prefix, terms_.size()));
      text += StrCat(" ", terms_.back(), " - ", type);
    }
    return text;
  }

  std::string Apply(const std::string& name, std::size_t arity) {
    std::string text = "(" + name;
    for (; arity > 0; --arity) text += " " + random_.Pick(terms_);
    return text + ")";
  }

  std::string Literal(int predicates, int percent_negated) {
    const int predicate = random_.Between(0, predicates - 1);
    const std::string atom = Apply(StrCat("p", predicate), predicates_[predicate].size());
    return random_.Percent(percent_negated) ? StrCat("(not ", atom, ")") : atom;
  }

  template <class Body>
  std::string Quantify(const char* word, Body body) {
    terms_.insert(terms_.end(), 4, "?q");
    const std::string text = body();
    terms_.resize(terms_.size() - 4);
    return StrCat("(", word, " (?q - ", random_.Percent(50) ? "a" : "b", ") ", text, ")");
  }

  std::string Condition() {
    const auto literal = [this] { return Literal(kPredicates, 35); };
    switch (random_.Between(0, 13)) {
      case 0:
        return Apply("=", 2);
      case 1:
        return StrCat("(not ", Apply("=", 2), ")");
      case 2:
        return StrCat("(or", Several(2, 2, literal), ")");
      case 3:
        return Quantify(random_.Percent(50) ? "forall" : "exists", literal);
      default:
        return literal();
    }
  }

  template <class Item>
  std::string Several(int least, int most, Item item) {
    std::string text;
    for (int count = random_.Between(least, most); count > 0; --count) text += " " + item();
    return text;
  }

  std::string Conditions(int most) {
    return StrCat("(and", Several(0, most, [this] { return Condition(); }), ")");
  }

  std::string Effect() {
    const auto literal = [this] { return Literal(kPredicates - 1, 45); };
    const auto conditional = [&] {
      const std::string condition = Literal(kPredicates, 35);
      return StrCat("(when ", condition, " ", literal(), ")");
    };
    if (random_.Percent(88)) return literal();
    return random_.Percent(50) ? conditional() : Quantify("forall", conditional);
  }

  std::string Cost() {
    if (!flavor_.costs || random_.Percent(10)) return "";
    return StrCat(" (increase (total-cost) ", random_.Percent(30) ? Apply("toll", 1) : Amount(),
                  ")");
  }

  std::string Amount() { return random_.Pick(Names{"0.1", "0.7", "1", "2", "5", "20"}); }

  std::string Call(int percent_tasks) {
    const int callee = random_.Percent(percent_tasks) ? kActions + random_.Between(0, kTasks - 1)
                                                      : random_.Between(0, kActions - 1);
    return Apply(StrCat("t", callee), callees_[callee].size());
  }

  // They are written backwards.
  std::string InPartialOrder(const Names& calls) {
    std::string subtasks;
    std::string ordering;
    for (std::size_t i = calls.size(); i-- > 0;) {
      subtasks += StrCat(" (s", i, " ", calls[i], ")");
      for (std::size_t j = 0; j < i; ++j)
        ordering += random_.Percent(30) ? StrCat(" (< s", j, " s", i, ")") : "";
    }
    return StrCat(":subtasks (and", subtasks, ") :ordering (and", ordering, ")");
  }

  // They follow `calls`.
  std::string Subtasks(int least, int most, int percent_tasks, Names calls = {}) {
    for (int count = random_.Between(least, most); count > 0; --count)
      calls.push_back(Call(percent_tasks));
    if (flavor_.partial_orders && random_.Percent(50)) return InPartialOrder(calls);
    return StrCat(":ordered-subtasks (and ", absl::StrJoin(calls, " "), ")");
  }

  std::string Method(int task) {
    std::string text =
        StrCat("(:method m", methods_++, " :parameters (", Declare("?x", Types(3)), ")");
    const std::string head = Apply(StrCat("t", task), callees_[task].size());
    text += " :task " + head;
    text += " :precondition " + Conditions(random_.Between(0, 2));
    if (flavor_.costs && random_.Percent(30))
      return StrCat(text, " ", Subtasks(1, 2, 10, {head}), ")\n");
    return StrCat(text, " ", Subtasks(0, 3, flavor_.costs ? 25 : 45), ")\n");
  }

  std::string Action(int action) {
    std::string text =
        StrCat("(:action t", action, " :parameters (", Declare("?x", callees_[action]), ")");
    text += " :precondition " + Conditions(random_.Between(0, 2));
    text += " :effect (and" + Several(1, 3, [this] { return Effect(); });
    return StrCat(text, Cost(), "))\n");
  }

  std::string Problem() {
    std::string text = StrCat("(define (problem p) (:domain d) (:objects x y - b",
                              random_.Percent(70) ? " z - c" : "", ")\n");
    text += "(:htn :parameters (" + Declare("?x", Types(3)) + ") ";
    terms_.insert(terms_.end(), {"x", "y"});
    text += Subtasks(1, 3, flavor_.partial_orders ? 55 : 90) + ")\n(:init";
    terms_ = {"x", "y"};
    text += Several(2, 9, [this] { return Fact(); });
    terms_ = {"k", "x", "y"};
    for (const std::string& object : terms_) {
      if (flavor_.costs && random_.Percent(85))
        text += StrCat(" (= (toll ", object, ") ", Amount(), ")");
    }
    return StrCat(text, ")\n(:goal ", Conditions(2), "))");
  }

  std::string Fact() {
    const int predicate = random_.Between(0, kPredicates - 1);
    std::string text = StrCat("(p", predicate);
    for (const std::string& type : predicates_[predicate]) {
      if (type == "c") return "";
      text += type == "a" && random_.Percent(33) ? " k" : " " + random_.Pick(terms_);
    }
    return text + ")";
  }

  property::Random random_;
  Flavor flavor_;
  std::vector<Names> predicates_;
  std::vector<Names> callees_;
  Names terms_;
  int methods_ = 0;
};

}  // namespace

Texts RandomNetwork(std::uint64_t seed, Flavor flavor) { return Writer(seed, flavor).Write(); }

}  // namespace htn::any
