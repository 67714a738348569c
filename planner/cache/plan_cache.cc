#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/types/span.h"
#include "htn/planner.h"

namespace htn {
namespace {

constexpr int kShardBits = 4;
constexpr int kShards = 1 << kShardBits;
constexpr std::int64_t kBytesPerEntry = 56;  // The allocator's, the set's and the queue's share.
constexpr std::int64_t kProbationShare = 5;  // At least 1/5 of a full shard is for new entries.

struct Key {
  Key(Words key_words, PlanCache::Kind of_kind)
      : words(key_words),
        hash(absl::Hash<absl::Span<const Word>>()({words.data(), words.size()})),
        kind(of_kind) {}

  std::size_t shard() const { return hash >> (64 - kShardBits); }

  Words words;
  std::size_t hash;
  PlanCache::Kind kind;
};

struct Entry {
  Words key() const { return {words.get(), key_size}; }
  Words value() const { return {words.get() + key_size, value_size}; }
  std::int64_t bytes() const {
    return kBytesPerEntry + sizeof(Entry) + (key_size + value_size) * sizeof(Word);
  }

  std::unique_ptr<Word[]> words;
  std::size_t key_size;
  std::size_t value_size;
  std::size_t hash;
  PlanCache::Kind kind;
  bool was_hit = false;
};

struct EntryHash {
  using is_transparent = void;
  std::size_t operator()(const Entry* entry) const { return entry->hash; }
  std::size_t operator()(const Key& key) const { return key.hash; }
};

struct EntryEqual {
  using is_transparent = void;
  bool operator()(const Entry* a, const Entry* b) const { return a == b; }
  bool operator()(const Entry* entry, const Key& key) const {
    return entry->kind == key.kind && std::ranges::equal(entry->key(), key.words);
  }
  bool operator()(const Key& key, const Entry* entry) const { return (*this)(entry, key); }
};

}  // namespace

class alignas(64) PlanCache::Shard {
 public:
  void SetLimit(std::int64_t max_bytes) { max_bytes_ = max_bytes; }

  bool Find(const Key& key, std::vector<Word>& value) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    const bool hit = found != entries_.end();
    if (key.kind == Kind::kRequest) ++(hit ? stats_.hits : stats_.misses);
    if (key.kind == Kind::kSubtask) ++(hit ? stats_.subtask_hits : stats_.subtask_misses);
    if (!hit) return false;
    (*found)->was_hit = true;
    const Words stored = (*found)->value();
    value.assign(stored.begin(), stored.end());
    return true;
  }

  void Insert(const Key& key, Words value) {
    Entry header{nullptr, key.words.size(), value.size(), key.hash, key.kind};
    if (header.bytes() > max_bytes_) return;
    auto entry = std::make_unique<Entry>(std::move(header));
    entry->words = std::make_unique_for_overwrite<Word[]>(key.words.size() + value.size());
    std::ranges::copy(value, std::ranges::copy(key.words, entry->words.get()).out);

    const std::lock_guard lock(mutex_);
    if (entries_.contains(key)) return;
    while (stats_.bytes + entry->bytes() > max_bytes_) EvictOrPromote();
    entries_.insert(entry.get());
    stats_.bytes += entry->bytes();
    probation_bytes_ += entry->bytes();
    probation_.push_back(std::move(entry));
  }

  void AddTo(Stats& total) const {
    const std::lock_guard lock(mutex_);
    total.hits += stats_.hits;
    total.misses += stats_.misses;
    total.subtask_hits += stats_.subtask_hits;
    total.subtask_misses += stats_.subtask_misses;
    total.evictions += stats_.evictions;
    total.entries += static_cast<std::int64_t>(entries_.size());
    total.bytes += stats_.bytes;
  }

 private:
  void EvictOrPromote() {
    const bool from_probation = proven_.empty() || probation_bytes_ * kProbationShare > max_bytes_;
    auto& queue = from_probation ? probation_ : proven_;
    std::unique_ptr<Entry> oldest = std::move(queue.front());
    queue.pop_front();
    if (from_probation) probation_bytes_ -= oldest->bytes();
    if (std::exchange(oldest->was_hit, false)) return proven_.push_back(std::move(oldest));
    entries_.erase(oldest.get());
    stats_.bytes -= oldest->bytes();
    ++stats_.evictions;
  }

  std::int64_t max_bytes_ = 0;
  mutable std::mutex mutex_;  // Guards all below.
  absl::flat_hash_set<Entry*, EntryHash, EntryEqual> entries_;
  std::deque<std::unique_ptr<Entry>> probation_;  // Both oldest first.
  std::deque<std::unique_ptr<Entry>> proven_;
  std::int64_t probation_bytes_ = 0;
  Stats stats_;
};

PlanCache::PlanCache(std::int64_t max_bytes) : shards_(std::make_unique<Shard[]>(kShards)) {
  for (int i = 0; i < kShards; ++i) shards_[i].SetLimit(max_bytes / kShards);
}

PlanCache::~PlanCache() = default;

PlanCache::Stats PlanCache::stats() const {
  Stats total;
  for (int i = 0; i < kShards; ++i) shards_[i].AddTo(total);
  return total;
}

bool PlanCache::Find(Words key, std::vector<Word>& value, Kind kind) {
  const Key hashed(key, kind);
  return shards_[hashed.shard()].Find(hashed, value);
}

void PlanCache::Insert(Words key, Words value, Kind kind) {
  const Key hashed(key, kind);
  shards_[hashed.shard()].Insert(hashed, value);
}

Word PlanCache::Abbreviate(Words words) {
  static std::atomic<Word> last = 0;
  const Key hashed(words, Kind::kAbbreviation);
  std::vector<Word> number;
  if (!shards_[hashed.shard()].Find(hashed, number)) {
    number = {++last};
    shards_[hashed.shard()].Insert(hashed, number);
  }
  return number.front();
}

}  // namespace htn
