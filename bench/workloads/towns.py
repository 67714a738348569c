#!/usr/bin/env python3
"""Prints a problem for `travel` in examples/domains/semantics.htn.yaml: the cheapest route between
opposite corners of a square grid of towns with random tolls.

Usage: towns.py SIDE [SEED]
"""
import json
import sys

from generate import generator


def problem(side: int, seed: int = 1) -> dict[str, object]:
    draw = generator(seed)
    towns = {(x, y): f"t{x}_{y}" for x in range(side) for y in range(side)}
    roads = [[town, towns[x + dx, y + dy]] for (x, y), town in towns.items()
             for dx, dy in ((-1, 0), (1, 0), (0, -1), (0, 1)) if (x + dx, y + dy) in towns]
    tolls = {town: 1 + draw(9) for town in towns.values()}
    return {"plan": f"travel({towns[side - 1, side - 1]})", "objective": "cheapest",
            "objects": {"Town": list(towns.values())},
            "state": {"at": towns[0, 0], "road": roads, "toll": tolls}}


if __name__ == "__main__":
    print(json.dumps(problem(*map(int, sys.argv[1:]))))
