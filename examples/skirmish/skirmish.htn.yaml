# Two kinds of agent. A squad runs the tree `command` (or `rush`), which hands out orders. A soldier
# runs the task `obey`, which carries out its order as health and ammunition allow.
domain: skirmish
types:
  Order: [hold, suppress, advance, breach, assault]
  Health: [healthy, wounded, dead]
  Ammo: [high, medium, low, empty]
  Team: [alpha, bravo]
  Squad: object
  Cover: object
  Unit: object
  Soldier: Unit
  Enemy: Unit
  Bunker: Enemy
state:
  squad: Squad                   # the squad that this agent commands or belongs to
  me: Soldier                    # null for a squad
  search_radius: float = 24      # metres: the longest bound
  assault_range: float = 18      # metres: from this near the enemy, go in
world:
  # The squads write these.
  order[Soldier]: Order
  goal[Squad]: Cover
  # The game reports the rest.
  squad_of[Soldier]: Squad
  team[Soldier]: Team
  pos[Unit]: vec3
  hp[Unit]: int = 100
  firepower[Unit]: float = 10
  pinned[Enemy]: bool
  in_sight[Soldier, Enemy]: bool
  behind[Soldier]: Cover
  rounds[Soldier]: int = 30
  magazines[Soldier]: int = 1
  rockets[Soldier]: int
  bandages[Soldier]: int
  spot[Cover]: vec3
  protection[Cover]: probability = 0.5
  rocket_range: float = 20
sensed:
  path_length[Cover]: float      # from the cover that the squad holds, around walls and water
derived:
  health(Unit u): dead if hp[u] <= 0 else wounded if hp[u] < 50 else healthy
  ammo(Soldier s): empty if rounds[s] == 0 else low if rounds[s] < 10 else medium if rounds[s] < 20 else high
  alive(Unit u): health(u) != dead
  ours(Soldier s): squad_of[s] == squad and alive(s)
  on_team(Soldier s, Team t): ours(s) and team[s] == t
  range(Soldier s, Enemy e): distance(pos[s], pos[e])
  can_shoot(Soldier s, Enemy e): alive(e) and in_sight[s, e]
  can_breach(Soldier s, Bunker b): rockets[s] > 0 and can_shoot(s, b) and range(s, b) <= rocket_range
  gap(Unit u, Cover c): distance(pos[u], spot[c])
  front(Cover c): min(gap(e, c) for e in Enemy if alive(e))
  # What the squad's weapons could do from a cover, less what the enemy's could do to it there.
  threat(Cover c): >
    sum(firepower[s] / (1 + gap(e, c)) for s in Soldier for e in Enemy if ours(s) and alive(e))
    - 8 * (1 - protection[c]) * sum(firepower[e] / (1 + gap(e, c)) for e in Enemy if alive(e))
actions:
  # A squad's. An order is nothing but its `effect`, which the soldiers' plans read.
  head_for(Cover c):
    instant: true
    effect: goal[squad] = c
  tell_all(Order o):
    instant: true
    effect: order[s] = o for s in Soldier if ours(s)
  tell_team(Team t, Order o):
    instant: true
    effect: order[s] = o for s in Soldier if on_team(s, t)
  tell(Soldier s, Order o):
    instant: true
    effect: order[s] = o
  wait(float seconds): {}
  wait_for_team(Team t, Cover c):
    until: all(behind[s] == c for s in Soldier if on_team(s, t))
  wait_for_rocket(Soldier s, Bunker b):
    until: rockets[s] == 0 or not alive(b)
    while: alive(s)
  # A soldier's. The game counts the rounds and the wounds, so these outcomes are only expected.
  run_to(Cover c):
    expect: behind[me] = c
  close_in(Enemy e): {}
  fire(Enemy e):
    when: ammo(me) != empty
    expect: rounds[me] -= min(rounds[me], 9)
  reload:
    when: magazines[me] > 0
    expect: magazines[me] -= 1, rounds[me] = 30
  launch(Bunker b):
    when: rockets[me] > 0
    expect: rockets[me] -= 1
  bandage:
    when: bandages[me] > 0
    expect: bandages[me] -= 1, hp[me] += 30
  duck: {}
trees:
  command:
    selector:
      - condition: not any(alive(e) for e in Enemy)
      # Finish the bound under way: one team fires while the other runs.
      - pick:
          with: Team t
          when:
            - not any(ours(s) and order[s] == assault for s in Soldier)
            - any(on_team(s, t) and behind[s] != goal[squad] for s in Soldier)
          then:
            do: tell_all(suppress), wait(1.5), tell_team(t, advance), wait_for_team(t, goal[squad])
      # Breach a bunker that is within reach of a rocket.
      - pick:
          with: Soldier gunner, Bunker b
          when: ours(gunner) and can_breach(gunner, b)
          then:
            do: tell_all(suppress), wait(1.5), tell(gunner, breach), wait_for_rocket(gunner, b)
      # Choose the next bound: a free cover that is nearer to the enemy.
      - pick:
          with: Cover c
          when:
            - front(goal[squad]) > assault_range
            - front(c) < front(goal[squad]) - 4
            - not any(goal[other] == c for other in Squad)
            - path_length[c] <= search_radius
          score: threat(c) - path_length[c]
          then:
            do: tell_all(suppress), head_for(c)
      # Bravo goes in under alpha's fire, or failing that everyone does.
      - sequence:
          - condition: any(on_team(s, bravo) for s in Soldier)
          - condition: any(on_team(s, alpha) and can_shoot(s, e) for s in Soldier for e in Enemy)
          - do: tell_team(alpha, suppress), tell_team(bravo, assault), wait(3)
      - do: rush
  rush:
    do: tell_all(assault), wait(3)
tasks:
  obey:
    - method: advance
      when: order[me] == advance and behind[me] != goal[squad]
      while: order[me] == advance
      do: run_to(goal[squad])
    - method: breach
      with: Bunker b
      when: order[me] in [breach, assault] and can_breach(me, b)
      interrupts: false
      while: alive(b)
      do: launch(b)
    - method: patch_up
      when: health(me) == wounded and behind[me] != null
      do: bandage
    - method: assault
      with: Enemy e
      when: order[me] == assault and alive(e)
      score: -range(me, e)
      margin: 4
      while: order[me] == assault and alive(e)
      do: close_in(e), ready_weapon, fire(e)
    - method: covering_fire
      with: Enemy e
      when: order[me] != hold and can_shoot(me, e)
      score: firepower[e] * (0.3 if pinned[e] else 1) / (1 + range(me, e))
      margin: 0.5
      while: can_shoot(me, e)
      do: ready_weapon, fire(e)
    - method: stay_down
      do: duck
  ready_weapon:
    - method: loaded
      when: ammo(me) in [high, medium]
    - method: reload
      do: reload
    - method: last_rounds
      when: ammo(me) == low
