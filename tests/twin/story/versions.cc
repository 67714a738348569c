#include "tests/twin/story/versions.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "htn/load.h"
#include "tests/property/generate/domain_writer.h"

namespace htn::twin {
namespace {

using property::At;
using property::Erase;
using property::Find;
using property::Put;
using property::Random;
using property::Scalar;
using property::Vocabulary;

constexpr int kReleases = 3;

constexpr property::Style kStyles[] = {
    {.name = "moods", .finite = true, .sensed = 20, .intricate = 3, .extras = 12, .live = 30},
    {.name = "gauges",
     .floats = true,
     .tables = 20,
     .sensed = 15,
     .intricate = 15,
     .hazards = 1,
     .recursion = 2,
     .extras = 15,
     .live = 25},
    {.name = "camp",
     .objects = true,
     .tables = 50,
     .sensed = 20,
     .intricate = 10,
     .recursion = 1,
     .extras = 15,
     .walks = 8,
     .live = 30},
    {.name = "crew",
     .objects = true,
     .tables = 70,
     .sensed = 10,
     .intricate = 5,
     .extras = 8,
     .teams = 85,
     .live = 20},
    {.name = "field",
     .objects = true,
     .floats = true,
     .tables = 40,
     .sensed = 5,
     .intricate = 5,
     .extras = 5,
     .nearness = 60,
     .live = 30},
};

constexpr const char* kSharedSections[] = {"types", "state", "world", "sensed", "defaults"};

void AddItem(Node& map, std::string_view key, const std::string& text) {
  Node& list = At(map, key);
  list.shape = Node::Shape::kList;
  list.items.push_back(Scalar(text));
}

// Every style has the variables that these use.
std::string Condition(Random& random) {
  return random.OneOf({"flag", "not flag", "count < 3", "count != 1", "count > -9"});
}

void EditMethod(Random& random, Node& method) {
  if (property::IsClaiming(method)) return AddItem(method, "when", Condition(random));
  if (random.Percent(20)) {
    return Erase(method, random.OneOf({"interrupts", "interruptible", "stay", "cooldown", "resume",
                                       "alongside", "holds"}));
  }
  switch (random.Between(0, 7)) {
    case 0:
    case 1:
      return AddItem(method, "when", Condition(random));
    case 2:
      return Erase(method, "when");
    case 3:
      if (Find(method, "do") == nullptr) return;
      At(method, "do").items.emplace_back(Find(method, "do")->items.front());
      return;
    case 4:
      return Erase(method, random.OneOf({"do", "on_abort", "any_order", "let"}));
    case 5:
      return Put(method, "while", Condition(random));
    case 6:
      return Erase(method, random.OneOf({"while", "margin", "score", "limit"}));
    default:
      if (Find(method, "utility") != nullptr) Put(method, "utility", random.Numeral(0, 3));
  }
}

void EditTask(Random& random, std::vector<Node>& methods) {
  for (Node& method : methods) {
    if (random.Percent(25)) EditMethod(random, method);
  }
  const auto any = [&] { return methods.begin() + random.Between(0, std::ssize(methods) - 1); };
  if (random.Percent(10)) std::iter_swap(methods.begin(), any());
  if (random.Percent(10) && methods.size() > 1) methods.erase(any());
  if (random.Percent(10)) {
    Node added = *any();
    At(added, "method").text += "_too";
    AddItem(added, "when", Condition(random));
    methods.insert(methods.begin(), std::move(added));
  }
}

// Calls `edit` with each value of one of the document's maps.
void ForEachValue(Node& document, std::string_view section, absl::FunctionRef<void(Node&)> edit) {
  if (Find(document, section) == nullptr) return;
  std::vector<Node>& items = At(document, section).items;
  for (std::size_t i = 1; i < items.size(); i += 2) edit(items[i]);
}

Node Edited(Random& random, Node document) {
  ForEachValue(document, "tasks", [&](Node& task) { EditTask(random, task.items); });
  ForEachValue(document, "actions", [&](Node& action) {
    if (random.Percent(5)) AddItem(action, "when", Condition(random));
    if (random.Percent(5)) AddItem(action, "effect", random.OneOf({"count = 1", "flag = true"}));
    if (random.Percent(3)) Put(action, "while", Condition(random));
    if (random.Percent(15)) {
      Erase(action, random.OneOf({"interruptible", "until", "instant", "retry_after"}));
    }
  });
  ForEachValue(document, "trees", [&](Node& tree) {
    if (!random.Percent(30)) return;
    Node condition;
    Put(condition, "condition", Condition(random));
    const Node children = property::ListOf(std::vector{condition, std::exchange(tree, {})});
    Put(tree, "sequence", children);
  });
  return document;
}

// Means the same as the document, but gives everything another number.
Node Disguised(Random& random, Node document) {
  if (random.Percent(50)) Put(At(document, "state"), "spare", random.OneOf({"int", "vec3"}));
  if (random.Percent(50)) Put(At(document, "types"), "Attic", "object");
  for (const char* section : {"types", "state", "world", "sensed", "actions", "tasks", "trees"}) {
    if (Find(document, section) == nullptr) continue;
    std::vector<Node>& items = At(document, section).items;
    for (int pair = 1; 2 * pair < std::ssize(items); ++pair) {
      const int other = random.Between(0, pair);
      std::swap(items[2 * pair], items[2 * other]);
      std::swap(items[2 * pair + 1], items[2 * other + 1]);
    }
  }
  return document;
}

std::optional<Version> Load(Random& random, Node document) {
  const std::string path = Find(document, "domain")->text + ".htn.yaml";
  const SourceFile plain[] = {{path, property::WriteYaml(document)}};
  std::shared_ptr<const Domain> domain = LoadDomain(plain).domain;
  if (domain == nullptr) return std::nullopt;
  std::vector<SourceFile> files = {{path, property::WriteYaml(Disguised(random, document))}};
  return Version{std::move(document), std::move(domain), std::move(files)};
}

// With the same variables as the first, and actions and tasks of its own.
Node SecondDomain(Random& random, Vocabulary vocabulary, const Node& first) {
  std::erase_if(vocabulary.symbols, [](const auto& symbol) { return symbol.section == "derived"; });
  vocabulary.actions.clear();
  vocabulary.tasks.clear();
  Node second = property::DomainWriter(random, vocabulary).Write();
  Put(second, "domain", "second");
  for (const char* section : kSharedSections) {
    Erase(second, section);
    if (const Node* shared = Find(first, section)) Put(second, section, *shared);
  }
  return second;
}

std::optional<Release> FirstRelease(Random& random) {
  Vocabulary vocabulary =
      RandomVocabulary(random, kStyles[random.Between(0, std::ssize(kStyles) - 1)]);
  std::vector<Node> documents = {property::DomainWriter(random, vocabulary).Write()};
  if (random.Percent(20)) documents.push_back(SecondDomain(random, vocabulary, documents[0]));
  Release release;
  for (Node& document : documents) {
    std::optional<Version> version = Load(random, std::move(document));
    if (!version) return std::nullopt;
    release.push_back(*std::move(version));
  }
  return release;
}

std::optional<Release> EditedRelease(Random& random, const Release& first) {
  const std::string count = random.Percent(40) ? random.Numeral(0, 3) : "";
  Release release;
  for (const Version& original : first) {
    Node document = Edited(random, original.document);
    if (!count.empty()) Put(At(document, "defaults"), "count", count);
    std::optional<Version> version = Load(random, std::move(document));
    if (!version) return std::nullopt;
    release.push_back(*std::move(version));
  }
  return release;
}

bool AreSame(const Node* a, const Node* b) {
  if (a == nullptr || b == nullptr) return a == b;
  return a->text == b->text &&
         std::ranges::equal(a->items, b->items, [](auto& x, auto& y) { return AreSame(&x, &y); });
}

// The list of methods, or the tree.
const Node& DefinitionOf(const Version& version, Word callee) {
  const Task& task = version.domain->task(callee);
  const std::vector<Node>& items = Find(version.document, task.tree ? "trees" : "tasks")->items;
  std::size_t key = 0;
  while (items[key].text.substr(0, items[key].text.find('(')) != task.name) key += 2;
  return items[key + 1];
}

}  // namespace

std::vector<Release> RandomReleases(std::uint64_t seed) {
  Random random(seed);
  std::vector<Release> releases;
  while (releases.size() < kReleases) {
    auto release = releases.empty() ? FirstRelease(random) : EditedRelease(random, releases[0]);
    if (release) releases.push_back(*std::move(release));
  }
  return releases;
}

Counterpart CounterpartOf(const Version& old, const Version& now, Word callee, int option) {
  const Node& was = DefinitionOf(old, callee);
  const Node& is = DefinitionOf(now, callee);
  if (old.domain->task(callee).tree)
    return {AreSame(&was, &is) ? Edit::kNone : Edit::kBody, option};
  Counterpart renamed;
  for (int other = static_cast<int>(is.items.size()) - 1; other >= 0; --other) {
    const auto keeps = [&](const char* key) {
      return AreSame(Find(was.items[option], key), Find(is.items[other], key));
    };
    const std::array body = {"with",     "let",       "do",    "any_order",
                             "on_abort", "alongside", "holds", "resume"};
    if (!std::ranges::all_of(body, keeps)) continue;
    const bool keeps_conditions = keeps("when") && keeps("stay");
    if (keeps("method")) return {keeps_conditions ? Edit::kNone : Edit::kWhen, other};
    if (keeps_conditions) renamed = {Edit::kNone, other};
  }
  return renamed;
}

}  // namespace htn::twin
