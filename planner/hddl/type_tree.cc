#include "planner/hddl/type_tree.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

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

  void NoteConstant(const Item& name, const Item* written) {
    const int type = written == nullptr ? kRootType : glossary_[written->symbol].type;
    if (name.is_list() || type == kNone) return;
    Constant& constant = constants_[name.symbol];
    constant.name = &name;
    constant.types.insert(type);
  }

  std::vector<ExtraParent> Finish() {
    std::ranges::sort(extra_, {}, &ExtraParent::child);
    for (auto& [symbol, constant] : constants_) {
      if (constant.types.size() > 1) constant.chosen = TypeUnder(constant);
    }
    for (int type = 1; type < std::ssize(pending_); ++type) {
      CheckAncestry(pending_[type]);
      pending_[pending_[type].parent].children.push_back(type);
    }
    types_.reserve(pending_.size());
    Number(pending_[kRootType], std::nullopt);
    for (auto& [parent, child] : extra_) {
      parent = pending_[parent].number;
      child = pending_[child].number;
    }
    for (const auto& [symbol, constant] : constants_) {
      if (constant.chosen != kNone)
        glossary_[symbol].chosen_type = pending_[constant.chosen].number;
    }
    std::ranges::sort(extra_);
    return std::move(extra_);
  }

 private:
  struct Pending {
    const Item* item = nullptr;
    Symbol symbol = kObject;  // `kList` for a type that the file does not name.
    std::string name;
    int parent = kRootType;
    std::vector<int> children;
    int number = kRootType;
  };
  struct Constant {
    const Item* name = nullptr;
    std::set<int> types;
    int chosen = kNone;
  };

  int TypeUnder(const Constant& constant) {
    std::set<int> above = {kRootType};
    std::vector<int> open(constant.types.begin(), constant.types.end());
    while (!open.empty()) {
      const int type = open.back();
      open.pop_back();
      const auto links = std::ranges::equal_range(extra_, type, {}, &ExtraParent::child);
      if (!glossary_.Spend(*constant.name, 1 + links.size())) return kNone;
      if (above.insert(pending_[type].parent).second) open.push_back(pending_[type].parent);
      for (const ExtraParent& link : links) {
        if (above.insert(link.parent).second) open.push_back(link.parent);
      }
    }
    std::vector<int> narrowest;
    std::ranges::set_difference(constant.types, above, std::back_inserter(narrowest));
    if (narrowest.size() < 2) return narrowest.empty() ? kNone : narrowest.front();
    const auto [joint, is_new] = joints_.try_emplace(narrowest, pending_.size());
    if (is_new) {
      pending_.push_back({constant.name, kList});
      for (const int parent : narrowest) {
        std::string& name = pending_.back().name;
        name += Cat(name.empty() ? "" : "&", pending_[parent].name);
        Link(joint->second, parent);
      }
    }
    return joint->second;
  }

  int Mention(const Item& name) {
    if (!glossary_.IsName(name, "a type's name")) return kNone;
    int& position = glossary_[name.symbol].type;
    if (position == kNone) {
      position = static_cast<int>(pending_.size());
      pending_.push_back({&name, name.symbol, std::string(glossary_.source().TextOf(name))});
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
    const int index = type.number = static_cast<int>(types_.size());
    if (type.symbol != kList) glossary_[type.symbol].type = index;
    types_.push_back({type.name, parent});
    std::ranges::sort(type.children, {},
                      [&](int child) -> const std::string& { return pending_[child].name; });
    for (const int child : type.children) Number(pending_[child], index);
    types_[index].end = static_cast<int>(types_.size());
  }

  Glossary& glossary_;
  std::vector<ObjectType>& types_;
  std::vector<Pending> pending_;
  std::vector<ExtraParent> extra_;
  std::map<Symbol, Constant> constants_;
  std::map<std::vector<int>, int> joints_;  // The new types, by their parents.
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
  for (const Item& section : sections) {
    if (section.head() != kConstants) continue;
    glossary.ForEachTyped(
        section.rest(), [&](const Item& name, const Item* type) { tree.NoteConstant(name, type); });
  }
  extra_parents = tree.Finish();
}

}  // namespace htn::hddl
