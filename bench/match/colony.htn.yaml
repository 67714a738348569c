# Colonists haul crates to depots, repair machines and sleep. A job has one colonist at a time.
domain: colony
types:
  Crate: object
  Machine: object
  Depot: object
state:
  here: vec3
  bed: vec3
  energy: float = 100
  carrying: bool
world:
  crate_at[Crate]: vec3
  machine_at[Machine]: vec3
  depot_at[Depot]: vec3
  broken[Machine]: bool
  claimed[Crate]: bool
  manned[Machine]: bool
derived:
  way_to(Machine m): distance(here, machine_at[m])
actions:
  walk(vec3 goal): {until: "distance(here, goal) < 2", expect: here = goal}
  repair(Machine m): {effect: "broken[m] = false, energy -= 10"}
  lift(Crate c): {effect: "carrying = true, energy -= 5"}
  unload: {when: carrying, effect: carrying = false}
  sleep: {effect: energy = 100}
  idle: {}
tasks:
  live:
    - method: deliver
      with: Depot d
      when: carrying
      score: -distance(here, depot_at[d])
      margin: 20
      interrupts: false
      do: "walk(depot_at[d]), unload"
    - method: rest
      when: energy < 20
      interrupts: false
      do: walk(bed), sleep
    - method: mend
      with: Machine m
      when: broken[m] and way_to(m) < 60
      score: -way_to(m)
      margin: 10
      interrupts: false
      holds: manned[m]
      do: "walk(machine_at[m]), repair(m)"
    - method: haul
      with: Crate c
      when: distance(here, crate_at[c]) < 50
      score: -distance(here, crate_at[c])
      margin: 10
      holds: claimed[c]
      do: "walk(crate_at[c]), lift(c)"
    - {method: wait, do: idle}
