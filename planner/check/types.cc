#include "planner/check/types.h"

#include <algorithm>

#include "planner/base/text.h"
#include "planner/document/fields.h"
#include "planner/model/names.h"

namespace htn {
namespace {

class TypeReader {
 public:
  TypeReader(Domain& domain, Names& names, Reporter& reporter)
      : domain_(domain), names_(names), reporter_(reporter) {}

  void Run(std::span<const Entry> entries) {
    std::vector<const Entry*> enums;
    for (const Entry& entry : entries) {
      if (entry.section != Section::kTypes) continue;
      Enter(entry);
      if (!HasValidForm(entry)) {
        names_.excused[std::string(entry.name)] = true;
        for (const std::string_view word : SplitAtCommas(entry.value->text))
          names_.excused[std::string(word)] = true;
      } else if (entry.value->is_list()) {
        names_.types[std::string(entry.name)] = {Kind::kEnum, static_cast<int>(enums.size())};
        enums.push_back(&entry);
      } else {
        objects_.push_back({&entry});
      }
    }
    DeclareObjectTypes();
    for (const Entry* entry : enums) DeclareEnum(*entry);
  }

 private:
  struct Pending {
    const Entry* entry = nullptr;
    Pending* parent = nullptr;
    std::vector<const Pending*> children;
  };

  void Enter(const Entry& entry) { reporter_.Enter(entry.file, domain_.files[entry.file].text); }

  bool HasValidForm(const Entry& entry) {
    if (!CheckName(entry.key->text, *entry.key, reporter_)) return false;
    if (entry.name == "object" || FindType(domain_, entry.name)) {
      reporter_.Error(*entry.key,
                      Cat(Cite(entry.name), " is a built-in type; choose another name"));
      return false;
    }
    if (entry.value->is_list() && entry.value->items.empty()) {
      reporter_.Error(*entry.value, "an enum needs at least one member");
      return false;
    }
    return entry.value->is_list() || (entry.value->is_scalar() && IsName(entry.value->text)) ||
           Mismatch(*entry.value,
                    "'object', a parent type, or members in brackets such as [calm, wary]",
                    reporter_);
  }

  void DeclareEnum(const Entry& entry) {
    Enter(entry);
    const int index = static_cast<int>(domain_.enums.size());
    EnumType& type = domain_.enums.emplace_back(EnumType{std::string(entry.name)});
    NameMap<Word>& members = names_.members.emplace_back();
    for (const Node& member : entry.value->items) {
      if (!CheckName(member.text, member, reporter_)) {
        names_.excused[member.text] = true;
      } else if (names_.types.contains(member.text)) {
        reporter_.Error(member, Cat(Cite(member.text), " is already a type; choose another name"));
        names_.excused[member.text] = true;
      } else if (!members.try_emplace(member.text, type.members.size()).second) {
        reporter_.Error(member, Cat(Cite(member.text), " is listed twice in ", type.name));
      } else {
        type.members.push_back(member.text);
        names_.enums_with_member[member.text].push_back(index);
      }
    }
  }

  void DeclareObjectTypes() {
    std::ranges::sort(objects_, {}, &TypeReader::NameOf);
    for (Pending& type : objects_) FindParent(type);
    for (Pending& type : objects_) CheckAncestry(type);
    for (const Pending& type : objects_) {
      if (type.parent != nullptr) type.parent->children.push_back(&type);
    }
    for (const Pending& type : objects_) {
      if (type.parent == nullptr) Number(type, std::nullopt);
    }
  }

  static std::string_view NameOf(const Pending& type) { return type.entry->name; }

  void FindParent(Pending& type) {
    const Node& written = *type.entry->value;
    const std::string_view name = written.text;
    const auto found = std::ranges::lower_bound(objects_, name, {}, &TypeReader::NameOf);
    if (found != objects_.end() && NameOf(*found) == name) {
      type.parent = &*found;
    } else if (name != "object" && !names_.MayBeDeclared(name) && !reporter_.full()) {
      std::vector<std::string_view> candidates = {"object"};
      for (const Pending& other : objects_) candidates.push_back(NameOf(other));
      Enter(*type.entry);
      reporter_.Error(written, Cat("expected 'object' or an object type, but found ", Cite(name),
                                   DidYouMean(name, candidates)));
    }
  }

  void CheckAncestry(Pending& type) {
    const Pending* ancestor = type.parent;
    for (int depth = 1; ancestor != nullptr && ancestor != &type && depth < kMaxTypeDepth;
         ++depth) {
      ancestor = ancestor->parent;
    }
    if (ancestor == nullptr) return;
    Enter(*type.entry);
    reporter_.Error(*type.entry->value,
                    Cat(Cite(NameOf(type)),
                        ancestor == &type ? " is its own ancestor; one type must be 'object'"
                                          : Cat(" does not reach 'object' within the limit of ",
                                                kMaxTypeDepth, " levels")));
    type.parent = nullptr;
  }

  void Number(const Pending& type, std::optional<int> parent) {
    const int index = static_cast<int>(domain_.object_types.size());
    domain_.object_types.push_back({std::string(NameOf(type)), parent});
    names_.types[std::string(NameOf(type))] = {Kind::kObject, index};
    for (const Pending* child : type.children) Number(*child, index);
    domain_.object_types[index].end = static_cast<int>(domain_.object_types.size());
  }

  Domain& domain_;
  Names& names_;
  Reporter& reporter_;
  std::vector<Pending> objects_;
};

}  // namespace

void DeclareTypes(std::span<const Entry> entries, Domain& domain, Names& names,
                  Reporter& reporter) {
  TypeReader(domain, names, reporter).Run(entries);
}

}  // namespace htn
