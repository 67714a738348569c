// What tells a method, or a node of a behaviour tree, from its counterpart in another version of
// the domain. The hashes go by names and structure, so layout, comments and the order of
// declarations do not count. Tokens and saves hold them, so how they are made must not change.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "htn/domain.h"

namespace htn {

class MethodTable {
 public:
  struct Option {
    const Choice* choice = nullptr;
    std::string_view name;  // A tree's nodes have none.
    int parent = -1;        // Of a tree's node.
    // Of `with`, `let`, `do`, `on_abort`, `alongside`, `holds` and `resume`. For a node, of its
    // whole tree.
    std::uint32_t body = 0;
    std::uint32_t when = 0;  // And `stay`.
  };

  explicit MethodTable(const Domain& domain);

  // A task's methods, or its tree's nodes with parents first.
  const std::vector<Option>& OptionsOf(Word callee) const { return options_[callee]; }
  // Of the domain's text. Where two are equal, so are the domains.
  std::uint64_t digest() const { return digest_; }

 private:
  std::vector<std::vector<Option>> options_;
  std::uint64_t digest_ = 0;
};

}  // namespace htn
