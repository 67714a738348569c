// The keys that shape a live agent's behaviour.
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "tests/property/generate/domain_writer.h"

namespace htn::property {

std::string DomainWriter::Seconds() {
  return random_.OneOf({"0", "0.1", "0.25", "0.3", "0.5", "1", "9", "abs(count % 4) / 4"});
}

void DomainWriter::AddActionBehavior(Node& action, ExpressionWriter& scope) {
  if (Uses("interruptible", 20)) Put(action, "interruptible", "false");
  if (Uses("until", 30)) {  // Much changes these two.
    Put(action, "until",
        random_.Percent(50)
            ? scope.Conditions(random_.Between(1, 2))
            : Texts{random_.OneOf({"flag", "not flag", "count > 2", "count == 1"})});
  }
  if (Uses("optional", 20)) Put(action, "optional", "true");
  if (Uses("instant", 20)) Put(action, "instant", "true");
  if (Uses("retry_after", 35)) Put(action, "retry_after", Seconds());
}

void DomainWriter::AddBehavior(Node& method, ExpressionWriter& scope) {
  if (Uses("interrupts", 65))
    Put(method, "interrupts", random_.OneOf({"true", "true", "true", "false"}));
  if (Uses("interruptible", 12)) Put(method, "interruptible", "false");
  if (Uses("cooldown", 20)) Put(method, "cooldown", Seconds());
  if (Uses("resume", 40)) Put(method, "resume", "true");
  Texts alongside;
  while (alongside.size() < 2 && Uses("alongside", 20)) {
    alongside.push_back(scope.Call(random_.Pick(vocabulary_.actions)));
  }
  Put(method, "alongside", alongside);
  if (IsClaiming(method)) return;
  Texts holds;
  while (holds.size() < 2 && Uses("holds", 18)) holds.push_back(scope.Hold());
  Put(method, "holds", holds);
}

// Mostly it holds wherever `when` does, as the manual advises.
void DomainWriter::AddStay(Node& method, const Callee& task) {
  ExpressionWriter scope = Scope(task.parameters);
  if (const Node* with = Find(method, "with")) {
    for (const absl::string_view local : absl::StrSplit(with->text, ", ")) {
      const std::pair<std::string, std::string> parts = absl::StrSplit(local, ' ');
      scope.Declare({parts.first, parts.second});
    }
  }
  const Node* const when = Find(method, "when");
  std::string stay = scope.Test();
  if (when != nullptr && random_.Percent(70)) stay = Cat({when->items[0].text, " or ", stay});
  Put(method, "stay", stay);
}

// Its steps are calls that nothing else makes, so a game can tell from a plan what it holds.
Node DomainWriter::ClaimingMethod(const Callee& task) {
  const Term tool{"Tool", vocabulary_.NewName("p")};
  const Callee use{vocabulary_.NewName(kClaimingAction), {tool}};
  ExpressionWriter inside = Scope({tool});
  Node body;
  Put(body, "effect", Texts(random_.Percent(50), inside.Effect()));
  WriteAction(use, std::move(body), inside);
  Erase(At(domain_, "actions").items.back(), "optional");
  vocabulary_.actions.pop_back();

  ExpressionWriter scope = Scope(task.parameters);
  Node method;
  Put(method, "method", vocabulary_.NewName("method"));
  AddChoice(method, scope, {tool}, {});
  Put(method, "holds", Cat({"claimed[", tool.text, "]"}));
  Put(method, "do", Texts(random_.Between(1, 2), CallOf(use)));
  AddLiveKeys(method, scope);
  return method;
}

bool IsClaiming(const Node& method) {
  const Node* const holds = Find(method, "holds");
  return holds != nullptr && absl::StartsWith(holds->text, "claimed");
}

}  // namespace htn::property
