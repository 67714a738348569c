// Recursive descent, with Python's precedence. After an error the parser sees only the end of the
// text, so every rule returns at once.
#include "planner/check/syntax.h"

#include <algorithm>
#include <span>
#include <utility>

#include "planner/base/input_limits.h"
#include "planner/base/text.h"
#include "planner/check/lexer.h"

namespace htn {
namespace {

using Form = Syntax::Form;

// From the loosest binding to the tightest.
enum Level : std::uint8_t { kOr, kAnd, kNot, kComparison, kSum, kProduct, kSign, kPower, kNone };

Level LevelOf(std::string_view infix) {
  if (infix == "or") return kOr;
  if (infix == "and") return kAnd;
  for (const std::string_view relation : {"==", "!=", "<", "<=", ">", ">=", "in", "not", "is"}) {
    if (infix == relation) return kComparison;
  }
  if (infix == "+" || infix == "-") return kSum;
  if (infix == "*" || infix == "/" || infix == "//" || infix == "%") return kProduct;
  return infix == "**" ? kPower : kNone;
}

class Parser {
 public:
  Parser(const Phrase& phrase, std::string_view text, Grammar grammar)
      : phrase_(phrase), tokens_(Tokenize(text)), grammar_(grammar) {}

  Item ParseItem() {
    Item item{.text = Span(tokens_.front().text, tokens_.back().text)};
    if (grammar_ == Grammar::kAssignment) {
      if (At("not")) Fail(Next().text, "write 'name = false' to make something false");
      item.target = Postfix();
      item.assign = AssignmentOperator();
    }
    Syntax value = Conditional();
    if (grammar_ != Grammar::kExpression) item.clauses = Clauses();
    if (Next().sort != Token::Sort::kEnd) Expected("an operator or a comma");
    if (!failed_) item.value = std::move(value);
    return item;
  }

 private:
  const Token& Next() const { return tokens_[at_]; }
  bool At(std::string_view symbol) const { return Next().text == symbol; }
  bool AtAssignment() const { return At("=") || At("+=") || At("-=") || At("*="); }
  std::string_view Take() { return tokens_[Next().sort == Token::Sort::kEnd ? at_ : at_++].text; }
  bool Accept(std::string_view symbol) { return At(symbol) && !Take().empty(); }

  void Fail(std::string_view place, std::string message) {
    if (!std::exchange(failed_, true)) phrase_.Error(place, std::move(message));
    at_ = tokens_.size() - 1;
  }

  // Here the usual advice, to write `==`, would make `a = true and b = true` mean something else.
  std::string_view MisplacedAssignment() const {
    if (!AtAssignment() || grammar_ == Grammar::kExpression) return "";
    const auto before = std::span(tokens_).first(at_);
    if (std::ranges::find(before, "if", &Token::text) != before.end()) return "";
    if (grammar_ == Grammar::kAssignment) {
      return "a second assignment starts here; separate them with commas, or write '==' to compare";
    }
    return nesting_ > 0 ? "arguments go by position, without names; write '==' to compare"
                        : "only an action's 'effect' can assign; call such an action here";
  }

  void Expected(std::string_view what) {
    if (failed_) return;
    std::string message = ExplainToken(Next());
    if (At("if")) message = "this 'if' needs an 'else'; join conditions with 'and'";
    if (At("for"))
      message = "a loop here belongs inside any(...), all(...), sum(...), min(...) or max(...)";
    if (const std::string_view advice = MisplacedAssignment(); !advice.empty()) message = advice;
    if (message.empty()) {
      message = Cat("expected ", what, at_ == 0 ? "" : Cat(" after ", Cite(tokens_[at_ - 1].text)),
                    Next().text.empty() ? "" : Cat(", but found ", Cite(Next().text)));
    }
    Fail(Next().text, std::move(message));
  }

  std::string_view Name(std::string_view what) {
    if (Next().sort != Token::Sort::kName) Expected(what);
    return Take();
  }

