// Splits an expression into tokens. It never fails: the parser explains what does not belong.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace htn {

struct Token {
  enum class Sort : std::uint8_t { kName, kNumber, kQuoted, kSymbol, kEnd };

  Sort sort = Sort::kEnd;  // Reserved words are symbols.
  std::string_view text;
};

// The last token is a `kEnd`, whose empty text lies at the end of `text`.
std::vector<Token> Tokenize(std::string_view text);

// Advice on a token that cannot stand where it does, such as "write 'and', not '&&'", or "".
std::string ExplainToken(const Token& token);

}  // namespace htn
