// What the names in one HDDL file stand for. Types, predicates, callees and objects each have
// names of their own, so one word may be several of them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "htn/domain.h"
#include "planner/hddl/source.h"
#include "planner/model/name_table.h"

namespace htn::hddl {

inline constexpr int kNone = -1;
inline constexpr int kRootType = 0;  // `object`.

// `Domain::object_types` is a tree, in which a type is under the first parent that it names.
struct ExtraParent {
  int parent = 0;
  int child = 0;

  friend auto operator<=>(const ExtraParent&, const ExtraParent&) = default;
};

// A constant that the domain uses without declaring it.
struct ImpliedObject {
  std::string id;
  int line = 0;  // Of its first use.
};

// The `Domain::names` of an HDDL domain. Its maps are keyed in lower case.
struct DomainNames : Names {
  std::vector<ExtraParent> extra_parents;  // Sorted.
  std::vector<ImpliedObject> implied_objects;
  std::string cost_function = "total-cost";  // The one that actions increase. It is no variable.
};

inline const DomainNames& DomainNamesOf(const Domain& domain) {
  return static_cast<const DomainNames&>(*domain.names);
}

// A set of objects as HDDL names it, by a type or with `either`.
struct Sort {
  int type = kRootType;  // The narrowest that has them all.
  // Unless they are all of `type`: the types that make them up.
  absl::InlinedVector<int, 2> parts;
};

inline Type ObjectOf(int type) { return {Kind::kObject, type}; }
inline bool IsWithin(const Domain& domain, int type, int ancestor) {
  return IsSubtype(domain, ObjectOf(type), ObjectOf(ancestor));
}
int CommonAncestor(const Domain& domain, int first, int second);

class Glossary {
 public:
  struct Meaning {
    int type = kNone;
    int variable = kNone;  // A predicate or a function.
    int callee = kNone;
    int local = kNone;
    int object_type = kNone;
    int object = 0;  // Its place among that type's own objects, and later its number in a problem.
    int chosen_type = kNone;  // Of a constant that is declared with several types, or with none.
    const Item* declaration = nullptr;  // The object's first in this file.
    bool is_implied = false;            // In a problem: see `ImpliedObject`.
  };

  // The source has been read. The domain may still be under construction.
  Glossary(Source& source, const Domain& domain)
      : source_(source), domain_(domain), meanings_(source.symbol_count()) {}

  Source& source() const { return source_; }
  const Domain& domain() const { return domain_; }
  Meaning& operator[](Symbol symbol) { return meanings_[symbol]; }

  void LearnDomain();  // For a problem.
  Symbol cost_function = kTotalCost;

  // All that follow report their mistakes.

  // Visits the items of `a b - type c`, each with its type, or null where none is written.
  void ForEachTyped(Items list, absl::FunctionRef<void(const Item&, const Item*)> visit);
  bool IsName(const Item& item, std::string_view what);  // A word, and no `?variable`.
  // Null stands for `object`.
  int ReadType(const Item* written) { return written == nullptr ? kRootType : ReadType(*written); }
  Sort ReadSort(const Item* written);

  // Gives each new object its meaning, and appends its id to the list for its type.
  void ReadObjects(Items list, std::span<std::vector<std::string>> ids);
  bool AddObject(const Item& name, int type, std::vector<std::string>& ids);
  // Whether an object that has its type may be declared with this one.
  bool Fits(const Item& name, const Item* written);

  // For `(name arguments...)`, which has as many arguments as the declaration.
  std::optional<int> FindVariable(const Item& atom, Kind kind);
  std::optional<int> FindCallee(const Item& call);
  const Meaning* FindObject(const Item& name);

  // Counts terms that are copied, or are a problem's. False once they pass the limit.
  bool Spend(const Item& where, std::size_t terms);

 private:
  int ReadType(const Item& name);
  bool Has(const Sort& sort, int type) const;
  bool HasArguments(const Item& call, std::size_t count);
  void Unknown(const Item& name, std::string_view what,
               absl::FunctionRef<std::vector<std::string_view>()> candidates);

  Source& source_;
  const Domain& domain_;
  std::vector<Meaning> meanings_;
  std::vector<std::string_view> object_ids_;
  std::size_t spent_ = 0;
};

}  // namespace htn::hddl
