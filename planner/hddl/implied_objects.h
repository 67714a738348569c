// The objects that a domain uses and leaves to its problems to declare.
#pragma once

#include <vector>

#include "planner/hddl/network.h"

namespace htn::hddl {

class ImpliedObjects {
 public:
  // The domain's predicates and callees are declared.
  explicit ImpliedObjects(Glossary& glossary) : glossary_(glossary) {}

  void Find(const Parts& parts);  // Of a method or an action.
  // Makes each a constant, of the narrowest type that its uses ask for, and warns of it.
  void Declare(std::vector<ObjectType>& types, DomainNames& names);

 private:
  void FindInCalls(const Item* calls);
  void FindInFormula(const Item* formula);
  void Note(const Item& argument, int type);

  Glossary& glossary_;
  std::vector<const Item*> first_uses_;
};

}  // namespace htn::hddl
