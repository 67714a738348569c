#include "planner/explain/tracer.h"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "planner/machine/agenda.h"
#include "planner/machine/frame.h"
#include "planner/machine/machine.h"
#include "planner/model/lists.h"

namespace htn {
namespace {

constexpr std::size_t kAlwaysKept = 4000;
constexpr std::size_t kMaxNotes = 12;  // For one condition.
constexpr int kMaxUntried = 10;        // For one `with`: the best.

int PathEnd(const Machine& machine) {
  return static_cast<int>(machine.memory[machine.layout->control(Control::kAttempt)]);
}

// Sets a method's or a node's bound variables, and its score.
void Bind(const Event& event, const Machine& machine, Trace::Record& record) {
  const Event::Subject& subject = event.subject;
  for (const Operand bound : event.operands) record.words.push_back(machine[bound]);
  if (subject.score) {
    const Choice& choice = *subject.choice();
    const Word score = machine[*subject.score];
    const bool is_float = choice.score && choice.score->type.is_float();
    record.score = is_float ? ToFloat(score) : static_cast<double>(score);
  } else if (subject.rank) {
    record.score = ToFloat(machine[*subject.rank]);
  }
}

}  // namespace

void Tracer::Begin(const Domain& domain) {
  domain_ = &domain;
  trace_ = {};
  trace_.efforts.resize(domain.tasks.size());
  working_ = nullptr;
  charged_steps_ = 0;
}

void Tracer::BeginPass(Machine& machine) {
  machine.memory[machine.layout->control(Control::kAttempt)] = Trace::kNone;
  trace_.records.resize(trace_.plan_end + 1);
  trace_.furthest_failure = Trace::kNone;
  trace_.pass_start = trace_.records.size();
  kept_ = trace_.records.size() + kAlwaysKept;
  notes_.clear();
  last_narrowing_ = nullptr;
}

bool Tracer::Hear(const Event& event, Machine& machine) {
  const Event::Subject& subject = event.subject;
  if (subject.definition != nullptr) Charge(subject.definition, machine);
  const auto parent = [&] { return static_cast<int>(machine[subject.parent]); };
  switch (event.what) {
    case Event::What::kNote:
      Note(event, machine);
      return true;
    case Event::What::kForget:
      std::erase_if(notes_, [&](const auto& note) { return note.generator == event.expression; });
      return true;
    case Event::What::kEnter: {
      const int record = Add(&event, parent(), machine);
      const Word callee = machine.memory[machine.frame + frame::kCallee];
      const Words arguments = ArgumentsOf(machine, machine.frame);
      auto& words = trace_.records[record].words;
      words.push_back(callee);
      words.insert(words.end(), arguments.begin(), arguments.end());
      if (!domain_->is_action(callee)) ++working_->expansions;
      Stand(record, event, machine);
      break;
    }
    case Event::What::kRankMethod:
    case Event::What::kRankBinding:
      AddUntried(event, machine);
      break;
    case Event::What::kTry:
      Stand(AddChoice(event, machine), event, machine);
      break;
    case Event::What::kReject:
    case Event::What::kRepeat:
    case Event::What::kCooling:
    case Event::What::kHeld:
      Reject(subject.choice() != nullptr ? AddChoice(event, machine)
                                         : static_cast<int>(machine[subject.attempt]),
             &event);
      break;
    case Event::What::kNoBinding:
      // Worth a line only at the end of the outermost loop, and only if no binding has had one.
      if (event.expression != nullptr) last_narrowing_ = &event;
      // Bindings that wait to be ranked will get theirs.
      if (event.operands.empty() && machine.rows.size() == 0 &&
          trace_.records[parent()].last_child != subject.choice()) {
        const bool narrowed =
            last_narrowing_ != nullptr && last_narrowing_->subject.choice() == subject.choice();
        Reject(AddChoice(event, machine), narrowed ? last_narrowing_ : &event);
      }
      if (event.operands.empty()) last_narrowing_ = nullptr;
      break;
    default:
      break;
  }
  notes_.clear();
  return true;
}

int Tracer::Add(const Event* event, int parent, Machine& machine) {
  std::vector<Trace::Record>& records = trace_.records;
  const int previous = PathEnd(machine);
  const std::size_t needed = std::max<std::size_t>(kept_, previous + 1);
  if (records.size() > needed) {
    trace_.dropped += static_cast<std::int64_t>(records.size() - needed);
    records.resize(needed);
  }
  Trace::Record& record = records.emplace_back();
  record.event = event;
  record.parent = parent;
  record.previous = previous;
  if (previous != Trace::kNone) {
    const Trace::Record& before = records[previous];
    record.length = before.length + 1;
    record.steps =
        before.steps + (before.event->what == Event::What::kEnter && !before.is_rejected() &&
                        domain_->is_action(before.words.front()));
  }
  return static_cast<int>(records.size()) - 1;
}

int Tracer::AddChoice(const Event& event, Machine& machine) {
  const Event::Subject& subject = event.subject;
  const int parent = static_cast<int>(machine[subject.parent]);
  const int index = Add(&event, parent, machine);
  trace_.records[parent].last_child = subject.choice();
  Trace::Record& record = trace_.records[index];
  Bind(event, machine, record);
  std::erase_if(trace_.records[parent].untried, [&](const Trace::Record& ranked) {
    return ranked.event->subject.choice() == subject.choice() &&
           (ranked.words.empty() || ranked.words == record.words);
  });
  return index;
}

// Only among the first records, so that a long search spends neither time nor memory on it.
void Tracer::AddUntried(const Event& event, const Machine& machine) {
  const auto parent = static_cast<std::size_t>(machine[event.subject.parent]);
  if (parent >= trace_.pass_start + kAlwaysKept) return;
  std::vector<Trace::Record>& untried = trace_.records[parent].untried;
  Trace::Record& record = untried.emplace_back();
  record.event = &event;
  Bind(event, machine, record);
  const auto is_rival = [&](const Trace::Record& other) { return other.event == &event; };
  const auto worse = std::find_if(untried.begin(), untried.end() - 1, [&](const auto& other) {
    return (is_rival(other) || event.what == Event::What::kRankMethod) &&
           other.score < record.score;
  });
  std::rotate(worse, untried.end() - 1, untried.end());
  if (std::ranges::count_if(untried, is_rival) > kMaxUntried) {
    untried.erase(std::find_if(untried.rbegin(), untried.rend(), is_rival).base() - 1);
  }
}

void Tracer::Stand(int record, const Event& event, Machine& machine) {
  machine[event.subject.attempt] = record;
  machine.Write(machine.layout->control(Control::kAttempt), record);
}

void Tracer::Reject(int index, const Event* rejection) {
  Trace::Record& record = trace_.records[index];
  record.rejection = rejection;
  record.notes = notes_;
  const bool is_call = record.event != nullptr && record.event->what == Event::What::kEnter;
  if (is_call && domain_->is_action(record.words.front()) &&
      domain_->actions[record.words.front()].optional) {
    return;  // The plan goes on without it.
  }
  // Going round in a circle explains less than any failed condition does.
  const auto reach = [](const Trace::Record& failure) {
    const bool repeats =
        failure.rejection != nullptr && failure.rejection->what == Event::What::kRepeat;
    return std::tuple(!repeats, failure.steps, failure.length);
  };
  if (trace_.furthest_failure == Trace::kNone ||
      reach(record) > reach(trace_.records[trace_.furthest_failure])) {
    trace_.furthest_failure = index;
  }
  // The summary shows a few of its siblings too.
  if (record.parent == trace_.records[trace_.furthest_failure].parent &&
      index - trace_.furthest_failure < Trace::kMaxSiblings) {
    kept_ = std::max<std::size_t>(kept_, index + 1);
  }
}

void Tracer::Note(const Event& event, const Machine& machine) {
  const Expression& expression = *event.expression;
  Trace::Note note{&expression, event.generator, {}};
  for (int i = 0; i < expression.type.width(); ++i) note.value[i] = machine[event.operands[0] + i];
  const auto same = std::find_if(notes_.begin(), notes_.end(), [&](const Trace::Note& other) {
    return other.expression->text == expression.text;
  });
  if (same != notes_.end()) {
    same->value = note.value;
  } else if (notes_.size() < kMaxNotes) {
    notes_.push_back(note);
  }
}

// The steps since the last event go to the task that it belonged to.
void Tracer::Charge(const Definition* definition, const Machine& machine) {
  if (working_ != nullptr) working_->steps += machine.steps() - charged_steps_;
  charged_steps_ = machine.steps();
  const std::vector<Task>& tasks = domain_->tasks;
  const std::less<const Definition*> before;
  if (!tasks.empty() && !before(definition, &tasks.front()) && !before(&tasks.back(), definition)) {
    working_ = &trace_.efforts[static_cast<const Task*>(definition) - tasks.data()];
  }
}

void Tracer::AcceptPlan(const Machine& machine) {
  trace_.plan_end = PathEnd(machine);
  trace_.plan_pass_start = static_cast<int>(trace_.pass_start);
  kept_ = std::max<std::size_t>(kept_, trace_.plan_end + 1);
}

void Tracer::RejectGoal(const Word* fact, Word actual, Machine& machine) {
  const int record = Add(nullptr, Trace::kNone, machine);
  trace_.records[record].words.assign(fact, fact + FactSize(domain_->variables[*fact]));
  trace_.records[record].words.push_back(actual);
  Reject(record, nullptr);
}

const Trace& Tracer::Finish(const Machine& machine) {
  Charge(nullptr, machine);
  trace_.path_end = PathEnd(machine);
  return trace_;
}

std::int64_t Tracer::bytes() const { return 2 * trace_.records.size() * sizeof(Trace::Record); }

}  // namespace htn
