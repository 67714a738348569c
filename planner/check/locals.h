// The local names that are visible at one point of a definition, and the `is` tests that have held
// on the way there.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "htn/domain.h"
#include "planner/base/name_map.h"

namespace htn {

class Locals {
 public:
  struct Binding {
    std::optional<int> local;  // Absent if the name cannot be used here.
    std::string_view why_not;  // Empty if an error has already said why.
  };

  // Names and tests added during a block's life end with it.
  class Block {
   public:
    explicit Block(Locals& locals)
        : locals_(locals), size_(locals.hidden_.size()), tests_(locals.type_tests_.size()) {}
    Block(const Block&) = delete;
    ~Block() {
      locals_.Shrink(size_);
      locals_.type_tests_.resize(tests_);
    }

   private:
    Locals& locals_;
    std::size_t size_;
    std::size_t tests_;
  };

  // Starts on `definition`, with only its parameters visible.
  void Begin(Definition& definition) {
    Shrink(0);
    type_tests_.clear();
    draws_.clear();
    definition_ = &definition;
    for (int i = 0; i < definition.parameter_count; ++i) Bind(definition.locals[i].name, {i});
  }

  int Add(std::string_view name, Type type) {
    const int local = static_cast<int>(definition_->locals.size());
    definition_->locals.push_back({std::string(name), type});
    Bind(name, {local});
    return local;
  }

  void Withhold(std::string_view name, std::string_view why_not = "") {
    Bind(name, {std::nullopt, why_not});
  }

  void AddTypeTest(const Expression& test) {
    if (type_tests_.size() < kMaxTypeTests) type_tests_.push_back(test);
  }
  std::vector<Expression>& type_tests() { return type_tests_; }

  // The copies that are made of one written `random` get the same number.
  int NumberDraw(std::string_view text) {
    return draws_.try_emplace(text.data(), draws_.size()).first->second;
  }

  const Binding* Find(std::string_view name) const { return Lookup(visible_, name); }
  const Definition& definition() const { return *definition_; }

  std::vector<std::string_view> names() const {
    std::vector<std::string_view> names;
    for (const auto& [name, previous] : hidden_) {
      if (Find(name)->local) names.push_back(name);
    }
    return names;
  }

  // Ascending.
  std::vector<int> visible() const {
    std::vector<int> locals;
    for (const auto& [name, binding] : visible_) {
      if (binding.local) locals.push_back(*binding.local);
    }
    std::ranges::sort(locals);
    return locals;
  }

 private:
  static constexpr std::size_t kMaxTypeTests = 64;  // Each is compared with every later mismatch.

  void Bind(std::string_view name, Binding binding) {
    const auto [entry, added] = visible_.try_emplace(std::string(name), binding);
    hidden_.emplace_back(name, added ? std::nullopt : std::optional(entry->second));
    entry->second = binding;
  }

  void Shrink(std::size_t size) {
    for (; hidden_.size() > size; hidden_.pop_back()) {
      if (const auto& [name, previous] = hidden_.back(); previous) {
        visible_[name] = *previous;
      } else {
        visible_.erase(name);
      }
    }
  }

  Definition* definition_ = nullptr;
  NameMap<Binding> visible_;
  std::vector<Expression> type_tests_;
  absl::flat_hash_map<const char*, int> draws_;
  std::vector<std::pair<std::string, std::optional<Binding>>> hidden_;  // What each name replaced.
};

}  // namespace htn