  void Close(std::string_view opening, std::string_view closing) {
    if (Accept(closing)) return;
    if (Next().sort == Token::Sort::kEnd)
      Fail(opening, Cat("this ", Cite(opening), " is never closed"));
    Expected(Cite(closing));
  }

  void CheckDepth(int depth, std::string_view place) {
    if (depth <= kMaxWrittenDepth) return;
    Fail(place, Cat("the expression nests deeper than the limit of ", kMaxWrittenDepth));
  }

  // Completes a node whose first token is at `start`.
  Syntax Finish(Syntax node, std::size_t start) {
    if (failed_) return {};
    node.text = node.extent = Span(tokens_[start].text, tokens_[at_ - 1].text);
    const auto deepen = [&node](const std::vector<Syntax>& parts) {
      for (const Syntax& part : parts) node.depth = std::max(node.depth, part.depth + 1);
    };
    deepen(node.operands);
    for (const Clause& clause : node.clauses) deepen(clause.filters);
    CheckDepth(node.depth, node.text);
    return node;
  }

  static Syntax Around(Form form, Syntax operand) {
    Syntax node{.form = form};
    node.operands.reserve(2);
    node.operands.push_back(std::move(operand));
    return node;
  }

  std::string_view AssignmentOperator() {
    if (AtAssignment()) return Take();
    if (At("==")) Fail(Next().text, "'==' compares; write '=' to assign");
    if ((At("+") || At("-")) && tokens_[at_ + 1].text == Next().text) {
      Fail(Next().text,
           Cat("write '", Next().text, "= 1' instead of '", Next().text, Next().text, "'"));
    }
    Expected("'=', '+=', '-=' or '*='");
    return {};
  }

  // Tells the `if` of `a if c else b` from the one that starts a filter.
  bool ElseFollows() const {
    int depth = 0;
    for (std::size_t i = at_ + 1; i < tokens_.size() && depth >= 0; ++i) {
      const std::string_view text = tokens_[i].text;
      if (text == "(" || text == "[") ++depth;
      if (text == ")" || text == "]") --depth;
      if (depth == 0 && (text == "else" || text == "if" || text == "for" || text == ",")) {
        return text == "else";
      }
    }
    return false;
  }

  Syntax Conditional() {
    const std::size_t start = at_;
    Syntax value = Operation(kOr);
    if (!At("if") || !ElseFollows()) return value;
    CheckDepth(++nesting_, Take());
    Syntax node = Around(Form::kIf, Operation(kOr));
    node.operands.push_back(std::move(value));
    if (!Accept("else")) Expected("'else'");
    node.operands.push_back(Conditional());
    --nesting_;
    return Finish(std::move(node), start);
  }

  // An expression whose operators bind at least as tightly as `lowest`.
  Syntax Operation(Level lowest) {
    const std::size_t start = at_;
    CheckDepth(++nesting_, Next().text);
    Syntax left = Prefix(lowest);
    for (Level level; (level = LevelOf(Next().text)) != kNone && level >= lowest;) {
      const bool chains = level <= kComparison;
      const Form form = level == kComparison ? Form::kComparison
                        : chains             ? Form::kLogical
                                             : Form::kBinary;
      Syntax node = Around(form, std::move(left));
      do {
        node.word = Take();
        if (node.word == "not" && !Accept("in")) Expected("'in'");
        if (node.word == "is" && At("not")) node.word = Span(node.word, Take());
        node.operands.push_back(Operation(level == kPower ? kSign : static_cast<Level>(level + 1)));
        node.operands.back().relation = node.word;
      } while (chains && LevelOf(Next().text) == level);
      left = Finish(std::move(node), start);
    }
    --nesting_;
    return left;
  }

  Syntax Prefix(Level lowest) {
    const std::size_t start = at_;
    const bool negation = At("not") && lowest <= kNot;
    if (!negation && !At("-") && !At("+")) return Postfix();
    const std::string_view word = Take();
    Syntax node = Around(Form::kUnary, Operation(negation ? kNot : kSign));
    node.word = word;
    return Finish(std::move(node), start);
  }

