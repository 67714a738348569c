#include "planner/explain/ipc_format.h"

#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include "planner/model/spelling.h"

namespace htn {
namespace {

class IpcWriter {
 public:
  IpcWriter(const Domain& domain, const Objects& objects) : domain_(domain), objects_(objects) {}

  std::string Write(Words decomposition) && {
    Index(decomposition);
    text_.reserve(16 * decomposition.size());
    text_ += "==>\n";
    for (std::size_t id = 0; id < nodes_.size(); ++id) {
      if (!domain_.is_action(*nodes_[id].call)) continue;
      AddCall(id);
      text_ += '\n';
    }
    text_ += "root";
    AddSiblings(0, nodes_.size());
    for (std::size_t id = 0; id < nodes_.size(); ++id) {
      if (domain_.is_action(*nodes_[id].call)) continue;
      const Word method = *AddCall(id);
      const Task& task = domain_.task(*nodes_[id].call);
      text_ += " -> ";
      text_ += task.tree ? std::string_view("tree") : task.methods[method].name;
      AddSiblings(id + 1, nodes_[id].end);
    }
    text_ += "<==\n";
    return std::move(text_);
  }

 private:
  struct Node {
    const Word* call;
    std::size_t end;  // The id after its last descendant's.
  };

  void Index(Words words) {
    std::vector<std::pair<std::size_t, Word>> open;  // Tasks, with the children that they lack.
    for (const Word* word = words.data(); word != words.data() + words.size();) {
      const bool is_action = domain_.is_action(*word);
      nodes_.push_back({word, nodes_.size() + 1});
      word += CallSize(domain_, *word) + (is_action ? 0 : 2);
      if (!open.empty()) --open.back().second;
      if (!is_action) open.emplace_back(nodes_.size() - 1, word[-1]);
      for (; !open.empty() && open.back().second == 0; open.pop_back()) {
        nodes_[open.back().first].end = nodes_.size();
      }
    }
  }

  void AddId(std::size_t id) {
    std::array<char, 20> digits;
    text_.append(
        digits.data(),
        std::to_chars(digits.data(), digits.data() + digits.size(), id).ptr - digits.data());
  }

  // Returns the word after the call.
  const Word* AddCall(std::size_t id) {
    const Word* word = nodes_[id].call;
    const Definition& callee = domain_.callee(*word++);
    AddId(id);
    text_ += ' ';
    text_ += callee.name;
    for (int i = 0; i < callee.parameter_count; word += callee.locals[i++].type.width()) {
      text_ += ' ';
      if (domain_.hddl && std::cmp_less_equal(*word, objects_.ids.size())) {
        text_ += objects_.ids[*word - 1];
      } else {
        text_ += SpellValue(domain_, objects_, callee.locals[i].type, word);
      }
    }
    return word;
  }

  void AddSiblings(std::size_t first, std::size_t end) {
    for (std::size_t id = first; id < end; id = nodes_[id].end) {
      text_ += ' ';
      AddId(id);
    }
    text_ += '\n';
  }

  const Domain& domain_;
  const Objects& objects_;
  std::vector<Node> nodes_;  // By id.
  std::string text_;
};

}  // namespace

std::string FormatIpcPlan(const Domain& domain, const Objects& objects, Words decomposition) {
  return IpcWriter(domain, objects).Write(decomposition);
}

}  // namespace htn
