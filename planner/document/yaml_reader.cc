#include "planner/document/yaml_reader.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "planner/base/input_limits.h"
#include "planner/base/name_map.h"
#include "planner/base/text.h"
#include "planner/document/document_checks.h"
#include "planner/document/yaml_guard.h"
#include "planner/document/yaml_hints.h"
#include "planner/document/yaml_parser.h"

namespace htn {
namespace {

Node::Style StyleOf(fy_token* token) {
  switch (token == nullptr ? FYSS_PLAIN : fy_token_scalar_style(token)) {
    case FYSS_SINGLE_QUOTED:
      return Node::Style::kSingleQuoted;
    case FYSS_DOUBLE_QUOTED:
      return Node::Style::kDoubleQuoted;
    case FYSS_LITERAL:
    case FYSS_FOLDED:
      return Node::Style::kBlock;
    default:
      return Node::Style::kPlain;
  }
}

// libfyaml 0.7 reads a run of escaped single quotes as too many. `written` starts after the opening
// quote, and has the same runs, each twice as long.
std::string WithQuotesAsWritten(std::string_view text, std::string_view written) {
  const auto take_run = [](std::string_view& rest) {
    rest.remove_prefix(std::min(rest.find('\''), rest.size()));
    const std::size_t run = std::min(rest.find_first_not_of('\''), rest.size());
    rest.remove_prefix(run);
    return run;
  };
  std::string mended;
  while (!text.empty()) {
    mended += text.substr(0, text.find('\''));
    if (take_run(text) > 0) mended.append(take_run(written) / 2, '\'');
  }
  return mended;
}

bool SpellsNull(std::string_view text) {
  return text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL";
}

bool IsMergeKey(const Node& key) { return key.style == Node::Style::kPlain && key.text == "<<"; }

// `map` has no repeated keys.
void DropMergeKey(Node& map) {
  for (auto key = map.items.begin(); key != map.items.end(); key += 2) {
    if (!IsMergeKey(*key)) continue;
    map.items.erase(key, key + 2);
    return;
  }
}

// What a copy of a node costs.
struct Extent {
  std::size_t bytes = 0;
  int depth = 0;
};

Extent Measure(const Node& node) {
  Extent extent{kAliasNodeBytes + node.text.size(), 0};
  for (const Node& item : node.items) {
    const Extent inner = Measure(item);
    extent = {extent.bytes + inner.bytes, std::max(extent.depth, inner.depth + 1)};
  }
  return extent;
}

// Builds nodes from events. Its functions return false after a mistake that ends the reading.
class YamlBuilder {
 public:
  YamlBuilder(Reporter& reporter, std::size_t& alias_bytes_left, int first_line)
      : reporter_(reporter),
        alias_bytes_left_(alias_bytes_left),
        first_line_(first_line),
        line_(first_line) {}

  bool Take(fy_event& event) {
    switch (event.type) {
      case FYET_SCALAR:
        return TakeScalar(event);
      case FYET_ALIAS:
        return TakeAlias(event);
      case FYET_MAPPING_START:
        return Open(event, Node::Shape::kMap);
      case FYET_SEQUENCE_START:
        return Open(event, Node::Shape::kList);
      case FYET_MAPPING_END:
      case FYET_SEQUENCE_END:
        return Close();
      default:
        return true;
    }
  }

  std::optional<Node>& root() { return root_; }

 private:
  struct Unfinished {
    Node node;
    std::string anchor;
  };

  // An empty value has no mark, and takes the place of what came before it.
  Node NodeAt(const fy_mark* mark, Node::Shape shape) {
    if (mark != nullptr) {
      line_ = mark->line + first_line_;
      column_ = mark->column + 1;
    }
    return {.shape = shape,
            .line = line_,
            .column = column_,
            .offset = static_cast<std::uint32_t>(mark == nullptr ? 0 : mark->input_pos)};
  }

  bool Fail(const Node& node, std::string message) {
    reporter_.Error(reporter_.Locate(node), std::move(message));
    return false;
  }

  Node RefuseTag(fy_token* tag) {
    Node node = NodeAt(fy_token_start_mark(tag), Node::Shape::kNothing);
    Fail(node, "YAML reads '!' as the start of a tag, and tags are not allowed; write 'not'");
    return node;
  }

  bool TakeScalar(fy_event& event) {
    const std::string anchor = TextOf(event.scalar.anchor);
    if (event.scalar.tag != nullptr) return Add(RefuseTag(event.scalar.tag), anchor);
    Node node = NodeAt(fy_event_start_mark(&event), Node::Shape::kScalar);
    node.text = TextOf(event.scalar.value);
    node.style = StyleOf(event.scalar.value);
    if (node.style == Node::Style::kPlain) {
      if (SpellsNull(node.text)) node.shape = Node::Shape::kNothing;
    } else if (node.style == Node::Style::kBlock) {
      node.column +=
          static_cast<int>(reporter_.source().substr(node.offset).find_first_not_of(' '));
    } else {
      --node.column;  // The mark is after the quote.
    }
    if (node.style == Node::Style::kSingleQuoted) {
      node.text = WithQuotesAsWritten(node.text, reporter_.source().substr(node.offset));
    }
    return Add(std::move(node), anchor);
  }

