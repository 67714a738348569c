# The parts of keys.htn.yaml that the story with a push uses, without the cooldown.
domain: keys
actions:
  idle: {}
  work: {}
tasks:
  roar:
    - {method: roar, do: work}
    - {method: idle, cooldown: 1, do: idle}
