// Loading goes in stages: files, entries, types, variables, parameters, derived values, bodies.
// Each stage goes on after an error, and excuses the names that the error leaves undeclared.
#include <utility>

#include "htn/load.h"
#include "planner/base/text.h"
#include "planner/check/declarations.h"
#include "planner/check/definitions.h"
#include "planner/check/derived.h"
#include "planner/check/entries.h"
#include "planner/check/idle_keys.h"
#include "planner/check/imports.h"
#include "planner/check/types.h"
#include "planner/check/warnings.h"
#include "planner/document/curly_quotes.h"
#include "planner/document/notation.h"
#include "planner/hddl/domain_reader.h"
#include "planner/model/names.h"

namespace htn {
namespace {

class Loader {
 public:
  Loader(Domain& domain, Names& names, Reporter& reporter)
      : domain_(domain),
        names_(names),
        reporter_(reporter),
        context_{domain, reporter, *domain.text} {}

  void Run(const ParsedFiles& parsed) {
    context_.files = &parsed;
    ReadName(parsed.files.front());
    const std::vector<Entry> entries = MergeEntries(parsed, domain_.files, names_, reporter_);
    DeclareTypes(entries, domain_, names_, reporter_);
    for (const Entry& entry : entries) Declare(entry);
    for (const int file : parsed.merge_order) {
      Enter(file);
      CurlyQuotes().Warn(parsed.files[file].root, reporter_);
      ReadDefaults(parsed.files[file].sections.Value("defaults"), domain_, reporter_);
    }
    LayOutValues(domain_, names_);
    Define(derived_, domain_.derived, names_.derived, 0);
    Define(actions_, domain_.actions, names_.callees, 0);
    Define(tasks_, domain_.tasks, names_.callees, static_cast<int>(actions_.size()));
    ReadDerivedValues(context_, derived_, domain_.derived, names_);
    ReadBodies();
  }

 private:
  void Enter(int file) { reporter_.Enter(file, domain_.files[file].text); }

  void ReadName(const ParsedFile& root) {
    Enter(0);
    const Node* name = root.sections.Value("domain");
    if (name == nullptr) {
      if (root.sections.understood())
        reporter_.Error(root.root,
                        "the domain has no name; add a line such as 'domain: guard', or use a file "
                        "that imports this one");
    } else if (IsDomainName(name->text)) {
      domain_.name = name->text;
    } else {
      Mismatch(*name, DescribeDomainNames(), reporter_);
    }
  }

  void Declare(const Entry& entry) {
    if (entry.section == Section::kTypes) return;
    if (entry.section >= Section::kActions) {
      (entry.section == Section::kActions ? actions_ : tasks_).push_back(entry);
      return;
    }
    Enter(entry.file);
    const std::string name(entry.name);
    if (const std::string taken = DescribeValueName(domain_, name); !taken.empty()) {
      reporter_.Error(*entry.key, Cat(Cite(name), " is already ", taken, "; choose another name"));
      names_.excused[name] = true;
    }
    if (entry.section == Section::kDerived) {
      names_.derived[name] = static_cast<int>(derived_.size());
      derived_.push_back(entry);
    } else if (std::optional<Variable> variable = ReadVariable(context_, entry)) {
      names_.variables[name] = static_cast<int>(domain_.variables.size());
      domain_.variables.push_back(*std::move(variable));
    } else {
      names_.excused[name] = true;
    }
  }

  // Gives each entry a definition with its name and parameters, numbered from `first`.
  template <typename Definitions>
  void Define(std::span<const Entry> entries, Definitions& definitions, NameMap<int>& numbers,
              int first) {
    definitions.resize(entries.size());
    // A parameter's name is checked against where the later ones are defined, too.
    for (std::size_t i = 0; i < entries.size(); ++i) {
      Enter(entries[i].file);
      definitions[i].name = entries[i].name;
      definitions[i].location = reporter_.Locate(*entries[i].key);
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
      Enter(entries[i].file);
      Definition& definition = definitions[i];
      if (ReadParameters(context_, entries[i], definition, names_)) {
        numbers[definition.name] = first + static_cast<int>(i);
      } else {
        names_.excused[definition.name] = true;
      }
    }
  }

