domain: wild
types:
  Thing: object
state:
  hunger: int = 3
world:
  taken[Thing]: bool
sensed:
  smell[Thing]: bool
actions:
  gnaw(Thing t): {effect: hunger -= 1}
  sleep: {}
tasks:
  roam:
    - {method: eat, with: Thing t, when: "hunger > 0 and smell[t] and not taken[t]", do: gnaw(t)}
    - {method: sleep, do: sleep}
