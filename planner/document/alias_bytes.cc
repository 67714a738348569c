#include "planner/document/alias_bytes.h"

#include <algorithm>
#include <string>
#include <vector>

#include "planner/base/input_limits.h"
#include "planner/base/name_map.h"
#include "planner/document/reporter.h"
#include "planner/document/yaml_guard.h"
#include "planner/document/yaml_parser.h"

namespace htn {
namespace {

class AliasCounter {
 public:
  // Returns false once the reader would stop.
  bool Take(fy_event& event) {
    if (event.type == FYET_SCALAR) {
      Add({TextOf(event.scalar.anchor), kAliasNodeBytes + TextOf(event.scalar.value).size()});
    } else if (event.type == FYET_ALIAS) {
      const std::size_t* bytes = Lookup(anchors_, TextOf(event.alias.anchor));
      if (bytes == nullptr) return false;
      copied_ += *bytes;
      Add({"", *bytes});
    } else if (event.type == FYET_MAPPING_START || event.type == FYET_SEQUENCE_START) {
      open_.push_back({TextOf(fy_event_get_anchor_token(&event)), kAliasNodeBytes});
    } else if (event.type == FYET_MAPPING_END || event.type == FYET_SEQUENCE_END) {
      const Part last = open_.back();
      open_.pop_back();
      Add(last);
    }
    return copied_ <= kMaxAliasBytes && open_.size() <= kMaxDocumentDepth;
  }

  std::size_t copied() const { return std::min(copied_, kMaxAliasBytes); }

 private:
  struct Part {
    std::string anchor;
    std::size_t bytes = 0;
  };

  void Add(const Part& part) {
    if (!part.anchor.empty()) copied_ += anchors_[part.anchor] = part.bytes;
    if (!open_.empty()) open_.back().bytes += part.bytes;
  }

  std::vector<Part> open_;
  NameMap<std::size_t> anchors_;
  std::size_t copied_ = 0;
};

}  // namespace

std::size_t AliasBytes(std::string_view text) {
  if (text.find('&') == std::string_view::npos) return 0;
  Reporter reporter;
  reporter.Enter(0, text);
  if (!IsSafeForYamlParser(reporter, 1)) return 0;
  const YamlParser parser;
  fy_parser_set_string(parser.get(), text.data(), text.size());
  AliasCounter counter;
  parser.ForEachEvent([&](fy_event& event) { return counter.Take(event); });
  return counter.copied();
}

}  // namespace htn
