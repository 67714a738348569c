domain: builders.htn.yaml
cases:
  - name: the nearest pile, and only what is missing
    plan: work
    objects: &piles {Pile: [far, near]}
    state: &yard {left: {far: 9, near: 9}, spot: {far: [20, 0, 0], near: [5, 0, 0]}, to_fetch: {stone: 3}}
    expect: [walk_to(near), "take(near, 3)", walk_to_site, unload]
  - name: a claimed pile is left alone
    plan: work
    objects: *piles
    state: {<<: *yard, claimed: [near], to_fetch: {stone: 9}}
    expect: [walk_to(far), "take(far, 4)", walk_to_site, unload]
  - name: a load is delivered first
    plan: work
    objects: *piles
    state: {<<: *yard, load: 2}
    expect: [walk_to_site, unload]
  - name: with every pile claimed, a worker builds
    plan: work
    objects: *piles
    state: {<<: *yard, claimed: [far, near], ready: [foundation, walls], shifts_left: {walls: 2}}
    expect: [walk_to_site, build(walls)]
  - name: or else waits
    plan: work
    objects: *piles
    state: {<<: *yard, claimed: [far, near]}
    expect: no_plan
  - name: a worker who is called away leaves the pile to the next
    cooperative: true
    objects: {Pile: [near]}
    state: {left: {near: 9}, to_fetch: {stone: 9}}
    agents: {ann: {plan: work}, bob: {plan: work}}
    takes: {walk_to: forever}
    story:
      - wait: 1
      - doing: {ann: [walk_to(near)], bob: []}
      - order: {ann: []}
      - wait: 0.2
      - doing: {ann: [], bob: [walk_to(near)]}
