# Faults of the keys that shape behaviour, each in its smallest story.
domain: keys.htn.yaml
cases:
  - name: an effect does not free what another agent holds
    agents: {a: {plan: use}, b: {plan: grab}}
    takes: {work: forever, idle: forever}
    story:
      - wait: 1
      - doing: {a: [work], b: [idle]}
  - name: an agent that has to sense does not lose its turn for a hold
    sensed: {sees_it: true}
    agents: {a: {plan: look_and_use}, b: {plan: use}}
    takes: {work: forever, idle: forever}
    story:
      - wait: 0.5
      - doing: {a: [work], b: [idle]}
  - name: a hold ends with its last step, for later agents in that tick too
    agents: {a: {plan: use}, b: {plan: wait_for_it}}
    takes: {work: 0.5, wait_for_it: forever}
    story:
      - wait: 0.5
      - doing: {a: [], b: []}
  - name: the plan is judged between instant steps
    agents: {g: {plan: cast}}
    takes: {heal: forever}
    story:
      - wait: 0.1
      - began: {g: [sacrifice, heal]}
  - name: an instant method cools down before its next use
    agents: {g: {plan: "count_once, count_once"}}
    story:
      - wait: 0.5
      - began: {g: [count, idle]}
  - name: an `until` is reached by the effect of another
    agents: {a: {plan: "listen, work"}, b: {plan: ring}}
    takes: {listen: forever, ring: forever, work: forever}
    story:
      - wait: 0.5
      - set: {b: {danger: true}}
      - wait: 0.1
      - doing: {a: [work]}
  - name: a value with `every` 0 is asked for in the tick after a step first needs it
    agents: {g: {plan: "work, stand"}}
    takes: {stand: forever}
    story:
      - wait: 0.2
      - sense: {alarm: true}
      - wait: 0.1
      - doing: {g: []}
  - name: a patrol that resumes with nothing left starts afresh
    objects: {Post: [gate, well]}
    agents: {g: {plan: guard, repeat: true}}
    takes: {visit: 1, flee: forever}
    story:
      - wait: 1.5
      - set: {g: {danger: true}}
      - wait: 0.2
      - remove: [well]
      - set: {g: {danger: false}}
      - wait: 0.5
      - doing: {g: [visit(gate)]}
  - name: a finished call stays finished when its object is gone and the match is saved
    objects: {Post: [gate, well]}
    agents: {g: {plan: call_on, state: {friend: gate}}}
    takes: {work: forever, flee: forever}
    story:
      - wait: 0.5
      - remove: [gate]
      - set: {g: {friend: well}}
      - reload: true
      - set: {g: {danger: true}}
      - wait: 0.2
      - set: {g: {danger: false}}
      - wait: 0.5
      - began: {g: [visit(gate), work, flee, work]}
  - name: a new version can take a cooldown away
    agents: {g: {plan: "roar, idle, roar"}}
    takes: {idle: 1, work: 0.2}
    story:
      - wait: 0.2
      - push: keys_edited.htn.yaml
      - order: {g: "roar, roar"}
      - wait: 0.5
      - began: {g: [work, work, work]}
  - name: an agent that cannot stay may enter again
    agents: {g: {plan: toil}}
    takes: {work: forever}
    story:
      - wait: 0.5
      - set: {g: {tired: true}}
      - wait: 0.5
      - doing: {g: [work]}
  - name: an optional action that is barred is not owed
    agents: {g: {plan: greet}}
    takes: {work: forever}
    story:
      - fail: [wave]
      - wait: 0.5
      - order: {g: []}
      - wait: 10
      - began: {g: [wave, work]}
  - name: actions alongside draw apart
    objects: {Post: [gate, well]}
    agents: {g: {plan: "dream, work"}, h: {plan: []}}
    story:
      - wait: 0.5
      - order: {h: cheer}
      - wait: 0.5
      - began: {h: [cheer]}
  - name: and so do `on_abort` actions
    objects: {Post: [gate, well]}
    agents: {g: {plan: give_up}}
    takes: {idle: forever}
    story:
      - wait: 0.5
      - order: {g: cheer}
      - wait: 0.5
      - began: {g: [idle, wish(gate), wish(well), cheer]}
