# Tasks around `crafting` and `blind`, for measuring the cache, recursion and runaway searches.
domain: village
import: [crafting.htn.yaml, blind.htn.yaml]
state:
  hunger: int
  mood: int
  level: int
actions:
  eat: {}
  cheer:
    effect: mood += 1
  climb_down:
    effect: level += 1
  climb_up:
    effect: level -= 1
tasks:
  # It never reads `mood`, and only compares `hunger`.
  work:
    - {method: hungry, when: hunger >= 50, do: eat}
    - {method: build, do: build_railway}
  open_line:
    - method: build
      do: eat, build_railway, cheer
  rob_bank:
    - method: crack
      do: crack, eat
  rob_shop:
    - method: crack
      do: cheer, crack
  descend(int floors):
    - {method: bottom, when: floors == 0}
    - method: deeper
      when: floors > 0
      do: climb_down, descend(floors - 1), climb_up
  # With an `offset` over 4,095, it tries all 2^48 combinations.
  crack_vault:
    - method: turns
      do: spin, spin, spin, spin, open_safe
  spin:
    - method: turns
      do: dial, dial, dial, dial, dial, dial, dial, dial, dial, dial, dial, dial
