// A domain with a task for each of the keys that shape behaviour.
#pragma once

namespace htn::client {

inline constexpr const char* kArena = R"(domain: arena
types: {Thing: object}
state:
  alarm: bool
  arrived: bool
  steady: bool = true
  count: int
world:
  claimed[Thing]: bool
sensed:
  always: {type: bool, every: 0}
  seldom: {type: bool, every: 2}
  once: {type: bool, every: never}
  usual: bool
actions:
  idle: {}
  flee: {}
  aim: {}
  fire: {}
  roar: {}
  swing: {interruptible: false}
  walk: {until: arrived, while: steady, effect: count += 1}
  note: {instant: true, effect: count += 1}
  mark(Thing t): {instant: true, effect: count += 1}
  fetch(Thing t): {}
  strafe: {while: steady, effect: count += 1}
  hum: {until: arrived, timeout: 5, effect: count += 1}
  watch(Thing t): {}
tasks:
  chop:
    - {method: flee, when: alarm, do: flee}
    - {method: chop, do: "aim, swing, fire"}
  combo:
    - {method: flee, when: alarm, do: flee}
    - {method: combo, do: "aim, volley, idle"}
  volley:
    - {method: volley, interruptible: false, do: "fire, fire"}
  prowl:
    - {method: flee, when: alarm, while: alarm, do: flee}
    - {method: roar, cooldown: 10, do: roar}
    - {method: idle, do: idle}
  ambush:
    - {method: flee, when: alarm, while: alarm, do: flee}
    - {method: ambush, do: "aim, prowl"}
  scavenge:
    - {method: flee, when: alarm, do: flee}
    - {method: fetch, with: Thing t, holds: "claimed[t]", do: fetch(t)}
    - {method: idle, do: idle}
  tally:
    - {method: flee, when: alarm, do: flee}
    - {method: tally, do: "aim, note, note, idle"}
  count_up:
    - {method: lap, do: "note, pause, count_up"}
  gunfight:
    - {method: flee, when: alarm, do: flee}
    - {method: on_the_move, alongside: strafe, do: "aim, fire"}
  dawdle:
    - {method: humming, alongside: hum, do: idle}
  guard:
    - {method: watchful, alongside: watch(t) for t in Thing, do: idle}
  listen:
    - {method: flee, when: always or seldom or once or usual, do: flee}
    - {method: busy, do: "aim, fire, idle"}
)";

}  // namespace htn::client
