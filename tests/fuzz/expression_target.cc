// The expression reader, with the checker and the compiler behind it. An input is a byte that
// chooses a place in a small domain, and the text to put there.
#include <array>
#include <functional>
#include <utility>

#include "absl/strings/str_replace.h"
#include "tests/fuzz/examples.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/target.h"

namespace htn::fuzz {
namespace {

constexpr char kDomain[] = R"json({"domain": "a",
"types": {"M": ["lo", "hi"], "U": "object", "E": "U"},
"state": {"b": "bool", "n": "int = 3", "f": "float = 0.5", "p": "probability", "v": "vec3",
          "t": "E", $H: "M"},
"world": {"h[U]": "int = 9", "r[U, E]": "bool"},
"sensed": {"s[M]": "float"},
"derived": {"d(U u)": $D},
"actions": {"a(U u, int k)": {"by": "u", "when": $A, "effect": $E, "cost": $C}},
"tasks": {"go": [{"method": "x", "with": $B, "when": $W, "let": $L, "score": $S, "do": $T},
                 {"method": "y"}]}})json";

struct Place {
  const char* mark;
  const char* usual;
  const char* richer;
};

constexpr std::array kPlaces = {
    Place{"$W", "n > 0", "0 < h[u] <= 50 and (t == null or t != u), m not in [hi]"},
    Place{"$A", "k < 9", "all(not r[u, e] for e in E if h[e] > k) or any(s[q] > f for q in M)"},
    Place{"$E", "n -= 1",
          "h[e] -= k // 2 for e in E if e != u, v = v * f + vec3(1, 2.5e1, n), p += 2, n -= 1"},
    Place{"$C", "1", "distance(v, -v / 2) + sqrt(abs(f - n)) + exp(log(2)) + v.x ** 2"},
    Place{"$D", "h[u]", "min(h[e] % 4 for e in E) if b else max(floor(f), ceil(p), -7)"},
    Place{"$S", "d(u)", "sum(h[e] * f for e in E for q in M if q == lo) - d(u)"},
    Place{"$L", "z = 1", "z = t, w = 9223372036854775807 - n"},
    Place{"$T", "a(u, n), go", "a(e, d(e) - 8) for e in E if e != u, pause, go if not b"},
    Place{"$B", "U u", "E u, M q"},
    Place{"$H", "m", "m[M, U]"},
};

// The texts of an example's expressions mostly name what this domain lacks, but show the syntax.
void AddConditions(const Domain& domain, std::vector<Seed>& seeds) {
  for (const Action& action : domain.actions) {
    for (const Expression& when : action.when)
      seeds.push_back({'\0' + std::string(when.text), false});
  }
  for (const Derived& derived : domain.derived)
    seeds.push_back({'\0' + std::string(derived.value.text), false});
}

}  // namespace

std::vector<Seed> Seeds() {
  std::vector<Seed> seeds;
  seeds.reserve(kPlaces.size());
  for (std::size_t i = 0; i < kPlaces.size(); ++i)
    seeds.push_back({static_cast<char>(i) + std::string(kPlaces[i].richer)});
  const Domain* last = nullptr;
  for (const Example& example : Examples()) {
    if (std::exchange(last, &example.domain()) != &example.domain()) AddConditions(*last, seeds);
  }
  return seeds;
}

bool Run(std::string_view input) {
  const Place& chosen = kPlaces[TakeByte(input) % kPlaces.size()];
  std::vector<std::pair<std::string, std::string>> texts;
  for (const Place& place : kPlaces) {
    const std::string text(&place == &chosen ? input : place.usual);
    texts.emplace_back(place.mark, ToJson({.shape = Node::Shape::kScalar, .text = text}));
  }
  const SourceFile file{"a.json", absl::StrReplaceAll(kDomain, texts)};
  const auto program = Load({&file, 1});
  if (program != nullptr) SolveAny(program, std::hash<std::string_view>()(input));
  return program != nullptr;
}

}  // namespace htn::fuzz
