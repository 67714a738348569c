# The parts of found.htn.yaml that the stories with a push use. `usual` and `outside` are edited.
domain: found
types: {Spot: object}
state:
  storm: bool
  danger: bool
  lit: bool = true
  home: Spot
world:
  loot[Spot]: bool
actions:
  idle: {}
  prepare: {}
  work: {}
  flee: {}
tasks:
  day:
    - {method: shelter, when: storm, do: flee}
    - {method: job, do: "prepare, chore"}
  chore:
    - {method: usual, do: idle}
  forage:
    - {method: at_home, when: "storm and loot[home]", do: flee}
    - {method: outside, when: lit and not danger, do: "prepare, work"}
