"""Each feature through each interface, on a small and a large input."""
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from figures.interfaces import time_http_plans, time_http_registration, time_tool
from figures.rig import Figures, Rig, domain_file
from figures.table import Table, duration, number
from htnd_process import Htnd
from workloads import generate
from workloads.generate import Source

INTERFACES = ("Embedded", "CLI", "Plan", "PlanBatch", "PlanStream", "HTTP")
SECONDS = 0.25  # For a cell.

Cells = dict[str, Figures]  # By interface.


@dataclass(frozen=True)
class Input:
    name: str
    domain: str
    source: Source
    problems: int
    agents: int  # In a batch or a tick: a multiple of `problems`.


@dataclass(frozen=True)
class Feature:
    name: str
    inputs: tuple[Input, Input]
    objective: str = "first"
    explain: bool = False
    running: bool = False


def small(name: str, domain: str, source: Source) -> Input:
    return Input(name, domain, source, problems=100, agents=1000)


def large(name: str, domain: str, source: Source) -> Input:
    return Input(name, domain, source, problems=4, agents=20)


PLAIN = (small("soldier", "soldier", generate.each(generate.soldier)),
         large("200 blocks", "blocks", partial(generate.blocks_with_one_goal, size=200)))
ROUTES = (small("9 towns", "routes", partial(generate.routes, side=3)),
          large("400 towns", "routes", partial(generate.routes, side=20)))
TREES = (small("10 covers", "cover", partial(generate.cover, size=10, plan="react")),
         large("2,000 covers", "cover", partial(generate.cover, size=2000, plan="react")))
TEAMS = (small("4 workers", "crew", generate.each(lambda _: generate.crew(4))),
         large("400 workers", "crew", generate.each(lambda _: generate.crew(400))))

FEATURES = (
    Feature("first", PLAIN),
    Feature("cheapest", ROUTES, "cheapest"),
    Feature("likeliest", ROUTES, "likeliest"),
    # The large one takes a whole budget.
    Feature("best_utility", (ROUTES[0], replace(ROUTES[1], problems=1, agents=1)), "best_utility"),
    Feature("any", ROUTES, "any"),
    Feature("tree", TREES),
    Feature("team", TEAMS),
    Feature("explain", PLAIN, explain=True),
    Feature("running", PLAIN, running=True),
)


def time_feature(rig: Rig, server: Htnd, feature: Feature, given: Input) -> Cells:
    domain = domain_file(given.domain)
    count = rig.count(given.problems)
    agents = count if rig.quick else given.agents
    problems = [{**one, "objective": feature.objective} for one in rig.draw(given.source, count)]
    probe = partial(rig.probe, domain=domain, seconds=SECONDS, problems=rig.write(problems),
                    address=server.grpc, agents=agents, explain=feature.explain,
                    running=feature.running)
    cells = {"Embedded": probe("embedded"), "Plan": probe("plan"),
             "HTTP": time_http_plans(rig, SECONDS, server, domain, problems, feature.explain,
                                     feature.running)}
    if not feature.running:
        cells["CLI"] = time_tool(rig, SECONDS, "plan", domain, rig.write(problems[:1]),
                                 *(["--explain"] if feature.explain else []))
    if not feature.explain:
        cells |= {"PlanBatch": probe("batch"), "PlanStream": probe("stream")}
    return cells


def time_registration(rig: Rig, server: Htnd, domain: Path) -> Cells:
    return {"Embedded": rig.probe("register", domain, SECONDS),
            "CLI": time_tool(rig, SECONDS, "check", domain),
            "Plan": rig.probe("register", domain, SECONDS, address=server.grpc),
            "HTTP": time_http_registration(rig, SECONDS, server, domain)}


def rows(rig: Rig, server: Htnd) -> Iterator[tuple[str, Cells]]:
    for feature in FEATURES:
        for given in feature.inputs:
            if rig.wants(name := f"{feature.name}, {given.name}"):
                yield name, time_feature(rig, server, feature, given)
    for name, domain in (("register, 11 tasks", domain_file("soldier")),
                         ("register, 500 tasks", rig.many_tasks(500))):
        if rig.wants(name):
            yield name, time_registration(rig, server, domain)


def text_of(cell: Figures | None, cells: Cells) -> str:
    if cell is None:
        return "-"
    differs = "steps" in cell and not math.isclose(cell["steps"], cells["Embedded"]["steps"],
                                                   rel_tol=1e-5)
    return duration(cell["time"]) + (" ‡" if differs else "")


def run(rig: Rig) -> None:
    unit = rig.yardstick()
    table = Table(f"A plan by each interface, without the cache; H is {duration(unit)}. "
                  "† a budget cut some searches short; ‡ other plans than embedded",
                  "Feature", "Steps", "Embedded, in H", *INTERFACES, first_width=26)
    domains = {domain_file(given.domain) for feature in FEATURES for given in feature.inputs}
    with rig.server(*domains) as server:
        for name, cells in rows(rig, server):
            embedded = cells["Embedded"]
            table.row(name + (" †" if embedded.get("cut_short") else ""),
                      number(embedded["steps"]) if embedded.get("steps") else "-",
                      number(embedded["time"] / unit),
                      *(text_of(cells.get(interface), cells) for interface in INTERFACES))
