#include "planner/hddl/fitting.h"

#include <algorithm>
#include <vector>

#include "planner/base/input_limits.h"
#include "planner/base/text.h"
#include "planner/hddl/glossary.h"

namespace htn::hddl {
namespace {

// Every declaration of each object that does not fit, as a typed list. The implied objects come
// with them, since new types could change what their uses suggest.
std::string ListMisfits(Items sections, Glossary& glossary) {
  const Source& source = glossary.source();
  const auto for_each_object = [&](absl::FunctionRef<void(const Item&, const Item*)> visit) {
    for (const Item& section : sections) {
      if (section.head() == kObjects) glossary.ForEachTyped(section.rest(), visit);
    }
  };
  std::vector<bool> is_misfit(source.symbol_count());
  for_each_object([&](const Item& name, const Item* written) {
    if (!glossary.IsName(name, "an object's name")) return;
    if (int& type = glossary[name.symbol].object_type; type == kNone) {
      type = glossary.ReadType(written);
    } else if (!glossary.Fits(name, written)) {
      is_misfit[name.symbol] = true;
    }
  });
  std::string list;
  if (std::find(is_misfit.begin(), is_misfit.end(), true) == is_misfit.end()) return list;
  for_each_object([&](const Item& name, const Item* written) {
    if (!is_misfit[name.symbol] && !glossary[name.symbol].is_implied) return;
    list += Cat(" ", source.TextOf(name), " - ",
                written == nullptr ? "object" : source.TextOf(*written));
  });
  return list;
}

}  // namespace

std::optional<std::string> FitDomain(const Domain& domain, std::string_view problem) {
  if (!domain.hddl || problem.size() > kMaxDocumentBytes) return std::nullopt;
  Reporter reporter;
  Source source(problem, reporter);
  const std::optional<Source::Definition> definition = source.Read(kProblem);
  if (!definition) return std::nullopt;
  Glossary glossary(source, domain);
  glossary.LearnDomain();
  const std::string misfits = ListMisfits(definition->sections, glossary);
  if (misfits.empty() || reporter.failed()) return std::nullopt;

  std::string text = domain.files.front().text;
  Source own(domain.files.front().text, reporter);
  const std::optional<Source::Definition> whole = own.Read(kDomain);
  if (!whole) return std::nullopt;
  text.insert(whole->whole->offset + whole->whole->size - 1, Cat("(:constants", misfits, ")"));
  return text;
}

}  // namespace htn::hddl
