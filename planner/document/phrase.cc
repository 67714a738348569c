// YAML changes a scalar's white space, and resolves quotes and escapes, but keeps every other
// character in order. So walking the text and its source side by side finds each one's place.
#include "planner/document/phrase.h"

#include <algorithm>

#include "planner/base/text.h"

namespace htn {
namespace {

constexpr std::string_view kSeparator = ", ";

class SourceCursor {
 public:
  SourceCursor(const Node& scalar, const Reporter& reporter) : place_(reporter.Locate(scalar)) {
    const bool has_source = !reporter.source().empty();
    rest_ = has_source ? reporter.source().substr(scalar.offset) : scalar.text;
    style_ = has_source ? scalar.style : Node::Style::kPlain;
    if (scalar.style == Node::Style::kBlock) {
      if (has_source) place_.column = 1;
    } else if (scalar.style != Node::Style::kPlain) {
      ++place_.column;
    }
  }

  Location place() const { return place_; }

  // Moves past the source of the next character that is not white space, and returns its place.
  Location Next() {
    while (!rest_.empty()) {
      const bool blank_escape = AtEscape() && (IsSpace(rest_[1]) || rest_[1] == 'n' ||
                                               rest_[1] == 'r' || rest_[1] == 't');
      if (!blank_escape && !IsSpace(rest_[0])) break;
      Advance(blank_escape ? 2 : 1);
    }
    const Location found = place_;
    Advance(SpelledLength());
    return found;
  }

 private:
  bool AtEscape() const {
    return style_ == Node::Style::kDoubleQuoted && rest_.size() > 1 && rest_[0] == '\\';
  }

  int SpelledLength() const {
    if (style_ == Node::Style::kSingleQuoted && rest_.starts_with("''")) return 2;
    if (!AtEscape()) return 1;
    if (EqualIgnoringCase(rest_.substr(1, 3), "ud8")) return 12;  // A surrogate pair.
    return rest_[1] == 'x' ? 4 : rest_[1] == 'u' ? 6 : rest_[1] == 'U' ? 10 : 2;
  }

  void Advance(int characters) {
    for (; characters > 0 && !rest_.empty(); --characters) {
      ++place_.column;
      if (place_.line > 0 && EndsLine(rest_, 0)) place_ = {place_.file, place_.line + 1, 1};
      rest_.remove_prefix(std::max<std::size_t>(FirstCharacter(rest_).size, 1));
    }
  }

  Location place_;
  std::string_view rest_;
  Node::Style style_;
};

// Returns the first map that it meets, if any.
const Node* AppendItems(const Node& node, std::string& text) {
  if (node.is_map()) return &node;
  if (!node.is_list()) text += node.text;
  for (const Node& item : node.items) {
    if (&item != node.items.data()) text += kSeparator;
    if (const Node* map = AppendItems(item, text)) return map;
  }
  return nullptr;
}

}  // namespace

std::string JoinItems(const Node& node, Reporter& reporter) {
  std::string text;
  if (const Node* map = AppendItems(node, text)) {
    reporter.Error(*map,
                   "expected text, but found a map; ': ' starts a map in YAML, so write "
                   "'ammo = 3' or 'Cover c' without a colon");
    return "";
  }
  std::ranges::replace_if(text, IsSpace, ' ');
  return text;
}

Phrase::Phrase(const Node& node, Reporter& reporter, std::deque<std::string>& store)
    : node_(node), reporter_(reporter), text_(store.emplace_back(JoinItems(node, reporter))) {
  places_.reserve(text_.size() + 1);
  if (text_.empty()) {
    places_.push_back(reporter.Locate(node));
  } else {
    Trace(node);
  }
}

// Adds the places of the node's text and of its end.
void Phrase::Trace(const Node& node) {
  for (const Node& item : node.items) {
    if (&item != node.items.data()) places_.push_back(places_.back());  // The separator's space.
    Trace(item);
  }
  if (!node.items.empty()) return;
  SourceCursor cursor(node, reporter_);
  for (const char c : node.text) {
    places_.push_back(IsSpace(c) || IsContinuationByte(c) ? cursor.place() : cursor.Next());
  }
  places_.push_back(cursor.place());
}

}  // namespace htn
