#include "planner/verify/pairing.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace htn::hddl {
namespace {

constexpr int kUnpaired = -1;
constexpr std::int64_t kMaxRetreats = 100'000;  // Besides one for each subtask.

}  // namespace

Pairing::Pairing(const Method& method)
    : before_(method.partial_order),
      after_(method.subtasks.size()),
      twins_(method.subtasks.size(), kUnpaired) {
  const int count = static_cast<int>(method.subtasks.size());
  before_.resize(count);
  for (int i = 1; i < count && method.partial_order.empty(); ++i) before_[i] = {i - 1};
  for (int i = 0; i < count; ++i) {
    for (const int earlier : before_[i]) after_[earlier].push_back(i);
  }
  std::map<std::tuple<std::vector<Word>, std::vector<int>, std::vector<int>>, int> latest;
  for (int i = 0; i < std::ssize(method.partial_order); ++i) {
    std::vector<Word> call = {method.subtasks[i].callee};
    for (const Expression& term : method.subtasks[i].arguments)
      call.insert(call.end(), {static_cast<Word>(term.op), term.index, term.value});
    int& twin = latest.try_emplace({call, before_[i], after_[i]}, kUnpaired).first->second;
    twins_[i] = std::exchange(twin, i);
  }
}

Pairing::End Pairing::Find(std::span<const Extent> extents, const Binder& binder) {
  const End first = Search(true, extents, binder);
  if (first == End::kFound) return first;
  const End second = Search(false, extents, binder);
  return second == End::kNone ? first : second;
}

Pairing::End Pairing::Search(bool is_listed_in_order, std::span<const Extent> extents,
                             const Binder& binder) {
  const int count = static_cast<int>(extents.size());
  children_.assign(count, kUnpaired);
  std::vector<int> taken;  // By child: its subtask.
  std::int64_t retreats = 0;
  int first_free = 0;
  for (int next = 0;;) {
    const int child = static_cast<int>(taken.size());
    if (child == count && KeepsOrder(extents) && binder.accept()) return End::kFound;
    if (retreats > kMaxRetreats + count) next = count;
    while (next < count && !(MayTake(next, extents[child], is_listed_in_order, extents) &&
                             binder.bind(next, child))) {
      ++next;
    }
    if (next < count) {
      children_[taken.emplace_back(next)] = child;
      while (first_free < count && children_[first_free] != kUnpaired) ++first_free;
      next = first_free;
    } else if (taken.empty()) {
      return retreats > kMaxRetreats + count ? End::kGaveUp : End::kNone;
    } else {
      binder.unbind();
      ++retreats;
      children_[taken.back()] = kUnpaired;
      first_free = std::min(first_free, taken.back());
      next = taken.back() + 1;
      taken.pop_back();
    }
  }
}

bool Pairing::MayTake(int subtask, const Extent& extent, bool is_listed_in_order,
                      std::span<const Extent> extents) const {
  const auto is_free = [&](int other) { return children_[other] == kUnpaired; };
  if (!is_free(subtask) || (twins_[subtask] != kUnpaired && is_free(twins_[subtask]))) return false;
  const auto precedes = [&](int other) {
    return is_free(other) ? !is_listed_in_order : extents[children_[other]].last < extent.first;
  };
  const auto follows = [&](int other) {
    return is_free(other) || extent.last < extents[children_[other]].first;
  };
  return std::ranges::all_of(before_[subtask], precedes) &&
         std::ranges::all_of(after_[subtask], follows);
}

// An order also holds through a subtask that has no actions.
bool Pairing::KeepsOrder(std::span<const Extent> extents) const {
  std::vector<std::int64_t> ends(extents.size(), Extent().last);
  for (std::size_t i = 0; i < ends.size(); ++i) {
    for (const int earlier : before_[i]) ends[i] = std::max(ends[i], ends[earlier]);
    if (ends[i] >= extents[children_[i]].first) return false;
    ends[i] = std::max(ends[i], extents[children_[i]].last);
  }
  return true;
}

}  // namespace htn::hddl
