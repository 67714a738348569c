#include "planner/compiler/assembler.h"

#include <algorithm>

#include "planner/machine/ops_control.h"

namespace htn {
namespace {

constexpr std::size_t kBlockBytes = 16 << 10;

}  // namespace

Label Assembler::NewLabel() {
  labels_.emplace_back();
  return static_cast<Label>(labels_.size() - 1);
}

void Assembler::RunDeferred() {
  if (deferred_) std::exchange(deferred_, nullptr)();
}

void Assembler::Bind(Label label) {
  RunDeferred();
  unplaced_.push_back(label);
}

Label Assembler::Here() {
  const Label label = NewLabel();
  Bind(label);
  return label;
}

void Assembler::Jump(Label to) {
  RunDeferred();
  for (const Label label : unplaced_) labels_[static_cast<int>(label)].same_as = to;
  unplaced_.clear();
  if (falls_through_) Link(Emit<op::Jump>().to, to);
}

void* Assembler::Place(std::size_t bytes, bool falls_through) {
  RunDeferred();
  if (static_cast<std::size_t>(block_end_ - cursor_) < bytes + sizeof(op::Jump)) {
    std::byte* const block = NewTable<std::byte>(kBlockBytes).data();
    if (falls_through_) {
      auto* const jump = new (cursor_) op::Jump();
      jump->handler = &Handle<op::Jump>;
      jump->to = reinterpret_cast<Target>(block);
    }
    cursor_ = block;
    block_end_ = block + kBlockBytes;
  }
  for (const Label label : unplaced_) {
    labels_[static_cast<int>(label)].target = reinterpret_cast<Target>(cursor_);
  }
  unplaced_.clear();
  falls_through_ = falls_through;
  return std::exchange(cursor_, cursor_ + bytes);
}

Operand Assembler::NewRegisters(int count, Word value) {
  code_->registers.insert(code_->registers.end(), count, value);
  is_constant_.resize(code_->registers.size());
  return Operand::Fixed(-static_cast<Slot>(code_->registers.size()));
}

Operand Assembler::Constant(Word value) {
  const auto [found, is_new] = constants_.try_emplace(value);
  if (is_new) {
    found->second = NewRegisters(1, value);
    is_constant_.back() = true;
  }
  return found->second;
}

std::optional<Word> Assembler::ValueOf(Operand operand) const {
  if (operand.in_frame() || operand.offset >= 0 || !is_constant_[~operand.offset]) return {};
  return code_->registers[~operand.offset];
}

Operand Assembler::Temp() {
  if (temps_used_ == temps_.size()) temps_.push_back(NewRegisters(3, 0));
  return temps_[temps_used_++];
}

void Assembler::Copy(Operand to, Operand from, int words) {
  const auto fill = [&](auto& copy) {
    copy.to = to;
    copy.from = from;
  };
  words == 1 ? fill(Emit<op::Copy<1>>()) : fill(Emit<op::Copy<3>>());
}

void Assembler::Notify(Audience audience, Event event) {
  auto& notify = Emit<op::Notify>();
  notify.event = &code_->events.emplace_back(std::move(event));
  notify.audience = audience;
}

void Assembler::Ask(Audience audience, Event event, Label no) {
  const Label yes = NewLabel();
  auto& ask = EmitBranch<op::Ask>(yes, no);
  ask.event = &code_->events.emplace_back(std::move(event));
  ask.audience = audience;
  Bind(yes);
}

void Assembler::AddSite(Target at, Location location, std::string_view text,
                        std::optional<Label> recover) {
  code_->sites[at] = {location, text};
  if (!recover) recover = usual_recovery_;
  if (recover) recoveries_.emplace_back(at, *recover);
}

Target Assembler::Resolve(Label label) {
  LabelState* end = &labels_[static_cast<int>(label)];
  while (end->same_as) end = &labels_[static_cast<int>(*end->same_as)];
  for (LabelState* state = &labels_[static_cast<int>(label)]; state != end;) {
    state->target = end->target;
    state = &labels_[static_cast<int>(*std::exchange(state->same_as, std::nullopt))];
  }
  return end->target;
}

std::unique_ptr<Code> Assembler::Finish() {
  for (const auto& [field, label] : links_) *field = Resolve(label);
  for (const auto& [at, label] : recoveries_) code_->sites[at].recover = Resolve(label);
  std::reverse(code_->registers.begin(), code_->registers.end());
  return std::move(code_);
}

}  // namespace htn
