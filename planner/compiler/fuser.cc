#include "planner/compiler/fuser.h"

#include <algorithm>
#include <optional>

#include "planner/compiler/selector.h"

namespace htn {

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

void Fuser::Update(int variable, Affine affine, const Expression* target, Known& known) {
  const Range before = known.Of(variable);
  const std::optional<Word> from_low = affine.Of(before.low);
  const std::optional<Word> from_high = affine.Of(before.high);
  if (from_low && from_high) {
    const Range after{variable, std::min(*from_low, *from_high), std::max(*from_low, *from_high)};
    if (after.low == after.high && after == before) return;
    known.Replace(after);
    target = nullptr;
  } else {
    known.Forget(variable);
  }

  const Slot slot = unit_.layout.variables[variable].slot;
  if (affine.factor == 0 && !updates_.empty() && updates_.back().update.slot == slot &&
      updates_.back().overflow_site == nullptr) {
    updates_.pop_back();
  }
  Open(updates_.size() < op::kMaxActUpdates);
  updates_.push_back({{slot, affine.factor, affine.term}, target});
}

void Fuser::AddToPlan(Word word) {
  Open(words_.size() < op::kMaxActWords);
  words_.push_back(word);
}

// Every row becomes instructions of the same kinds, padded with updates that change nothing. The
// processor then sees one path whichever row applies, and has nothing to mispredict.
void Fuser::Decide(const DecisionTable& table, Known& known) {
  Assembler& assembler = unit_.assembler;
  DecisionTable possible;
  std::vector<Alternative> alternatives;
  std::size_t most_words = 0;
  for (const DecisionTable::Row& row : table.rows) {
    Alternative alternative{{}, assembler.NewLabel()};
    const auto may_hold = [&](const auto& bound) {
      return known.Sift(bound.second, alternative.ranges);
    };
    if (!std::all_of(row.bounds.begin(), row.bounds.end(), may_hold)) continue;
    alternatives.push_back(std::move(alternative));
    possible.rows.push_back(row);
    most_words = std::max(most_words, row.words.size());
  }
  if (alternatives.empty()) return assembler.Jump(unit_.backtrack);
  if (alternatives.size() == 1) {
    const DecisionTable::Row& row = possible.rows.front();
    for (const Range& range : alternatives.front().ranges) Require(range, known);
    for (const auto& [variable, affine] : row.updates) Update(variable, affine, nullptr, known);
    for (const Word word : row.words) AddToPlan(word);
    return;
  }

  EmitSelect(alternatives, unit_);
  const Label done = assembler.NewLabel();
  const std::vector<int> updated = possible.Updated();
  for (std::size_t i = 0; i < alternatives.size(); ++i) {
    DecisionTable::Row& row = possible.rows[i];
    assembler.Bind(alternatives[i].label);
    for (const int variable : updated) {
      const Affine affine = row.updates[variable];
      updates_.push_back({{unit_.layout.variables[variable].slot, affine.factor, affine.term}});
    }
    std::size_t word = 0;
    do {
      for (const std::size_t end = word + op::kMaxActWords; word < end; ++word) {
        if (word < row.words.size()) words_.push_back(row.words[word]);
      }
      Emit();
    } while (word < most_words);
    assembler.Jump(done);
  }
  assembler.Bind(done);
  for (const int variable : updated) known.Forget(variable);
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
