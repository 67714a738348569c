#include "planner/check/entries.h"

#include <algorithm>
#include <utility>

#include "planner/base/text.h"
#include "planner/model/names.h"

namespace htn {
namespace {

struct SectionForm {
  std::string_view key;
  std::string_view example;
};

// In the order of `Section`.
constexpr SectionForm kSections[] = {{"types", "Enemy: object"},
                                     {"state", "ammo: int"},
                                     {"world", "hp[Enemy]: int"},
                                     {"sensed", "visible[Enemy]: bool"},
                                     {"derived", "armed: ammo > 0"},
                                     {"actions", "fire(Enemy e):"},
                                     {"tasks", "fight:"},
                                     {"trees", "command:"}};

bool IsCallee(const Entry& entry) { return entry.section >= Section::kActions; }

class Merger {
 public:
  Merger(const ParsedFiles& parsed, std::span<const SourceFile> sources, Names& names,
         Reporter& reporter)
      : parsed_(parsed), sources_(sources), names_(names), reporter_(reporter) {}

  std::vector<Entry> Run() {
    for (const int file : parsed_.merge_order) {
      reporter_.Enter(file, sources_[file].text);
      names_.incomplete |= !parsed_.files[file].sections.understood();
      for (std::size_t section = 0; section < std::size(kSections); ++section) {
        Collect(file, static_cast<Section>(section));
      }
      ApplyOverrides(file);
    }
    std::vector<Entry> merged;
    for (const Entry& entry : entries_) {
      Uses& uses = UsesOf(entry);
      if (uses.replaced[entry.file]) continue;
      if (uses.winner == nullptr) {
        uses.winner = &entry;
        merged.push_back(entry);
      } else {
        ReportClash(*uses.winner, entry);
      }
    }
    return merged;
  }

 private:
  // The files that declare one name in one namespace.
  struct Uses {
    FileSet declared;
    FileSet replaced;
    const Entry* winner = nullptr;
  };

  Uses& UsesOf(const Entry& entry) { return uses_[IsCallee(entry)][entry.name]; }

  void Collect(int file, Section section) {
    const auto [key, example] = kSections[static_cast<int>(section)];
    const Node* map = parsed_.files[file].sections.Value(key);
    if (map == nullptr) return;
    names_.incomplete |= map->is_scalar() || (map->is_list() && !map->items.empty());
    ForEachEntry(map, Cat("lines such as '", example, "' under '", key, "', without dashes"),
                 reporter_, [&](const Node& name_node, const Node& value) {
                   const std::string_view text = name_node.text;
                   const std::string_view name = Trim(text.substr(0, text.find_first_of("([")));
                   if (CheckName(name, name_node, reporter_)) {
                     entries_.push_back({section, file, name, &name_node, &value});
                     UsesOf(entries_.back()).declared.set(file);
                   } else {
                     names_.excused[std::string(name)] = true;
                     names_.excused[std::string(name.substr(0, WordLength(name)))] = true;
                   }
                 });
  }

  void ApplyOverrides(int file) {
    const FileSet& imported = parsed_.files[file].imported;
    for (const Node& item : ItemsOf(parsed_.files[file].sections.Value("override"))) {
      if (item.is_list() || item.is_map()) Mismatch(item, "a name", reporter_);
      for (const std::string_view name : SplitAtCommas(item.text)) {
        bool redefined = false;
        for (auto& uses : uses_) {
          const auto found = uses.find(name);
          if (found == uses.end() || !found->second.declared[file]) continue;
          found->second.replaced |= imported;
          redefined |= (found->second.declared & imported).any();
        }
        if (!redefined && !names_.incomplete && !reporter_.full())
          ReportIdleOverride(file, item, name);
      }
    }
  }

  void ReportIdleOverride(int file, const Node& item, std::string_view name) {
    std::vector<std::string_view> imported;
    for (const Entry& entry : entries_) {
      if (parsed_.files[file].imported[entry.file]) imported.push_back(entry.name);
    }
    reporter_.Error(
        item, Cat("'override' lists ", Cite(name),
                  std::ranges::find(imported, name) != imported.end()
                      ? ", but this file does not redefine it"
                      : Cat(", but no imported file defines it", DidYouMean(name, imported))));
  }

  void ReportClash(const Entry& first, const Entry& second) {
    const bool imported = parsed_.files[second.file].imported[first.file];
    reporter_.Error(
        {second.file, second.key->line, second.key->column},
        Cat(Cite(second.name), " is already defined under '",
            kSections[static_cast<int>(first.section)].key, "' at ", sources_[first.file].path, ":",
            first.key->line, imported ? "; to replace it, list it in 'override'" : "; rename one"));
    names_.excused[std::string(second.name)] = true;
  }

  const ParsedFiles& parsed_;
  std::span<const SourceFile> sources_;
  Names& names_;
  Reporter& reporter_;
  std::vector<Entry> entries_;
  absl::flat_hash_map<std::string_view, Uses> uses_[2];  // Of values, and of callees.
};

}  // namespace

std::vector<Entry> MergeEntries(const ParsedFiles& parsed, std::span<const SourceFile> sources,
                                Names& names, Reporter& reporter) {
  return Merger(parsed, sources, names, reporter).Run();
}

bool CheckName(std::string_view name, const Node& node, Reporter& reporter) {
  if (name.size() > kMaxNameBytes) {
    reporter.Error(node, TooLong(name));
    return false;
  }
  if (IsName(name)) return true;
  if (node.is_list() || node.is_map()) return Mismatch(node, "a name", reporter);
  reporter.Error(node,
                 Cat(Cite(name),
                     IsReserved(name)
                         ? " is a reserved word; choose another name"
                         : " is not a name; use letters, digits and '_', and start with no digit"));
  return false;
}

}  // namespace htn
