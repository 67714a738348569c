#include "tests/property/generate/data_writer.h"

#include <algorithm>

namespace htn::property {

std::string ExtremeInt(Random& random) {
  return random.OneOf({"9223372036854775807", "9223372036854775806", "-9223372036854775807",
                       "-9223372036854775808", "4611686018427387904", "4611686018427387903",
                       "-4611686018427387904", "3074457345618258602", "9007199254740993",
                       "4294967296", "2147483648", "2147483647", "-2147483649", "65536", "32768",
                       "256", "128", "-129"});
}

Texts DataWriter::Members(const std::string& type) const {
  if (!IsObject(type)) return vocabulary_.enums.at(type);
  Texts members;
  for (const auto& [kind, ids] : objects_) {
    if (Fits(kind, type)) members.insert(members.end(), ids.begin(), ids.end());
  }
  return members;
}

Node DataWriter::Value(const std::string& type) {
  const bool hazard = random_.Percent(vocabulary_.style.hazards);
  if (type == "bool") return Scalar(random_.Percent(65) ? "true" : "false");
  if (type == "int") {
    return Scalar(hazard ? ExtremeInt(random_) : random_.Numeral(random_.Percent(10) ? -2 : 0, 4));
  }
  if (type == "float") {
    return Scalar(hazard ? random_.OneOf({"1e308", "-1e308", "1e17", "1e-300", "-0.0"})
                         : random_.OneOf({"0", "0.1", "0.5", "1", "1.5", "2", "2.25", "-1", "3"}));
  }
  if (type == "probability") return Scalar(random_.OneOf({"0", "0.25", "0.5", "0.9", "1"}));
  if (type == "vec3" && vocabulary_.style.nearness > 0) return Position(hazard);
  if (type == "vec3") {
    return ListOf(Texts{random_.Numeral(0, 2), random_.Numeral(0, 1), Value("float").text});
  }
  const Texts members = Members(type);
  if (members.empty() || (hazard && IsObject(type))) return {Node::Shape::kNothing, "null"};
  return Scalar(random_.Pick(members));
}

// The index's cells are a power of two wide, so whole numbers lie on their borders. Each writer has
// its own kind of map: small, wide, far from the origin, or all in one place.
Node DataWriter::Position(bool hazard) {
  if (map_.empty()) map_ = random_.OneOf({"small", "wide", "wide", "wide", "far", "one place"});
  const auto coordinate = [&]() -> std::string {
    if (hazard && random_.Percent(10)) return random_.OneOf({"1e308", "-1e200", "2e15", "1e-300"});
    if (map_ == "one place") return random_.Percent(97) ? "8" : "40";
    const int whole = map_ == "small" ? random_.Between(0, 3) : random_.Between(-16, 16);
    if (map_ == "far") return std::to_string(300'000'000'000'000 + whole);
    return std::to_string(whole) + random_.OneOf({"", "", "", ".5", ".999999999999999"});
  };
  return ListOf(Texts{coordinate(), random_.Percent(80) ? "0" : coordinate(), coordinate()});
}

void DataWriter::SetEntry(const Symbol& variable, Node& values) {
  Texts path = {variable.name};
  for (const std::string& key : variable.keys) {
    const Texts members = Members(key);
    if (members.empty()) return;
    path.push_back(random_.Pick(members));
  }
  Node* entry = &values;
  for (const std::string& key : path) entry = &At(*entry, key);
  *entry = Value(variable.type);
}

void DataWriter::Fill(const Symbol& variable, Node& values) {
  int entries = 1;
  for (const std::string& key : variable.keys) entries *= static_cast<int>(Members(key).size());
  entries = std::min(entries, 24);
  const int least = IsObject(variable.type) || random_.Percent(70) ? entries : 0;
  for (int count = random_.Between(least, entries * 2); count > 0; --count) {
    SetEntry(variable, values);
  }
}

}  // namespace htn::property
