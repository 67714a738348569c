// Builds documents and writes them as YAML.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "htn/document.h"

namespace htn::property {

using Texts = std::vector<std::string>;

// Braces, unlike a function's arguments, are evaluated in order, so pieces may be drawn at random.
std::string Cat(std::initializer_list<std::string_view> pieces);
std::string Join(const Texts& texts);  // With commas.

Node Scalar(std::string text);
Node ListOf(const std::vector<Node>& items);
Node ListOf(const Texts& texts);

// The value under a map's key, or null.
const Node* Find(const Node& map, std::string_view key);
void Erase(Node& map, std::string_view key);
// The value under `key`, added as an empty map if there is none.
Node& At(Node& map, std::string_view key);
void Put(Node& map, std::string_view key, Node value);
void Put(Node& map, std::string_view key, std::string text);
void Put(Node& map, std::string_view key, const Texts& texts);  // Nothing if there are none.

std::string WriteYaml(const Node& map);

}  // namespace htn::property
