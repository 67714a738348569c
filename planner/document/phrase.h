// The text of one key or value, ready to be parsed, and the way back from any part of it to its
// place in the file.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "htn/document.h"
#include "planner/document/reporter.h"

namespace htn {

// A scalar's text, or a list's items joined with commas. A map among them is reported, and gives
// no text at all.
std::string JoinItems(const Node& node, Reporter& reporter);

class Phrase {
 public:
  // The text is kept in `store`, so views of it outlive the phrase.
  Phrase(const Node& node, Reporter& reporter, std::deque<std::string>& store);

  std::string_view text() const { return text_; }

  // `part` must be a view into `text()`; it may be empty.
  Location Locate(std::string_view part) const { return places_[part.data() - text_.data()]; }
  void Error(std::string_view part, std::string message) const {
    reporter_.Error(Locate(part), std::move(message), &node_);
  }

 private:
  void Trace(const Node& node);

  const Node& node_;
  Reporter& reporter_;
  std::string_view text_;
  std::vector<Location> places_;  // For each byte of the text, and for its end.
};

}  // namespace htn