  bool TakeAlias(fy_event& event) {
    Node alias = NodeAt(fy_event_start_mark(&event), Node::Shape::kNothing);
    --alias.column;  // The mark is after the asterisk.
    const std::string name = TextOf(event.alias.anchor);
    const Node* original = Lookup(anchors_, name);
    if (original == nullptr) {
      return Fail(alias, Cat("no anchor ", Cite(Cat("&", name)), " is complete before this alias"));
    }
    return PayForCopy(*original, alias) && Add(*original, "");
  }

  bool PayForCopy(const Node& original, const Node& place) {
    const Extent extent = Measure(original);
    if (extent.bytes > alias_bytes_left_) {
      return Fail(place,
                  Cat("aliases expand to more than the limit of ", kMaxAliasBytes >> 20, " MiB"));
    }
    alias_bytes_left_ -= extent.bytes;
    return CheckDepth(extent.depth, place);
  }

  bool CheckDepth(int added, const Node& place) {
    return static_cast<int>(open_.size()) + added <= kMaxDocumentDepth || Fail(place, TooDeep());
  }

  bool Open(fy_event& event, Node::Shape shape) {
    if (fy_token* tag = fy_event_get_tag_token(&event)) RefuseTag(tag);
    Node node = NodeAt(fy_event_start_mark(&event), shape);
    if (!CheckDepth(1, node)) return false;
    open_.push_back({std::move(node), TextOf(fy_event_get_anchor_token(&event))});
    return true;
  }

  bool Close() {
    Unfinished last = std::move(open_.back());
    open_.pop_back();
    if (last.node.is_map()) {
      const std::size_t written = last.node.items.size();
      AppendMerged(last.node);
      repeated_keys_.Drop(last.node, written, reporter_);
      DropMergeKey(last.node);
    }
    return Add(std::move(last.node), last.anchor);
  }

  bool Add(Node node, std::string_view anchor) {
    if (!anchor.empty()) {
      if (!PayForCopy(node, node)) return false;
      anchors_[std::string(anchor)] = node;
    }
    if (open_.empty()) {
      if (!root_ || root_->is_null()) {
        root_ = std::move(node);
        return true;
      }
      return node.is_null() || Fail(node, "a file holds one document, but a second starts here");
    }
    Node& parent = open_.back().node;
    if (parent.is_map() && parent.items.size() % 2 == 0) {
      if (node.is_list() || node.is_map())
        return Fail(node, "a key must be text, not a list or a map");
      node.shape = Node::Shape::kScalar;
    }
    parent.items.push_back(std::move(node));
    return true;
  }

  // `<<: *base` and `<<: [*a, *b]` add the entries of other maps.
  void AppendMerged(Node& map) {
    for (std::size_t i = 0, written = map.items.size(); i < written; i += 2) {
      if (!IsMergeKey(map.items[i])) continue;
      Node value = std::move(map.items[i + 1]);
      for (Node& base : value.is_list() ? std::span(value.items) : std::span(&value, 1)) {
        if (!base.is_map()) {
          Fail(base, "'<<' merges maps, as in '<<: *base'");
          continue;
        }
        std::ranges::move(base.items, std::back_inserter(map.items));
      }
    }
  }

  Reporter& reporter_;
  std::size_t& alias_bytes_left_;
  int first_line_;
  int line_;
  int column_ = 1;
  std::vector<Unfinished> open_;
  NameMap<Node> anchors_;
  RepeatedKeys repeated_keys_;
  std::optional<Node> root_;
};

void ReportSyntaxError(fy_diag* diag, Reporter& reporter, int first_line) {
  void* position = nullptr;
  const fy_diag_error* error = fy_diag_errors_iterate(diag, &position);
  const std::vector<std::string_view> lines = SplitLines(reporter.source());
  const int line = error == nullptr ? 0 : std::clamp<int>(error->line, 1, lines.size()) - 1;
  const int column = error == nullptr ? 1 : std::max(error->column, 1);
  reporter.Error(reporter.Locate({.line = line + first_line, .column = column}),
                 ExplainYamlError(error == nullptr ? "unreadable text" : error->msg, lines[line]));
}

}  // namespace

std::optional<Node> ReadYaml(Reporter& reporter, std::size_t& alias_bytes_left, int first_line) {
  if (!IsSafeForYamlParser(reporter, first_line)) return std::nullopt;

  const YamlParser parser;
  const std::string_view text = reporter.source().empty() ? "" : reporter.source();
  fy_parser_set_string(parser.get(), text.data(), text.size());

  YamlBuilder builder(reporter, alias_bytes_left, first_line);
  bool taken = true;
  if (!parser.ForEachEvent([&](fy_event& event) { return taken = builder.Take(event); })) {
    if (taken) ReportSyntaxError(parser.diag(), reporter, first_line);
    return std::nullopt;
  }
  if (!builder.root()) {
    reporter.Error(reporter.Locate({.line = first_line, .column = 1}), "the file is empty");
  }
  return std::move(builder.root());
}

}  // namespace htn
