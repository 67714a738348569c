domain: miner.htn.yaml
cases:
  - name: an expected arrival changes no plan
    agents: {m: {plan: commute}}
    takes: {walk_to: 2}
    story:
      - wait: 1
      - set: {m: {at: mine}}
      - wait: 2
      - began: {m: [walk_to(mine), unpack, dig]}
      - values: {m: {ore: 1}}
  - name: the miner sleeps until dawn
    agents: {m: {plan: live, repeat: true}}
    takes: {sleep: forever, stand: forever}
    story:
      - wait: 1
      - set: {m: {night: true}}
      - wait: 5
      - set: {m: {night: false}}
      - wait: 0.3
      - began: {m: [stand, sleep, stand]}
  - name: only a much richer seam is worth moving to
    objects: {Seam: [north, south]}
    state: {richness: {north: 5, south: 4}}
    agents: {m: {plan: prospect}}
    takes: {work_at: forever}
    story:
      - wait: 1
      - set: {world: {richness: {south: 6}}}
      - wait: 1
      - doing: {m: [work_at(north)]}
      - set: {world: {richness: {south: 8}}}
      - wait: 0.3
      - doing: {m: [work_at(south)]}
  - name: each new plan draws again
    agents: {m: {plan: fidget, repeat: true, seed: 1}}
    takes: {whistle: 1, stretch: 1}
    story:
      - wait: 5.5
      - began: {m: [whistle, whistle, whistle, stretch, whistle, whistle]}
  - name: a miner who is called off returns the pick
    cooperative: true
    agents: {a: {plan: borrow_pick}, b: {plan: borrow_pick}}
    takes: {dig: forever}
    story:
      - wait: 1
      - doing: {a: [dig], b: []}
      - order: {a: []}
      - wait: 1
      - began: {a: [take_pick, dig, return_pick], b: [take_pick, dig]}
  - name: a rider waits for the lift
    cooperative: true
    agents: {a: {plan: work_lift}, b: {plan: go_up}}
    takes: {raise_lift: 2, ride_lift: forever}
    story:
      - wait: 1.5
      - doing: {a: [raise_lift], b: []}
      - wait: 1
      - doing: {b: [ride_lift]}
  - name: an edited method is planned again, and no other
    agents: {m: {plan: shift}}
    takes: {dig: 2, stand: forever}
    story:
      - wait: 1
      - push: miner_edited.htn.yaml
      - wait: 3
      - began: {m: [unpack, stretch, dig, whistle, dig, stand]}
