// Lists of words, packed into as few bytes as their values allow.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "htn/arrays.h"

namespace htn::wire {

// Writes `words` as little-endian signed integers of the narrowest width that holds them all, and
// returns that width: 1, 2, 4 or 8 bytes.
int Pack(Words words, std::string& bytes);
// Its two halves.
int NarrowestWidth(Words words);
void AppendNarrowed(Words words, int width, std::string& bytes);

// `WordLists` whose words are still packed. `ends` is empty, or has an entry for every agent.
struct PackedLists {
  PackedWords words;
  std::vector<std::size_t> ends;

  // Replaces `lists` by those of the agents from `begin` up to `end`, renumbered from 0.
  void Unpack(std::size_t begin, std::size_t end, WordLists& lists) const;
};

}  // namespace htn::wire