  Syntax Postfix() {
    const std::size_t start = at_;
    Syntax value = Primary();
    while (Accept(".")) {
      Syntax node = Around(Form::kComponent, std::move(value));
      node.word = Name("x, y or z");
      value = Finish(std::move(node), start);
    }
    if (At("[") && value.form == Form::kEntry) {
      Fail(Next().text, "put all keys in one pair of brackets, as in 'sees[e, c]'");
    }
    return value;
  }

  Syntax Primary() {
    const std::size_t start = at_;
    if (At("(")) {
      const std::string_view opening = Take();
      Syntax inner = Conditional();
      if (At(",")) Fail(opening, "write a list as '[a, b]', and a vector as 'vec3(x, y, z)'");
      Close(opening, ")");
      inner.extent = Span(opening, tokens_[at_ - 1].text);
      return inner;
    }
    Syntax node;
    if (At("[")) {
      node.form = Form::kList;
      Operands(node, "]");
    } else if (Next().sort == Token::Sort::kName) {
      node.word = Take();
      if (At("(") || At("[")) {
        node.form = At("(") ? Form::kCall : Form::kEntry;
        Operands(node, At("(") ? ")" : "]");
      }
    } else if (Next().sort == Token::Sort::kNumber || Next().sort == Token::Sort::kQuoted) {
      node.form = Next().sort == Token::Sort::kNumber ? Form::kNumber : Form::kQuoted;
      node.word = Take();
    } else if (At("true") || At("false") || At("null") || At("pause")) {
      node.word = Take();
    } else {
      Expected(at_ == 0 ? "a name or a value" : "a value");
    }
    return Finish(std::move(node), start);
  }

  void Operands(Syntax& node, std::string_view closing) {
    const std::string_view opening = Take();
    while (!At(closing) && Next().sort != Token::Sort::kEnd) {
      const std::size_t start = at_;
      Syntax operand = Conditional();
      if (At("for") && node.form == Form::kCall) {
        operand = Around(Form::kGenerator, std::move(operand));
        operand.clauses = Clauses();
        operand = Finish(std::move(operand), start);
      }
      node.operands.push_back(std::move(operand));
      if (!Accept(",")) break;
    }
    Close(opening, closing);
  }

  std::vector<Clause> Clauses() {
    std::vector<Clause> clauses;
    while (At("for") || At("if")) {
      if (clauses.size() == kMaxLoops)
        Fail(Next().text, Cat("more loops than the limit of ", kMaxLoops));
      Clause& clause = clauses.emplace_back();
      if (Accept("for")) {
        clause.variable = Name("a name");
        if (!Accept("in")) Expected("'in', as in 'for e in Enemy',");
        clause.type = Name("an enum or an object type");
        if (At("(") || At("[")) {
          Fail(clause.type,
               "a loop ranges over an enum or an object type; to repeat a number of times, let a "
               "task call itself");
        }
      }
      while (Accept("if")) clause.filters.push_back(Operation(kOr));
    }
    return clauses;
  }

  const Phrase& phrase_;
  std::vector<Token> tokens_;
  Grammar grammar_;
  std::size_t at_ = 0;
  int nesting_ = 0;
  bool failed_ = false;
};

}  // namespace

Item ParseItem(const Phrase& phrase, std::string_view text, Grammar grammar) {
  return Parser(phrase, text, grammar).ParseItem();
}

std::optional<Syntax> ParseExpression(const Phrase& phrase) {
  const std::vector<std::string_view> items = SplitAtCommas(phrase.text());
  if (items.size() == 1) return ParseItem(phrase, items[0], Grammar::kExpression).value;
  if (items.empty()) {
    phrase.Error(phrase.text(), "expected an expression");
  } else {
    phrase.Error(items[1],
                 "expected one expression, but a comma starts another; write decimals as '0.5', "
                 "and join conditions with 'and'");
  }
  return std::nullopt;
}

}  // namespace htn
