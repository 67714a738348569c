// What the targets do with an input that its reader has accepted.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "htn/domain.h"
#include "htn/planner.h"
#include "htn/problem.h"

namespace htn::fuzz {

inline constexpr Budget kSmallBudget = {.steps = 5000, .depth = 100, .bytes = 1 << 20};

// Aborts unless `kept`.
void Require(bool kept, const char* promise);

// Removes the first byte, which is 0 if there is none.
std::uint8_t TakeByte(std::string_view& input);

// Null if the files are refused, which must come with an error.
std::shared_ptr<const Program> Load(std::span<const SourceFile> files);

// Searches whole and in slices, which must agree, and words the answer. The bits of `choice` ask
// for an explanation, a decomposition and a running plan.
void Solve(const std::shared_ptr<const Program>& program, const Problem& problem, unsigned choice);

// Solves for one of the callees, with two objects of each type, under one of the objectives.
void SolveAny(const std::shared_ptr<const Program>& program, std::size_t choice);

}  // namespace htn::fuzz
