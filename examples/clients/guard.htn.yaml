# A guard shoots the weakest enemy that is still standing, and otherwise patrols.
domain: guard
types: {Enemy: object}
state: {ammo: int = 6}
world:
  hp[Enemy]: int = 100
actions:
  patrol: {}
  reload: {effect: ammo = 6}
  fire(Enemy e):
    when: ammo > 0 and hp[e] > 0
    effect: ammo -= 1, hp[e] -= 10
tasks:
  behave:
    - method: fight
      with: Enemy e
      when: hp[e] > 0
      score: -hp[e]
      do: load_weapon, fire(e)
    - {method: keep_watch, do: patrol}
  load_weapon:
    - {method: already_loaded, when: ammo > 0}
    - {method: new_clip, do: reload}
