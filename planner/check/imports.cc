#include "planner/check/imports.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "planner/base/name_map.h"
#include "planner/base/text.h"
#include "planner/document/json_reader.h"
#include "planner/document/keys.h"
#include "planner/document/notation.h"
#include "planner/document/yaml_reader.h"

namespace htn {
namespace {

class Importer {
 public:
  Importer(const FileReader& read, std::vector<SourceFile>& sources, Reporter& reporter)
      : read_(read), sources_(sources), reporter_(reporter) {}

  std::optional<ParsedFiles> Run(const std::string& path) {
    absl::StatusOr<std::string> text = read_(path);
    if (text.ok()) {
      Add(path, *std::move(text));
    } else {
      sources_.push_back({path});
      Fail({}, std::string{text.status().message()});
    }
    if (!complete_) return std::nullopt;
    return std::move(result_);
  }

 private:
  void Fail(Location location, std::string message) {
    reporter_.Error(location, std::move(message));
    complete_ = false;
  }

  int Add(const std::string& path, std::string text) {
    const int index = static_cast<int>(sources_.size());
    indexes_[JoinPath("", path)] = index;
    bytes_ += text.size();
    const bool fits = bytes_ <= kMaxDomainBytes;
    sources_.push_back({path, fits ? std::move(text) : ""});
    reporter_.Enter(index, sources_[index].text);
    std::optional<Node> root;
    if (fits) {
      root = NotationOf(path) == Notation::kJson ? ReadJson(reporter_)
                                                 : ReadYaml(reporter_, alias_bytes_left_);
    } else {
      Fail({index},
           Cat("the domain's files are larger than the limit of ", kMaxDomainBytes >> 20, " MiB"));
    }
    complete_ &= root.has_value();
    ParsedFile& file = result_.files.emplace_back(std::move(root).value_or(Node{}), reporter_);
    unfinished_.push_back(index);
    for (const Node& item : ItemsOf(file.sections.Value("import"))) {
      if (bytes_ > kMaxDomainBytes || reporter_.full()) break;
      if (const std::optional<int> imported = Import(index, item)) {
        file.imported |= result_.files[*imported].imported;
        file.imported.set(*imported);
      }
    }
    unfinished_.pop_back();
    result_.merge_order.push_back(index);
    return index;
  }

  std::optional<int> Import(int importer, const Node& item) {
    const auto fail = [&](std::string message) {
      Fail({importer, item.line, item.column}, std::move(message));
      return std::nullopt;
    };
    if (!item.is_scalar()) return fail(Cat("expected a file's path, but found ", Describe(item)));
    const std::string path = JoinPath(sources_[importer].path, item.text);
    if (const int* known = Lookup(indexes_, path)) {
      const auto start = std::ranges::find(unfinished_, *known);
      if (start == unfinished_.end()) return *known;
      std::string cycle;
      for (const int file : std::span(start, unfinished_.end()))
        cycle += Cat(sources_[file].path, " -> ");
      return fail(Cat("imports form a cycle: ", cycle, sources_[*known].path));
    }
    if (sources_.size() == kMaxFiles) return fail(Cat("more files than the limit of ", kMaxFiles));
    absl::StatusOr<std::string> text = read_(path);
    if (text.ok()) return Add(path, *std::move(text));
    return fail(Cat("cannot import ", Cite(item.text), ": ", std::string{text.status().message()}));
  }

  const FileReader& read_;
  std::vector<SourceFile>& sources_;
  Reporter& reporter_;
  ParsedFiles result_;
  NameMap<int> indexes_;
  std::vector<int> unfinished_;
  std::size_t bytes_ = 0;
  std::size_t alias_bytes_left_ = kMaxAliasBytes;
  bool complete_ = true;
};

}  // namespace

ParsedFile::ParsedFile(Node document, Reporter& reporter)
    : root(std::move(document)), sections(root, kDomainKeys, "a domain", reporter) {}

std::optional<ParsedFiles> ReadFiles(const std::string& path, const FileReader& read,
                                     std::vector<SourceFile>& sources, Reporter& reporter) {
  return Importer(read, sources, reporter).Run(path);
}

std::string JoinPath(std::string_view file, std::string path) {
  std::string base(file);
  std::ranges::replace(base, '\\', '/');
  std::ranges::replace(path, '\\', '/');
  return (std::filesystem::path(base).parent_path() / path).lexically_normal().generic_string();
}

}  // namespace htn
