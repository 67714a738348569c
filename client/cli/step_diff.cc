// The longest common subsequence by dynamic programming, after the common ends are set aside. Time
// and memory are quadratic in what is left, so past a limit that part is shown as wholly replaced.
#include "client/cli/step_diff.h"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "absl/strings/str_cat.h"

namespace htn::cli {
namespace {

using Steps = std::span<const std::string>;

constexpr std::size_t kContext = 3;
constexpr std::size_t kMaxCells = 4'000'000;

void Append(const char* mark, Steps steps, std::string& text) {
  for (const std::string& step : steps) absl::StrAppend(&text, "  ", mark, " ", step, "\n");
}

void AppendChanges(Steps expected, Steps planned, std::string& text) {
  const std::size_t width = planned.size() + 1;
  std::size_t i = 0;
  std::size_t j = 0;
  if ((expected.size() + 1) * width <= kMaxCells) {
    // At [a * width + b]: how many steps agree from expected[a] and planned[b] on.
    std::vector<int> common((expected.size() + 1) * width);
    for (std::size_t a = expected.size(); a-- > 0;) {
      for (std::size_t b = planned.size(); b-- > 0;) {
        const std::size_t at = a * width + b;
        common[at] = expected[a] == planned[b] ? common[at + width + 1] + 1
                                               : std::max(common[at + width], common[at + 1]);
      }
    }
    while (i < expected.size() && j < planned.size()) {
      if (expected[i] == planned[j]) {
        Append(" ", expected.subspan(i++, 1), text);
        ++j;
      } else if (common[(i + 1) * width + j] >= common[i * width + j + 1]) {
        Append("-", expected.subspan(i++, 1), text);
      } else {
        Append("+", planned.subspan(j++, 1), text);
      }
    }
  }
  Append("-", expected.subspan(i), text);
  Append("+", planned.subspan(j), text);
}

}  // namespace

std::string DiffSteps(Steps expected, Steps planned) {
  const std::size_t shorter = std::min(expected.size(), planned.size());
  std::size_t head = 0;
  while (head < shorter && expected[head] == planned[head]) ++head;
  std::size_t tail = 0;
  while (head + tail < shorter && expected.rbegin()[tail] == planned.rbegin()[tail]) ++tail;

  std::string text = head > kContext ? "    ...\n" : "";
  Append(" ", expected.first(head).last(std::min(head, kContext)), text);
  AppendChanges(expected.subspan(head, expected.size() - head - tail),
                planned.subspan(head, planned.size() - head - tail), text);
  Append(" ", expected.last(tail).first(std::min(tail, kContext)), text);
  if (tail > kContext) text += "    ...\n";
  return text;
}

}  // namespace htn::cli
