// The domains and objects that exist at one line of a story, and the reading of values and calls
// that name them. Every mistake goes to the reporter.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "planner/check/data.h"
#include "planner/document/phrase.h"
#include "planner/document/reporter.h"
#include "planner/load/story.h"

namespace htn {

class StoryScope {
 public:
  using Version = std::shared_ptr<const Domain>;

  explicit StoryScope(Reporter& reporter) : reporter_(reporter) {}

  // `takes` and `fail` may name what comes later, so the reader tells of that before it begins.
  void ForeseeVersion(const Version& version) { versions_.push_back(version); }
  void ForeseeObjects(const Node* objects);
  bool IsForeseen(const Domain& version) const;

  // Domains are numbered in the order in which they first get a version.
  std::optional<std::size_t> FindDomain(std::string_view name) const;
  void SetVersion(std::size_t domain, const Version& version);

  std::vector<Story::Object> AddObjects(const Node* objects);
  void RemoveObject(const Node& id);

  // Reads a map from variables to values. An agent's variables come from its own `domain`, and the
  // others from any. With `needs_entries`, a table that is given no entry is a mistake.
  struct Owner {
    Scope scope = Scope::kWorld;
    std::string agent;
    std::size_t domain = 0;
  };
  void ReadFacts(const Node* values, const Owner& owner, bool needs_entries,
                 std::vector<Story::Fact>& facts);

  // Calls of tasks and actions, on objects that exist now.
  std::string ReadTasks(const Node& node, std::size_t domain);
  // Calls of actions, on objects that exist at any time. Without a `domain` they may be of any, and
  // an action's bare name is allowed.
  std::vector<std::string> ReadSteps(const Node& node, std::optional<std::size_t> domain);
  std::string ReadActionName(const Node& node);

 private:
  // One domain's current version, with the objects that it has types for.
  struct View {
    View(const Domain& domain, std::span<const Story::Object> objects, Reporter& reporter);

    Objects objects;
    DataReader data;  // Points into `objects`.
  };

  View& ViewOf(std::size_t domain);
  std::optional<std::size_t> FindDeclarer(const Node& key, const Owner& owner);
  Story::Value NameValue(std::size_t domain, Type type, const Word* words);
  std::vector<const Domain*> VersionsOf(std::optional<std::size_t> domain) const;
  std::string ReadStep(const Phrase& phrase, std::string_view text,
                       std::optional<std::size_t> domain);

  struct Mistake {
    std::string_view part;
    std::string message;
  };
  // The step's one spelling; or nothing, and then `mistake` says why.
  std::optional<std::string> SpellStep(const Domain& version, const Action& action,
                                       std::string_view text, Mistake& mistake);
  bool IsEverOf(const Domain& version, const std::string& id, Type type) const;

  Reporter& reporter_;
  std::vector<Version> versions_;                       // Every one in the story.
  std::multimap<std::string, std::string> ever_types_;  // Of every object in the story, by id.
  std::vector<Version> current_;                        // By domain.
  std::vector<Story::Object> objects_;
  std::map<std::size_t, View> views_;  // Made when needed, and dropped at every change.
};

}  // namespace htn
