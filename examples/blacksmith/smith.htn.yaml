# The blacksmith, in a village where things go wrong: walks can time out, and ore can be bought.
domain: smith
import: [../domains/blacksmith.htn.yaml]
override: [Place, walk_to, go, get_ore]
types:
  Place: [home, shed, mine, forest, furnace, anvil, market]
state:
  coins: int = 3
actions:
  walk_to(Place place):
    effect: at = place
    timeout: 8
    retry_after: 3600            # a road that is blocked stays so for the day
  detour_to(Place place):
    effect: at = place
  buy_ore:
    when: at == market, coins >= 2
    effect: ore += 1, coins -= 2
tasks:
  go(Place place):
    - method: already_there
      when: at == place
    - method: by_road
      do: walk_to(place)
    - method: across_the_fields
      do: detour_to(place)
  get_ore:
    - method: have_it
      when: ore > 0
    - method: mine
      when: has_pickaxe
      do: go(mine), mine_ore
    - method: fetch_pickaxe
      when: not has_pickaxe
      do: go(shed), take_pickaxe, get_ore
    - method: buy
      do: go(market), buy_ore
