// A runner's calls and entries, from text and to it.
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "client/lookup.h"
#include "client/runner/vocabulary.h"
#include "htn/problem.h"
#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/model/name_table.h"
#include "planner/model/spelling.h"
#include "wire/nodes.h"

namespace htn::client {
namespace {

// Only the objects that `text` names, so that reading it takes no longer in a crowded world.
Node ObjectsNamedIn(std::string_view text, const Symbols& symbols) {
  std::map<std::string, std::set<std::string>> by_type;
  for (const std::string_view call : SplitAtCommas(text)) {
    for (const std::string_view argument : SplitCall(call).arguments) {
      const std::string id = Unquote(argument).value_or(std::string(argument));
      if (symbols.HasObject(id)) by_type[symbols.TypeNameOf(*symbols.FindObject(id))].insert(id);
    }
  }
  Node objects{.shape = Node::Shape::kMap};
  for (const auto& [type, ids] : by_type) {
    Node list{.shape = Node::Shape::kList};
    for (const std::string& id : ids) list.items.push_back(wire::ScalarNode(id));
    wire::AddEntry(objects, type, std::move(list));
  }
  return objects;
}

}  // namespace

absl::StatusOr<std::vector<Word>> Vocabulary::ReadCalls(std::string_view text) const {
  std::vector<Word> calls;
  if (Trim(text).empty()) return calls;
  Node node{.shape = Node::Shape::kMap};
  wire::AddEntry(node, "plan", wire::ScalarNode(std::string(text)));
  wire::AddEntry(node, "objects", ObjectsNamedIn(text, symbols_));
  const absl::StatusOr<Problem> problem = ReadProblem(*domain_, node);
  if (!problem.ok()) return problem.status();
  if (problem->script != nullptr) {
    return absl::InvalidArgumentError(
        Cat("an agent's tasks need literal arguments and no loop: ", Cite(text)));
  }
  Numbering named;
  for (const std::string& id : problem->world.objects.ids) {
    named.symbols.push_back(*symbols_.FindObject(id));
  }
  for (Words rest = problem->calls; !rest.empty();) {
    if (DecodeCall(named, rest, calls)) continue;
    calls.push_back(kPause);
    rest = rest.subspan(1);
  }
  return calls;
}

std::string Vocabulary::SpellValue(Kind kind, const Word* value) const {
  if (kind == Kind::kObject) return symbols_.Spell({*value});
  return htn::SpellValue(*domain_, {}, {kind}, value);
}

std::string Vocabulary::SpellCall(const Definition& callee, const Word* arguments) const {
  std::vector<std::string> texts;
  for (int i = 0; i < callee.parameter_count; ++i) {
    const Type type = callee.locals[i].type;
    texts.push_back(SpellValue(ValueKind(type), arguments));
    arguments += type.width();
  }
  return Enclose(callee.name, '(', texts, ')');
}

std::string Vocabulary::WhyNotEntry(int variable, Words keys) const {
  const Variable& declaration = *variables_[variable].declaration;
  if (variables_[variable].position < 0) {
    return Cat("the domain no longer has ", Cite(declaration.name), " as it was looked up");
  }
  std::vector<std::string> types;
  types.reserve(declaration.keys.size());
  for (const Type key : declaration.keys) types.push_back(SpellType(*domain_, key));
  return Cat("there is no entry ", SpellEntry(variable, keys), " in ",
             Enclose(declaration.name, '[', types, ']'));
}

std::string Vocabulary::WhyNotValue(int variable, Words keys, const Word* value) const {
  const Type type = variables_[variable].declaration->type;
  return Cat(SpellEntry(variable, keys), " is ", DescribeType(*domain_, type), ", and cannot be ",
             SpellValue(ValueKind(type), value));
}

std::string Vocabulary::SpellEntry(int variable, Words keys) const {
  std::vector<std::string> texts;
  for (const Word key : keys) texts.push_back(symbols_.Spell({key}));
  return Enclose(variables_[variable].declaration->name, '[', texts, ']');
}

std::string Enclose(std::string_view name, char open, const std::vector<std::string>& items,
                    char close) {
  if (items.empty()) return std::string(name);
  return std::string(name) + open + absl::StrJoin(items, ", ") + close;
}

}  // namespace htn::client
