# Faults that the twin found, each in its smallest story.
domain: found.htn.yaml
cases:
  - name: a reservation lasts through a pause
    cooperative: true
    agents: {a: {plan: borrow}, b: {plan: borrow}}
    takes: {work: forever, idle: forever}
    story:
      - wait: 1
      - doing: {a: [work], b: [idle]}
  - name: a storm is noticed on the tick of a push
    agents: {g: {plan: day}}
    takes: {work: forever, idle: forever, flee: forever}
    story:
      - wait: 1
      - set: {g: {storm: true}}
      - push: found_edited.htn.yaml
      - wait: 0.5
      - began: {g: [prepare, work, flee]}
  - name: another method's error does not undo an edited `when` that holds
    agents: {g: {plan: forage}}
    takes: {work: forever}
    story:
      - wait: 1
      - set: {g: {storm: true}}
      - push: found_edited.htn.yaml
      - wait: 0.5
      - doing: {g: [work]}
  - name: a plan with an edited `when` can still be counted on
    cooperative: true
    agents: {a: {plan: visit}, b: {plan: admit}}
    takes: {queue: forever, unbar: forever, idle: forever}
    story:
      - wait: 0.5
      - push: found_edited.htn.yaml
      - wait: 0.5
      - began: {a: [queue]}
  - name: an expect that restores a value is not reported by that value
    agents: {g: {plan: study}}
    takes: {blink: 1}
    story:
      - wait: 0.5
      - began: {g: [prepare, blink]}
  - name: a reported expect is foreseen for a choice without steps
    agents: {g: {plan: taunt}}
    takes: {provoke: forever}
    story:
      - wait: 0.5
      - set: {g: {danger: true}}
      - wait: 0.5
      - began: {g: [provoke]}
  - name: a report stands although its step no longer expects it
    agents: {g: {plan: retire}}
    takes: {snuff: 1}
    story:
      - wait: 0.3
      - set: {g: {lit: false}}
      - wait: 0.3
      - set: {g: {storm: true}}
      - wait: 1
      - began: {g: [snuff, idle]}
  - name: a team mate's failed on_abort action is barred
    objects: {Hand: [left, right]}
    agents: {g: {plan: "mine(left, right)"}}
    takes: {work: forever, stow: 0.2, drop: 0.2, dig: forever}
    story:
      - fail: [stow(left), drop(right)]
      - wait: 0.5
      - order: {g: dig(right)}
      - wait: 0.5
      - began: {g: [work, stow(left), drop(right), dig(right)]}
  - name: an on_abort action under way carries on ahead of one that is owed
    agents: {g: {plan: shop}}
    takes: {work: forever, lock_up: forever}
    story:
      - fail: [sweep]
      - wait: 0.5
      - order: {g: idle}
      - wait: 1
      - order: {g: flee}
      - wait: 0.5
      - began: {g: [work, sweep, lock_up]}
  - name: an object that is gone is not promised
    cooperative: true
    objects: {Spot: [inn]}
    agents: {a: {plan: invite, state: {home: inn}}, b: {plan: attend}}
    takes: {invite: forever, work: forever, idle: forever}
    story:
      - wait: 0.5
      - remove: [inn]
      - order: {b: "attend, idle"}
      - wait: 0.5
      - doing: {b: [idle]}
  - name: a step starts although its effect counts on another agent
    cooperative: true
    objects: {Spot: [inn]}
    agents: {a: {plan: invite, state: {home: inn}}, b: {plan: drop_off}}
    takes: {invite: 1, drop_off: forever}
    story:
      - wait: 0.5
      - doing: {b: [drop_off]}
  - name: a stalled agent sees a promise in the round that makes it
    cooperative: true
    agents: {a: {plan: idle}, b: {plan: idle}, c: {plan: claim}}
    takes: {claim: forever, release: forever, flee: forever}
    story:
      - wait: 0.5
      - order: {b: confirm}
      - wait: 0.5
      - order: {a: release}
      - wait: 0.5
      - set: {b: {danger: true}}
      - wait: 0.5
      - began: {b: [idle]}
  - name: what a stalled agent's on_abort action promises is kept up to date
    cooperative: true
    agents: {a: {plan: watch}, b: {plan: visit}}
    takes: {work: forever, report: forever, queue: forever, idle: forever}
    story:
      - wait: 0.5
      - order: {a: escape}
      - wait: 0.5
      - set: {a: {storm: true}}
      - order: {b: "visit, idle"}
      - wait: 0.5
      - doing: {a: [report], b: [queue]}
  - name: a step carries on although a passing plan lacked it
    cooperative: true
    agents: {a: {plan: visit}, b: {plan: unbar}}
    takes: {queue: forever, unbar: forever, idle: forever}
    story:
      - wait: 0.5
      - order: {b: "unbar, idle"}
      - wait: 0.5
      - began: {a: [queue]}
  - name: a team's plan changes although the when of its step under way is now an error
    objects: {Hand: [ann], Spot: [well]}
    state: {meeting: well}
    agents: {a: {plan: greet(ann)}}
    takes: {hail: 1, queue: forever, idle: forever}
    story:
      - wait: 0.5
      - remove: [well]
      - set: {a: {storm: true}}
      - wait: 1
      - began: {a: [hail(ann), idle, queue]}
