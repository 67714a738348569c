#include "tests/property/generate/vocabulary.h"

#include <iterator>
#include <utility>

namespace htn::property {
namespace {

constexpr Style kStyles[] = {
    {.name = "scalars", .intricate = 3, .hazards = 2, .optimising = 10},
    {.name = "extremes", .hazards = 10},
    {.name = "gauges", .floats = true, .intricate = 3, .hazards = 2, .optimising = 5},
    {.name = "loops",
     .finite = true,
     .tables = 15,
     .intricate = 5,
     .recursion = 15,
     .extras = 5,
     .walks = 20,
     .optimising = 10},
    {.name = "arithmetic",
     .floats = true,
     .tables = 20,
     .intricate = 50,
     .hazards = 6,
     .extras = 8,
     .optimising = 15},
    {.name = "relations",
     .objects = true,
     .finite = true,
     .tables = 85,
     .intricate = 20,
     .hazards = 1,
     .recursion = 5,
     .extras = 3,
     .walks = 10,
     .optimising = 10},
    {.name = "routes",
     .objects = true,
     .floats = true,
     .finite = true,
     .tables = 40,
     .intricate = 10,
     .hazards = 1,
     .recursion = 3,
     .extras = 12,
     .walks = 50,
     .optimising = 90},
    {.name = "teams",
     .objects = true,
     .tables = 70,
     .intricate = 15,
     .extras = 8,
     .walks = 3,
     .optimising = 10,
     .teams = 85},
    {.name = "senses",
     .objects = true,
     .floats = true,
     .tables = 50,
     .sensed = 30,
     .intricate = 25,
     .hazards = 2,
     .recursion = 2,
     .extras = 15,
     .walks = 5,
     .optimising = 15},
    {.name = "maps",
     .objects = true,
     .floats = true,
     .tables = 50,
     .sensed = 3,
     .intricate = 8,
     .hazards = 1,
     .extras = 5,
     .optimising = 10,
     .nearness = 70},
    {.name = "everything",
     .objects = true,
     .floats = true,
     .tables = 55,
     .sensed = 5,
     .intricate = 35,
     .hazards = 3,
     .recursion = 4,
     .extras = 20,
     .walks = 8,
     .optimising = 25,
     .teams = 15},
};

std::string_view ParentOf(std::string_view type) {
  for (const ObjectKind& kind : kObjectKinds) {
    if (kind.name == type) return kind.parent;
  }
  return "";
}

// None, one alone, a few, or all.
std::set<std::string_view> RandomKeys(Random& random) {
  const int form = random.Between(0, 99);
  if (form < 15) return {};
  if (form < 45) return {kBehaviorKeys[random.Between(0, std::ssize(kBehaviorKeys) - 1)]};
  std::set<std::string_view> keys;
  for (const std::string_view key : kBehaviorKeys) {
    if (form >= 80 || random.Percent(30)) keys.insert(key);
  }
  return keys;
}

}  // namespace

bool Vocabulary::Uses(Random& random, std::string_view key, int percent) const {
  return keys.contains(key) && random.Percent(keys.size() == 1 ? 2 * percent : percent);
}

std::string Vocabulary::NewName(std::string_view prefix) {
  return Cat({prefix, std::to_string(++names_made)});
}

bool IsObject(std::string_view type) { return !ParentOf(type).empty(); }

bool Fits(std::string_view type, std::string_view wanted) {
  if (type == wanted || (type == "probability" && wanted == "float")) return true;
  return IsObject(type) && Fits(ParentOf(type), wanted);
}

std::string RandomKeyType(Random& random, const Style& style) {
  if (!style.objects || random.Percent(15)) return random.OneOf({"Mood", "Tool"});
  if (random.Percent(85)) return random.OneOf({"Place", "Unit"});
  return random.OneOf({"Hero", "Hero", "Beast", "Beast", "Ghost"});
}

std::string RandomValueType(Random& random, const Style& style) {
  if (style.floats && random.Percent(35)) return random.OneOf({"float", "float", "vec3"});
  if (random.Percent(20)) return RandomKeyType(random, style);
  return random.OneOf({"bool", "int"});
}

Vocabulary RandomVocabulary(Random& random) {
  return RandomVocabulary(random, kStyles[random.Between(0, std::ssize(kStyles) - 1)]);
}

Vocabulary RandomVocabulary(Random& random, const Style& style) {
  Vocabulary vocabulary{style, RandomKeys(random)};
  if (style.live == 0 && random.Percent(3)) vocabulary.bulk = 4;
  for (const auto& [type, prefix] : {std::pair("Mood", "mood"), std::pair("Tool", "tool")}) {
    for (int count = random.Percent(5) ? 1 : random.Between(2, 4); count > 0; --count) {
      vocabulary.enums[type].push_back(vocabulary.NewName(prefix));
    }
  }
  const auto declare = [&](std::string name, Texts keys, std::string type) {
    vocabulary.symbols.push_back({random.OneOf({"state", "state", "world"}), std::move(name),
                                  std::move(keys), std::move(type)});
  };
  declare("count", {}, "int");
  declare("flag", {}, "bool");
  const bool holds = vocabulary.keys.contains("holds");
  if (style.live > 0 || holds) vocabulary.symbols.push_back({"world", "taken", {"Tool"}, "bool"});
  if (holds) vocabulary.symbols.push_back({"world", "claimed", {"Tool"}, "bool"});
  if (holds && style.objects) vocabulary.symbols.push_back({"world", "manned", {"Place"}, "bool"});
  if (style.floats) declare("belief", {}, "probability");
  if (style.objects) {
    declare("here", {}, "Place");
    declare("who", {}, "Unit");
    declare("road", {"Place", "Place"}, "bool");
    declare("toll", Texts(random.Between(1, 2), "Place"), "int");
  }
  if (style.nearness > 0) {
    vocabulary.symbols.push_back(
        {random.Percent(85) ? "world" : "state", "spot", {"Place"}, "vec3"});
    declare("me", {}, "vec3");
    declare("reach", {}, "float");
  }
  for (int count = random.Between(style.tables > 0 ? 2 : 0, 7) * vocabulary.bulk * vocabulary.bulk;
       count > 0; --count) {
    Texts keys;
    if (random.Percent(style.tables)) keys.resize(random.Percent(15) ? 3 : random.Between(1, 2));
    for (std::string& key : keys) key = RandomKeyType(random, style);
    std::string type = RandomValueType(random, style);
    if (keys.size() > 1 && random.Percent(35)) type = "bool";
    if (type == "float" && random.Percent(30)) type = "probability";
    declare(vocabulary.NewName("x"), keys, type);
    if (random.Percent(style.sensed) ||
        (style.sensed > 0 && vocabulary.Uses(random, "every", 20))) {
      vocabulary.symbols.back().section = "sensed";
    }
  }
  return vocabulary;
}

std::string Declaration(const std::vector<Term>& terms) {
  Texts parts;
  for (const Term& term : terms) parts.push_back(Cat({term.type, " ", term.text}));
  return Join(parts);
}

std::string Applied(std::string_view name, std::string_view inside) {
  return inside.empty() ? std::string(name) : Cat({name, "(", inside, ")"});
}

std::string CallOf(const Callee& callee) {
  Texts names;
  for (const Term& parameter : callee.parameters) names.push_back(parameter.text);
  return Applied(callee.name, Join(names));
}

}  // namespace htn::property
