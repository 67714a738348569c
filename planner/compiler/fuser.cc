#include "planner/compiler/fuser.h"

#include <algorithm>
#include <optional>

namespace htn {
namespace {

std::optional<Word> Apply(Word value, Word factor, Word term) {
  if (__builtin_mul_overflow(value, factor, &value)) return std::nullopt;
  if (__builtin_add_overflow(value, term, &value)) return std::nullopt;
  return value;
}

}  // namespace

void Fuser::Require(const Range& range, Known& known) {
  if (known.Decide(range) == true) return;
  const op::RangeTest test = range.AsTest(unit_.layout);
  // The tests run first, so one must not pass an update that it reads or that can fail.
  const bool blocked = std::any_of(updates_.begin(), updates_.end(), [&](const auto& pending) {
    return pending.update.slot == test.slot || pending.overflow_site != nullptr;
  });
  Open(!blocked && tests_.size() < op::kMaxActTests);
  tests_.push_back(test);
  known.Assume(range);
}

void Fuser::Update(const Expression& target, Word factor, Word term, Known& known) {
  const Range before = known.Of(target.index);
  const std::optional<Word> from_low = Apply(before.low, factor, term);
  const std::optional<Word> from_high = Apply(before.high, factor, term);
  const bool safe = from_low && from_high;
  if (safe) {
    const Range after{target.index, std::min(*from_low, *from_high),
                      std::max(*from_low, *from_high)};
    if (after.low == after.high && after == before) return;
    known.Replace(after);
  } else {
    known.Forget(target.index);
  }

  const Slot slot = unit_.layout.variables[target.index].slot;
  if (factor == 0 && !updates_.empty() && updates_.back().update.slot == slot &&
      updates_.back().overflow_site == nullptr) {
    updates_.pop_back();
  }
  Open(updates_.size() < op::kMaxActUpdates);
  updates_.push_back({{slot, factor, term}, safe ? nullptr : &target});
}

void Fuser::AddToPlan(Word word) {
  Open(words_.size() < op::kMaxActWords);
  words_.push_back(word);
}

void Fuser::Open(bool fits) {
  if (!fits) unit_.assembler.RunDeferred();
  unit_.assembler.Defer([this] { Emit(); });
}

void Fuser::Emit() {
  Assembler& assembler = unit_.assembler;
  WithConstant<op::kMaxActTests>(tests_.size(), [&](auto test_count) {
    WithConstant<op::kMaxActUpdates>(updates_.size(), [&](auto update_count) {
      auto& act = assembler.Emit<op::Act<test_count, update_count>>();
      std::copy_n(tests_.begin(), test_count(), act.tests.begin());
      for (int i = 0; i < update_count; ++i) {
        act.updates[i] = updates_[i].update;
        if (const Expression* site = updates_[i].overflow_site) {
          assembler.AddSite(act.SiteOf(i), site->location, site->text);
        }
      }
      std::copy(words_.begin(), words_.end(), act.words.begin());
      act.word_count = static_cast<std::int64_t>(words_.size());
      assembler.LinkNext(act.next);
    });
  });
  tests_.clear();
  updates_.clear();
  words_.clear();
}

}  // namespace htn
