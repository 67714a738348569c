// A batch's results on their way into a reply. The steps are most of them, and are packed as they
// come: as words they would fill up to eight times the memory, which takes longer than planning.
#pragma once

#include <cstddef>
#include <string_view>

#include "htn/arrays.h"
#include "wire/packer.h"

namespace htn::wire {

// See `BatchResults` for the functions.
struct PackedResults {
  BatchResults others;  // All but the steps.
  ListPacker steps;

  std::size_t size() const { return others.size(); }
  std::size_t least_bytes() const { return others.least_bytes() + steps.word_count(); }
  // One wide word can yet widen them all.
  std::size_t bytes() const {
    return others.bytes() + (size() + steps.word_count()) * sizeof(Word);
  }

  // Makes room for that many agents with short plans.
  void Reserve(std::size_t agents) {
    others.outcomes.reserve(agents);
    steps.Reserve(agents);
  }
  void Add(const Result& result) {
    steps.Add(result.steps);
    others.AddBesidesSteps(result);
  }
  void AddRunning(const Result& result, std::string_view token) {
    others.AddRunning(KeepSteps(result), token);
  }
  // Copies that of one of `other`'s agents, without its search steps.
  void Add(const BatchResults& other, std::size_t agent) {
    if (other.reasons.empty()) return Add(other[agent]);
    others.AddRunning(KeepSteps(other[agent]), other.token(agent), other.abort_steps(agent));
  }
  void Add(const PackedResults& later) {
    others.Add(later.others);
    steps.Add(later.steps);
  }

 private:
  // Returns the rest.
  Result KeepSteps(Result result) {
    steps.Add(result.steps);
    result.steps = {};
    return result;
  }
};

}  // namespace htn::wire
