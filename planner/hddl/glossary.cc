#include "planner/hddl/glossary.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "planner/base/input_limits.h"
#include "planner/base/text.h"
#include "planner/model/names.h"

namespace htn::hddl {
namespace {

constexpr std::size_t kSpareTerms = 5 * kMaxCopiedTerms;  // Besides one for each byte of the file.

}  // namespace

int CommonAncestor(const Domain& domain, int first, int second) {
  while (!IsWithin(domain, second, first)) {
    first = domain.object_types[first].parent.value_or(kRootType);
  }
  return first;
}

void Glossary::LearnDomain() {
  const auto meaning = [&](std::string_view name) -> Meaning& {
    return meanings_[source_.Find(name)];
  };
  for (int type = 0; type < std::ssize(domain_.object_types); ++type) {
    meaning(domain_.object_types[type].name).type = type;
    int place = 0;
    for (const std::string& id : domain_.object_types[type].constants) {
      Meaning& constant = meaning(id);
      constant.object_type = type;
      constant.object = place++;
      object_ids_.push_back(id);
    }
  }
  for (int i = 0; i < std::ssize(domain_.variables); ++i) {
    meaning(domain_.variables[i].name).variable = i;
  }
  for (int i = 0; i < domain_.callee_count(); ++i) meaning(domain_.callee(i).name).callee = i;
  const DomainNames& names = DomainNamesOf(domain_);
  for (const ImpliedObject& object : names.implied_objects) meaning(object.id).is_implied = true;
  cost_function = source_.Find(names.cost_function);
  meanings_[kList] = {};  // It took those that the file does not use.
}

void Glossary::ForEachTyped(Items list, absl::FunctionRef<void(const Item&, const Item*)> visit) {
  while (!list.empty() && !source_.reporter().full()) {
    const Item* const first = &list.front();
    const Item* last = first;
    for (; !list.empty() && list.front().symbol != kDash; last += last->span) list.Pop();
    const Item* type = nullptr;
    if (!list.empty()) {
      const Item& dash = list.Pop();
      if (list.empty()) {
        source_.Error(dash, "a type must follow '-'");
      } else {
        type = &list.Pop();
      }
    }
    for (const Item& item : Items(first, last)) visit(item, type);
  }
}

bool Glossary::IsName(const Item& item, std::string_view what) {
  const char first = source_.TextOf(item).front();
  return (first != '(' && first != '?' && first != ':') || source_.Mismatch(item, what);
}

int Glossary::ReadType(const Item& name) {
  const int type = meanings_[name.symbol].type;
  if (type != kNone) return type;
  if (IsName(name, "a type")) Unknown(name, "type", [&] { return NamesOf(domain_.object_types); });
  return kRootType;
}

Sort Glossary::ReadSort(const Item* written) {
  if (written == nullptr) return {};
  const auto& extra = DomainNamesOf(domain_).extra_parents;
  const bool either = written->head() == kEither && !written->rest().empty();
  if (!either && extra.empty()) return {ReadType(*written)};

  std::vector<int> found;
  for (const Item& name : either ? written->rest() : Items(written, written + written->span)) {
    found.push_back(ReadType(name));
  }
  if (found.front() == kRootType) return {};
  absl::flat_hash_set<int> seen(found.begin(), found.end());
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto first = std::ranges::lower_bound(extra, ExtraParent{found[i]});
    const auto last =
        std::ranges::lower_bound(extra, ExtraParent{domain_.object_types[found[i]].end});
    if (!Spend(*written, 1 + (last - first))) return {};
    for (const ExtraParent& link : std::span(first, last)) {
      if (seen.insert(link.child).second) found.push_back(link.child);
    }
  }
  std::ranges::sort(found);
  Sort sort{found.front()};
  for (const int type : found) {
    if (!sort.parts.empty() && IsWithin(domain_, type, sort.parts.back())) continue;
    sort.parts.push_back(type);
    sort.type = CommonAncestor(domain_, sort.type, type);
  }
  if (sort.parts.size() == 1) sort.parts.clear();
  return sort;
}

bool Glossary::Has(const Sort& sort, int type) const {
  const auto has = [&](int part) { return IsWithin(domain_, type, part); };
  return sort.parts.empty() ? has(sort.type) : std::ranges::any_of(sort.parts, has);
}

