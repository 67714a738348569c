#include "planner/verify/plan_reader.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "planner/base/name_map.h"
#include "planner/base/text.h"
#include "planner/model/names.h"

namespace htn::hddl {
namespace {

using Line = std::span<const std::string_view>;

constexpr std::string_view kStart = "==>";
constexpr std::string_view kEnd = "<==";

template <class IsGap>
void AddWords(std::string_view line, IsGap is_gap, std::vector<std::string_view>& words) {
  for (auto at = line.begin(); (at = std::find_if_not(at, line.end(), is_gap)) != line.end();) {
    const auto start = std::exchange(at, std::find_if(at, line.end(), is_gap));
    words.emplace_back(start, at);
  }
}

// Some planners put a call in parentheses.
void SplitWords(std::string_view line, std::vector<std::string_view>& words) {
  words.clear();
  AddWords(
      line, [](char c) { return IsSpace(c) || c == '(' || c == ')'; }, words);
}

class PlanReader {
 public:
  PlanReader(const Domain& domain, const Objects& objects, WrittenPlan& plan)
      : domain_(domain), objects_(objects), plan_(plan) {
    for (Word number = 0; const std::string& id : objects.ids) {
      numbers_[absl::AsciiStrToLower(id)] = ++number;
    }
  }

  std::optional<Flaw> Read(std::string_view text) {
    const std::vector<std::string_view> lines = SplitLines(text);
    auto line = std::ranges::find_if(lines, [](auto each) { return Trim(each).ends_with(kStart); });
    if (line == lines.end()) return Flaw{1, "there is no plan: no line is '==>'"};
    positions_.reserve(lines.end() - line);
    std::vector<std::string_view> words;
    for (; line != lines.end(); ++line) {
      const bool is_start = std::exchange(plan_.last_line, line - lines.begin() + 1) == 0;
      SplitWords(*line, words);
      if (is_start || words.empty()) continue;
      if (words.front() == kEnd) break;
      std::string mistake = ReadLine(words);
      if (!mistake.empty()) return Flaw{plan_.last_line, std::move(mistake)};
    }
    return Link();
  }

 private:
  // These return the mistake, if there is one.
  std::string ReadLine(Line words) {
    WrittenPlan::Entry entry{
        .line = plan_.last_line, .id = words.front(), .call = plan_.calls.size()};
    words = words.subspan(1);
    if (EqualIgnoringCase(entry.id, "root")) {
      if (plan_.root.line != 0) return Cat("line ", plan_.root.line, " is already the root");
      SetChildren(plan_.root = entry, words);
      return "";
    }
    Line call(words.begin(), std::ranges::find(words, "->"));
    if (call.empty()) return "expected an id and then an action or a task";
    if (call.size() < words.size()) {
      if (call.size() + 1 == words.size()) return "a method must follow '->'";
      entry.method = words[call.size() + 1];
      SetChildren(entry, words.subspan(call.size() + 2));
    }
    if (call.front().find('[') != std::string_view::npos && !FindCallee(domain_, call.front())) {
      call = SplitAtBrackets(call);
      if (call.empty()) return "expected an id and then an action or a task";
    }
    // Some planners wrap the initial network in a task of their own.
    if (call.front() == "__top" && !top_ && !FindCallee(domain_, call.front())) {
      top_ = entry;
      return "";
    }
    if (const auto [first, added] = positions_.try_emplace(entry.id, plan_.entries.size());
        !added) {
      return Cat("the id ", Cite(entry.id), " is already used on line ",
                 plan_.entries[first->second].line);
    }
    plan_.entries.push_back(entry);
    return ReadCall(call, entry.method.empty());
  }

  // Some planners write a call as `name[a,b]`.
  Line SplitAtBrackets(Line call) {
    const auto is_mark = [](char c) { return c == '[' || c == ',' || c == ']'; };
    pieces_.clear();
    for (const std::string_view word : call) AddWords(word, is_mark, pieces_);
    return pieces_;
  }

  std::string ReadCall(Line call, bool is_action) {
    const std::string_view name = call.front();
    const std::optional<int> callee = FindCallee(domain_, name);
    if (!callee) {
      return Cat("unknown ", is_action ? "action " : "task ", Cite(name),
                 DidYouMean(name, CalleeNames(domain_)));
    }
    if (domain_.is_action(*callee) != is_action) {
      return Cat(Cite(name), is_action ? " is a task, so '->' and a method must follow it"
                                       : " is an action, so it has no method");
    }
    if (const std::size_t count = domain_.callee(*callee).parameter_count;
        count != call.size() - 1) {
      return Cat(Cite(name), " takes ", Count(count, "argument"), ", but here it has ",
                 call.size() - 1);
    }
    plan_.calls.push_back(*callee);
    for (const std::string_view id : call.subspan(1)) {
      absl::AsciiStrToLower(&(folded_ = id));
      const Word* number = Lookup(numbers_, folded_);
      if (number == nullptr) return Cat("unknown object ", Cite(id), DidYouMean(id, objects_.ids));
      plan_.calls.push_back(*number);
    }
    return "";
  }

  void SetChildren(WrittenPlan::Entry& entry, Line ids) {
    entry.first_child = child_ids_.size();
    entry.child_count = ids.size();
    child_ids_.insert(child_ids_.end(), ids.begin(), ids.end());
  }

  std::optional<Flaw> Link() {
    WrittenPlan::Entry& root = plan_.root;
    if (root.line == 0) return Flaw{plan_.last_line, "the plan has no 'root' line"};
    if (top_ && root.child_count == 1 && child_ids_[root.first_child] == top_->id) root = *top_;
    plan_.children.resize(child_ids_.size());
    std::optional<Flaw> flaw = LinkChildren(root);
    for (auto entry = plan_.entries.begin(); !flaw && entry != plan_.entries.end(); ++entry) {
      flaw = LinkChildren(*entry);
    }
    return flaw;
  }

  std::optional<Flaw> LinkChildren(const WrittenPlan::Entry& entry) {
    for (std::size_t i = entry.first_child; i < entry.first_child + entry.child_count; ++i) {
      const auto found = positions_.find(child_ids_[i]);
      if (found == positions_.end())
        return Flaw{entry.line, Cat("no line has the id ", Cite(child_ids_[i]))};
      plan_.children[i] = found->second;
    }
    return std::nullopt;
  }

  const Domain& domain_;
  const Objects& objects_;
  WrittenPlan& plan_;
  NameMap<Word> numbers_;  // Of the objects, by their ids in lower case.
  std::string folded_;
  std::vector<std::string_view> pieces_;
  absl::flat_hash_map<std::string_view, std::size_t> positions_;
  std::vector<std::string_view> child_ids_;
  std::optional<WrittenPlan::Entry> top_;
};

}  // namespace

std::optional<Flaw> ReadPlan(const Domain& domain, const Objects& objects, std::string_view text,
                             WrittenPlan& plan) {
  return PlanReader(domain, objects, plan).Read(text);
}

}  // namespace htn::hddl
