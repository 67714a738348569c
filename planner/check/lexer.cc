#include "planner/check/lexer.h"

#include <algorithm>
#include <utility>

#include "planner/base/text.h"

namespace htn {
namespace {

constexpr std::string_view kLongSymbols[] = {
    "===", "!==", "==", "!=", "<=", ">=", "**", "//", "+=",
    "-=",  "*=",  "/=", "&&", "||", "<>", "=>", "=<", "~="};

constexpr std::pair<std::string_view, std::string_view> kReplacements[] = {
    {"&&", "and"},
    {"&", "and"},
    {"AND", "and"},
    {"||", "or"},
    {"|", "or"},
    {"OR", "or"},
    {"!", "not"},
    {"===", "=="},
    {"!==", "!="},
    {"<>", "!="},
    {"~=", "!="},
    {"=>", ">="},
    {"=<", "<="},
    {"^", "**"},
    {";", ","},
    {"/=", "x = x / y"},
    {"?", "a if condition else b"}};

// Takes in any letters that follow, so that `10s` is one bad number.
std::size_t NumberLength(std::string_view text) {
  std::size_t length = WordLength(text);
  if (text.substr(length).starts_with('.')) length += 1 + WordLength(text.substr(length + 1));
  const std::string_view rest = text.substr(length);
  if ((text[length - 1] == 'e' || text[length - 1] == 'E') && rest.size() > 1 &&
      (rest[0] == '+' || rest[0] == '-') && IsDigit(rest[1])) {
    length += 1 + WordLength(rest.substr(1));
  }
  return length;
}

Token FirstToken(std::string_view text) {
  if (IsDigit(text[0]) || (text[0] == '.' && text.size() > 1 && IsDigit(text[1]))) {
    return {Token::Sort::kNumber, text.substr(0, NumberLength(text))};
  }
  if (const std::string_view word = text.substr(0, WordLength(text)); !word.empty()) {
    return {IsReserved(word) ? Token::Sort::kSymbol : Token::Sort::kName, word};
  }
  if (text[0] == '"' || text[0] == '\'') {
    const std::size_t length = QuotedLength(text);
    return length > 0 ? Token{Token::Sort::kQuoted, text.substr(0, length)}
                      : Token{Token::Sort::kSymbol, text};
  }
  for (const std::string_view symbol : kLongSymbols) {
    if (text.starts_with(symbol)) return {Token::Sort::kSymbol, text.substr(0, symbol.size())};
  }
  return {Token::Sort::kSymbol,
          text.substr(0, std::max<std::size_t>(FirstCharacter(text).size, 1))};
}

}  // namespace

std::vector<Token> Tokenize(std::string_view text) {
  std::vector<Token> tokens;
  tokens.reserve(8);
  for (text = Trim(text); !text.empty(); text = Trim(text.substr(tokens.back().text.size()))) {
    tokens.push_back(FirstToken(text));
  }
  tokens.push_back({Token::Sort::kEnd, text});
  return tokens;
}

std::string ExplainToken(const Token& token) {
  for (const auto& [written, right] : kReplacements) {
    if (token.text == written) return Cat("write ", Cite(right), " instead of ", Cite(written));
  }
  if (token.sort != Token::Sort::kSymbol) return "";
  if (token.text == "=") return "'=' assigns; write '==' to compare";
  if (token.text == "#") return "a comment cannot stand inside a quoted or multi-line value";
  if (token.text[0] == '"' || token.text[0] == '\'') return "this quote is never closed";
  if (FirstCharacter(token.text).code >= 0x80) {
    return Cat(Cite(token.text),
               " is not allowed here; spaces, quotes and operators must be plain ASCII");
  }
  return "";
}

}  // namespace htn
