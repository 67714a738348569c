#include "planner/document/json_reader.h"

#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "planner/base/input_limits.h"
#include "planner/base/text.h"
#include "planner/document/document_checks.h"

namespace htn {
namespace {

using rapidjson::SizeType;

// Numbers stay text, as all scalars do, so NaN is refused where its variable is known.
constexpr unsigned kFlags = rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag |
                            rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag;

constexpr std::string_view kByteOrderMark = "\ufeff";
constexpr std::string_view kHalfCharacter = "a '\\u' escape gives half of a surrogate pair";

// Builds nodes from events, each of which comes when `stream` has just passed its token.
class JsonBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonBuilder> {
 public:
  JsonBuilder(Reporter& reporter, const rapidjson::MemoryStream& stream, int first_line)
      : reporter_(reporter),
        text_(reporter.source()),
        stream_(stream),
        at_(stream.Tell()),
        line_(first_line) {
    stack_.reserve(64);
  }

  bool Null() { return PushWord("null", Node::Shape::kNothing); }
  bool Bool(bool value) { return PushWord(value ? "true" : "false", Node::Shape::kScalar); }
  bool RawNumber(const char* digits, SizeType size, bool /*copy*/) {
    return PushWord({digits, size}, Node::Shape::kScalar);
  }

  bool String(const char* content, SizeType size, bool /*copy*/) {
    const std::size_t closing = stream_.Tell() - 1;
    std::size_t opening = text_.rfind('"', closing - 1);
    while (opening > 0 && text_[opening - 1] == '\\') opening = text_.rfind('"', opening - 1);
    Node& node = Push(opening, Node::Shape::kScalar);
    node.text.append(content, size);
    node.style = Node::Style::kDoubleQuoted;
    ++node.offset;
    const bool has_escapes = closing - node.offset != size;
    return !has_escapes || IsUtf8(node.text) || Fail(Cat("invalid JSON: ", kHalfCharacter));
  }

  bool StartObject() { return Open(Node::Shape::kMap); }
  bool StartArray() { return Open(Node::Shape::kList); }
  bool EndObject(SizeType members) { return Close(std::size_t{2} * members); }
  bool EndArray(SizeType items) { return Close(items); }

  Node& root() { return stack_.front(); }

 private:
  Node& Push(std::size_t start, Node::Shape shape) {
    for (; at_ < start; ++at_) {
      column_ += !IsContinuationByte(text_[at_]);
      if (!EndsLine(text_, at_)) continue;
      ++line_;
      column_ = 1;
    }
    Node& node = stack_.emplace_back();
    node.shape = shape;
    node.line = line_;
    node.column = column_;
    node.offset = static_cast<std::uint32_t>(start);
    return node;
  }

  bool PushWord(std::string_view word, Node::Shape shape) {
    Push(stream_.Tell() - word.size(), shape).text.append(word);
    return true;
  }

  bool Fail(std::string message) {
    reporter_.Error(reporter_.Locate(stack_.back()), std::move(message));
    return false;
  }

  bool Open(Node::Shape shape) {
    Push(stream_.Tell() - 1, shape);
    return ++depth_ <= kMaxDocumentDepth || Fail(TooDeep());
  }

  // The items have gathered on the stack, so that each list is allocated once, at its size.
  bool Close(std::size_t count) {
    const auto first = stack_.end() - static_cast<std::ptrdiff_t>(count);
    Node& parent = first[-1];
    parent.items.assign(std::make_move_iterator(first), std::make_move_iterator(stack_.end()));
    stack_.erase(first, stack_.end());
    if (parent.is_map()) repeated_keys_.Drop(parent, count, reporter_);
    --depth_;
    return true;
  }

  Reporter& reporter_;
  std::string_view text_;
  const rapidjson::MemoryStream& stream_;
  std::size_t at_;  // The byte that `line_` and `column_` describe.
  int line_;
  int column_ = 1;
  int depth_ = 0;
  std::vector<Node> stack_;
  RepeatedKeys repeated_keys_;
};

// `rest` is the text from the mistake on.
std::string Explain(rapidjson::ParseErrorCode code, std::string_view rest) {
  const std::string_view next =
      rest.substr(0, std::max(WordLength(rest), FirstCharacter(rest).size));
  const auto expected = [&](std::string_view what, std::string_view hint = "") {
    if (next == "#") hint = "; a comment starts with '//'";
    if (next == "`") hint = "; remove the Markdown fence";
    if (next == "'" || next == "\u201c") hint = "; use plain double quotes";
    return Cat("expected ", what, ", but found ", next.empty() ? "the end" : Cite(next), hint);
  };
  switch (code) {
    case rapidjson::kParseErrorDocumentRootNotSingular:
      return expected(
          "nothing after the first value",
          "; a .json file holds one, and a .jsonl file one on each line, ended by LF or CRLF");
    case rapidjson::kParseErrorObjectMissName:
      return expected("a key in double quotes");
    case rapidjson::kParseErrorObjectMissColon:
      return expected("':' after the key");
    case rapidjson::kParseErrorObjectMissCommaOrCurlyBracket:
      return expected("',' or '}'");
    case rapidjson::kParseErrorArrayMissCommaOrSquareBracket:
      return expected("',' or ']'");
    case rapidjson::kParseErrorStringUnicodeSurrogateInvalid:
      return std::string(kHalfCharacter);
    case rapidjson::kParseErrorStringUnicodeEscapeInvalidHex:
    case rapidjson::kParseErrorStringEscapeInvalid:
    case rapidjson::kParseErrorStringInvalidEncoding:
    case rapidjson::kParseErrorStringMissQuotationMark:
      return "text needs its closing quote on the same line, with '\\\\' for a backslash and '\\t' "
             "for a tab";
    case rapidjson::kParseErrorNumberTooBig:
      return "this number is too large";
    case rapidjson::kParseErrorNumberMissFraction:
    case rapidjson::kParseErrorNumberMissExponent:
      return expected("a digit");
    case rapidjson::kParseErrorUnspecificSyntaxError:
      return "a comment starts with '//', or stands between '/*' and '*/'";
    default:
      return expected("a value",
                      "; write text in double quotes, and true, false and null in lower case");
  }
}

}  // namespace

std::optional<Node> ReadJson(Reporter& reporter, int first_line) {
  if (!CheckEncoding(reporter, first_line)) return std::nullopt;
  const std::string_view text = reporter.source();
  rapidjson::MemoryStream stream(text.data(), text.size());
  if (text.starts_with(kByteOrderMark)) stream.src_ += kByteOrderMark.size();

  JsonBuilder builder(reporter, stream, first_line);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, builder);
  if (!result.IsError()) return std::move(builder.root());
  if (result.Code() == rapidjson::kParseErrorDocumentEmpty) {
    RefuseAt(reporter, first_line, 0, "there is no JSON value here");
  } else if (result.Code() != rapidjson::kParseErrorTermination) {
    // The parser may be part of the way through a bare word that starts like `true`.
    std::size_t at = result.Offset();
    while (result.Code() == rapidjson::kParseErrorValueInvalid && at > 0 &&
           WordLength(text.substr(at - 1, 1)) > 0) {
      --at;
    }
    RefuseAt(reporter, first_line, at,
             Cat("invalid JSON: ", Explain(result.Code(), text.substr(at))));
  }
  return std::nullopt;
}

}  // namespace htn
