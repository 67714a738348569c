plan: craft_sword
state: {at: home}
