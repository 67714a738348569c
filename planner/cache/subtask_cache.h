// Lets one search use what others found for a costly subtask: its first plan and its writes, or
// that it has none.
//
// A search takes the same steps and gives the same answer as it would alone. A hit is charged the
// steps that it took to compute, and is a miss if those could cross a limit. If the search later
// backtracks into it, the subtask is run for real up to its first plan, free of charge, and goes
// on from there. Only a call with no recursive task above it is cached, so the ancestor rule and
// the depth limit cannot tell the difference either.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "planner/cache/cache_session.h"
#include "planner/machine/memo.h"

namespace htn {

class SubtaskCache final : public Memo {
 public:
  // The descent keeps these up to date.
  struct Limits {
    std::int64_t steps = 0;
    std::int64_t bytes = 0;
    std::int64_t next_check = 0;  // Of waste, in steps; see headway.h.
    std::int64_t waste = 0;
  };

  SubtaskCache(CacheSession& session, Machine& machine) : session_(session), machine_(machine) {}

  // For a search of this request, all of which must outlive it.
  void Begin(const CacheSession::Request& request);
  // Call after each chunk. Returns false if the search is so near its memory budget that the answer
  // might depend on what the cache has saved.
  bool Watch(const Limits& limits);

  Target Enter(Word callee, Target body) override;
  Target Resume(int which) override;

  std::int64_t min_steps = 250;  // A subtask that takes fewer is not stored.

 private:
  // A call that is being run for real.
  struct Run {
    bool is_replay = false;
    bool has_returned = false;
    Word callee = 0;
    std::int64_t key = 0;  // Into `keys_`.
    std::int64_t key_end = 0;
    std::int64_t steps = 0;  // These are as it began.
    std::int64_t waste = 0;
    std::int64_t trail = 0;
    std::int64_t plan = 0;
    std::int64_t choices = 0;
  };

  // A task that took too few steps is not looked up again for a while.
  struct Rest {
    std::int64_t program = 0;
    Word callee = 0;
    int calls = 0;
  };

  Rest& RestOf(Word callee) { return rests_[callee % rests_.size()]; }
  void MakeKey(Word callee);
  bool Fits() const;
  Target Apply(Target body);
  void PushChoice(int which, std::int64_t frame);
  void Divert(Run run);
  Target Leave();
  void Store(const Run& run, Word ending);

  CacheSession& session_;
  Machine& machine_;
  const CacheSession::Request* request_ = nullptr;
  Limits limits_;
  std::int64_t allowance_ =
      0;  // The steps' worth of work that this search may yet spend on misses.
  std::int64_t hidden_bytes_ = 0;  // At most what its hits would have taken.
  std::int64_t peak_bytes_ = 0;
  std::int64_t peak_waste_ = 0;
  std::array<Rest, 61> rests_;
  std::vector<Run> runs_;
  std::vector<Word> keys_;
  std::vector<Word> key_;
  std::vector<Word> value_;
};

}  // namespace htn
