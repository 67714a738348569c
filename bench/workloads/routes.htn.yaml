# A grid of towns. `travel` has a best route under every objective, and `trade` reads only a few
# entries of the world, however large that is.
domain: routes
types:
  Town: object
state:
  at: Town
  gold: int
world:
  road[Town, Town]: bool
  toll[Town]: int
  safety[Town]: probability
  price[Town]: int
actions:
  drive(Town to):
    when: road[at, to]
    effect: at = to
    cost: toll[to]
    chance: safety[to]
  deliver:
    reward: 1000
  sell:
    effect: gold += price[at]
tasks:
  travel(Town goal):
    - {method: arrived, when: at == goal, interrupts: false, do: deliver}
    - method: hop
      with: Town next
      when: road[at, next]
      do: drive(next), travel(goal)
  trade:
    - method: three_markets
      do: visit_market, visit_market, visit_market
  visit_market:
    - method: dearest
      with: Town next
      when: road[at, next]
      score: price[next] - toll[next]
      do: drive(next), sell
