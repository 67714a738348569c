# Settlers who haul ore, walk their rounds and fight raiders, in a row of rooms with doors between.
# tests/client/runner/outpost.h is the game.
domain: outpost
types:
  Door: object
  Post: object
  Raider: object
  Item: object
  Ore: Item
  Medkit: Item
state:
  here: vec3
  hp: int = 100
  rounds: int = 6
  carrying: bool
  on_watch: bool
  searching: bool
  last_seen: vec3
world:
  depot: vec3
  delivered: int
  doorway[Door]: vec3
  open[Door]: bool
  post_at[Post]: vec3
  raider_at[Raider]: vec3
  health[Raider]: int = 100
  item_at[Item]: vec3
  claimed[Item]: bool
sensed:
  in_sight[Raider]: {type: bool, every: 0.2}
  rich[Ore]: {type: bool, every: never}
derived:
  gap(Raider r): distance(here, raider_at[r])
  is_before(Door d, vec3 goal): (here.x < doorway[d].x) != (goal.x < doorway[d].x)
actions:
  walk_to(vec3 goal):
    until: distance(here, goal) < 0.3
    expect: here = goal
    timeout: 10
  open_door(Door d):
    when: distance(here, doorway[d]) < 2
    until: open[d]
    expect: open[d] = true
    retry_after: 2
  pick_up(Ore o):
    when: distance(here, item_at[o]) < 1
    effect: carrying = true
    retry_after: 0
  unload:
    when: carrying
    effect: carrying = false, delivered += 1
  use(Medkit k):
    when: distance(here, item_at[k]) < 1
    expect: hp = 100
    interruptible: false
  shoot(Raider r):
    when: rounds > 0
    until: health[r] <= 0
    expect: rounds -= 1
    retry_after: 0
  reload: {expect: rounds = 6}
  swing(Raider r): {interruptible: false}
  wind_up: {}
  throw_at(Raider r): {}
  strafe: {}
  hum: {}
  shout: {optional: true}
  remember(Raider r):
    instant: true
    effect: last_seen = raider_at[r], searching = true
  give_up: {instant: true, effect: searching = false}
  look_around(float seconds): {}
  check(Post p): {}
  stretch: {}
tasks:
  live:
    - method: heal
      with: Medkit k
      when: hp < 40
      stay: hp < 70
      score: -distance(here, item_at[k])
      margin: 3
      holds: claimed[k]
      interrupts: true
      do: go(item_at[k]), use(k)
    - method: fight
      with: Raider r
      when: in_sight[r] and health[r] > 0
      while: in_sight[r]
      score: -gap(r)
      margin: 3
      interrupts: true
      do: remember(r), attack(r)
    - method: search
      when: searching
      interrupts: false
      do: shout, go(last_seen), look_around(random(0.5, 1.5)), give_up
    - method: deliver
      when: carrying
      interrupts: false
      do: go(depot), unload
    - method: haul
      with: Ore o
      when: not on_watch and not carrying
      score: (5 if rich[o] else 0) - distance(here, item_at[o])
      margin: 4
      holds: claimed[o]
      interrupts: false
      alongside: hum
      do: go(item_at[o]), pick_up(o)
    - method: patrol
      when: on_watch
      resume: true
      interrupts: false
      do: inspect(p) for p in Post
    - method: idle
      do: fidget
  attack(Raider r):
    - method: melee
      when: gap(r) < 1.5
      stay: gap(r) < 2.5
      do: swing(r)
    - method: grenade
      when: gap(r) > 4
      cooldown: 8
      interruptible: false
      do: wind_up, throw_at(r)
    - method: gunfire
      when: rounds > 0
      alongside: strafe
      do: shoot(r)
    - method: dry
      do: reload
  go(vec3 goal):
    - method: through_a_door
      with: Door d
      when: is_before(d, goal)
      let: side = vec3(1 if here.x < doorway[d].x else -1, 0, 0)
      score: -distance(here, doorway[d])
      limit: 1
      do: walk_to(doorway[d] - side), open_door(d), walk_to(doorway[d] + side), go(goal)
    - method: straight
      when: not any(is_before(d, goal) for d in Door)
      do: walk_to(goal)
  inspect(Post p):
    - method: walk_and_look
      do: go(post_at[p]), check(p)
  fidget:
    - {method: look, weight: 2, do: "look_around(random(0.5, 2.0))"}
    - {method: stretch, weight: 1, do: stretch}
