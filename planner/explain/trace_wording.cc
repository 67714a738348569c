#include "planner/explain/trace_wording.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "planner/model/lists.h"
#include "planner/model/spelling.h"

namespace htn {
namespace {

constexpr std::size_t kMaxText = 400;

std::string Shorten(std::string text) {
  if (text.size() <= kMaxText) return text;
  std::size_t size = kMaxText;
  while ((text[size] & 0xc0) == 0x80) --size;  // Not inside a character.
  return text.erase(size).append("...");
}

// What goes before a method's condition that is not of its own `when`.
std::string SourceOf(const Domain& domain, const Event& rejection) {
  const Method* const method = rejection.subject.method;
  if (method == nullptr) return "";
  const auto is_it = [&](const Expression& item) { return &item == rejection.expression; };
  if (std::ranges::any_of(method->stay, is_it)) return "to stay, it needs ";
  for (const Subtask& call : method->alongside) {
    const Action& action = domain.actions[call.callee];
    if (std::ranges::any_of(action.when, is_it)) return action.name + ", alongside, needs ";
  }
  return "";
}

}  // namespace

std::string Excerpt(std::string_view text) {
  std::string line = absl::StrReplaceAll(std::string(text), {{"\n", " "}});
  absl::RemoveExtraAsciiWhitespace(&line);
  return Shorten(std::move(line));
}

Attempt::Subject TraceWording::Subject(const Trace::Record& record) const {
  if (record.event == nullptr) return Attempt::Subject::kTask;
  if (record.event->subject.method != nullptr) return Attempt::Subject::kMethod;
  if (record.event->subject.node != nullptr) return Attempt::Subject::kTreeNode;
  return domain_.is_action(record.words.front()) ? Attempt::Subject::kAction
                                                 : Attempt::Subject::kTask;
}

std::string TraceWording::Text(const Trace::Record& record) const {
  if (record.event == nullptr) return "goal";
  if (record.event->what == Event::What::kEnter) {
    return Shorten(SpellCall(domain_, objects_, record.words.data()));
  }
  constexpr std::array kForms = {"selector", "sequence", "condition", "do", "pick"};
  const Event::Subject& subject = record.event->subject;
  std::string text = subject.method != nullptr ? subject.method->name
                                               : kForms[static_cast<int>(subject.node->form)];
  for (std::size_t i = 0; i < record.words.size(); ++i) {
    const Local& local = subject.definition->locals[subject.choice()->with[i]];
    absl::StrAppend(&text, i == 0 ? " with " : ", ", local.name, " = ",
                    SpellValue(domain_, objects_, local.type, &record.words[i]));
  }
  return Shorten(std::move(text));
}

std::string TraceWording::Reason(const Trace::Record& record) const {
  if (record.event == nullptr) return Shorten(GoalReason(record.words));
  if (record.rejection == nullptr) return "";
  const Event& rejection = *record.rejection;
  if (rejection.what == Event::What::kRepeat) {
    return "the same call is already under way from the same state";
  }
  if (rejection.what == Event::What::kCooling) return "its cooldown is not over";
  if (rejection.what == Event::What::kHeld)
    return absl::StrCat(Excerpt(rejection.expression->text), " is held already");
  std::string reason = rejection.what == Event::What::kReject
                           ? SourceOf(domain_, rejection) + Excerpt(rejection.expression->text)
                           : NoBindingReason(rejection);
  const char* separator = ": ";
  for (const Trace::Note& note : record.notes) {
    const Expression& part = *note.expression;
    absl::StrAppend(&reason, std::exchange(separator, ", "), Excerpt(part.text), " is ",
                    Shorten(SpellValue(domain_, objects_, part.type, note.value.data())));
  }
  if (Subject(record) == Attempt::Subject::kAction &&
      domain_.actions[record.words.front()].optional) {
    reason += "; it is optional, so the plan goes on";
  }
  return Shorten(std::move(reason));
}

std::string TraceWording::GoalReason(Words words) const {
  const Variable& variable = domain_.variables[words.front()];
  const Word* const wanted = &words[EntryView::Size(domain_, words.front())];
  std::string reason = absl::StrCat(SpellEntry(domain_, objects_, words.data()), " should be ",
                                    SpellValue(domain_, objects_, variable.type, wanted));
  if (variable.type.width() == 1) {
    absl::StrAppend(&reason, " but is ",
                    SpellValue(domain_, objects_, variable.type, &words.back()));
  }
  return reason;
}

std::string TraceWording::NoBindingReason(const Event& rejection) const {
  std::vector<std::string> variables;
  for (const int index : rejection.subject.choice()->with) {
    const Local& local = rejection.subject.definition->locals[index];
    variables.push_back(absl::StrCat(SpellType(domain_, local.type), " ", local.name));
  }
  const std::string with = absl::StrJoin(variables, ", ");
  if (rejection.expression == nullptr) return absl::StrCat("there is no ", with);
  return absl::StrCat("no ", with, " has ", Excerpt(rejection.expression->text));
}

std::string TraceWording::Place(const Trace::Record& record) const {
  if (record.event == nullptr) return "";
  const Event::Subject& subject = record.event->subject;
  Location location = subject.definition->location;
  if (subject.method != nullptr) location = subject.method->location;
  if (subject.node != nullptr) location = subject.node->location;
  if (record.rejection != nullptr && record.rejection->expression != nullptr) {
    location = record.rejection->expression->location;
  }
  return SpellLocation(domain_, location);
}

}  // namespace htn
