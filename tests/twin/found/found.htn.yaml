domain: found
types: {Hand: object, Spot: object}
state:
  storm: bool
  danger: bool
  lit: bool = true
  home: Spot
world:
  taken: bool
  gate_open: bool
  meeting: Spot
  loot[Spot]: bool
actions:
  idle: {}
  prepare: {}
  work: {}
  flee: {}
  queue: {}
  claim: {when: not taken, effect: taken = true}
  release: {effect: taken = false}
  blink: {effect: lit = false, expect: lit = true}
  read: {when: lit}
  provoke: {expect: danger = true}
  stow(Hand h): {by: h}
  drop(Hand h): {by: h}
  dig(Hand h): {by: h}
  invite: {effect: meeting = home}
  unbar: {effect: gate_open = true}
  enter: {when: gate_open}
  drop_off: {when: not storm, effect: "loot[meeting] = true"}
  sweep: {}
  report: {effect: gate_open = storm}
  escape: {when: danger}
  snuff: {expect: lit = false if not storm}
  lock_up: {}
  hail(Hand h): {by: h, when: "not loot[meeting]"}
tasks:
  borrow:
    - {method: take, when: not taken, do: "claim, pause, work, release"}
    - {method: go_without, do: idle}
  day:
    - {method: shelter, when: storm, do: flee}
    - {method: job, do: "prepare, chore"}
  chore:
    - {method: usual, do: work}
  study:
    - {method: by_lamp, do: "prepare, blink, read"}
  taunt:
    - {method: boldly, do: "keep_safe, provoke"}
  keep_safe:
    - {method: run, when: danger, do: flee}
    - {method: stay}
  forage:
    - {method: at_home, when: "storm and loot[home]", do: flee}
    - {method: outside, when: lit, do: "prepare, work"}
  mine(Hand a, Hand b):
    - {method: together, do: work, on_abort: "stow(a), drop(b)"}
  attend:
    - {method: invited, when: meeting != null, do: work}
    - {method: not_invited, do: idle}
  confirm:
    - {method: free, when: not taken}
    - {method: afraid, when: danger, do: flee}
  visit:
    - {method: by_gate, do: "queue, enter"}
    - {method: stay_out, do: idle}
  retire:
    - {method: to_bed, do: "snuff, unwind"}
  unwind:
    - {method: with_a_book, do: read}
    - {method: in_the_dark, do: idle}
  admit:
    - {method: by_hand, do: unbar}
  watch:
    - {method: on_duty, do: work, on_abort: report}
  shop:
    - {method: open, do: work, on_abort: "sweep, lock_up"}
  greet(Hand h):
    - {method: warmly, do: "hail(h), gossip"}
  gossip:
    - {method: indoors, when: storm, do: queue}
    - {method: outdoors, do: idle}
