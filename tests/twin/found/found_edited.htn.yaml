# The parts of found.htn.yaml that the stories with a push use. Three methods are edited.
domain: found
types: {Spot: object}
state:
  storm: bool
  danger: bool
  lit: bool = true
  home: Spot
world:
  gate_open: bool
  loot[Spot]: bool
actions:
  idle: {}
  prepare: {}
  work: {}
  flee: {}
  queue: {}
  unbar: {effect: gate_open = true}
  enter: {when: gate_open}
tasks:
  day:
    - {method: shelter, when: storm, do: flee}
    - {method: job, do: "prepare, chore"}
  chore:
    - {method: usual, do: idle}
  forage:
    - {method: at_home, when: "storm and loot[home]", do: flee}
    - {method: outside, when: lit and not danger, do: "prepare, work"}
  visit:
    - {method: by_gate, do: "queue, enter"}
    - {method: stay_out, do: idle}
  admit:
    - {method: by_hand, when: lit, do: unbar}
