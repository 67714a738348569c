#include "planner/live/token_bytes.h"
#include "planner/match/save.h"

namespace htn::match {
namespace {

class SaveWriter {
 public:
  SaveWriter(Cast& cast, std::string& bytes) : cast_(cast), out_(bytes) {}

  void Write() {
    out_.Text(kSaveMark);
    out_.Number(kSaveFormat);
    Numbers(cast_.now.count(), cast_.last_run);
    WriteNames();
    WriteObjects();

    std::vector<Word> world = cast_.unused_facts;
    out_.Number(std::ssize(cast_.domains));
    for (const auto& domain : cast_.domains) {
      out_.Text(domain->domain().name);
      const std::size_t start = world.size();
      domain->world().AppendFacts(world);
      domain->DecodeFacts(std::span(world).subspan(start));
    }
    List(world);

    out_.Number(std::ssize(cast_.actors));
    for (Actor& actor : cast_.actors) {
      Numbers(actor.id.generation, actor.life);
      if (actor.life != Actor::Life::kGone) WriteActor(actor);
    }
    out_.Seal();
  }

 private:
  void Numbers(auto... numbers) { (out_.Number(static_cast<Word>(numbers)), ...); }

  void List(Words words) {
    out_.Number(std::ssize(words));
    for (const Word word : words) out_.Number(word);
  }

  void WriteNames() {
    const Vocabulary& vocabulary = cast_.setting.vocabulary;
    out_.Number(std::ssize(vocabulary.variables()));
    for (const Vocabulary::VariableName& variable : vocabulary.variables()) {
      out_.Text(variable.name);
      Numbers(variable.key_count, variable.kind);
    }
    out_.Number(std::ssize(vocabulary.callees()));
    for (const Vocabulary::CalleeName& callee : vocabulary.callees()) {
      out_.Text(callee.name);
      Numbers(callee.is_action, callee.parameters.size());
      for (const Kind kind : callee.parameters) Numbers(kind);
    }
  }

  void WriteObjects() {
    out_.Number(std::ssize(cast_.objects.slots()));
    for (const ObjectTable::Slot& slot : cast_.objects.slots()) {
      Numbers(slot.generation, slot.age);
      out_.Text(slot.id);
      out_.Text(slot.type);
    }
  }

  void WriteActor(Actor& actor) {
    LiveAgent& live = actor.live();
    live.Sweep();
    Numbers(actor.domain->index(), live.seed(), live.repeats());
    List(actor.tasks);

    words_ = actor.unused_facts;
    live.AppendFacts(words_);
    actor.domain->DecodeFacts(std::span(words_).subspan(actor.unused_facts.size()));
    List(words_);
    words_.assign(live.sensed().begin(), live.sensed().end());
    actor.domain->DecodeFacts(words_);
    List(words_);
    Numbers(actor.stale_senses, actor.lacks_sensor, actor.is_told_done, actor.is_blocked,
            live.schedule.resting, actor.trouble ? static_cast<int>(*actor.trouble) : -1);

    token_.clear();
    if (live.plan().number != 0) live.world().tokens().Write(actor.plan(), token_);
    out_.Text(token_);
    const Progress progress = actor.progress();
    Numbers(progress.finished, progress.next, progress.early, progress.under_way,
            progress.next_is_untouched, actor.failed_step);

    out_.Number(std::ssize(actor.runs));
    for (const Run& run : actor.runs) WriteRun(run);
    out_.Number(std::ssize(actor.bars.list));
    for (const Bars::Bar& bar : actor.bars.list) {
      List(bar.call);
      Numbers(bar.length.count(), bar.until.count(), bar.stands);
    }

    Numbers(actor.polled_from.count(), actor.quick_tick == cast_.tick, actor.alongside.size());
    for (const SideRun& side : actor.alongside) {
      WriteRun(side.run);
      Numbers(side.run.place, side.state);
    }
  }

  void WriteRun(const Run& run) {
    List(run.call);
    Numbers(run.position, run.number, run.elapsed.count(), run.timeout.count(), run.is_known);
  }

  Cast& cast_;
  TokenWriter out_;
  std::vector<Word> words_;
  std::string token_;
};

}  // namespace

std::string WriteSave(Cast& cast) {
  std::string bytes;
  SaveWriter(cast, bytes).Write();
  return bytes;
}

}  // namespace htn::match
