// Named data to words: a problem's objects, state and goal, and a domain's defaults.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "htn/document.h"
#include "htn/domain.h"
#include "htn/problem.h"
#include "planner/document/reporter.h"

namespace htn {

struct FoundObject {
  Word number = kNull;
  Type type;  // Its most specific one.
};

// Looks an object up by its id.
using ObjectFinder = absl::FunctionRef<std::optional<FoundObject>(std::string_view id)>;

// Knows a request's objects, of which there are none until it is given them in one of three ways.
// Whatever it is given must outlive it.
class DataReader {
 public:
  DataReader(const Domain& domain, Reporter& reporter) : domain_(domain), reporter_(reporter) {}

  Objects ReadObjects(const Node* objects);
  // `objects` has a count for each type, and an id for each object or for none.
  absl::Status UseObjects(const Objects& objects);
  // Then `ids` is empty, so messages suggest no similar id, and no number is an object's.
  void UseFinder(ObjectFinder find) { find_.emplace(find); }

  std::optional<FoundObject> FindObject(std::string_view id) const;
  std::optional<Word> FindObject(std::string_view id, Type type) const;
  bool IsObjectOf(Word number, Type type) const;
  const std::vector<std::string_view>& ids() const { return ids_; }

  // `text` as a value of `type`: a number, a bool, a member, an id, `vec3(1, 2, 3)` or `[1, 2, 3]`.
  std::optional<Datum> Parse(Type type, std::string_view text) const;
  std::string WhyNot(Type type, std::string_view text) const;  // When `Parse` gives nothing.

  // These report their mistakes.
  std::optional<int> ReadVariableName(const Node& key);
  std::optional<Datum> ReadValue(Type type, const Node& node);
  void ReadFacts(int variable, const Node& node, std::vector<Word>& facts);

 private:
  std::string AddObject(std::string_view id, int type);  // Returns why not, or nothing.
  std::optional<Datum> ReadText(Type type, const Node& node);
  bool ReadKey(const Variable& variable, const Node& key);
  void ReadEntries(const Variable& variable, const Node& node, std::vector<Word>& facts);
  void ReadTrueEntry(const Variable& variable, const Node& keys, std::vector<Word>& facts);
  void Append(Type type, const Datum& value, std::vector<Word>& facts) const;

  const Domain& domain_;
  Reporter& reporter_;
  std::optional<ObjectFinder> find_;
  absl::flat_hash_map<std::string_view, FoundObject> by_id_;
  std::vector<std::string_view> ids_;
  std::vector<int> types_;   // Of each object.
  std::vector<Word> entry_;  // The variable being read, and its keys so far.
};

}  // namespace htn
