// Lists of words, in memory and packed into as few bytes as their values allow.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "htn/value.h"

namespace htn::wire {

// A list of words for each agent, end to end. Agents past the last one set have empty lists, so
// lists that nobody uses cost nothing.
struct WordLists {
  std::vector<Word> words;
  std::vector<std::size_t> ends;  // Where each agent's list ends in `words`.

  // `agent` must come after every agent set so far.
  void Set(std::size_t agent, Words list) {
    if (!list.empty()) SetNotEmpty(agent, list);
  }

  // Copies the lists of `later`, whose agents are numbered from `first_agent` here.
  void Append(std::size_t first_agent, const WordLists& later);

  Words operator[](std::size_t agent) const {
    if (agent >= ends.size()) return {};
    const std::size_t begin = agent == 0 ? 0 : ends[agent - 1];
    return {words.data() + begin, ends[agent] - begin};
  }

  void clear() {
    words.clear();
    ends.clear();
  }

 private:
  void SetNotEmpty(std::size_t agent, Words list);
};

// Writes `words` as little-endian signed integers of the narrowest width that holds them all, and
// returns that width: 1, 2, 4 or 8 bytes.
int Pack(Words words, std::string& bytes);
// Its two halves.
int NarrowestWidth(Words words);
void AppendNarrowed(Words words, int width, std::string& bytes);

// A view of what `Pack` wrote.
struct PackedWords {
  std::string_view bytes;
  int width = 1;

  std::size_t size() const { return bytes.size() / width; }
  bool empty() const { return bytes.empty(); }
  // Replaces `words` by those from `begin` up to `end`.
  void Unpack(std::size_t begin, std::size_t end, std::vector<Word>& words) const;
  void Unpack(std::vector<Word>& words) const { Unpack(0, size(), words); }
};

// `WordLists` whose words are still packed. `ends` is empty, or has an entry for every agent.
struct PackedLists {
  PackedWords words;
  std::vector<std::size_t> ends;

  // Replaces `lists` by those of the agents from `begin` up to `end`, renumbered from 0.
  void Unpack(std::size_t begin, std::size_t end, WordLists& lists) const;
};

}  // namespace htn::wire
