// Random values in the form of a problem's `state`. They are small and often equal, so that
// conditions go both ways and scores tie.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "tests/property/generate/vocabulary.h"

namespace htn::property {

// An int at the edge of some width, which overflows or wraps if it is mishandled.
std::string ExtremeInt(Random& random);

class DataWriter {
 public:
  // `objects` holds the ids of each type's own objects.
  DataWriter(Random& random, const Vocabulary& vocabulary, std::map<std::string, Texts> objects)
      : random_(random), vocabulary_(vocabulary), objects_(std::move(objects)) {}

  // Of an enum, or of an object type with its subtypes.
  Texts Members(const std::string& type) const;
  Node Value(const std::string& type);
  // Sets one entry of a variable in `values`, unless a key's type is empty.
  void SetEntry(const Symbol& variable, Node& values);
  // Sets any share of a variable's entries.
  void Fill(const Symbol& variable, Node& values);

 private:
  Node Position(bool hazard);

  Random& random_;
  const Vocabulary& vocabulary_;
  std::map<std::string, Texts> objects_;
  std::string map_;
};

}  // namespace htn::property
