#include "planner/load/story_scope.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "planner/base/input_limits.h"
#include "planner/base/text.h"
#include "planner/document/fields.h"
#include "planner/model/lists.h"
#include "planner/model/names.h"

namespace htn {
namespace {

constexpr std::string_view kObjectsForm =
    "a list of ids for each type, as in {Enemy: [orc, troll]}";

bool HasObjectType(const Domain& domain, std::string_view name) {
  const std::optional<Type> type = FindType(domain, name);
  return type && type->kind == Kind::kObject;
}

std::string_view WhereToGive(Scope scope) {
  if (scope == Scope::kSensed) return " is a sensed value; give it under 'sensed' or 'sense'";
  return scope == Scope::kWorld
             ? " belongs to the world; give it under 'world', or in the case's own 'state'"
             : " belongs to an agent; give it under the agent's name, or in the agent's 'state'";
}

}  // namespace

StoryScope::View::View(const Domain& domain, std::span<const Story::Object> all, Reporter& reporter)
    : data(domain, reporter) {
  for (const ObjectType& type : domain.object_types) {
    std::vector<std::string>& ids = objects.ids;
    const std::size_t before = ids.size();
    ids.insert(ids.end(), type.constants.begin(), type.constants.end());
    for (const Story::Object& object : all) {
      if (object.type == type.name) ids.push_back(object.id);
    }
    objects.counts.push_back(static_cast<Word>(ids.size() - before));
  }
  data.UseObjects(objects).IgnoreError();  // `AddObjects` has checked the ids.
}

StoryScope::View& StoryScope::ViewOf(std::size_t domain) {
  return views_.try_emplace(domain, *current_[domain], objects_, reporter_).first->second;
}

void StoryScope::ForeseeObjects(const Node* objects) {
  ForEachEntry(objects, kObjectsForm, reporter_, [this](const Node& type, const Node& ids) {
    for (const Node& id : ids.items) ever_types_.emplace(id.text, type.text);
  });
}

bool StoryScope::IsForeseen(const Domain& version) const {
  return std::ranges::any_of(versions_, [&](const Version& known) {
    return known->files.front().text == version.files.front().text;
  });
}

std::optional<std::size_t> StoryScope::FindDomain(std::string_view name) const {
  for (std::size_t domain = 0; domain < current_.size(); ++domain) {
    if (current_[domain]->name == name) return domain;
  }
  return std::nullopt;
}

void StoryScope::SetVersion(std::size_t domain, const Version& version) {
  views_.clear();
  current_.resize(std::max(current_.size(), domain + 1));
  current_[domain] = version;
}

std::vector<Story::Object> StoryScope::AddObjects(const Node* objects) {
  std::vector<Story::Object> added;
  absl::flat_hash_set<std::string> taken;
  for (const Story::Object& object : objects_) taken.insert(object.id);
  std::vector<std::string_view> types;
  for (const Version& domain : current_) {
    for (const ObjectType& type : domain->object_types) {
      types.push_back(type.name);
      taken.insert(type.constants.begin(), type.constants.end());
    }
  }
  ForEachEntry(objects, kObjectsForm, reporter_, [&](const Node& type, const Node& ids) {
    const auto declares = [&](const Version& domain) { return HasObjectType(*domain, type.text); };
    if (std::ranges::none_of(current_, declares)) {
      reporter_.Error(type,
                      Cat(Cite(type.text), " is not an object type", DidYouMean(type.text, types)));
    } else if (!ids.is_list() && !ids.is_null()) {
      Mismatch(ids, "a list of ids, as in [orc, troll]", reporter_);
    }
    for (const Node& id : ids.items) {
      if (reporter_.failed()) return;
      if (!id.is_scalar() || id.text.empty()) {
        Mismatch(id, "an object's id (quote one that YAML reads as null)", reporter_);
      } else if (!taken.insert(id.text).second) {
        reporter_.Error(id, Cat("there is already an object ", Cite(id.text)));
      } else if (taken.size() > kMaxObjects) {
        reporter_.Error(id, Cat("more objects than the limit of ", kMaxObjects));
      }
      added.push_back({type.text, id.text});
    }
  });
  views_.clear();
  objects_.insert(objects_.end(), added.begin(), added.end());
  return added;
}

void StoryScope::RemoveObject(const Node& id) {
  views_.clear();
  const auto is_it = [&](const Story::Object& object) { return object.id == id.text; };
  if (std::erase_if(objects_, is_it) > 0 || reporter_.failed()) return;
  std::vector<std::string_view> ids;
  ids.reserve(objects_.size());
  for (const Story::Object& object : objects_) ids.push_back(object.id);
  reporter_.Error(id, Cat("unknown object ", Cite(id.text), DidYouMean(id.text, ids)));
}

void StoryScope::ReadFacts(const Node* values, const Owner& owner, bool needs_entries,
                           std::vector<Story::Fact>& facts) {
  const auto read = [&](const Node& key, const Node& value) {
    const std::optional<std::size_t> domain = FindDeclarer(key, owner);
    if (!domain) return;
    const int index = *FindVariable(*current_[*domain], key.text);
    const Variable& variable = current_[*domain]->variables[index];
    std::vector<Word> words;
    ViewOf(*domain).data.ReadFacts(index, value, words);
    if (words.empty() && needs_entries) {
      reporter_.Error(key, Cat("this names no entry of ", Cite(key.text),
                               "; give each one that you mean, as in {orc: false}"));
    }
    for (const FactView view : FactList(*current_[*domain], words)) {
      Story::Fact& fact = facts.emplace_back(Story::Fact{owner.agent, variable.name});
      for (std::size_t i = 0; i < variable.keys.size(); ++i) {
        fact.keys.push_back(NameValue(*domain, variable.keys[i], &view.keys()[i]));
      }
      fact.value = NameValue(*domain, variable.type, view.value().data());
    }
  };
  ForEachEntry(values, "a value for each variable, as in {ammo: 3}", reporter_, read);
}

// The first domain in which `key` is a variable that `owner` can have.
std::optional<std::size_t> StoryScope::FindDeclarer(const Node& key, const Owner& owner) {
  std::optional<Scope> other_scope;
  for (std::size_t domain = 0; domain < current_.size(); ++domain) {
    if (owner.scope == Scope::kState && domain != owner.domain) continue;
    const std::optional<int> index = FindVariable(*current_[domain], key.text);
    if (!index) continue;
    other_scope = current_[domain]->variables[*index].scope;
    if (other_scope == owner.scope) return domain;
  }
  if (other_scope) {
    reporter_.Error(key, Cat(Cite(key.text), WhereToGive(*other_scope)));
    return std::nullopt;
  }
  // The variable is unknown. A domain that has a name like it reports that, with its hint.
  std::size_t reporting = owner.domain;
  for (std::size_t domain = current_.size(); owner.scope != Scope::kState && domain-- > 0;) {
    if (!Closest(key.text, NamesOf(current_[domain]->variables)).empty()) reporting = domain;
  }
  ViewOf(reporting).data.ReadVariableName(key);
  return std::nullopt;
}

Story::Value StoryScope::NameValue(std::size_t domain, Type type, const Word* words) {
  Story::Value value{.kind = type.kind};
  if (type.kind == Kind::kEnum) {
    const EnumType& declaration = current_[domain]->enums[type.index];
    value.enum_name = declaration.name;
    value.name = declaration.members[*words];
  } else if (type.kind != Kind::kObject) {
    std::copy_n(words, type.width(), value.words.begin());
  } else if (*words != kNull) {
    value.name = ViewOf(domain).objects.ids[*words - 1];
  }
  return value;
}

}  // namespace htn
