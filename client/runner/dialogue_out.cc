// What a runner tells the planner.
#include <utility>

#include "client/runner/dialogue.h"

namespace htn::client {
namespace {

constexpr Seconds kLongestSilence{1};

// Keeps the memory.
void Clear(Changes& changes) {
  changes.objects.reset();
  changes.restored.clear();
  for (std::vector<Word>* list : {&changes.world, &changes.added, &changes.tasks, &changes.values,
                                  &changes.facts, &changes.progress}) {
    list->clear();
  }
}

}  // namespace

void Dialogue::Send(Seconds elapsed) {
  if (is_waiting() || program_ == nullptr) return;
  silence_ += elapsed;
  if (silence_ < kLongestSilence && (phase_ == Phase::kRefused || !HasNews())) return;
  silence_ = Seconds(0);
  if (phase_ == Phase::kRefused) return Open(program_, false);
  WriteTick();
  phase_ = Phase::kAsking;
  link_->Send(tick_);
}

bool Dialogue::HasNews() const {
  return unsettled_ || !cast_.with_news.empty() || !cast_.removed.empty() ||
         cast_.world.changed() || !cast_.vocabulary.symbols().IsCurrent(numbering_);
}

void Dialogue::WriteTick() {
  Vocabulary& vocabulary = cast_.vocabulary;
  tick_.changes.resize(1);
  Changes& changes = tick_.changes[0];
  Clear(changes);
  changes.domain = vocabulary.domain().name;
  changes.version = version_;
  changes.program = program_;
  if (numbering_ == nullptr) {
    cast_.world.TakeAll(vocabulary, changes.world);
  } else {
    cast_.world.TakeChanges(vocabulary, changes.world);
  }
  if (!vocabulary.symbols().IsCurrent(numbering_)) {
    numbering_ = vocabulary.symbols().numbering();
    changes.objects = numbering_->objects;
    vocabulary.symbols().ForgetRemoved();
  }
  for (Actor* actor : cast_.with_news) {
    if (actor->life == Actor::Life::kPresent) WriteActor(*actor, changes);
    actor->news = 0;
  }
  cast_.with_news.clear();
  tick_.removed = std::exchange(cast_.removed, {});
}

void Dialogue::WriteActor(Actor& actor, Changes& changes) {
  const htn::AgentId id = actor.id.index;
  // The planner would take the same tasks to be finished still, so it must forget the plan.
  if (std::exchange(actor.again, false) && actor.tasks == actor.told_tasks) {
    actor.plan = {};
    actor.news |= Actor::kEverything;
  }

  words_.clear();
  const bool whole = (actor.news & Actor::kEverything) != 0;
  if (whole) {
    if (std::exchange(actor.known, true)) cast_.removed.push_back(id);
    changes.Add(id, actor.options.seed);
    if (actor.plan.number() != 0) {
      changes.restored.push_back({id, actor.plan.number(), actor.plan.token()});
    }
    actor.values.TakeAll(cast_.vocabulary, words_);
  } else {
    actor.values.TakeChanges(cast_.vocabulary, words_);
  }
  EncodeSensed(cast_.vocabulary, actor.sensed, words_);
  actor.sensed.clear();
  if (!words_.empty()) changes.SetFacts(id, words_);

  if (whole || (actor.news & Actor::kTasks) != 0) WriteTasks(actor, changes);
  if ((whole || (actor.news & Actor::kProgress) != 0) && actor.plan.number() != 0) {
    changes.SetProgress(id, actor.plan.number(), actor.plan.TakeProgress());
  }
}

void Dialogue::WriteTasks(Actor& actor, Changes& changes) {
  Vocabulary& vocabulary = cast_.vocabulary;
  words_.clear();
  for (std::size_t at = 0; at < actor.tasks.size();) {
    if (actor.tasks[at] == kPause) {
      words_.push_back(actor.tasks[at++]);
      continue;
    }
    const Vocabulary::CalleeInfo& callee = vocabulary.callee(actor.tasks[at]);
    if (callee.position < 0) {
      cast_.Report(actor,
                   Cat("the domain no longer has its task ", Cite(callee.declaration->name)));
      words_.clear();
      break;
    }
    vocabulary.EncodeCall(&actor.tasks[at], words_);
    at += callee.size;
  }
  changes.SetTasks(actor.id.index, words_, actor.options.repeat);
  actor.told_tasks = actor.tasks;
}

}  // namespace htn::client
