#include "examples/skirmish/replay.h"

#include <array>
#include <cmath>

#include "absl/strings/str_replace.h"
#include "examples/support/embedded.h"

namespace skirmish {
namespace {

using htn::examples::Embedded;
using nlohmann::json;

double Brief(double number) { return std::round(100 * number) / 100; }

json Describe(const Unit& unit) {
  constexpr std::array kKinds = {"red", "blue", "bunker"};
  return {{"name", unit.name},
          {"kind", kKinds[static_cast<int>(unit.kind)]},
          {"squad", unit.squad},
          {"label", unit.kind == Unit::Kind::kBunker ? "MG" : std::to_string(unit.rank + 1)}};
}

}  // namespace

void Replay::Record(const Battle& battle, const Intents& intents) {
  json frame = {{"shots", json::array()}};
  for (int i = 0; i < std::ssize(intents.units); ++i) {
    const Unit& unit = battle.unit(i);
    frame["units"].push_back({{"x", Brief(unit.pos.x)},
                              {"y", Brief(unit.pos.y)},
                              {"hp", unit.hp},
                              {"rounds", unit.rounds},
                              {"magazines", unit.magazines},
                              {"rockets", unit.rockets},
                              {"suppression", Brief(unit.suppression)},
                              {"order", intents.units[i].order},
                              {"step", intents.units[i].step}});
  }
  for (const Intent& squad : intents.squads) {
    frame["squads"].push_back({{"order", squad.order}, {"step", squad.step}});
  }
  for (const Shot& shot : battle.shots()) {
    frame["shots"].push_back(
        {{"from", shot.from}, {"to", shot.to}, {"rocket", shot.rocket}, {"hit", shot.hit}});
  }
  frames_.push_back(std::move(frame));
}

std::string Replay::Page(const Battle& battle, const std::string& title) const {
  json data = {{"title", title},
               {"verdict", battle.red_won() ? "Red takes the position" : "Blue holds the position"},
               {"tick", kTickSeconds},
               {"map", MapRows()},
               {"frames", frames_}};
  for (const Cover& cover : battle.forces().covers) {
    data["covers"].push_back({{"name", cover.name},
                              {"kind", std::string(1, cover.kind)},
                              {"x", cover.spot.x},
                              {"y", cover.spot.y},
                              {"protection", Brief(cover.protection)}});
  }
  for (const Squad& squad : battle.forces().squads) data["squads"].push_back(squad.name);
  for (const Unit& unit : battle.forces().units) data["units"].push_back(Describe(unit));

  // With no '<' in the data, no name can end its element.
  const std::string text = absl::StrReplaceAll(data.dump(), {{"<", "\\u003c"}});
  const std::string script =
      Embedded("skirmish/replay_field.js").text + Embedded("skirmish/replay.js").text;
  return absl::StrReplaceAll(Embedded("skirmish/replay.html").text,
                             {{"{{battle}}", text}, {"{{script}}", script}});
}

}  // namespace skirmish