void Glossary::ReadObjects(Items list, std::span<std::vector<std::string>> ids) {
  ForEachTyped(list, [&](const Item& name, const Item* written) {
    if (!IsName(name, "an object's name")) return;
    const int type = ReadType(written);
    Meaning& meaning = meanings_[name.symbol];
    if (meaning.declaration == nullptr) meaning.declaration = &name;
    if (source_.TextOf(*meaning.declaration) != source_.TextOf(name)) {
      source_.Error(name, Cat(source_.Cite(name), " differs only in letter case from ",
                              source_.Cite(*meaning.declaration), " on line ",
                              source_.Locate(*meaning.declaration).line,
                              ", and names match in any case; rename one, or spell them alike"));
    } else if (meaning.object_type == kNone) {
      const int own = meaning.chosen_type == kNone ? type : meaning.chosen_type;
      AddObject(name, own, ids[own]);
    } else if (!Fits(name, written)) {
      const std::string has = DescribeType(domain_, ObjectOf(meaning.object_type));
      source_.Error(name, Cat(source_.Cite(name),
                              meaning.is_implied ? " is used by the domain as " : " is already ",
                              has, "; declare it with its types among the domain's :constants"));
    }
  });
}

bool Glossary::AddObject(const Item& name, int type, std::vector<std::string>& ids) {
  if (object_ids_.size() == kMaxObjects)
    return source_.Error(name, Cat("more objects than the limit of ", kMaxObjects));
  Meaning& meaning = meanings_[name.symbol];
  meaning.object_type = type;
  meaning.object = static_cast<int>(ids.size());
  ids.emplace_back(object_ids_.emplace_back(source_.TextOf(name)));
  return true;
}

// An implied object's type is a guess, which a wider one does not confirm.
bool Glossary::Fits(const Item& name, const Item* written) {
  const Meaning& meaning = meanings_[name.symbol];
  return meaning.is_implied ? ReadType(written) == meaning.object_type
                            : Has(ReadSort(written), meaning.object_type);
}

std::optional<int> Glossary::FindVariable(const Item& atom, Kind kind) {
  const int variable = meanings_[atom.head()].variable;
  const std::string_view what = kind == Kind::kBool ? "predicate" : "function";
  if (atom.head() == kList) {
    source_.Mismatch(atom, Cat("a ", what, " and its arguments in parentheses"));
  } else if (variable == kNone || domain_.variables[variable].type.kind != kind) {
    Unknown(atom.items().front(), what, [&] { return NamesOf(domain_.variables); });
  } else if (HasArguments(atom, domain_.variables[variable].keys.size())) {
    return variable;
  }
  return std::nullopt;
}

std::optional<int> Glossary::FindCallee(const Item& call) {
  const int callee = meanings_[call.head()].callee;
  if (call.head() == kList) {
    source_.Mismatch(call, "a task and its arguments in parentheses");
  } else if (callee == kNone) {
    Unknown(call.items().front(), "task or action", [&] { return CalleeNames(domain_); });
  } else if (HasArguments(call, domain_.callee(callee).parameter_count)) {
    return callee;
  }
  return std::nullopt;
}

const Glossary::Meaning* Glossary::FindObject(const Item& name) {
  const Meaning& meaning = meanings_[name.symbol];
  if (meaning.object_type != kNone) return &meaning;
  if (IsName(name, "an object")) Unknown(name, "object", [&] { return object_ids_; });
  return nullptr;
}

bool Glossary::HasArguments(const Item& call, std::size_t count) {
  const std::size_t given = call.rest().Count();
  return given == count ||
         source_.Error(call, Cat(source_.Cite(call.items().front()), " takes ",
                                 Count(count, "argument"), ", but here it has ", given));
}

void Glossary::Unknown(const Item& name, std::string_view what,
                       absl::FunctionRef<std::vector<std::string_view>()> candidates) {
  if (source_.reporter().full()) return;
  source_.Error(name, Cat("unknown ", what, " ", source_.Cite(name),
                          DidYouMean(source_.TextOf(name), candidates())));
}

bool Glossary::Spend(const Item& where, std::size_t terms) {
  const std::size_t most = std::min<std::size_t>(kMaxExpandedSize, kSpareTerms + source_.size());
  if (spent_ > most) return false;
  return (spent_ += terms) <= most ||
         source_.Error(where, Cat("with its types and effects written out, the file has more terms "
                                  "than the limit of ",
                                  most, " for its size"));
}

}  // namespace htn::hddl
