#include "tests/property/generate/yaml.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"

namespace htn::property {
namespace {

// No generated text holds a single quote or a line break.
void WriteScalar(const std::string& text, std::string& out) {
  const bool plain = std::all_of(text.begin(), text.end(), [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '_' || letter == '.';
  });
  out += plain ? text : Cat({"'", text, "'"});
}

// A line for each item of the outer `block_levels` levels, and flow style within those.
void Write(const Node& node, int block_levels, const std::string& indent, std::string& out) {
  const bool map = node.shape == Node::Shape::kMap;
  if (!map && node.shape != Node::Shape::kList) return WriteScalar(node.text, out);
  const bool block = block_levels > 0 && !node.items.empty();
  if (!block) out += map ? '{' : '[';
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    if (block) out += Cat({"\n", indent, map ? "" : "- "});
    if (!block && i > 0) out += ", ";
    if (map) {
      WriteScalar(node.items[i++].text, out);
      out += ": ";
    }
    Write(node.items[i], block_levels - 1, indent + "  ", out);
  }
  if (!block) out += map ? '}' : ']';
}

}  // namespace

std::string Cat(std::initializer_list<std::string_view> pieces) {
  std::string text;
  for (const std::string_view piece : pieces) text += piece;
  return text;
}

std::string Join(const Texts& texts) { return absl::StrJoin(texts, ", "); }

Node Scalar(std::string text) { return {Node::Shape::kScalar, std::move(text)}; }

Node ListOf(const std::vector<Node>& items) {
  return {.shape = Node::Shape::kList, .items = items};
}

Node ListOf(const Texts& texts) {
  Node list{Node::Shape::kList};
  for (const std::string& text : texts) list.items.push_back(Scalar(text));
  return list;
}

const Node* Find(const Node& map, std::string_view key) {
  for (std::size_t i = 0; i < map.items.size(); i += 2) {
    if (map.items[i].text == key) return &map.items[i + 1];
  }
  return nullptr;
}

void Erase(Node& map, std::string_view key) {
  for (auto item = map.items.begin(); item != map.items.end(); item += 2) {
    if (item->text == key) return void(map.items.erase(item, item + 2));
  }
}

Node& At(Node& map, std::string_view key) {
  map.shape = Node::Shape::kMap;
  for (std::size_t i = 0; i < map.items.size(); i += 2) {
    if (map.items[i].text == key) return map.items[i + 1];
  }
  map.items.push_back(Scalar(std::string(key)));
  return map.items.emplace_back(Node{Node::Shape::kMap});
}

void Put(Node& map, std::string_view key, Node value) { At(map, key) = std::move(value); }

void Put(Node& map, std::string_view key, std::string text) {
  Put(map, key, Scalar(std::move(text)));
}

void Put(Node& map, std::string_view key, const Texts& texts) {
  if (!texts.empty()) Put(map, key, ListOf(texts));
}

std::string WriteYaml(const Node& map) {
  std::string text;
  Write(map, 3, "", text);
  return text.substr(text.starts_with('\n') ? 1 : 0) + "\n";
}

}  // namespace htn::property
