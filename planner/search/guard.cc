#include "planner/search/guard.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace htn {
namespace {

using Check = Guard::Check;

Listener*& ListenerOf(Machine& machine, Audience audience) {
  return machine.listeners[static_cast<int>(audience)];
}

// A check, with its words in the guard's.
template <typename W>
struct Unpacked {
  // Moves `word` on to the next check.
  explicit Unpacked(W*& word) {
    std::memcpy(static_cast<void*>(&check), word++, sizeof(check));
    seed_or_place = check.has_seed || check.has_place ? *word++ : 0;
    calls = {word, check.size};
    foreseen = {word + check.size, check.foreseen_size};
    word += check.size + check.foreseen_size;
  }

  Check check;
  Word seed_or_place;
  std::span<W> calls;
  std::span<W> foreseen;
};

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

bool Guard::ForEachObject(const Program& program, ObjectVisitor visit) {
  const Domain& domain = program.domain();
  const Code& code = program.code({.recorded = true});
  const auto visit_if_object = [&](Type type, Word* value) {
    if (type.kind == Kind::kObject) visit(*value);
  };
  for (Word *word = words.data(), *const end = word + words.size(); word != end;) {
    const auto [check, seed_or_place, calls, foreseen] = Unpacked(word);
    if (!foreseen.empty()) return false;
    if (check.kind == Check::Kind::kHide || check.kind == Check::Kind::kUnreported) {
      ForEachKey(domain, calls.data(), visit_if_object);
      if (check.kind == Check::Kind::kUnreported)
        visit_if_object(domain.variables[calls.front()].type, &calls.back());
      continue;
    }
    for (std::size_t at = 0; at < calls.size(); at += 1 + code.entry(calls[at]).argument_words) {
      const Code::Entry& entry = code.entry(calls[at]);
      if (entry.argument_words > 64) return false;
      for (std::uint64_t bits = entry.object_words; bits != 0; bits &= bits - 1)
        visit(calls[at + 1 + std::countr_zero(bits)]);
    }
  }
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
  machine.plan_will_run = true;
  analysis_ = &program.analysis();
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
  descent_.holds.ClearOwn();
  machine.reads = {};
  machine.ResetSteps();
  log_.list.Clear();
  log_.bits = {};
  machine.entry_log = &log_;
  machine.stop_at = steps;
  const bool passes = RunChecks(guard, steps);
  machine.entry_log = nullptr;
  log_.list.variables = machine.reads.Fold();
  machine.reads |= log_.bits;
  return passes;
}

inline bool GuardRunner::RunChecks(const Guard& guard, std::int64_t steps) {
  Machine& machine = descent_.machine;
  for (const Word *word = guard.words.data(), *const end = word + guard.words.size();
       word != end;) {
    const auto [check, seed_or_place, calls, foreseen] = Unpacked(word);
    foreseen_ = foreseen;
    if (check.kind == Check::Kind::kHide) {
      descent_.holds.AddOwn(calls, *analysis_, loader_, machine);
    } else if (check.kind == Check::Kind::kUnreported) {
      const Words keys = calls.subspan(1, calls.size() - 3);
      keys.empty() ? machine.reads.AddVariable(calls.front())
                   : log_.Add(ReadSet::HashOf(calls.front(), keys));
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
