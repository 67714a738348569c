# Soldiers advance until they see an enemy, and then fight from the best cover nearby.
domain: squads
types:
  Enemy: object
  Cover: object
state:
  here: vec3
  objective: vec3
  ammo: int = 10
world:
  pos[Enemy]: vec3
  spot[Cover]: vec3
  protection[Cover]: probability
sensed:
  sees[Enemy]: bool
derived:
  in_range(Enemy e): distance(here, pos[e]) < 40
  threat(Cover c): >-
    sum(1 / (1 + distance(pos[e], spot[c])) for e in Enemy if distance(pos[e], spot[c]) < 60)
  worth(Cover c): -10 * (1 - protection[c]) * threat(c) - 0.05 * distance(here, spot[c])
actions:
  run_to(vec3 goal): {until: "distance(here, goal) < 1", expect: here = goal}
  fire(Enemy e): {when: ammo > 0, while: "sees[e]", effect: ammo -= 1}
  reload: {effect: ammo = 10}
tasks:
  live:
    - {method: out_of_ammo, when: ammo == 0, interrupts: false, do: reload}
    - method: engage
      with: Enemy e
      when: in_range(e) and sees[e]
      score: -distance(here, pos[e])
      margin: 10
      interrupts: false
      do: take_cover, fire(e)
    - {method: advance, do: run_to(objective)}
  take_cover:
    - method: best
      with: Cover c
      when: distance(here, spot[c]) < 25
      score: worth(c)
      margin: 0.5
      do: "run_to(spot[c])"
    - {method: in_the_open}
