domain: watch
types: {Post: object, Item: object}
state: {danger: bool, gap: float = 3}
world:
  claimed[Item]: bool
sensed:
  is_dark: {type: bool, every: never}
actions:
  visit(Post p): {}
  flee: {}
  roar: {}
  claw: {}
  fetch(Item i): {}
  hum: {}
  punch: {}
  approach: {}
  wait(int beats): {}
tasks:
  guard:
    - {method: flee, when: danger, while: danger, do: flee}
    - {method: patrol, resume: true, do: visit(p) for p in Post}
  rage:
    - {method: roar, cooldown: 10, do: roar}
    - {method: claw, do: claw}
  scavenge:
    - {method: fetch, with: Item i, holds: "claimed[i]", do: fetch(i), alongside: hum}
    - {method: approach, do: approach}
  box:
    - {method: close_in, when: gap < 5, stay: gap < 6, do: punch}
    - {method: far_off, do: approach}
  loiter:
    - {method: wait, when: not is_dark, do: "wait(random(1, 1000)), wait(random(1, 1000))"}
