#include "planner/hddl/type_tree.h"

#include <algorithm>

#include "planner/base/input_limits.h"
#include "planner/base/text.h"

namespace htn::hddl {
namespace {

// Until the types are numbered, the glossary holds their positions in `pending_`.
class TypeTree {
 public:
  TypeTree(Glossary& glossary, std::vector<ObjectType>& types)
      : glossary_(glossary), types_(types) {
    glossary_[kObject].type = kRootType;
    pending_.push_back({nullptr, kObject, "object"});
  }

  void Declare(const Item& name, const Item* parent) {
    const int child = Mention(name);
    if (parent == nullptr || child == kNone) return;
    if (parent->head() != kEither) return Link(child, Mention(*parent));
    for (const Item& each : parent->rest()) Link(child, Mention(each));
  }

  std::vector<ExtraParent> Finish() {
    for (int type = 1; type < std::ssize(pending_); ++type) {
      CheckAncestry(pending_[type]);
      pending_[pending_[type].parent].children.push_back(type);
    }
    types_.reserve(pending_.size());
    Number(pending_[kRootType], std::nullopt);
    for (auto& [parent, child] : extra_) {
      parent = glossary_[pending_[parent].symbol].type;
      child = glossary_[pending_[child].symbol].type;
    }
    std::ranges::sort(extra_);
    return std::move(extra_);
  }

 private:
  struct Pending {
    const Item* item = nullptr;
    Symbol symbol = kObject;
    std::string_view name;
    int parent = kRootType;
    std::vector<int> children;
  };

  int Mention(const Item& name) {
    if (!glossary_.IsName(name, "a type's name")) return kNone;
    int& position = glossary_[name.symbol].type;
    if (position == kNone) {
      position = static_cast<int>(pending_.size());
      pending_.push_back({&name, name.symbol, glossary_.source().TextOf(name)});
    }
    return position;
  }

  void Link(int child, int parent) {
    if (parent == kNone || parent == child || parent == kRootType) return;
    if (child != kRootType && pending_[child].parent == kRootType) {
      pending_[child].parent = parent;
    } else if (pending_[child].parent != parent) {
      extra_.push_back({parent, child});
    }
  }

  void CheckAncestry(Pending& type) {
    int ancestor = type.parent;
    for (int depth = 1;
         ancestor != kRootType && &pending_[ancestor] != &type && depth < kMaxTypeDepth; ++depth) {
      ancestor = pending_[ancestor].parent;
    }
    if (ancestor == kRootType) return;
    glossary_.source().Error(
        *type.item,
        Cat(Cite(type.name), &pending_[ancestor] == &type
                                 ? " is its own ancestor"
                                 : Cat(" has more ancestors than the limit of ", kMaxTypeDepth)));
    type.parent = kRootType;
  }

  void Number(Pending& type, std::optional<int> parent) {
    const int index = glossary_[type.symbol].type = static_cast<int>(types_.size());
    types_.push_back({std::string(type.name), parent});
    std::ranges::sort(type.children, {}, [&](int child) { return pending_[child].name; });
    for (const int child : type.children) Number(pending_[child], index);
    types_[index].end = static_cast<int>(types_.size());
  }

  Glossary& glossary_;
  std::vector<ObjectType>& types_;
  std::vector<Pending> pending_;
  std::vector<ExtraParent> extra_;
};

}  // namespace

void DeclareTypes(Items sections, Glossary& glossary, std::vector<ObjectType>& types,
                  std::vector<ExtraParent>& extra_parents) {
  TypeTree tree(glossary, types);
  for (const Item& section : sections) {
    if (section.head() != kTypes) continue;
    glossary.ForEachTyped(
        section.rest(), [&](const Item& name, const Item* parent) { tree.Declare(name, parent); });
  }
  extra_parents = tree.Finish();
}

}  // namespace htn::hddl
