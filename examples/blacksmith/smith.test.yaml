domain: smith.htn.yaml
cases:
  - name: ore is mined while there is any
    plan: get_ore
    expect: [walk_to(mine), mine_ore]
  - name: a dry mine sends the smith to the market
    plan: get_ore
    state: {ore_in_mine: 0}
    expect: [walk_to(market), buy_ore]
  - name: no ore and no coins give no plan
    plan: craft_sword
    state: {ore_in_mine: 0, coins: 1}
    expect: no_plan
  - name: a blocked road is not tried twice
    agents: {smith: {plan: "craft_sword, go(home), craft_sword", state: {ingots: 2}}}
    story:
      - fail: [walk_to(anvil)]
      - wait: 1
      - began: {smith: [walk_to(anvil), detour_to(anvil), forge, walk_to(home), detour_to(anvil), forge]}
