domain: skirmish.htn.yaml
cases:
  - name: of two like covers, the one with the shorter path wins, though it is further off
    plan: command
    objects: &field {Squad: [north], Cover: [start, left, right], Soldier: [s1, s2], Enemy: [e1], Bunker: [bunker]}
    state: &start
      squad: north
      me: s1
      goal: {north: start}
      squad_of: {s1: north, s2: north}
      team: {s2: bravo}
      behind: {s1: start, s2: start}
      pos: {e1: [60, 5, 0], bunker: [60, 0, 0]}
      spot: {left: [15, -4, 0], right: [15, 8, 0]}
    sensed: {path_length: {left: 23, right: 17}}
    expect: [tell_all(suppress), head_for(right)]
  - name: shelter from the enemy's weapons is worth a longer path
    plan: command
    objects: *field
    state: {<<: *start, protection: {left: 0.9, right: 0.2}}
    sensed: {path_length: {left: 18, right: 17}}
    expect: [tell_all(suppress), head_for(left)]
  - name: path lengths are asked of the game
    plan: command
    objects: *field
    state: *start
    expect: needs_facts
  - name: the team that is still behind runs under covering fire
    plan: command
    objects: *field
    state: {<<: *start, goal: {north: left}, behind: {s1: left, s2: start}}
    expect: [tell_all(suppress), wait(1.5), "tell_team(bravo, advance)", "wait_for_team(bravo, left)"]
  - name: a bunker within reach is breached
    plan: command
    objects: *field
    state: {<<: *start, rockets: {s2: 1}, rocket_range: 70, in_sight: [[s2, bunker]]}
    expect: [tell_all(suppress), wait(1.5), "tell(s2, breach)", "wait_for_rocket(s2, bunker)"]
  - name: with no cover in reach, one team assaults
    plan: command
    objects: *field
    state: {<<: *start, in_sight: [[s1, e1]]}
    sensed: {path_length: {left: 50, right: 50}}
    expect: ["tell_team(alpha, suppress)", "tell_team(bravo, assault)", wait(3)]
  - name: a soldier low on ammunition reloads, and fires at the enemy who is not yet pinned
    plan: obey
    objects: *field
    state: {<<: *start, order: {s1: suppress}, rounds: {s1: 3}, in_sight: [[s1, e1], [s1, bunker]], pinned: [e1]}
    expect: [reload, fire(bunker)]
  - name: a wounded soldier in cover sees to the wound first
    plan: obey
    objects: *field
    state: {<<: *start, order: {s1: suppress}, hp: {s1: 40}, bandages: {s1: 1}, in_sight: [[s1, e1]]}
    expect: [bandage]
  - name: a soldier with no ammunition stays down
    plan: obey
    objects: *field
    state: {<<: *start, order: {s1: assault}, rounds: {s1: 0}, magazines: {s1: 0}}
    expect: [duck]
  - name: an order to advance comes before a wound
    plan: obey
    objects: *field
    state: {<<: *start, order: {s1: advance}, goal: {north: left}, hp: {s1: 40}, bandages: {s1: 1}}
    expect: [run_to(left)]
  - name: an assault closes in on the nearest enemy, with the last rounds if need be
    plan: obey
    objects: *field
    state: {<<: *start, order: {s1: assault}, rounds: {s1: 3}, magazines: {s1: 0}}
    expect: [close_in(bunker), fire(bunker)]
  - name: a rushing soldier uses its rocket too
    plan: obey
    objects: *field
    state: {<<: *start, order: {s1: assault}, rockets: {s1: 1}, rocket_range: 70, in_sight: [[s1, bunker]]}
    expect: [launch(bunker)]
