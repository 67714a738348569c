# Workers haul materials from shared piles, and raise a house part by part. They plan cooperatively:
# each sees the world as the others' plans will leave it, so none fetches what another already will.
domain: builders
types:
  Material: [stone, timber, thatch]
  Part: [foundation, walls, roof]
  Pile: object
state:
  here: vec3                     # reported by the game
  load: int
  strength: int = 4
world:
  material[Pile]: Material
  left[Pile]: int
  spot[Pile]: vec3
  claimed[Pile]: bool            # held by the worker who is fetching from it
  to_fetch[Material]: int
  ready[Part]: bool              # its material is on site, and the part below it stands
  shifts_left[Part]: int
actions:
  walk_to(Pile p): {}
  take(Pile p, int amount):
    when: left[p] >= amount
    effect: left[p] -= amount, to_fetch[material[p]] -= amount, load += amount
  walk_to_site: {}
  unload:
    effect: load = 0
  build(Part part):
    when: ready[part] and shifts_left[part] > 0
    effect: shifts_left[part] -= 1
tasks:
  work:                          # a worker with nothing to do has no plan, and waits for a change
    - method: deliver
      when: load > 0
      interrupts: false
      do: walk_to_site, unload
    - method: haul
      with: Material m
      when: to_fetch[m] > 0
      do: fetch(m), walk_to_site, unload
    - method: raise
      with: Part part
      when: ready[part]
      do: walk_to_site, build(part)
  fetch(Material m):
    - method: nearest_free_pile
      with: Pile p
      when: material[p] == m and left[p] > 0
      score: -distance(here, spot[p])
      margin: 5                  # metres: turning back for less is not worth it
      holds: claimed[p]
      do: walk_to(p), take(p, min(strength, left[p], to_fetch[m]))
