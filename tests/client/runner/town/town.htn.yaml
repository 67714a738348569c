domain: town
types:
  Mood: [calm, angry]
  Thing: object
  Hand: object
state:
  alarm: bool
  mood: Mood
  favourite: Thing
  here: vec3
  likes[Thing]: float = 0.5
world:
  taken[Thing]: bool
  total: int
sensed:
  far[Thing]: float
actions:
  tally(int n): {effect: total += n}
  work(Hand h): {by: h}
  rest(Hand h): {by: h}
  claim(Thing t): {when: "not taken[t]", effect: "taken[t] = true"}
  carry(Thing t): {while: "far[t] < 50", timeout: 60}
  release(Thing t): {effect: "taken[t] = false"}
  knock(Mood m): {}
  hide: {}
  heads: {}
  tails: {}
tasks:
  shift:
    - {method: all, do: "work(h) for h in Hand, rest(h) for h in Hand"}
  halves:
    - {method: both, do: "tally(1), tally(2), tally(3), tally(4), pause, finish"}
  finish:
    - {method: last, do: tally(5)}
  fetch:
    - {method: take_cover, when: alarm, do: hide}
    - method: nearest
      with: Thing t
      when: not taken[t]
      score: -far[t]
      do: claim(t), carry(t), release(t)
      on_abort: release(t)
  toss:
    - {method: heads, weight: 1, do: heads}
    - {method: tails, weight: 1, do: tails}
