#include "planner/search/guard.h"

#include <algorithm>
#include <cstring>

namespace htn {
namespace {

using Check = Guard::Check;

Listener*& ListenerOf(Machine& machine, Audience audience) {
  return machine.listeners[static_cast<int>(audience)];
}

}  // namespace

bool Guard::Add(Check check, Word seed_or_place, Words calls, Words foreseen) {
  constexpr std::size_t kMostWords = 1 << 15;
  if (words.size() + calls.size() + foreseen.size() > kMostWords) return false;
  check.size = static_cast<std::uint16_t>(calls.size());
  check.foreseen_size = static_cast<std::uint32_t>(foreseen.size());
  std::memcpy(&words.emplace_back(), &check, sizeof(check));
  if (check.has_seed || check.has_place) words.push_back(seed_or_place);
  words.insert(words.end(), calls.begin(), calls.end());
  words.insert(words.end(), foreseen.begin(), foreseen.end());
  return true;
}

void GuardRunner::Begin(const Program& program, const Budget& budget) {
  Machine& machine = descent_.machine;
  const Code& code = program.code({.recorded = true});
  if (machine.code != &code) machine.SetCode(code);
  machine.memo = nullptr;
  machine.max_depth = std::clamp<Word>(budget.depth, 1, frame::kDepthMask - 1);
  descent_.ResetListening();
  descent_.StopRecording();
  bars_.domain = &program.domain();
  has_context_ = false;
}

void GuardRunner::Listen(const Context* context) {
  Machine& machine = descent_.machine;
  has_context_ = context != nullptr;
  ListenerOf(machine, Audience::kBars) = has_context_ ? &bars_ : nullptr;
  ListenerOf(machine, Audience::kPast) = has_context_ ? &past_ : nullptr;
  if (!has_context_) return;
  bars_.bars = context->bars;
  bars_.past_bars = context->plan->bars;
  past_.memories = &context->plan->memories;
  past_.now = context->now;
}

bool GuardRunner::Hear(const Event& event, Machine& machine) {
  if (event.what != Event::What::kIsUnforeseen) return true;
  ShortWords rival = {event.subject.option, std::ssize(event.operands)};
  for (const Operand operand : event.operands) rival.push_back(machine[operand]);
  return !IsListed(foreseen_, rival, machine);
}

bool GuardRunner::Passes(const Guard& guard, const Context* context, std::int64_t steps) {
  Machine& machine = descent_.machine;
  if (context != nullptr || has_context_) Listen(context);
  machine.reads = {};
  machine.ResetSteps();
  for (const Word *word = guard.words.data(), *const end = word + guard.words.size();
       word != end;) {
    Check check;
    std::memcpy(static_cast<void*>(&check), word++, sizeof(check));
    const Word seed_or_place = check.has_seed || check.has_place ? *word++ : 0;
    const Words calls(word, check.size);
    foreseen_ = {word + check.size, check.foreseen_size};
    word += check.size + check.foreseen_size;
    if (check.kind == Check::Kind::kHide) {
      loader_.SetForAgent(loader_.CellOf(calls.data(), 0), machine);
    } else if (check.kind == Check::Kind::kUnreported) {
      machine.reads.AddRead(calls.front(), calls.subspan(1, calls.size() - 3));
      const int position = static_cast<int>(calls[calls.size() - 2]);
      if (loader_.CellOf(calls.data(), position).ReadFrom(machine) == calls.back()) return false;
    } else if (Run(check, seed_or_place, calls, steps) !=
               (check.kind == Check::Kind::kHolds ? Halt::kFound : Halt::kExhausted)) {
      machine.rows.Clear();
      machine.missing.Clear();
      machine.tasks_left.clear();
      return false;
    }
  }
  return true;
}

inline Halt GuardRunner::Run(Check check, Word seed_or_place, Words calls, std::int64_t steps) {
  Machine& machine = descent_.machine;
  ListenerOf(machine, Audience::kRivals) =
      foreseen_.empty() ? nullptr : static_cast<Listener*>(this);
  bars_.uses_past_bars = check.uses_past_bars;
  machine.first_step_needs_while = check.starts_plan;
  machine.memory[machine.layout->control(Control::kResumed)] = 0;
  machine.Begin();
  const Continuation first =
      ListCalls(machine, calls, {.place = seed_or_place}, {machine.code->found, 0});
  if (check.has_place) machine.memory[first.frame + frame::kPlace] = seed_or_place;
  machine.next = first.next;
  machine.frame = first.frame;
  while (machine.halt == Halt::kNone && machine.steps() < steps) machine.Run(Machine::kChunk);
  return machine.halt;
}

}  // namespace htn
