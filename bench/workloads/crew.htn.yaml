# A team plan: each worker's steps wait for one another, and for the gate.
domain: crew
types:
  Worker: object
world:
  has_load[Worker]: bool
  gate_open: bool
  delivered: int
actions:
  open_gate:
    effect: gate_open = true
  lift(Worker w):
    by: w
    effect: has_load[w] = true
  drop(Worker w):
    by: w
    when: has_load[w], gate_open
    effect: has_load[w] = false, delivered += 1
tasks:
  haul:
    - method: everyone
      do: lift(w) for w in Worker, open_gate, drop(w) for w in Worker
