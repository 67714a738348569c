// What the server charges for a domain's code, against what compiling it takes from the heap.
#include "server/scheduling/code_size.h"

#include <malloc.h>

#include "planner/compiler/program.h"
#include "server/registry/estimate.h"
#include "server/scheduling/domain_memory.h"
#include "tests/planner/language/support.h"

namespace htn::server {
namespace {

std::int64_t HeapBytes() {
  const auto heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

// Each of many tasks has a method with these keys, and each of as many actions those. `b` is one.
std::string DomainOfMany(const std::string& action, const std::string& method) {
  std::string actions = Cat("actions:\n  a: {}\n  b: {", action, "}\n");
  std::string tasks = "tasks:\n";
  for (int i = 0; i < 200; ++i) {
    if (method.empty()) actions += Cat("  b", i, ": {", action, "}\n");
    if (i == 0 || !method.empty()) tasks += Cat("  t", i, ": [{method: m, ", method, "}]\n");
  }
  return Cat("domain: d\ntypes: {I: object}\nstate: {x: int}\nworld: {'c[I]': bool, w: bool}\n",
             "sensed: {s: bool}\n", actions, tasks);
}

TEST(CodeSize, TheChargesCoverEachKey) {
  const auto many = [](const char* item) { return Cat("'", Repeat(item, 20), "'"); };
  const std::pair<std::string, std::string> shapes[] = {
      {"", ""},
      {"optional: true", ""},
      {"optional: true, until: s, while: s, retry_after: 1", ""},
      {"until: " + many("s, "), ""},
      {"", "do: " + many("a, ")},
      {"when: " + many("s, "), "do: " + many("b, ")},
      {"optional: true, when: x > 0, effect: x += 1", "do: " + many("b, ")},
      {"", "resume: true, do: " + many("a, ")},
      {"", "resume: true, do: " + many("a for i in I, ")},
      {"when: " + many("s, "), "do: a, alongside: " + many("b, ")},
      {"when: " + many("w, "), "do: a, alongside: " + many("b, ")},
      {"", "do: a, holds: " + many("w, ")},
      {"", "with: I i, score: x, do: a, holds: " + many("c[i], ")},
      {"", "with: I i, score: x, when: " + many("c[i], ") + ", do: " + many("a, ")},
      {"", "do: a, holds: " + many("c[i] for i in I, ")},
      {"", "do: a, cooldown: 1, when: w, stay: " + many("w, ")},
      {"", Cat("with: 'I i, I j', let: 'r = ", Repeat("random(0, 1) + ", 20), "0'")},
  };
  for (const auto& [action, method] : shapes) {
    SCOPED_TRACE(Cat(action, "; ", method));
    const std::string text = DomainOfMany(action, method);
    std::int64_t before = HeapBytes();
    const std::shared_ptr<const Domain> domain = Load(text).domain;
    ASSERT_NE(domain, nullptr);
    const std::shared_ptr<const Program> program = Compile(domain);
    if (HeapBytes() == before) GTEST_SKIP() << "a sanitizer's allocator has replaced malloc's";
    EXPECT_LE(HeapBytes() - before, EstimateBytes(*domain));
    for (const Features features : {Features{.recorded = true}, Features{.traced = true}}) {
      before = HeapBytes();
      program->code(features);
      EXPECT_LE(HeapBytes() - before, VariantBytes(TermsOfLargestVariant(*program)));
    }
  }
}

}  // namespace
}  // namespace htn::server
