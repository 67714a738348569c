domain: keys
types: {Post: object}
state: {danger: bool, tired: bool, hp: int = 100, friend: Post, tally: int}
world:
  taken: bool
  bell: bool
  luck[Post]: float
sensed:
  sees_it: bool
  alarm: {type: bool, every: 0}
actions:
  idle: {}
  work: {}
  flee: {}
  heal: {}
  visit(Post p): {}
  let_go: {effect: taken = false}
  sacrifice: {instant: true, effect: hp -= 90}
  count: {instant: true, effect: tally += 1}
  wait_for_it: {until: not taken}
  ring: {until: danger, effect: bell = true}
  listen: {until: bell, while: not bell}
  stand: {while: not alarm}
  wave: {optional: true, retry_after: 9}
  wish(Post p): {let: "r = random(0.0, 1.0)", effect: "luck[p] = r"}
  cheer: {when: "all(luck[a] != luck[b] for a in Post for b in Post if a != b)"}
tasks:
  use:
    - {method: hold, holds: taken, do: work}
    - {method: go_without, do: idle}
  grab:
    - {method: by_force, do: "let_go, use"}
  look_and_use:
    - {method: hold, when: sees_it, holds: taken, do: work}
    - {method: go_without, do: idle}
  cast:
    - {method: heal, when: hp < 20, interrupts: true, do: heal}
    - {method: spell, do: "sacrifice, count, work"}
  count_once:
    - {method: count, cooldown: 9, do: count}
    - {method: skip, do: idle}
  guard:
    - {method: flee, when: danger, while: danger, do: flee}
    - {method: patrol, resume: true, do: visit(p) for p in Post}
  call_on:
    - {method: flee, when: danger, while: danger, do: flee}
    - {method: visit, resume: true, do: "visit(friend), work"}
  roar:
    - {method: roar, cooldown: 9, do: work}
    - {method: idle, do: idle}
  toil:
    - {method: toil, when: not danger, stay: not tired, do: work}
  greet:
    - {method: greet, do: "wave, work", on_abort: wave}
  dream:
    - {method: dream, do: idle, alongside: wish(p) for p in Post}
  give_up:
    - {method: dream, do: idle, on_abort: wish(p) for p in Post}
