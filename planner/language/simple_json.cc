#include "planner/language/simple_json.h"

#include <iterator>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "planner/language/input_limits.h"
#include "planner/language/text.h"

namespace htn {
namespace {

class Scanner {
 public:
  Scanner(std::string_view text, int first_line) : text_(text), line_(first_line) {}

  std::optional<Node> Read() {
    if (Peek() != '{' || ValidLength(text_) != text_.size()) return std::nullopt;
    stack_.reserve(64);
    if (!PushValue(0) || Peek() != 0) return std::nullopt;
    return std::move(stack_.back());
  }

 private:
  // The next character after white space, or 0 at the end.
  char Peek() {
    for (; at_ < text_.size() && IsSpace(text_[at_]); ++at_) {
      if (!EndsLine(text_, at_)) continue;
      ++line_;
      column_zero_ = at_ + 1;
    }
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool Accept(char c) {
    if (Peek() != c) return false;
    ++at_;
    return true;
  }

  bool PushValue(int depth) {
    const char first = Peek();
    Node& node = stack_.emplace_back();
    node.line = line_;
    node.column = static_cast<int>(at_ - column_zero_) + 1;
    node.offset = static_cast<std::uint32_t>(at_);
    if (first == '"') return ReadString(node);
    if (first != '{' && first != '[') return ReadWord(node);
    node.shape = first == '{' ? Node::Shape::kMap : Node::Shape::kList;
    return depth < kMaxDocumentDepth && ReadItems(node.is_map(), depth + 1);
  }

  bool ReadString(Node& node) {
    node.shape = Node::Shape::kScalar;
    node.style = Node::Style::kDoubleQuoted;
    node.offset = static_cast<std::uint32_t>(++at_);
    for (; at_ < text_.size() && text_[at_] != '"'; ++at_) {
      if (text_[at_] == '\\' || text_[at_] == '\n' || text_[at_] == '\r') return false;
      column_zero_ += IsContinuationByte(text_[at_]);
    }
    node.text.append(text_.substr(node.offset, at_ - node.offset));
    return Accept('"');
  }

  // A number, `true`, `false` or `null`.
  bool ReadWord(Node& node) {
    const auto in_word = [](char c) {
      return absl::ascii_isalnum(c) || c == '-' || c == '+' || c == '.';
    };
    while (at_ < text_.size() && in_word(text_[at_])) ++at_;
    const std::string_view word = text_.substr(node.offset, at_ - node.offset);
    node.text.append(word);
    if (word == "null") return true;
    node.shape = Node::Shape::kScalar;
    return word == "true" || word == "false" || (!word.empty() && IsDigit(word.back()));
  }

  // The items gather on the stack, so that each list is allocated once, at its size.
  bool ReadItems(bool map, int depth) {
    const std::size_t start = stack_.size();
    const char closing = map ? '}' : ']';
    ++at_;
    if (Accept(closing)) return true;
    do {
      if (map && !(Peek() == '"' && PushValue(depth) && Accept(':'))) return false;
      if (!PushValue(depth)) return false;
    } while (Accept(','));
    std::vector<Node>& items = stack_[start - 1].items;
    items.assign(std::make_move_iterator(stack_.begin() + start),
                 std::make_move_iterator(stack_.end()));
    stack_.resize(start);
    return Accept(closing) && (!map || HasUniqueKeys(items));
  }

  bool HasUniqueKeys(const std::vector<Node>& items) {
    keys_.clear();
    keys_.reserve(items.size() / 2);
    for (std::size_t i = 0; i < items.size(); i += 2) {
      if (!keys_.insert(items[i].text).second) return false;
    }
    return true;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  int line_;
  std::size_t column_zero_ = 0;  // Where the line would start if each character were one byte.
  std::vector<Node> stack_;
  absl::flat_hash_set<std::string_view> keys_;
};

}  // namespace

std::optional<Node> ReadSimpleJson(std::string_view text, int first_line) {
  return Scanner(text, first_line).Read();
}

}  // namespace htn