  void ReadBodies() {
    for (std::size_t i = 0; i < actions_.size() && !reporter_.full(); ++i) {
      BeginBody(context_, actions_[i], domain_.actions[i]);
      ReadAction(context_, *actions_[i].value, domain_.actions[i]);
    }
    for (std::size_t i = 0; i < tasks_.size() && !reporter_.full(); ++i) {
      BeginBody(context_, tasks_[i], domain_.tasks[i]);
      if (tasks_[i].section == Section::kTrees) {
        domain_.tasks[i].tree = ReadTreeNode(context_, *tasks_[i].value);
      } else {
        ReadMethods(context_, *tasks_[i].value, domain_.tasks[i]);
      }
    }
  }

  Domain& domain_;
  Names& names_;
  Reporter& reporter_;
  Context context_;
  std::vector<Entry> derived_;
  std::vector<Entry> actions_;
  std::vector<Entry> tasks_;  // And trees.
};

// HDDL has no imports.
void LoadHddl(const std::string& path, const FileReader& read, Domain& domain, Reporter& reporter) {
  absl::StatusOr<std::string> text = read(path);
  domain.files.push_back({path});
  if (!text.ok()) return reporter.Error(Location{}, std::string{text.status().message()});
  if (text->size() > kMaxDomainBytes) {
    return reporter.Error(
        Location{}, Cat("the domain is larger than the limit of ", kMaxDomainBytes >> 20, " MiB"));
  }
  domain.files.front().text = *std::move(text);
  ReadHddlDomain(domain, reporter);
}

}  // namespace

LoadedDomain LoadDomain(const std::string& path, const FileReader& read) {
  const auto names = std::make_shared<Names>();
  const auto domain = std::make_shared<Domain>();
  domain->names = names;
  domain->text = std::make_shared<std::deque<std::string>>();
  Reporter reporter(kMaxDiagnostics);
  if (NotationOf(path) == Notation::kHddl) {
    LoadHddl(path, read, *domain, reporter);
  } else if (const std::optional<ParsedFiles> parsed =
                 ReadFiles(path, read, domain->files, reporter)) {
    Loader(*domain, *names, reporter).Run(*parsed);
  }
  if (reporter.failed()) return {nullptr, reporter.Diagnostics(domain->files)};
  WarnOfDeadChoices(*domain, reporter);
  WarnOfEndlessRecursion(*domain, reporter);
  WarnOfUnused(*domain, reporter);
  if (!domain->hddl) {  // These concern keys that HDDL does not have.
    WarnOfIdleKeysAlongside(*domain, reporter);
    WarnOfOwnSteps(*domain, reporter);
  }
  return {domain, reporter.Diagnostics(domain->files)};
}

LoadedDomain LoadDomain(std::span<const SourceFile> files) {
  if (files.empty()) return {nullptr, {{.message = "a domain needs at least one file"}}};
  NameMap<const SourceFile*> by_path;
  for (const SourceFile& file : files) {
    if (!by_path.try_emplace(JoinPath("", file.path), &file).second) {
      return {nullptr, {{.file = file.path, .message = "two files have this path"}}};
    }
  }
  return LoadDomain(
      files.front().path, [&](const std::string& path) -> absl::StatusOr<std::string> {
        if (const auto* file = Lookup(by_path, JoinPath("", path))) return (*file)->text;
        std::vector<std::string_view> paths;
        for (const SourceFile& file : files) paths.push_back(file.path);
        return absl::NotFoundError(
            Cat(Cite(path), " is not among the files given", DidYouMean(path, paths)));
      });
}

}  // namespace htn
