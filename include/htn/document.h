// Untyped data, as read from YAML or JSON or built from a request. Scalars stay text until a
// declaration gives them a type.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace htn {

struct Node {
  enum class Shape : std::uint8_t { kNothing, kScalar, kList, kMap };
  enum class Style : std::uint8_t { kPlain, kSingleQuoted, kDoubleQuoted, kBlock };

  Shape shape = Shape::kNothing;
  std::string text;         // Of a scalar; of a null, how it was spelled.
  std::vector<Node> items;  // Of a list; of a map, its keys (scalars) and values alternately.
  int line = 0;             // From 1; 0 when the node came from no file.
  int column = 0;
  std::uint32_t offset = 0;  // Of a scalar's first character in its file, in bytes.
  Style style = Style::kPlain;

  bool is_null() const { return shape == Shape::kNothing; }
  bool is_scalar() const { return shape == Shape::kScalar; }
  bool is_list() const { return shape == Shape::kList; }
  bool is_map() const { return shape == Shape::kMap; }
};

// The one document in `file`'s text. An error's message starts with "file:line:column: error: ".
// `first_line` numbers the text's first line, for one line of a .jsonl file.
absl::StatusOr<Node> ParseDocument(const std::string& file, std::string_view text,
                                   int first_line = 1);

}  // namespace htn
