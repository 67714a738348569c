#include "wire/packer.h"

#include <algorithm>

namespace htn::wire {

void Packer::Append(Words words) {
  WidenTo(NarrowestWidth(words));
  AppendNarrowed(words, width_, bytes_);
}

void Packer::Append(PackedWords words) {
  WidenTo(words.width);
  if (words.width == width_) {
    bytes_ += words.bytes;
    return;
  }
  std::vector<Word> some;
  for (std::size_t begin = 0; begin < words.size(); begin += kPackedAtOnce) {
    words.Unpack(begin, std::min(begin + kPackedAtOnce, words.size()), some);
    AppendNarrowed(some, width_, bytes_);
  }
}

Packer Packer::With(Words last) const {
  Packer all;
  all.WidenTo(std::max(width_, NarrowestWidth(last)));
  all.Reserve((packed().size() + last.size()) * all.width_);
  all.Append(packed());
  AppendNarrowed(last, all.width_, all.bytes_);
  return all;
}

void Packer::WidenTo(int width) {
  if (width <= width_) return;
  const std::string narrow = std::exchange(bytes_, {});
  Append(PackedWords{narrow, std::exchange(width_, width)});
}

void ListPacker::Reserve(std::size_t lists) {
  sizes_.Reserve(lists);
  words_.Reserve(lists * kFewWords);
  latest_sizes_.reserve(std::min(lists, kPackedAtOnce + 1));
  latest_words_.reserve(std::min(lists * kFewWords, kPackedAtOnce + kFewWords));
}

void ListPacker::AddWords(Words list) {
  if (latest_sizes_.size() + latest_words_.size() + list.size() > kPackedAtOnce) {
    PackLatest();
    return words_.Append(list);
  }
  latest_words_.insert(latest_words_.end(), list.begin(), list.end());
}

void ListPacker::Add(const ListPacker& later) {
  PackLatest();
  sizes_.Append(later.sizes_.packed());
  words_.Append(later.words_.packed());
  latest_sizes_ = later.latest_sizes_;
  latest_words_ = later.latest_words_;
}

void ListPacker::PackLatest() {
  sizes_.Append(latest_sizes_);
  words_.Append(latest_words_);
  latest_sizes_.clear();
  latest_words_.clear();
}

}  // namespace htn::wire
