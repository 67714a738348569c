# Scored choices: floats, vectors and sums over many objects. `react` does it as a behaviour tree.
domain: cover
types:
  Enemy: object
  Cover: object
state:
  here: vec3
  reach: float = 60
  nerve: float
  ammo: int
world:
  pos[Enemy]: vec3
  spot[Cover]: vec3
  protection[Cover]: probability
derived:
  exposure(Cover c): (1 - protection[c]) * sum(1 / (1 + distance(pos[e], spot[c])) for e in Enemy)
  worth(Cover c): -exposure(c) - 0.002 * nerve * distance(here, spot[c])
actions:
  run_to(Cover c):
    effect: here = spot[c]
  reload:
    effect: ammo = 30
  fire(Enemy e):
    when: ammo > 0
    effect: ammo -= 1
  duck: {}
tasks:
  fight:
    - method: from_cover
      with: Cover c
      when: distance(here, spot[c]) <= reach
      score: worth(c)
      do: run_to(c), reload if ammo == 0, shoot
    - {method: pinned, do: duck}
  shoot:
    - method: nearest
      with: Enemy e
      score: -distance(here, pos[e])
      do: fire(e)
trees:
  react:
    selector:
      - sequence:
          - condition: nerve > 0.1
          - pick:
              with: Cover c
              when: distance(here, spot[c]) <= reach
              score: worth(c)
              then:
                sequence:
                  - do: run_to(c)
                  - selector: [{condition: ammo > 0}, {do: reload}]
                  - do: shoot
      - do: duck
