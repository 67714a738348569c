# The rules of docs/running-plans.md that rules.htn.yaml has no example of.
domain: miner
types: {Seam: object, Place: [home, mine]}
state:
  at: Place                      # the game's
  ore: int                       # the runner's
  night: bool
  has_pick: bool
world:
  richness[Seam]: float
  pick_taken: bool
  lift_up: bool
actions:
  walk_to(Place place): {expect: at = place}
  unpack: {}
  dig: {effect: ore += 1}
  sleep: {while: night}
  stand: {}
  work_at(Seam s): {}
  whistle: {}
  stretch: {}
  take_pick: {when: not pick_taken, effect: "pick_taken = true, has_pick = true"}
  return_pick: {when: has_pick, effect: "pick_taken = false, has_pick = false"}
  raise_lift: {effect: lift_up = true}
  ride_lift: {when: lift_up}
tasks:
  commute:
    - {method: already_there, when: at == mine, interrupts: false, do: dig}
    - {method: walk, do: "walk_to(mine), unpack, dig"}
  live:
    - {method: rest, when: night, do: sleep}
    - {method: idle, do: stand}
  prospect:
    - {method: richest, with: Seam s, score: "richness[s]", margin: 2, do: work_at(s)}
  fidget:
    - {method: whistle, weight: 3, do: whistle}
    - {method: stretch, weight: 1, do: stretch}
  borrow_pick:
    - {method: borrow, do: "take_pick, dig, return_pick", on_abort: return_pick}
  shift:
    - {method: whole_day, do: "unpack, labour, stand"}
  labour:
    - {method: by_hand, do: "stretch, dig"}
  work_lift:
    - {method: raise, do: raise_lift}
  go_up:
    - {method: ride, do: ride_lift}
