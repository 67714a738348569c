"""A tick of a match in which everything moves, embedded and through htnd."""
import json
from pathlib import Path

from figures.rig import Figures, Rig, output_of
from figures.table import Table, duration, number, size

FOLDER = Path(__file__).parents[1] / "match"
GAMES = ("horde", "colony", "squads")
LONG_RUN = 1000  # In ticks.


def play(rig: Rig, game: str, scale: int, *flags: str, ticks: int = 100) -> Figures:
    figures: Figures = json.loads(output_of(
        rig.programs / "bench-match", f"--game={game}", f"--domain={FOLDER / game}.htn.yaml",
        f"--scale={scale / 100 if rig.quick else scale}", f"--ticks={rig.count(ticks)}", *flags))
    return figures


def show_ways(rig: Rig) -> None:
    table = Table("A tick of a moving match", "Match", "Agents", "New plans", "Scan", "Embedded",
                  "Two threads", "Cooperative", "Through htnd", first_width=8)
    for game in filter(rig.wants, GAMES):
        for scale, ticks in ((1, 100), (10, 20)):
            alone, helped, cooperative = (play(rig, game, scale, *flags, ticks=ticks)
                                          for flags in ((), ("--threads=2",), ("--cooperative",)))
            with rig.server() as server:
                remote = play(rig, game, scale, f"--server={server.grpc}", ticks=ticks)
            if not alone["history"] == helped["history"] == remote["history"]:
                raise ValueError(f"{game} has different histories")
            table.row(game, f"{rig.count(10000 * scale):,}", number(alone["new_plans"]),
                      duration(alone["scan"]) if alone["scan"] else "-",
                      *(duration(way["tick"]) for way in (alone, helped, cooperative, remote)))


def show_long_runs(rig: Rig) -> None:
    table = Table(f"{rig.count(LONG_RUN):,} ticks, embedded", "Match", "Median", "Slowest",
                  "Memory half-way", "At the end", first_width=8)
    for game in filter(rig.wants, GAMES):
        got = play(rig, game, 1, ticks=LONG_RUN)
        table.row(game, duration(got["tick"]), duration(got["slowest"]),
                  size(got["bytes_half_way"]), size(got["bytes"]))


def run(rig: Rig) -> None:
    show_ways(rig)
    show_long_runs(rig)
