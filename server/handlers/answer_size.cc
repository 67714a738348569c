#include "server/handlers/answer_size.h"

#include <utility>

#include "planner/model/lists.h"

namespace htn::server {
namespace {

constexpr std::int64_t kBytesPerAnswerItem = 400;
// A name stands alone and in its call's text: in the answer, in the reply, and as sent.
constexpr std::int64_t kBytesPerTextByte = 8;

class Measurer {
 public:
  Measurer(const Domain& domain, const Objects& objects) : domain_(domain), objects_(objects) {}

  AnswerSize Measure(const Result& result) && {
    AddResult(result);
    if (result.more_plans == nullptr) return size_;
    for (const Result& other : *result.more_plans) {
      Add(0);
      AddResult(other);
    }
    return size_;
  }

 private:
  void AddResult(const Result& result) {
    for (const Words calls : {result.steps, result.tasks_left}) {
      for (const Word* word = calls.data(); word != calls.data() + calls.size();) AddCall(word);
    }
    const Words tree = result.decomposition;
    for (const Word* word = tree.data(); word != tree.data() + tree.size();) {
      const Word callee = *word;
      AddCall(word);
      if (callee != kPause && !domain_.is_action(callee)) AddMethod(domain_.task(callee), word);
    }
    for (const Word* word = result.alongside.data();
         word != result.alongside.data() + result.alongside.size();)
      AddCall(word += 2);
    for (Words rest = result.holds; !rest.empty();
         rest = rest.subspan(1 + EntryView::Size(domain_, rest[1])))
      AddEntry(&rest[1]);
    for (const EntryView entry : EntryList(domain_, result.missing)) AddEntry(entry.words.data());
    size_.text_bytes += std::ssize(result.waits);
  }

  void AddEntry(const Word* entry) {
    Add(domain_.variables[*entry].name.size());
    ForEachKey(domain_, entry, [&](Type type, const Word* key) { AddValue(type, key); });
  }

  void Add(std::size_t text_bytes) {
    ++size_.items;
    size_.text_bytes += static_cast<std::int64_t>(text_bytes);
  }

  // These three move `word` past what they count.

  void AddValue(Type type, const Word*& word) {
    if (type.kind == Kind::kEnum) {
      Add(domain_.enums[type.index].members[*word].size());
    } else if (type.kind == Kind::kObject && *word != kNull &&
               std::cmp_less_equal(*word, objects_.ids.size())) {
      Add(objects_.ids[*word - 1].size());
    } else {
      Add(1);
    }
    word += type.width();
  }

  void AddCall(const Word*& word) {
    const Word number = *word++;
    if (number == kPause) return Add(1);
    const Definition& callee = domain_.callee(number);
    Add(callee.name.size());
    for (int i = 0; i < callee.parameter_count; ++i) AddValue(callee.locals[i].type, word);
    if (!domain_.is_action(number) || size_.items > kMaxAnswerItems) return;
    for (const auto& [key, text] : domain_.actions[number].meta) Add(key.size() + text.size());
  }

  void AddMethod(const Task& task, const Word*& word) {
    if (!task.tree) size_.text_bytes += std::ssize(task.methods[*word].name);
    word += 2;
  }

  const Domain& domain_;
  const Objects& objects_;
  AnswerSize size_;
};

}  // namespace

std::int64_t AnswerSize::memory_bytes() const {
  return items * kBytesPerAnswerItem + text_bytes * kBytesPerTextByte;
}

AnswerSize MeasureAnswer(const Domain& domain, const Objects& objects, const Result& result) {
  return Measurer(domain, objects).Measure(result);
}

}  // namespace htn::server
