#include "planner/check/declarations.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "planner/base/literal.h"
#include "planner/base/text.h"
#include "planner/check/data.h"
#include "planner/document/fields.h"
#include "planner/document/keys.h"
#include "planner/model/names.h"

namespace htn {
namespace {

// The items between the `brackets` that follow the name in a key.
std::optional<std::vector<std::string_view>> ItemsAfterName(const Phrase& key,
                                                            std::string_view brackets,
                                                            std::string_view example) {
  const std::string_view text = Trim(key.text());
  const std::string_view rest = Trim(text.substr(WordLength(text)));
  if (rest.empty()) return std::vector<std::string_view>();
  if (rest.size() > 1 && rest.front() == brackets[0] && rest.back() == brackets[1]) {
    return SplitAtCommas(rest.substr(1, rest.size() - 2));
  }
  key.Error(rest, Cat("expected the form '", example, "', but found ", Cite(text)));
  return std::nullopt;
}

std::optional<std::vector<Type>> ReadKeys(Context& context, const Entry& entry) {
  const Phrase phrase = context.Read(*entry.key);
  Checker checker(context, phrase);
  const auto written = ItemsAfterName(phrase, "[]", "sees[Enemy, Cover]");
  if (!written) return std::nullopt;
  if (written->size() > kMaxTableKeys) {
    return checker.Fail((*written)[kMaxTableKeys],
                        Cat("more keys than the limit of ", kMaxTableKeys));
  }
  std::vector<Type> keys;
  for (const std::string_view name : *written) {
    if (!IsName(name)) {
      return checker.Fail(
          name, Cat("expected only a type for each key, as in 'sees[Enemy, Cover]', but found ",
                    Cite(name)));
    }
    if (const std::optional<Type> key = checker.ReadType(name, true)) keys.push_back(*key);
  }
  if (keys.size() != written->size()) return std::nullopt;
  return keys;
}

// Reads `int = 100` into `variable`. False if its type is not known.
bool ReadTypeAndInitial(Context& context, const Node& node, Variable& variable) {
  if (!node.is_scalar()) {
    return Mismatch(node, "a type, such as 'int' or 'int = 30' (enums are declared under 'types')",
                    context.reporter);
  }
  const Phrase phrase = context.Read(node);
  Checker checker(context, phrase);
  const std::size_t equals = phrase.text().find('=');
  const std::string_view name = Trim(phrase.text().substr(0, equals));
  if (ParseFloat(name) || ParseBool(name)) {
    const std::string_view type = ParseBool(name)                            ? "bool"
                                  : name.find('.') == std::string_view::npos ? "int"
                                                                             : "float";
    checker.Fail(name, Cat("a variable needs a type before its value; write ",
                           Cite(Cat(type, " = ", name))));
    return false;
  }
  const std::optional<Type> type = checker.ReadType(name, false);
  if (!type) return false;
  variable.type = *type;
  if (equals == std::string_view::npos) return true;

  const std::string_view initial = Trim(phrase.text().substr(equals + 1));
  const DataReader data(context.domain, context.reporter);
  if (variable.scope == Scope::kSensed) {
    checker.Fail(initial, "a sensed value has no default; the game gives it when it is needed");
  } else if (type->kind == Kind::kObject) {
    if (initial != "null")
      checker.Fail(initial, "an object variable starts as null; objects arrive with the request");
  } else if (const std::optional<Datum> value = data.Parse(*type, initial)) {
    variable.initial = *value;
  } else if (!context.reporter.full()) {
    checker.Fail(initial, data.WhyNot(*type, initial));
  }
  return true;
}

// Reads `{type: bool, every: 2}` into `variable`. False if its type is not known.
bool ReadSensedValue(Context& context, const Node& node, Variable& variable) {
  const Fields fields(node, kSensedKeys, "a sensed value", context.reporter);
  if (const Node* every = fields.Value("every")) {
    const std::string_view text = Trim(every->text);
    variable.every = text == "never" ? std::numeric_limits<double>::infinity() : ParseFloat(text);
    if (variable.every.value_or(-1) < 0) {
      Mismatch(*every, "a time in seconds, or 'never'", context.reporter);
    }
  }
  if (const Node* type = fields.Value("type")) return ReadTypeAndInitial(context, *type, variable);
  if (fields.understood()) {
    context.reporter.Error(node, "a sensed value needs a type, as in '{type: bool, every: 2}'");
  }
  return false;
}

}  // namespace

std::optional<Variable> ReadVariable(Context& context, const Entry& entry) {
  Variable variable{.name = std::string(entry.name),
                    .scope = entry.section == Section::kState   ? Scope::kState
                             : entry.section == Section::kWorld ? Scope::kWorld
                                                                : Scope::kSensed,
                    .location = context.reporter.Locate(*entry.key)};
  std::optional<std::vector<Type>> keys = ReadKeys(context, entry);
  const bool has_type = variable.scope == Scope::kSensed && entry.value->is_map()
                            ? ReadSensedValue(context, *entry.value, variable)
                            : ReadTypeAndInitial(context, *entry.value, variable);
  if (!has_type || !keys) return std::nullopt;
  variable.keys = *std::move(keys);
  return variable;
}

bool ReadParameters(Context& context, const Entry& entry, Definition& definition, Names& names) {
  const Phrase phrase = context.Read(*entry.key);
  Checker checker(context, phrase);
  const auto written = ItemsAfterName(phrase, "()", "fire(Enemy e)");
  if (!written) return false;
  context.locals.Begin(definition);
  int words = 0;
  for (const std::string_view text : *written) {
    const std::optional<int> local = checker.DeclareTyped(text, false);
    if (!local) continue;
    ++definition.parameter_count;
    if (FindType(context.domain, text.substr(0, WordLength(text))) == Type{Kind::kProbability}) {
      names.probabilities.insert({&definition, *local});
    }
    words += definition.locals[*local].type.width();
    if (words > kMaxParameterWords) {
      checker.Fail(text, Cat("more parameters than the limit of ", kMaxParameterWords,
                             ", where a vec3 counts as 3"));
      return false;
    }
  }
  return definition.locals.size() == written->size();
}

void BeginBody(Context& context, const Entry& entry, Definition& definition) {
  context.reporter.Enter(entry.file, context.domain.files[entry.file].text);
  context.locals.Begin(definition);
  if (!context.domain.names->IsExcused(entry.name)) return;
  const Phrase key = context.Read(*entry.key);
  Checker(context, key).ExcuseNames(key.text());
}

void ReadDefaults(const Node* section, Domain& domain, Reporter& reporter) {
  DataReader data(domain, reporter);
  ForEachEntry(
      section, "a value for each variable", reporter, [&](const Node& key, const Node& value) {
        const std::optional<int> index = data.ReadVariableName(key);
        if (!index) return;
        Variable& variable = domain.variables[*index];
        const auto is_object = [](Type type) { return type.kind == Kind::kObject; };
        if (variable.scope == Scope::kSensed) {
          reporter.Error(key, Cat(Cite(key.text), " is sensed, and so has no default"));
        } else if (is_object(variable.type) || std::ranges::any_of(variable.keys, is_object)) {
          reporter.Error(key, Cat(Cite(key.text),
                                  " cannot have defaults: its objects arrive with the request"));
        } else if (!variable.keys.empty()) {
          data.ReadFacts(*index, value, domain.default_facts);
        } else if (const std::optional<Datum> initial = data.ReadValue(variable.type, value)) {
          variable.initial = *initial;
        }
      });
}

}  // namespace htn
