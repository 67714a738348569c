# The tokens beside this file hold its version, so not a byte of it may change.
domain: miner
types: {Place: [home, mine], Pile: object, Worker: object}
state:
  at: Place = home
  danger: bool
  ore: int
  laps: int
  loaded[Worker]: bool
world:
  open: bool = true
  taken[Pile]: bool
  far[Pile]: float
actions:
  mount: {}
  ride(Place p): {expect: at = p}
  dismount: {}
  dig: {when: at == mine, effect: ore += 1}
  flee: {}
  rest: {}
  light: {}
  douse: {}
  lap: {effect: laps += 1}
  stamp(int n): {}
  claim(Pile p): {when: "not taken[p]", effect: "taken[p] = true"}
  haul(Pile p): {}
  release(Pile p): {effect: "taken[p] = false"}
  lift(Worker w): {by: w, effect: "loaded[w] = true"}
  drop(Worker w): {by: w, when: "loaded[w]", effect: "loaded[w] = false, ore += 1"}
tasks:
  go(Place p):
    - {method: already_there, when: at == p}
    - {method: ride, do: "mount, ride(p), dismount"}
  work:
    - {method: escape, when: danger, do: flee}
    - {method: mine, do: "go(mine), dig"}
  stock:
    - {method: enough, when: ore > 0, do: rest}
    - {method: more, do: "dig, dig, dig"}
  fetch:
    - method: nearest
      with: Pile p
      when: open and not taken[p]
      score: -far[p]
      while: open
      do: claim(p), haul(p), release(p)
      on_abort: release(p)
  hurry:
    - {method: escape, when: danger, do: flee}
    - {method: fetch, do: fetch}
  errand:
    - {method: only, do: "check, stamp(1), check"}
  check:
    - {method: escape, when: danger, do: flee}
    - {method: calm}
  guard:
    - {method: escape, when: danger, do: flee}
    - {method: relieved, when: laps > 0, do: rest}
    - {method: watch, do: "light, patrol", on_abort: douse}
  patrol:
    - {method: leg, do: "lap, pause, patrol"}
  trip:
    - {method: only, do: "work, pause, stamp(5)"}
  shift:
    - {method: only, do: "stamp(7), pause, stamp(8), stamp(9)"}
  carry:
    - {method: everyone, do: "lift(w) for w in Worker, drop(w) for w in Worker"}
  pace:  # Only the rule against repeating an ancestor ends it.
    - {method: leave, do: "ride(mine), pace"}
    - {method: return, do: "ride(home), pace"}
    - {method: stop}
trees:
  decide:
    selector:
      - sequence: [{condition: danger}, {do: flee}]
      - sequence:
          - condition: open
          - pick: {with: Pile p, when: "not taken[p]", then: {do: "claim(p), haul(p)"}}
          - do: rest
