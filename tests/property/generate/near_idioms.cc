// Idioms that invite a spatial index or a shared value, in many spellings and with near misses.
#include <utility>

#include "tests/property/generate/domain_writer.h"

namespace htn::property {

std::string DomainWriter::Distance(const std::string& place, ExpressionWriter& scope) {
  const std::string spot = Cat({"spot[", place, "]"});
  const int kind = random_.Between(0, 19);
  const std::string centre = kind < 13   ? "me"
                             : kind < 16 ? "spot[here]"
                             : kind < 18 ? "vec3(1, 0, 2)"
                                         : scope.Vector(0);
  const int form = random_.Between(0, 9);
  if (form < 5) return Cat({"distance(", centre, ", ", spot, ")"});
  if (form < 7) return Cat({"distance(", spot, ", ", centre, ")"});
  if (form < 8) return Cat({"length(", spot, " - ", centre, ")"});
  const Callee derived{vocabulary_.NewName("derived"), {{"Place", "p"}, {"vec3", "c"}}};
  Put(At(domain_, "derived"), Signature(derived), "distance(spot[p], c)");
  return Applied(derived.name, Cat({place, ", ", centre}));
}

std::string DomainWriter::Within(const std::string& place, ExpressionWriter& scope) {
  const std::string d = Distance(place, scope);
  std::string radius = random_.OneOf({"0", "1", "2", "2.5", "4", "4", "5", "8", "-1", "1e300"});
  if (random_.Percent(20)) radius = random_.OneOf({"reach", "2 * reach", "count"});
  if (random_.Percent(5)) radius = Cat({"(", scope.Number(0), ")"});
  switch (random_.Between(0, 13)) {
    case 0:
      return Cat({radius, " >= ", d});
    case 1:
      return Cat({"not ", d, " > ", radius});
    case 2:
      return Cat({"1 < ", d, " <= ", radius});
    case 3:
      return Cat({d, " ** 2 <= ", radius, " * ", radius});
    case 4:
      return Cat({"2 * ", d, " + 1 < ", radius});
    case 5:
      return Cat({radius, " - ", d, " / 3 >= 0.1"});
    case 6:
      return Cat({"(", d, " < ", radius, " or ", scope.Test(), ")"});
    case 7:
      return Cat({"(", Within(place, scope), " or ", d, " < ", radius, ")"});
    case 8:
      return Cat({d, random_.OneOf({" > ", " == ", " != "}), radius});
    default:
      return Cat({d, random_.OneOf({" < ", " <= "}), radius});
  }
}

// A number from all the places, or from those near a point.
std::string DomainWriter::Total(ExpressionWriter scope) {
  const Term other = scope.Declare("Place");
  const std::string& q = other.text;
  const std::string loop = Cat({" for ", q, " in Place"});
  switch (random_.Between(0, 4)) {
    case 0:
      return Cat({"min(", Distance(q, scope), loop, ")"});
    case 1:
      return Cat({"min(", Distance(q, scope), loop, " if ", scope.Test(&other), ")"});
    case 2:
      return Cat({"(1 if all(not (", Within(q, scope), ")", loop, ") else 0)"});
    case 3:
      return Cat({"(1 if any(", Within(q, scope), loop, ") else 0)"});
    default:
      return Cat({"sum(0.1 * spot[", q, "].x", loop, " if ", Within(q, scope), ")"});
  }
}

Node DomainWriter::NearMethod(const Callee& task) {
  ExpressionWriter scope = Scope(task.parameters);
  Texts when = scope.Conditions(random_.Percent(25));
  if (random_.Percent(20)) when.push_back(Total(scope) + random_.OneOf({" > 0", " < 3", " >= 1"}));
  const Term place = scope.Declare("Place");
  const std::string& p = place.text;
  if (random_.Percent(30)) when.push_back(scope.Test(&place));
  if (random_.Percent(60)) when.push_back(Within(p, scope));
  if (random_.Percent(20)) when.push_back(scope.Test(&place));

  Node choice;
  Put(choice, "with", Declaration({place}));
  Put(choice, "when", when);
  std::string d = Distance(p, scope);
  if (random_.Percent(20)) {
    const std::string name = vocabulary_.NewName("v");
    Put(choice, "let", Texts{Cat({name, " = ", std::exchange(d, name)})});
  }
  const std::string crowd =
      Cat({"sum(1.0 for q in Place if distance(spot[q], spot[", p, "]) < 4) - 0.1 * ", d});
  if (random_.Percent(80))
    Put(choice, "score", random_.Pick<std::string>({"-" + d, "-" + d, "10 - 2 * " + d, d, crowd}));
  if (random_.Percent(25)) Put(choice, "limit", random_.Numeral(1, 12));

  ExpressionWriter inside = Scope({place});
  const Texts effects = {
      random_.Pick<std::string>({Cat({"me = spot[", p, "]"}), "here = " + p,
                                 Cat({"spot[", p, "] += vec3(2, 0, 0)"}), inside.Effect(&place)})};
  const Texts needs(random_.Percent(40), inside.Test(&place));
  return Method({}, Among(scope, {Helper({place}, needs, effects)}), std::move(choice));
}

DomainWriter::Methods DomainWriter::Near(const Callee& task) {
  Methods methods(random_.Between(1, 2));
  for (Node& method : methods) method = NearMethod(task);
  if (random_.Percent(60)) methods.push_back(RandomMethod(Scope(task.parameters), /*last=*/true));
  return methods;
}

}  // namespace htn::property
